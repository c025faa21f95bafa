"""Ends a dispute: one claim wins it, or the claims are found not to conflict."""

from __future__ import annotations

from dataclasses import replace

from obsidian_bridge.changes.draft import Draft, Target
from obsidian_bridge.errors import UsageError
from obsidian_bridge.lint.dismissals import dismissal_path, dismissal_text
from obsidian_bridge.lint.issues import excerpt
from obsidian_bridge.operations.apply.claims import replace_claim
from obsidian_bridge.ops import Dismiss, Resolve
from obsidian_bridge.session.lookup import claims_named, find_claim


def resolve(draft: Draft, op: Resolve) -> Target:
    loser_ids = [op.loser_ids] if isinstance(op.loser_ids, str) else op.loser_ids
    if not loser_ids:
        raise UsageError("nothing-to-change", "No claim loses.", "Give the ids that the winner replaces.")
    is_alone = not draft.changes()
    page, winner = draft.find_claim(op.winner_id)
    is_shared = len(claims_named(draft.ctx, winner.id, draft.staged_pages)[0]) > 1
    successor = f"{page.path}#{winner.id}" if is_shared else winner.id
    target = replace_claim(draft, page, winner, replace(winner, status="resolved", superseded_by=None))
    for loser_id in loser_ids:
        on, loser = draft.find_claim(loser_id)
        if (on.path, loser.id) == (page.path, winner.id):
            raise _same_claim(winner.id)
        replace_claim(draft, on, loser, replace(loser, status="stale", superseded_by=successor))
    if is_alone:
        draft.subject = f"Resolve a dispute on {excerpt(page.title, 40)}: {winner.text}"
    return target


def dismiss(draft: Draft, op: Dismiss) -> Target:
    """No page is changed, so it works on pages that the caller can read but not write."""
    if isinstance(op.claim_ids, str) or len(op.claim_ids) != 2:
        raise UsageError("two-claims", "A dismissal is about two claims.", "Give exactly two claim ids.")
    (page, a), (other, b) = (find_claim(draft.ctx, name, draft.staged_pages) for name in op.claim_ids)
    if (page.path, a.id) == (other.path, b.id):
        raise _same_claim(a.id)
    if not draft.changes():
        draft.subject = f"Dismiss the conflict between {a.id} and {b.id}"
    path = dismissal_path(a, b)
    if draft.read(path) is None:
        draft.write_unchecked(path, dismissal_text(a, b))
    for claim in (a, b):
        if claim.status == "contested":
            draft.ctx.warn(
                f"{claim.id} is still marked contested. Set its status to active if it is settled."
            )
    return Target(page.path, a.id)


def _same_claim(claim_id: str) -> UsageError:
    hint = "Give two different claims. Where pages share an id, write PAGE#ID."
    return UsageError("same-claim", f"Both sides are the claim {claim_id}.", hint)
