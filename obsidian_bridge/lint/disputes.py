"""The conflicts that nobody has settled or dismissed, and the clusters that they form."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from obsidian_bridge.lint.dismissals import dismissal_path, dismissed_paths
from obsidian_bridge.lint.dispute_records import recorded_pairs
from obsidian_bridge.lint.facts import ClaimFacts, Held
from obsidian_bridge.lint.queue import Queue
from obsidian_bridge.lint.store import VaultFacts
from obsidian_bridge.lint.verdicts import Side, Verdicts, text_checksum
from obsidian_bridge.pages.claims.validity import overlap
from obsidian_bridge.session.context import Context

ClaimKey = tuple[str, str]  # the page's path and the claim's id


@dataclass(frozen=True, slots=True)
class Pair:
    a: Held
    b: Held
    score: float
    reason: str


@dataclass(frozen=True)
class Dispute:
    """Contradictions that share a claim, the surest first."""

    pairs: list[Pair]

    @property
    def sides(self) -> list[Held]:
        return list({side.key: side for pair in self.pairs for side in (pair.a, pair.b)}.values())


@dataclass(frozen=True)
class OpenConflicts:
    contradictions: list[Pair]
    duplicates: list[Pair]
    queue: Queue  # what waits in it may hold more

    def disputed(self) -> set[ClaimKey]:
        return {side.key for pair in self.contradictions for side in (pair.a, pair.b)}

    def unopposed(self, facts: VaultFacts) -> list[Held]:
        """The claims that are marked contested, but are in none of the contradictions."""
        disputed = self.disputed()
        return [held for held in facts.contested() if held.key not in disputed]


def open_conflicts(ctx: Context, facts: VaultFacts, verdicts: Verdicts) -> OpenConflicts:
    @cache
    def claims_on(path: str) -> dict[str, ClaimFacts]:
        return {claim.id: claim for claim in facts.pages[path].claims} if path in facts.pages else {}

    def standing(side: Side) -> Held | None:
        """A recalled verdict may be on a claim that has since gone or changed."""
        claim = claims_on(side.path).get(side.id)
        if claim and claim.believed and text_checksum(claim.text) == side.text:
            return Held(facts.pages[side.path], claim)
        return None

    def recorded() -> Iterator[Pair]:
        for sides in recorded_pairs(ctx):
            a, b = (standing(Side(page.path, claim.id, text_checksum(claim.text))) for page, claim in sides)
            if a and b:
                yield Pair(a, b, 1.0, "recorded as a dispute")

    rivals = {frozenset((pair.a.key, pair.b.key)): pair for pair in (*recorded(), *_merge_rivals(facts))}
    contradictions = list(rivals.values())
    duplicates: list[Pair] = []
    for found in verdicts.found:
        a, b = standing(found.a), standing(found.b)
        if a and b and overlap(a.claim, b.claim) and not (rivals and frozenset((a.key, b.key)) in rivals):
            pair = Pair(a, b, found.score, found.reason)
            (contradictions if found.kind == "contradiction" else duplicates).append(pair)
    dismissed = dismissed_paths(ctx.vault)

    def stands(pair: Pair) -> bool:
        return not dismissed or dismissal_path(pair.a.claim, pair.b.claim) not in dismissed

    return OpenConflicts(
        list(filter(stands, contradictions)), list(filter(stands, duplicates)), verdicts.queue
    )


def disputes(ctx: Context, pairs: list[Pair]) -> list[Dispute]:
    """With `lint.contradictionClustering` off, each pair is a dispute of its own."""
    if not ctx.settings.lint.contradiction_clustering:
        return [Dispute([pair]) for pair in pairs]
    leaders: dict[ClaimKey, ClaimKey] = {}

    def leader(key: ClaimKey) -> ClaimKey:
        while (above := leaders.setdefault(key, key)) != key:
            leaders[key] = leaders[above]
            key = leaders[key]
        return key

    for pair in pairs:
        leaders[leader(pair.a.key)] = leader(pair.b.key)
    clusters: dict[ClaimKey, list[Pair]] = {}
    for pair in pairs:
        clusters.setdefault(leader(pair.a.key), []).append(pair)
    return [Dispute(members) for members in clusters.values()]


def dispute_count(ctx: Context, facts: VaultFacts, conflicts: OpenConflicts) -> int:
    """The one number that every view gives. A claim marked contested with no known opponent is one too."""
    return len(disputes(ctx, conflicts.contradictions)) + len(conflicts.unopposed(facts))


def _merge_rivals(facts: VaultFacts) -> Iterator[Pair]:
    contested = {held.key: held for held in facts.contested()}
    for second in contested.values():
        first = contested.get((second.page.path, second.claim.rival or ""))
        if first and first is not second:
            yield Pair(first, second, 1.0, "one claim was changed in two ways")
