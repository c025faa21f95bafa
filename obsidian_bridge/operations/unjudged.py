"""Hands a reader the likeliest pairs of claims that nobody has ruled on, a page at a time."""

from __future__ import annotations

import re
from collections import Counter
from zlib import crc32

from obsidian_bridge.conflicts.docket import NearPair, near_pairs
from obsidian_bridge.conflicts.neighbours import LiveClaim
from obsidian_bridge.errors import UsageError
from obsidian_bridge.lint.dismissals import dismissal_path, dismissed_paths
from obsidian_bridge.lint.disputes import open_conflicts
from obsidian_bridge.lint.store import current_facts
from obsidian_bridge.lint.verdicts import current_verdicts
from obsidian_bridge.pages.claims.validity import overlap
from obsidian_bridge.results.lint import PairedClaim, UnjudgedPair, UnjudgedPairs
from obsidian_bridge.session.context import Context

MOST_PAIRS = 1000


def unjudged_pairs(ctx: Context, *, limit: int, cursor: str | None) -> UnjudgedPairs:
    """The cursor is a place in the order, not a count, so verdicts on earlier pairs move nothing."""
    if not 1 <= limit <= MOST_PAIRS:
        raise UsageError("bad-argument", f"A page has 1 to {MOST_PAIRS:,} pairs, not {limit}.", "Try 20.")
    after = (cursor or "").strip()
    if after and not re.fullmatch(r"p[0-9]{5}[0-9a-f]{8}", after):
        hint = "Send the `nextCursor` of the last page of pairs, or leave it out."
        raise UsageError("bad-argument", "That is not a cursor for pairs.", hint)
    conflicts = open_conflicts(ctx, current_facts(ctx), current_verdicts(ctx, "all"))
    reported = {frozenset((p.a.key, p.b.key)) for p in (*conflicts.contradictions, *conflicts.duplicates)}
    dismissed = dismissed_paths(ctx.vault)
    visible = {(placed.path, placed.claim.id): placed.claim for placed in ctx.catalogue.claims()}

    def waits(pair: NearPair) -> bool:
        keys = frozenset((pair.a[:2], pair.b[:2]))
        if len(keys) < 2 or keys in reported or not all(key in visible for key in keys):
            return False
        a, b = (visible[key] for key in keys)
        return overlap(a, b) and not (dismissed and dismissal_path(a, b) in dismissed)

    places = ((_place(pair), pair) for pair in near_pairs(ctx))
    waiting = sorted((place, pair) for place, pair in places if place > after and waits(pair))
    uses = Counter(claim_id for _, claim_id in visible)

    def shown(claim: LiveClaim) -> PairedClaim:
        name = claim.id if uses[claim.id] == 1 else f"{claim.path}#{claim.id}"
        return PairedClaim(name, claim.title, claim.text, visible[claim.path, claim.id].updated)

    pairs = [UnjudgedPair(shown(pair.a), shown(pair.b), place) for place, pair in waiting[:limit]]
    remaining = len(waiting) - len(pairs)
    return UnjudgedPairs(
        pairs=pairs, remaining=remaining, next_cursor=pairs[-1].cursor if remaining else None
    )


def _place(pair: NearPair) -> str:
    """Sorts the nearest first."""
    names = ascii(sorted((pair.a[:2], pair.b[:2]))).encode()
    return f"p{round((5 - pair.nearness) * 10_000):05}{crc32(names):08x}"
