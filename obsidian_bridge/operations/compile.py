"""Brings everything that is derived from the pages up to date."""

from __future__ import annotations

from obsidian_bridge.index.claims_file import write_claims_file
from obsidian_bridge.results.lint import CompileResult
from obsidian_bridge.session.context import Context
from obsidian_bridge.vault.atomic import remove_abandoned

_RULINGS_KEY = "rulings-read"


def compile_vault(ctx: Context, *, quick: bool = True) -> CompileResult:
    """`quick` is for when this is a step of another command: it leaves the backlog of claims uncompared."""
    from obsidian_bridge.conflicts.neighbours import file_claims
    from obsidian_bridge.lint.verdicts import current_verdicts
    from obsidian_bridge.operations.dashboard import refresh_dashboards
    from obsidian_bridge.operations.indexing import obtain_model, update_search_index

    with ctx.optional("The index of related claims is behind, and the next write will update it"):
        obtain_model(ctx)  # or the claims would be filed by their words, and then once more
        file_claims(ctx)
    with ctx.optional("The changed claims were not checked for contradictions"):
        current_verdicts(ctx, "changes" if quick else "all")
    with ctx.optional("The dashboards were not refreshed"):
        refresh_dashboards(ctx, quick=quick)
    with ctx.optional("The search index is behind, and the next search will update it"):
        update_search_index(ctx, quick=quick)
    if ctx.settings.agents.approval != "none" and ctx.repo.exists:
        with ctx.optional("The owner's rulings were not read, and an agent's next write will read them"):
            _read_rulings(ctx)
    for folder in (ctx.index.cache_dir, ctx.vault.root / "reports"):  # these are written without a journal
        if not folder.is_symlink():
            remove_abandoned(folder)
    ctx.warn_of_unreadable_pages()
    return CompileResult(
        pages=sum(ctx.catalogue.page_counts().values()),
        claims=sum(ctx.catalogue.claim_counts().values()),
        claims_file=str(write_claims_file(ctx.index)),
    )


def _read_rulings(ctx: Context) -> None:
    """Commits that changed no claim are quickly read, so they are left to an agent's next write."""
    claims = ctx.catalogue.claims_stamp.generation
    if ctx.catalogue.recall(_RULINGS_KEY) != claims:
        from obsidian_bridge.approval.ledger import current_ledger

        current_ledger(ctx)
        ctx.catalogue.remember(_RULINGS_KEY, claims)
