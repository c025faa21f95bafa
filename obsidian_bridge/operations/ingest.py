"""`ingest`, `chatgpt import` and `okf import`: each reads first, then lands one commit."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from obsidian_bridge.approval.writes import apply_or_propose
from obsidian_bridge.changes.draft import Draft
from obsidian_bridge.changes.message import counted
from obsidian_bridge.errors import UsageError
from obsidian_bridge.imports.batch import Batch, stage_batch
from obsidian_bridge.imports.chatgpt import gather_chatgpt
from obsidian_bridge.imports.gather import gather, gather_text
from obsidian_bridge.imports.okf import gather_okf
from obsidian_bridge.imports.secrets import refusal, secret_notices
from obsidian_bridge.imports.source import Source
from obsidian_bridge.operations.apply.pages import clean_title
from obsidian_bridge.operations.compile import compile_vault
from obsidian_bridge.results.imports import ImportedPage, ImportResult
from obsidian_bridge.session.context import Context

_MOST_WARNINGS = 20  # of each sort


def ingest(
    ctx: Context,
    sources: Sequence[str],
    *,
    title: str | None = None,
    actor: str | None = None,
    dry_run: bool = False,
    allow_secrets: bool = False,
) -> ImportResult:
    ctx.policy.check_writable()
    if not sources:
        raise UsageError("bad-argument", "There is nothing to ingest.", "Name a file, a folder or a URL.")
    batch = gather(ctx, sources, None if title is None else clean_title(title))
    return _land(ctx, "ingest", batch, actor=actor, dry_run=dry_run, allow_secrets=allow_secrets)


def ingest_text(
    ctx: Context,
    text: str,
    title: str,
    *,
    actor: str | None = None,
    dry_run: bool = False,
    allow_secrets: bool = False,
) -> ImportResult:
    batch = gather_text(ctx, text, clean_title(title))
    return _land(ctx, "ingest", batch, actor=actor, dry_run=dry_run, allow_secrets=allow_secrets)


def import_chatgpt(ctx: Context, export: Path, *, dry_run: bool = False) -> ImportResult:
    ctx.policy.check_writable()
    redacted = gather_chatgpt(ctx, export)
    return _land(ctx, "chatgpt_import", redacted, dry_run=dry_run, allow_secrets=True)


def import_okf(
    ctx: Context, bundle: Path, *, dry_run: bool = False, allow_secrets: bool = False
) -> ImportResult:
    ctx.policy.check_writable()
    return _land(ctx, "okf_import", gather_okf(ctx, bundle), dry_run=dry_run, allow_secrets=allow_secrets)


def _land(
    ctx: Context,
    op: str,
    gathered: Batch,
    *,
    actor: str | None = None,
    dry_run: bool,
    allow_secrets: bool,
) -> ImportResult:
    def plan(draft: Draft) -> tuple[list[ImportedPage], Batch, list[str]]:
        pages, batch = stage_batch(draft, gathered)
        if batch.first_error and not pages:
            raise batch.first_error
        secrets = secret_notices(draft, pages)
        if secrets and not (allow_secrets or dry_run):
            raise refusal(secrets)
        draft.subject = _subject(pages)
        return pages, batch, secrets

    if gathered.first_error and not gathered.items:
        raise gathered.first_error
    applied = apply_or_propose(ctx, op, plan, actor=actor, dry_run=dry_run)
    pages, batch, secrets = applied.value
    changed = [item for item, page in zip(batch.items, pages, strict=True) if page.status != "unchanged"]
    _warn(ctx, [f"{notice} Git remembers what it commits; if it is real, replace it." for notice in secrets])
    _warn(ctx, [f"Skipped: {skipped.message} {skipped.hint}" for skipped in batch.skipped])
    _warn(ctx, [f"{_name(item.source)} {remark}" for item in changed for remark in item.remarks])
    if applied.commit and ctx.settings.ingest.auto_index:
        with ctx.optional("The import is saved, but the index is behind"):
            compile_vault(ctx)
    return ImportResult(
        changed=applied.changed,
        pages=pages,
        skipped=batch.skipped,
        commit=applied.commit,
        dry_run=dry_run,
        diff=applied.draft.diff() if dry_run else None,
        pending=applied.pending,
    )


def _name(source: Source) -> str:
    return "The text" if source.type == "text" else source.origin


def _subject(pages: Sequence[ImportedPage]) -> str:
    changed = [page for page in pages if page.status != "unchanged"]
    verb = "Import" if any(page.status == "created" for page in changed) else "Re-import"
    return f"{verb} {changed[0].title if len(changed) == 1 else counted(len(changed), 'page')}"


def _warn(ctx: Context, warnings: Sequence[str]) -> None:
    for warning in warnings[:_MOST_WARNINGS]:
        ctx.warn(warning)
    if len(warnings) > _MOST_WARNINGS:
        ctx.warn(f"There are {len(warnings) - _MOST_WARNINGS} more warnings like the last one.")
