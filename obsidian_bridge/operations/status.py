"""Says what the vault holds and what needs attention. It changes nothing and starts no program but Git."""

from __future__ import annotations

from dataclasses import replace
from datetime import timedelta

from obsidian_bridge.approval.proposals import count_proposals
from obsidian_bridge.bridge.status import bridge_status
from obsidian_bridge.changes import held
from obsidian_bridge.changes.gate import Gate
from obsidian_bridge.git.sync_state import read_sync_state
from obsidian_bridge.lint.queue import Queue, warn_of_uncompared
from obsidian_bridge.lint.tally import count_disputes
from obsidian_bridge.lint.verdicts import current_verdicts
from obsidian_bridge.obsidian.probe import probe
from obsidian_bridge.operations.left_out import warn_of_symlinks
from obsidian_bridge.operations.search import search_status
from obsidian_bridge.pages.model import FOLDERS
from obsidian_bridge.results.status import GitStatus, SkippedPage, StatusResult
from obsidian_bridge.results.sync import SyncState
from obsidian_bridge.session.context import Context
from obsidian_bridge.session.guards import guard_faults


def status(ctx: Context) -> StatusResult:
    catalogue, settings = ctx.catalogue, ctx.settings
    page_counts = dict.fromkeys((*FOLDERS, "note"), 0) | catalogue.page_counts()
    claim_counts = catalogue.claim_counts()
    threshold = timedelta(days=min(settings.lint.staleness_threshold_days, ctx.today().toordinal() - 1))
    due = catalogue.count_due((ctx.today() - threshold).isoformat(), ctx.today().toordinal())
    git, sync, held_back = GitStatus(), SyncState(), []
    with ctx.optional("Changes cannot be recorded"):
        ctx.repo.require()
        gate = Gate(ctx)
        held_back = held.report(ctx, gate)
        uncommitted = sum(not ctx.policy.hides(path) for path in gate.passed) + len(held_back)
        git = GitStatus(ctx.repo.head(), uncommitted)
        sync = read_sync_state(ctx.vault, ctx.repo)
        sync = replace(sync, last_error=ctx.policy.screened(sync.last_error))
    if sync.last_error:
        ctx.warn(f"The last sync failed: {sync.last_error}")
    with ctx.optional("The limits on agents were not checked"):
        for fault in guard_faults(ctx):
            ctx.warn(f"{fault.message} {fault.hint}")
    disputes, queue = claim_counts.get("contested", 0), Queue(claims=sum(claim_counts.values()))
    with ctx.optional("Only the contested claims were counted as disputes"):
        verdicts = current_verdicts(ctx, "changes")
        disputes, queue = count_disputes(ctx, verdicts), verdicts.queue
    warn_of_uncompared(ctx, queue)
    ctx.warn_of_unreadable_pages()
    warn_of_symlinks(ctx)
    for problem in [] if ctx.policy.is_agent else ctx.exclusions().faults:
        ctx.warn(problem)
    return StatusResult(
        vault_path=str(ctx.vault.root),
        vault_mode=settings.vault_mode,
        vault_scope=settings.vault.scope,
        render_mode=settings.vault.render_mode,
        read_only=ctx.policy.read_only,
        pages=sum(page_counts.values()),
        page_counts=page_counts,
        claims=sum(claim_counts.values()),
        claim_counts=claim_counts,
        disputes=disputes,
        unjudged=queue.unjudged,
        needs_review=due,
        skipped=skipped_pages(ctx),
        git=git,
        sync=sync,
        search=search_status(ctx),
        bridge=bridge_status(ctx),
        obsidian_cli=probe(ctx.vault, settings.obsidian),
        held=held_back,
        proposals=count_proposals(ctx),
    )


def skipped_pages(ctx: Context) -> list[SkippedPage]:
    return [
        SkippedPage(page.path, problem.line, problem.message)
        for page in ctx.catalogue.pages(ctx.catalogue.unreadable_paths())
        for problem in page.problems
        if problem.blocks_writes
    ]
