"""The way in to the write path."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Generic, TypeVar

from obsidian_bridge.changes.added_text import require_no_new_code
from obsidian_bridge.changes.case_renames import commit_case_renames
from obsidian_bridge.changes.draft import Draft
from obsidian_bridge.changes.gate import Gate
from obsidian_bridge.changes.held import name_held_deletions, require_not_held
from obsidian_bridge.changes.journal import land
from obsidian_bridge.changes.locking import require_no_merge, writing
from obsidian_bridge.changes.message import OtherPath, PageChange, commit_message, page_changes
from obsidian_bridge.changes.person import commit_edits, mend_outdated
from obsidian_bridge.errors import NotFoundError, UsageError, WikiError
from obsidian_bridge.git.lineage import last_commits
from obsidian_bridge.git.repo import Identity
from obsidian_bridge.index.claims_file import write_claims_file
from obsidian_bridge.pages.parse import parse_page
from obsidian_bridge.pages.plugin_files import harm
from obsidian_bridge.session.context import Context
from obsidian_bridge.text import limits
from obsidian_bridge.vault.atomic import FileChangedError
from obsidian_bridge.vault.cancellation import require_not_cancelled
from obsidian_bridge.vault.walk import is_listed_page

T = TypeVar("T")

_ATTEMPTS = 8
# These bring back the person's code, or mend a link in it, and add none.
_MAY_TOUCH_CODE = ("revert", "rename_page")


@dataclass(frozen=True)
class Applied(Generic[T]):
    value: T  # what the plan returned
    draft: Draft
    changed: bool  # on a dry run, whether it would
    pages: list[PageChange]
    commit: str | None
    pending: list[str] | None = None  # the proposals that were made instead


def apply_change(
    ctx: Context,
    op: str,
    plan: Callable[[Draft], T],
    *,
    actor: str | None = None,
    reason: str | None = None,
    dry_run: bool = False,
) -> Applied[T]:
    """Land what `plan` stages as one commit. It is run again if an editor changes a file meanwhile."""
    ctx.policy.check_writable()
    if reason and len(reason) > limits.REASON_CHARS:
        message = f"The reason has {len(reason):,} characters; the limit is {limits.REASON_CHARS:,}."
        raise UsageError("too-large", message, "Say why in a sentence or two.")
    with nullcontext() if dry_run else writing(ctx):
        for _ in range(_ATTEMPTS - 1):
            try:
                return _attempt(ctx, op, plan, actor, reason, dry_run)
            except FileChangedError:
                ctx.refresh()
        return _attempt(ctx, op, plan, actor, reason, dry_run)


def _attempt(
    ctx: Context, op: str, plan: Callable[[Draft], T], actor: str | None, reason: str | None, dry_run: bool
) -> Applied[T]:
    draft = Draft(ctx)
    try:
        value = plan(draft)
    except NotFoundError as error:  # what it names may be in the last commit, and missing from the disk
        if not dry_run and not ctx.repo.unfinished():
            gate = Gate(ctx)
            if mend_outdated(ctx, gate.passed):
                raise FileChangedError("a page") from None
            name_held_deletions(ctx, gate, error)
        raise
    draft.render_missing_blocks()
    files = draft.changes()
    before = {
        f.path: parse_page(f.path, f.before) for f in files if f.before is not None and is_listed_page(f.path)
    }
    after = {f.path: page for f in files if (page := draft.staged_pages.get(f.path))}
    for path in before.keys() & after.keys() if op != "revert" else ():
        if cause := harm(before[path], after[path]):
            raise WikiError("not-prose", f"{cause} Nothing was changed.", "Write that to a note of its own.")
    pages = page_changes(before, after)
    if op not in _MAY_TOUCH_CODE and (aside := next(filter(ctx.exclusions().of, after), None)):
        ctx.warn(f"{aside} is a template or an excluded file in Obsidian, so search and lint leave it out.")
    paths = [file.path for file in files]
    if paths and not dry_run:
        commit_case_renames(ctx, paths)
    dirty = require_not_held(ctx, paths) if paths and ctx.repo.exists else []
    if op not in _MAY_TOUCH_CODE:
        require_no_new_code(files)
    if dry_run or not files:
        return Applied(value, draft, bool(files), pages, None)

    require_no_merge(ctx)
    require_not_cancelled()
    if dirty and mend_outdated(ctx, dirty):
        raise FileChangedError(dirty[0])
    reconciling = draft.reconciling()
    if dirty or reconciling:
        # A move that the person made is committed whole, or the page would lose its history.
        committed = last_commits(ctx.repo, list(ctx.catalogue.pages(dirty)))
        dirty += [page.path for path, page in committed.items() if page.path != path]
        commit_edits(ctx, dirty, reconciling)

    name = actor or ctx.actor or ("agent" if ctx.policy.is_agent else None)
    author = Identity.named(name) if name else ctx.repo.person
    others = [
        OtherPath(f.path, f.before is not None, f.after is not None)
        for f in files
        if not is_listed_page(f.path)
    ]
    reason = " · ".join(filter(None, (reason, *draft.reasons)))
    message = commit_message(
        op,
        author.name,
        pages,
        other_paths=others,
        subject=draft.subject,
        reason=reason,
        trailers=draft.trailers,
    )
    commit = land(ctx, files, message, author)
    with ctx.optional("The change is saved, but the index is behind"):
        ctx.index.refresh(paths)
        write_claims_file(ctx.index)
    return Applied(value, draft, True, pages, commit)
