"""Applies operations as one commit, and says what came of them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import Any

from obsidian_bridge import ops
from obsidian_bridge.approval.writes import apply_or_propose
from obsidian_bridge.changes.added_text import DISARMED, gains_secret
from obsidian_bridge.changes.draft import Draft, Target
from obsidian_bridge.changes.message import PageChange
from obsidian_bridge.changes.transaction import Applied
from obsidian_bridge.errors import UsageError, WikiError
from obsidian_bridge.git.sync_state import read_sync_state
from obsidian_bridge.index.catalogue import PlacedClaim
from obsidian_bridge.operations.apply.citations import check_citations, dangling
from obsidian_bridge.operations.apply.settling import settle_after_change
from obsidian_bridge.operations.apply.written_links import with_links
from obsidian_bridge.pages.claims.validity import overlap
from obsidian_bridge.pages.model import Claim, Page
from obsidian_bridge.pages.names import revision_of
from obsidian_bridge.results.apply import ApplyResult, Dangling, Step, WriteConflict
from obsidian_bridge.session.claim_info import claim_info
from obsidian_bridge.session.context import Context
from obsidian_bridge.text.credentials import live_credentials
from obsidian_bridge.text.excerpts import some_of
from obsidian_bridge.text.runnable import disarm_all

_MOST_CHECKED_CLAIMS = 200


def apply(
    ctx: Context,
    given: Sequence[ops.Op | Mapping[str, Any]],
    *,
    reason: str | None,
    actor: str | None,
    dry_run: bool,
    expect: str | None,
) -> ApplyResult:
    operations = [op if isinstance(op, ops.Op) else _read(op) for op in given]
    if not operations:
        raise UsageError("nothing-to-change", "There is no operation to apply.", "Give at least one.")
    names = {op.op for op in operations}
    name = operations[0].op if len(operations) == 1 or names in ({"approve"}, {"reject"}) else "batch"

    deletes = any(isinstance(op, ops.DeletePage) for op in operations)
    left_dangling: list[Dangling] = []

    def plan(draft: Draft) -> list[Target]:
        targets = stage_all(draft, operations)
        if len(operations) > 1:
            draft.subject = None  # what one operation would say is not the whole story
        if expect is not None:
            _check_revision(draft, targets[0], expect)
        if ctx.policy.is_agent:
            _require_no_secret(draft, reason or "")
        if deletes:  # while the catalogue still has the pages
            gone = [
                t.path for op, t in zip(operations, targets, strict=True) if isinstance(op, ops.DeletePage)
            ]
            left_dangling[:] = [each for path in filter(None, gone) for each in dangling(draft, path)]
        return targets

    applied = apply_or_propose(
        ctx, name, plan, ops=operations, as_json=_as_json, actor=actor, reason=reason, dry_run=dry_run
    )
    steps = [_step(applied, op, target) for op, target in zip(operations, applied.value, strict=True)]
    path = steps[0].page_path
    # After a dry run or a no-op it is the revision on disk, which `expect` can then be given.
    data = path and (applied.draft.read if applied.changed and not dry_run else applied.draft.on_disk)(path)
    claims = _claims_changed(applied.pages)
    result = ApplyResult(
        changed=applied.changed,
        operation=name,
        page_id=steps[0].page_id,
        page_path=path,
        claim_id=steps[0].claim_id,
        commit=applied.commit,
        revision=revision_of(data) if isinstance(data, bytes) else None,
        dry_run=dry_run,
        removed_claims=[
            claim_info(ctx, PlacedClaim.on(page, old)) for page, old, new in claims if old and not new
        ],
        dangling=left_dangling if deletes else None,
        steps=steps if len(steps) > 1 else None,
        diff=applied.draft.diff() if dry_run else None,
        pending=applied.pending,
    )
    if applied.changed:
        _warn_of_dangling(ctx, left_dangling)
        with ctx.optional("The sources of the change were not checked"):
            check_citations(applied.draft, ((page, old, new) for page, old, new in claims if new))
    if applied.changed and not dry_run:
        _follow_up(ctx, applied, result)
    return result


def stage_all(draft: Draft, operations: Sequence[ops.Op]) -> list[Target]:
    targets = [_numbered(draft, op, number, len(operations)) for number, op in enumerate(operations, 1)]
    settle_after_change(draft)
    return targets


def _as_json(op: ops.Op) -> dict[str, Any]:
    from obsidian_bridge.operations.apply.to_json import op_to_json

    return op_to_json(op)


def _read(data: object) -> ops.Op:
    from obsidian_bridge.operations.apply.from_json import read_op

    return read_op(data)


def _numbered(draft: Draft, op: ops.Op, number: int, total: int) -> Target:
    try:
        return _stage(draft, op)
    except WikiError as error:
        if total > 1:
            error.message = f"Operation {number} of {total} failed, so none was applied. {error.message}"
        raise


def _stage(draft: Draft, op: ops.Op) -> Target:
    family = import_module(f"obsidian_bridge.operations.apply.{op.form.family}")
    inert = disarm_all(op, but=("lookup", "into", "old", "section"))  # those name what is there already
    if inert != op:
        draft.ctx.warn(DISARMED)
    target: Target = getattr(family, op.op)(draft, with_links(draft, inert))
    return target


def _require_no_secret(draft: Draft, reason: str) -> None:
    if gains_secret(draft.changes()) or live_credentials(reason.encode(errors="replace")):
        message = "The text holds what looks like a live key or token. Nothing was changed."
        raise WikiError("secret-found", message, "Say where the secret is kept, not what it is.")


def _check_revision(draft: Draft, target: Target, expected: str) -> None:
    """What moves between two pages may be guarded by the revision of either."""
    there = draft.on_disk(target.path) if target.path else None
    if there is not None and revision_of(there) == expected.strip():
        return
    path = target.moved_from or target.path
    data = draft.on_disk(path) if path else None
    if data is None or revision_of(data) != expected.strip():
        now = "does not exist" if data is None else f"is at revision {revision_of(data)}"
        raise WikiError(
            "revision-mismatch",
            f"{path or 'The page'} {now}, not {expected}. Nothing was changed.",
            "Read the page again, and repeat the change if it still holds.",
        )


def _step(applied: Applied[list[Target]], op: ops.Op, target: Target) -> Step:
    draft, path = applied.draft, target.path
    page = (draft.staged_pages.get(path) or draft.ctx.catalogue.row(path)) if path else None
    page = page or next((change.before for change in applied.pages if change.page.path == path), None)
    return Step(op.op, page.id if page else None, path, target.claim_id)


def _follow_up(ctx: Context, applied: Applied[list[Target]], result: ApplyResult) -> None:
    """The change has landed; nothing here may make it look failed."""
    with ctx.optional("The change is saved, but was not checked against other claims"):
        if written := _written_claims(ctx, applied):
            from obsidian_bridge.operations.apply.related import ADVICE, related_claims

            result.related = related_claims(ctx, written)
            result.advice = ADVICE if result.related else None
            result.conflicts = _conflicts(ctx, [(placed.path, placed.claim.id) for placed in written])
    with ctx.optional("The change is saved, but the state of sync is unknown"):
        state = read_sync_state(ctx.vault, ctx.repo, only_if_failed=True)
        if cause := ctx.policy.screened(state.last_error):
            result.unpushed = state.unpushed
            ctx.warn(f"Commits not pushed: {state.unpushed}. The last sync failed: {cause}")
    obsidian = ctx.settings.obsidian
    if obsidian.enabled and obsidian.open_after_write and result.page_path and result.revision:
        from obsidian_bridge.operations.obsidian import obsidian_open

        with ctx.optional("The change is saved, but Obsidian did not open it"):
            obsidian_open(ctx, result.page_path)


def _claims_changed(pages: Sequence[PageChange]) -> list[tuple[Page, Claim | None, Claim | None]]:
    """Each with its page, as it was and as it is. One that moved is neither removed nor new."""
    changed = [(change.page, claim.before, claim.after) for change in pages for claim in change.claims]
    left = {old.text: old for _, old, new in changed if old and not new}
    came = {new.text for _, old, new in changed if new and not old}
    return [
        (page, old or left.get(new.text), new) if new else (page, old, None)
        for page, old, new in changed
        if new or (old and old.text not in came)
    ]


def _warn_of_dangling(ctx: Context, found: Sequence[Dangling]) -> None:
    if paths := list(dict.fromkeys(each.path for each in found)):
        ctx.warn(f"Links or citations are left dangling in {some_of(paths, 10)}.")


def _written_claims(ctx: Context, applied: Applied[list[Target]]) -> list[PlacedClaim]:
    written = [
        PlacedClaim.on(page, new)
        for page, old, new in _claims_changed(applied.pages)
        if new and (old is None or old.text != new.text)
    ]
    if len(written) > _MOST_CHECKED_CLAIMS:
        ctx.warn(
            f"Only the first {_MOST_CHECKED_CLAIMS} claims were checked for conflicts. Run lint for all."
        )
    return written[:_MOST_CHECKED_CLAIMS]


def _conflicts(ctx: Context, written: list[tuple[str, str]]) -> list[WriteConflict]:
    from obsidian_bridge.conflicts.detect import conflicts_with

    found: dict[frozenset[tuple[str, str]], WriteConflict] = {}  # two written claims find each other
    for path in dict(written):
        for conflict in conflicts_with(ctx, path, [claim_id for on, claim_id in written if on == path]):
            new, held = conflict.a, conflict.b
            if not overlap(new.claim, held.claim):
                continue
            if (new.path, new.claim.id) not in written:
                new, held = held, new
            about = (conflict.kind, new.claim.id, held.claim.id, conflict.reason, conflict.score)
            pair = frozenset((side.path, side.claim.id) for side in (new, held))
            found[pair] = WriteConflict(*about, claim_info(ctx, held))
    return list(found.values())
