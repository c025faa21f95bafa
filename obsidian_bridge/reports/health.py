"""The vault's health, worked out once for the dashboards, the terminal and the HTML page."""

from __future__ import annotations

import heapq
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import pairwise

from obsidian_bridge.lint.ages import age_reader, aging_since
from obsidian_bridge.lint.disputes import ClaimKey, dispute_count, disputes, open_conflicts
from obsidian_bridge.lint.facts import LOW_CONFIDENCE, Held, PageFacts
from obsidian_bridge.lint.store import current_facts
from obsidian_bridge.lint.verdicts import current_verdicts
from obsidian_bridge.results.lint import AgeBand, Area
from obsidian_bridge.session.context import Context

PROVENANCE_LABELS = {
    "vault": "In the vault",
    "outside": "Outside it",
    "missing": "Not found",
    "none": "None given",
}

_MOST_RANKED = 20
_BAND_ENDS = (0.5, 1, 3, 6, 12)  # in multiples of the staleness threshold


class Health:
    """Of the pages that the caller may see. Superseded claims take no part."""

    def __init__(self, ctx: Context, *, quick: bool = False) -> None:
        self.facts = current_facts(ctx)
        self.pages = list(self.facts.pages.values())
        self.claims = [claim for page in self.pages for claim in page.claims]
        verdicts = current_verdicts(ctx, "changes" if quick else "all")
        # A tracked report must come out the same on every device, or they would commit it in turns.
        if quick and verdicts.queue.claims and ctx.repo.tracks("reports/contradictions.md"):
            verdicts = current_verdicts(ctx, "all")
        self.conflicts = open_conflicts(ctx, self.facts, verdicts)
        self.disputes = disputes(ctx, self.conflicts.contradictions)
        self.dispute_count = dispute_count(ctx, self.facts, self.conflicts)
        self.threshold_days = ctx.settings.lint.staleness_threshold_days
        self.age_of, self.since = age_reader(ctx), aging_since(ctx)
        self._dates = Counter(map(self.since, self.claims))

    # Age

    @cached_property
    def freshness(self) -> dict[str, int]:
        counts = dict.fromkeys(("fresh", "aging", "stale", "unknown"), 0)
        for day, claims in self._dates.items():
            counts[self.age_of(day)[1]] += claims
        return counts

    @cached_property
    def age_bands(self) -> list[AgeBand]:
        """The dated claims, youngest first."""
        ends = [int(self.threshold_days * multiple) for multiple in _BAND_ENDS]
        counts = [0] * (len(ends) + 1)
        for day, claims in self._dates.items():
            if (days := self.age_of(day)[0]) is not None:
                counts[bisect_left(ends, days)] += claims
        labels = [f"{after + 1}-{end}" for after, end in pairwise([-1, *ends])] + [f"{ends[-1] + 1}+"]
        stale = [after >= self.threshold_days for after in (-1, *ends)]
        return list(map(AgeBand, labels, counts, stale))

    def oldest(self, most: int) -> list[Held]:
        """Undated claims count as the oldest."""
        days, reached = set(), 0
        for day in sorted(self._dates, key=lambda day: day or ""):
            if reached < most:
                days.add(day)
                reached += self._dates[day]
        old = (Held(page, claim) for page in self.pages for claim in page.claims if self.since(claim) in days)
        return heapq.nsmallest(most, old, key=lambda held: self.since(held.claim) or "")

    @cached_property
    def areas(self) -> list[Area]:
        """Those with the most claims to review."""
        members = defaultdict(list)
        for page, counts in self._needs:
            for name in {f"#{t.lower()}" for t in page.tags} if page.tags else [_folder(page.path)]:
                members[name].append(counts)
        return _most_in_need(
            (name, tuple(map(sum, zip(*members[name], strict=True)))) for name in sorted(members)
        )

    @cached_property
    def pages_in_need(self) -> list[Area]:
        """Each is named by its path."""
        return _most_in_need((page.path, counts) for page, counts in self._needs)

    @cached_property
    def _needs(self) -> list[tuple[PageFacts, tuple[int, ...]]]:
        """Each page that has claims, with the counts of an `Area`."""
        stale_days = {day for day in self._dates if self.age_of(day)[1] == "stale"}
        stale = {(p.path, c.id) for p in self.pages for c in p.claims if self.since(c) in stale_days}
        groups = [
            Counter([path for path, _ in keys]) for keys in (stale | self.disputed, stale, self.disputed)
        ]
        either, old, disputed = (group.get for group in groups)
        return [
            (page, (len(page.claims), either(page.path, 0), old(page.path, 0), disputed(page.path, 0)))
            for page in self.pages
            if page.claims
        ]

    # Doubt

    @cached_property
    def disputed(self) -> set[ClaimKey]:
        return self.conflicts.disputed() | {held.key for held in self.contested}

    @cached_property
    def contested(self) -> list[Held]:
        """Claims that are marked contested, with no known opponent."""
        return self.conflicts.unopposed(self.facts)

    @cached_property
    def low_confidence(self) -> list[Held]:
        """The least sure first."""
        low = [
            Held(page, claim)
            for page in self.pages
            for claim in page.claims
            if claim.confidence is not None and claim.confidence < LOW_CONFIDENCE and claim.believed
        ]
        return sorted(low, key=lambda held: held.claim.confidence or 0)

    @cached_property
    def questions(self) -> list[tuple[PageFacts, str]]:
        return [(page, note.text) for page in self.pages for note in page.questions]

    # Provenance, of the claims that are still believed

    @cached_property
    def provenance(self) -> dict[str, int]:
        counts = Counter[str]([claim.provenance for claim in self.claims if claim.status != "stale"])
        return {kind: counts[kind] for kind in PROVENANCE_LABELS}

    @cached_property
    def unsourced(self) -> list[Held]:
        return [
            Held(page, claim)
            for page in self.pages
            for claim in page.claims
            if claim.provenance in ("missing", "none") and claim.believed
        ]

    def most_cited(self) -> list[tuple[str, int]]:
        cited = [source for claim in self.claims if claim.status != "stale" for source in claim.sources]
        return Counter(cited).most_common(_MOST_RANKED)


def _most_in_need(counted: Iterable[tuple[str, tuple[int, ...]]]) -> list[Area]:
    first = heapq.nlargest(_MOST_RANKED, counted, key=lambda named: named[1][1])
    return [area for name, counts in first if (area := Area(name, *counts)).to_review]


def _folder(path: str) -> str:
    return f"{path.rpartition('/')[0]}/"
