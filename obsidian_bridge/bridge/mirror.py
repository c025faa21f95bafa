"""Brings the pages that mirror the agent's memory level with its files, in one commit."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime

from obsidian_bridge.approval.writes import apply_or_propose
from obsidian_bridge.bridge.adoption import adoptable, in_our_form
from obsidian_bridge.bridge.artifacts import EVENTS, Artifact, read_artifacts, without_credentials
from obsidian_bridge.bridge.pages import (
    OPENCLAW_FOLDER_KEY,
    PAGE_PREFIX,
    PATH_KEY,
    WORKSPACE_KEY,
    Mirrors,
    bridge_pages,
    choose_name,
    known_name,
    mirrors_by,
)
from obsidian_bridge.bridge.status import obstacle, orphaned, warn_of_unreachable
from obsidian_bridge.changes.draft import Draft
from obsidian_bridge.errors import WikiError
from obsidian_bridge.imports.source import Source
from obsidian_bridge.imports.source_page import SourcePages, text_hash
from obsidian_bridge.pages.blocks import HUMAN, RELATED, SOURCE, read_block, strip_blocks
from obsidian_bridge.pages.model import Page
from obsidian_bridge.results.imports import BridgeResult, ImportedPage, Skipped
from obsidian_bridge.session.context import Context


def bridge_import(ctx: Context, *, prune: bool = False, dry_run: bool = False) -> BridgeResult:
    if ctx.settings.vault_mode != "bridge":
        hint = "Turn it on for this device with `obsidian-bridge init --mode bridge`."
        raise WikiError("bridge-off", "This vault is not in bridge mode on this device.", hint)
    if cause := obstacle(ctx):
        ctx.warn(f"No memory was mirrored. {cause}")
        return BridgeResult(dry_run=dry_run)

    found = list(read_artifacts(ctx))
    artifacts = {each.path: each for each in found if isinstance(each, Artifact)}
    name = known_name(ctx)
    if name and not prune:
        pages = bridge_pages(ctx, (f"{name}/{path}" for path in artifacts))
    else:
        pages = [page for page in ctx.catalogue.pages() if PATH_KEY in page.fields]
    by_name = mirrors_by(WORKSPACE_KEY, pages)
    name = name or choose_name(ctx, by_name, {path: a.hash for path, a in artifacts.items()})
    mirrors = adoptable(ctx, pages, artifacts) | by_name.get(name, {})
    wanted = [each for each in artifacts.values() if each.text or each.path in mirrors]
    due = [each for each in wanted if not _is_current(mirrors.get(each.path), each)]
    orphans = orphaned(ctx, mirrors)

    result = BridgeResult()
    if due or (prune and orphans):
        doomed = list(orphans.values()) if prune else []
        applied = apply_or_propose(
            ctx,
            "bridge",
            lambda draft: _plan(draft, name, due, mirrors, doomed),
            actor=ctx.actor or "bridge",
            dry_run=dry_run,
        )
        result = applied.value
        result.changed, result.commit, result.pending = applied.changed, applied.commit, applied.pending
    result.workspace, result.dry_run, result.unchanged = name, dry_run, len(wanted) - len(due)
    result.unreachable = sorted({page.path for page in orphans.values()} - set(result.pruned))
    result.skipped += [each for each in found if isinstance(each, Skipped)]
    for skipped in result.skipped:
        ctx.warn(f"{skipped.origin} was not mirrored. {skipped.message} {skipped.hint}")
    if not prune:
        warn_of_unreachable(ctx, list(orphans))
    return result


def _is_current(page: Page | None, artifact: Artifact) -> bool:
    return page is not None and page.value("contentHash") == artifact.hash


def _plan(
    draft: Draft, name: str, due: Sequence[Artifact], mirrors: Mirrors, doomed: Sequence[Page]
) -> BridgeResult:
    result, pages = BridgeResult(), SourcePages(draft)
    for artifact in due:
        try:
            result.pages.append(_stage(draft, pages, name, artifact, mirrors.get(artifact.path)))
        except WikiError as error:
            result.skipped.append(Skipped(artifact.path, error.code, error.message, error.hint))
    for page in doomed:
        if draft.ctx.catalogue.backlinks(page, everything=True):
            draft.ctx.warn(f"{page.path} was not pruned: other pages link to it or cite it.")
        elif not _is_bare(draft.ctx, page):
            draft.ctx.warn(f"{page.path} was not pruned: it holds claims or notes.")
        else:
            draft.delete(page.path)
            result.pruned.append(page.path)
    counts = [(len(result.pages), "mirror"), (len(result.pruned), "prune")]
    steps = " and ".join(f"{verb} {count} memory file{'s' * (count > 1)}" for count, verb in counts if count)
    draft.subject = f"{steps.capitalize()} of {name}"
    return result


def _is_bare(ctx: Context, found: Page) -> bool:
    """Whether the page holds nothing but the mirrored text."""
    page = ctx.catalogue.page(found.path)
    if page is None or page.claims or page.problems:
        return False
    if text_hash(read_block(page.text, SOURCE) or "") != page.value("textHash"):
        return False
    around = strip_blocks(page.text, (SOURCE, HUMAN, RELATED)).splitlines()[page.body_line - 1 :]
    ours = ("", "## Notes", "## Related")
    own_lines = [line for line in around if line.strip() not in ours and not line.startswith("# Memory")]
    return not own_lines and not (read_block(page.text, HUMAN) or "").strip()


def _stage(
    draft: Draft, pages: SourcePages, name: str, artifact: Artifact, mirror: Page | None
) -> ImportedPage:
    source = _source(draft.ctx, name, artifact)
    if mirror is None:
        return pages.stage(source)
    pages.paths[source.type, source.origin] = mirror.path
    before = draft.page(mirror.path)
    if OPENCLAW_FOLDER_KEY in before.fields:
        draft.write(before.path, in_our_form(before, artifact))
    try:
        return pages.stage(source)
    except WikiError:
        draft.write_unchecked(before.path, before.text)
        raise


def _source(ctx: Context, name: str, artifact: Artifact) -> Source:
    label = "events" if artifact.type == EVENTS else artifact.path[:-3].removeprefix("memory/")
    text = without_credentials(artifact.text)
    if text != artifact.text:
        ctx.warn(f"{artifact.path} seems to hold a credential, which its page leaves out.")
    return Source(
        type=artifact.type,
        origin=f"{name}/{artifact.path}",
        content_hash=artifact.hash,
        title=f"Memory ({name}): {label}",
        text=text,
        name=f"{PAGE_PREFIX}{name}-{label}",
        updated=datetime.fromisoformat(f"{artifact.date}T12:00Z") if artifact.date else None,
        fields={WORKSPACE_KEY: name, PATH_KEY: artifact.path, OPENCLAW_FOLDER_KEY: None},
        properties=artifact.properties,
    )
