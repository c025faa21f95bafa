"""Opens a dispute, and ends one: a claim wins it, or the claims are found not to conflict."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from obsidian_bridge.changes.draft import Draft, Target
from obsidian_bridge.errors import UsageError
from obsidian_bridge.lint.dismissals import dismissal_path, dismissal_text
from obsidian_bridge.lint.dispute_records import Located, Party, record_file
from obsidian_bridge.operations.apply.claims import replace_claim, same_claim, supersede
from obsidian_bridge.operations.apply.settling import keep_contested, mark, settle_records
from obsidian_bridge.ops import Dismiss, Dispute, Resolve
from obsidian_bridge.pages.claims.validity import check_period, overlap, period_text
from obsidian_bridge.session.lookup import claims_named, find_claim
from obsidian_bridge.text.dates import read_partial_date
from obsidian_bridge.text.excerpts import excerpt


def dispute(draft: Draft, op: Dispute) -> Target:
    sides = (page, a), (_, b) = _two_claims(draft, op.claim_ids, "A dispute")
    for _, claim in sides:
        if claim.status == "stale" or claim.superseded_by:
            hint = "Set its status to active first, if it may be true after all."
            raise UsageError("nothing-to-change", f"{claim.id} is stale, so there is no dispute.", hint)
    if not overlap(a, b):
        message = f"{a.id} holds {period_text(a)} and {b.id} {period_text(b)}, so there is no dispute."
        raise UsageError("nothing-to-change", message, "Correct a period first, if one is wrong.")
    if not draft.changes():
        draft.subject = f"Dispute {a.id} and {b.id}"
    draft.write_unchecked(*record_file(*(Party(c.id, on.id, _is_shared(draft, c.id)) for on, c in sides)))
    draft.delete_unchecked(dismissal_path(a, b))  # the later ruling stands
    for on, claim in sides:
        if not mark(draft, on.path, claim.id, "contested"):
            draft.ctx.warn(
                f"The dispute is recorded, but {claim.id} is not marked: {on.path} cannot be written."
            )
    return Target(page.path, a.id)


def resolve(draft: Draft, op: Resolve) -> Target:
    loser_ids = [op.loser_ids] if isinstance(op.loser_ids, str) else op.loser_ids
    if not loser_ids:
        raise UsageError("nothing-to-change", "No claim loses.", "Give the ids that the winner replaces.")
    is_alone = not draft.changes()
    page, winner = draft.find_claim(op.winner_id)
    changed = op.changed or bool(op.valid_from)
    won = replace(winner, status="resolved", superseded_by=None)
    if winner.superseded_by:  # its end came with its replacement
        won = replace(won, valid_until=None)
    if op.valid_from:
        check_period(won := replace(won, valid_from=read_partial_date(op.valid_from)))
    target = replace_claim(draft, page, winner, won)
    losers = {supersede(draft, loser_id, page, won, changed=changed).id for loser_id in loser_ids}
    keep_contested(draft, {winner.id, *losers})
    if is_alone:
        what = "Record a change" if changed else "Resolve a dispute"
        draft.subject = f"{what} on {excerpt(page.title, 40)}: {winner.text}"
    return target


def dismiss(draft: Draft, op: Dismiss) -> Target:
    """It works on pages that the caller can read but not write."""
    sides = (page, a), (_, b) = _two_claims(draft, op.claim_ids, "A dismissal")
    if not draft.changes():
        draft.subject = f"Dismiss the conflict between {a.id} and {b.id}"
    path = dismissal_path(a, b)
    if draft.read(path) is None:
        draft.write_unchecked(path, dismissal_text(a, b))
    disputed = settle_records(draft, {a.id, b.id}, gone_counts=False)
    for on, old in sides:
        claim = find_claim(draft.ctx, f"{on.path}#{old.id}", draft.staged_pages)[1]
        if claim.status == "contested" and (on.path, claim.id) not in disputed:
            draft.ctx.warn(
                f"{claim.id} is still marked contested. Set its status to active if it is settled."
            )
    return Target(page.path, a.id)


def _two_claims(draft: Draft, names: Sequence[str], what: str) -> tuple[Located, Located]:
    if isinstance(names, str) or len(names) != 2:
        raise UsageError("two-claims", f"{what} is about two claims.", "Give exactly two claim ids.")
    (page, a), (other, b) = (find_claim(draft.ctx, name, draft.staged_pages) for name in names)
    if (page.path, a.id) == (other.path, b.id):
        raise same_claim(a.id)
    return (page, a), (other, b)


def _is_shared(draft: Draft, claim_id: str) -> bool:
    return len(claims_named(draft.ctx, claim_id, draft.staged_pages)[0]) > 1
