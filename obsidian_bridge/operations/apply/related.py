"""What a write tells its caller about the claims nearest to those that it wrote."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import fields

from obsidian_bridge.conflicts.neighbour_store import is_live
from obsidian_bridge.conflicts.neighbours import NEIGHBOURS, LiveClaim, nearest_to_each
from obsidian_bridge.index.catalogue import PlacedClaim
from obsidian_bridge.lint.clusters import claims_in_full
from obsidian_bridge.results.apply import RelatedClaim
from obsidian_bridge.session.context import Context

ADVICE = (
    "Read `related`; most need nothing. If one says the same, retract yours and repeat its words in "
    "add_claim, with your source. If yours replaces one, resolve with yours as the winner, and `changed` if "
    "it was true once. If both cannot be true and you cannot tell which is, dispute them."
)
_IN_A_BATCH, _LEAST_EACH, _MOST_EACH = 24, 2, 6
_MOST_SIBLINGS = 32


def related_claims(ctx: Context, written: Sequence[PlacedClaim]) -> list[RelatedClaim]:
    """For each written claim in turn, best first."""
    claims = [LiveClaim(w.path, w.claim.id, w.page_title, w.claim.text) for w in written if is_live(w.claim)]
    if not claims:
        return []
    each = NEIGHBOURS if len(claims) == 1 else min(_MOST_EACH, max(_LEAST_EACH, _IN_A_BATCH // len(claims)))
    own = set(claims)
    found = []
    wanted = each + min(len(claims) - 1, _MOST_SIBLINGS)
    for claim, near in zip(claims, nearest_to_each(ctx, claims, wanted), strict=True):
        # The writer knows what it has just written, so that only fills the places that are left.
        chosen = sorted(near, key=lambda other: other.claim in own)[:each]
        found += [(claim.id, (other.claim.path, other.claim.id)) for other in near if other in chosen]
    full = claims_in_full(ctx, {key for _, key in found})
    return [
        RelatedClaim(**{field.name: getattr(info, field.name) for field in fields(info)}, to=to)
        for to, key in found
        if (info := full.get(key))
    ]
