"""The contradictions that `sync` has not told of yet, whichever command found them."""

from __future__ import annotations

from obsidian_bridge.lint.cache import CacheFile
from obsidian_bridge.lint.verdicts import Side, Verdict, Verdicts, saved_verdicts
from obsidian_bridge.results.lint import ClaimPair
from obsidian_bridge.session.context import Context


def new_contradictions(ctx: Context) -> list[ClaimPair]:
    """Each is given once. That on the page which changed last comes first."""
    file = CacheFile(ctx, "told", set[tuple[Side, Side]])
    found = {(v.a, v.b): v for v in saved_verdicts(ctx).found if v.kind == "contradiction"}
    if found.keys() == (told := file.load() or set()):
        return []
    pairs = _unsettled(ctx, [verdict for sides, verdict in found.items() if sides not in told])
    file.save(set(found))
    return sorted(
        pairs, key=lambda p: -max(ctx.catalogue.generation_of(path) for path in (p.a_path, p.b_path))
    )


def _unsettled(ctx: Context, found: list[Verdict]) -> list[ClaimPair]:
    from obsidian_bridge.lint.clusters import claim_pair
    from obsidian_bridge.lint.disputes import open_conflicts
    from obsidian_bridge.lint.tally import facts_of

    facts = facts_of(ctx, {side.path for verdict in found for side in (verdict.a, verdict.b)})
    keys = {frozenset((side.path, side.id) for side in (verdict.a, verdict.b)) for verdict in found}
    standing = open_conflicts(ctx, facts, Verdicts(found)).contradictions
    return [claim_pair(pair) for pair in standing if {pair.a.key, pair.b.key} in keys]
