"""Puts the parts of a score together. `docs/search.md` explains each.

    score = sqrt(relevance * freshness * confidence * status * mode)

Relevance is a weighted sum. Freshness and confidence stay close to 1, so they order matches that are
nearly equal and never lift a weak one over a clearly better one.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import lru_cache
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

from obsidian_bridge.index.records import PassageRecord, SectionRecord
from obsidian_bridge.pages.claims.validity import ALWAYS, meet
from obsidian_bridge.results.search import Mode
from obsidian_bridge.search.filters import Filter
from obsidian_bridge.search.matching import SectionMatch
from obsidian_bridge.text.dates import Days

if TYPE_CHECKING:
    from obsidian_bridge.index.vectors import Likeness
    from obsidian_bridge.search.when import When


class Weights(NamedTuple):
    """Of the parts of relevance. Each set gives a good match about the same total."""

    page: float
    passage: float
    words: float
    meaning: float

    def trusted(self, trust: float) -> Weights:
        """These weights at 1, and those of keyword search at 0."""
        return Weights(*(trust * a + (1 - trust) * b for a, b in zip(self, BY_KEYWORD, strict=True)))


BY_KEYWORD = Weights(page=0.45, passage=0.5, words=0.08, meaning=0.0)
WITH_TOKENS = Weights(page=0.26, passage=0.2, words=0.34, meaning=0.22)  # a local model
WITH_VECTORS = Weights(page=0.3, passage=0.33, words=0.05, meaning=0.45)  # a hosted one, which reads context

_NEARNESS, _TITLE, _DATE = 0.1, 0.15, 0.1
_PASSAGES_A_SECTION = 2  # that go on to be aligned with the query
_UNSTATED_CONFIDENCE = 0.7
_STATUS = {"contested": 0.95, "stale": 0.6, "superseded": 0.5, "deprecated": 0.5}
_ROLE = {"evidence": 0.75, "properties": 0.8}  # citing or listing a thing is less than saying it

# What each mode favours, as a label of the keyword index.
MODE_LABELS = {
    "find-person": "person",
    "route-question": "role:routing",
    "source-evidence": "kind:source",
    "raw-claim": "role:claim",
}


@dataclass(slots=True)
class Ranked:
    """A passage, and the parts of its score."""

    section: SectionRecord
    place: int  # of the passage in the section
    parts: dict[str, float]  # they add up to its relevance
    factors: dict[str, float]
    coverage: float  # the share of the query's words that it holds
    alignment: float  # the same, counting like words too
    plain: float = 0.0  # this and the next: see `Likeness`
    distinct: float = 0.0
    corpus: str = "wiki"

    @property
    def passage(self) -> PassageRecord:
        return self.section.passages[self.place]

    @property
    def relevance(self) -> float:
        return sum(self.parts.values())

    @property
    def strength(self) -> float:
        return sum(self.parts.values()) * math.prod(self.factors.values())

    @property
    def score(self) -> float:
        return math.sqrt(min(1.0, self.strength))

    def align(self, share: float, weights: Weights) -> None:
        self.alignment, self.parts["words"] = share, weights.words * share


@dataclass(frozen=True, slots=True)
class Ranker:
    today: int
    freshness_weight: float
    mode: Mode
    filter: Filter
    period: Days | None = None  # that the query names
    at: When | None = None

    def best_passages(
        self, section: SectionRecord, match: SectionMatch, near: Likeness | None, weights: Weights
    ) -> list[Ranked]:
        """Empty if the filters allow no passage. `near` is None when search is by keyword alone."""
        ranked = self.scored(section, self._worth_scoring(section, match, near), match, near, weights)
        if len(ranked) > _PASSAGES_A_SECTION:
            ranked.sort(key=attrgetter("strength"), reverse=True)
        return ranked[:_PASSAGES_A_SECTION]

    def scored(
        self,
        section: SectionRecord,
        places: list[int],
        match: SectionMatch,
        near: Likeness | None,
        weights: Weights,
    ) -> list[Ranked]:
        ranked = []
        for place in places:
            passage, found = section.passages[place], match.passages.get(place, match.unmatched)
            parts = {
                "page": weights.page * match.words,
                "passage": weights.passage * found.words,
                "nearness": _NEARNESS * found.nearness,
                "title": _TITLE * match.name,
                "words": weights.words * found.coverage,
            }
            plain, distinct = (near.plain[place], near.distinct[place]) if near else (0.0, 0.0)
            if near:
                parts["meaning"] = weights.meaning * distinct
            if self.period:
                parts["date"] = _DATE * _closeness(section.title_day or passage.day, self.period)
            factors = self.factors(section, passage)
            ranked.append(
                Ranked(section, place, parts, factors, found.coverage, found.coverage, plain, distinct)
            )
        return ranked

    def factors(self, section: SectionRecord, passage: PassageRecord) -> dict[str, float]:
        confidence = _UNSTATED_CONFIDENCE if passage.confidence is None else passage.confidence
        # A query that names a date wants that time, not the latest.
        age = self.today - passage.day if passage.day else None
        oldness = 0.0 if self.period or self.at else _oldness(age)
        return {
            "freshness": 1 - 0.5 * self.freshness_weight * oldness,
            "confidence": 1 - 0.15 * (1 - confidence),
            "status": self._standing(passage),
            "mode": _mode_factor(self.mode, section, passage),
        }

    def _standing(self, passage: PassageRecord) -> float:
        """A claim that held at the time asked about is as good as any, and one that did not is outdated."""
        by_status = _STATUS.get(passage.status, 1.0)
        if passage.held == ALWAYS:
            return by_status
        if not meet(passage.held, self.at.days if self.at else self.period or Days(self.today, self.today)):
            return min(by_status, _STATUS["superseded"])
        is_past = passage.status == "superseded" or (passage.status == "stale" and (self.at or self.period))
        return 1.0 if is_past else by_status

    def _worth_scoring(self, section: SectionRecord, match: SectionMatch, near: Likeness | None) -> list[int]:
        """Passages with a word of the query, and those nearest in meaning; else the first."""
        allowed = self.filter.allowed(section.passages)
        if self.at:
            allowed = [place for place in allowed if self.at.admits(section.path, section.passages[place])]
        places = set(match.passages)
        if near:
            places.update(sorted(allowed, key=near.distinct.__getitem__, reverse=True)[:_PASSAGES_A_SECTION])
        elif match.name or places.isdisjoint(allowed):
            places.update(allowed[:1])
        return list(filter(places.__contains__, allowed))


@lru_cache(maxsize=10_000)
def _oldness(age_days: int | None) -> float:
    """0 today, 0.3 after a month, 0.6 after a year, 1 after twenty years. No date counts as half a year."""
    return min(1.0, math.log1p(max(0, 180 if age_days is None else age_days) / 5) / 7.3)


def _closeness(day: int, period: Days) -> float:
    """Things are mostly written down in the days after they happen."""
    if day < period.first:
        return 0.5 * math.pow(0.5, (period.first - day) / 3)
    return math.pow(0.5, max(0, day - period.last) / 7)


def _mode_factor(mode: Mode, section: SectionRecord, passage: PassageRecord) -> float:
    role = _ROLE.get(passage.role, 1.0)
    if mode == "find-person":
        return role if section.person else 0.4 * role
    if mode == "route-question":
        return role * (1.0 if passage.role == "routing" else 0.6) * (1.0 if section.person else 0.7)
    if mode == "source-evidence":
        return 1.0 if section.kind == "source" or passage.role == "evidence" else 0.5
    if mode == "raw-claim":
        return role if passage.role in ("claim", "evidence") else 0.4
    return role
