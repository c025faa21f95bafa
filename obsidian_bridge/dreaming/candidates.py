"""A candidate is one fact in all its tellings, with the searches that were after it."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from statistics import fmean

from obsidian_bridge.config.settings import DreamingSettings
from obsidian_bridge.dreaming.facts import Fact, first_sentence
from obsidian_bridge.dreaming.recall_matching import RecallMatch
from obsidian_bridge.dreaming.sameness import Likenesses, covers
from obsidian_bridge.dreaming.words import content_words, word_count, wording
from obsidian_bridge.results.dreaming import CandidateInfo, Gate, Signal, Status


@dataclass(eq=False)
class Candidate:
    tellings: list[Fact]  # the first is the one that is promoted
    recall_matches: list[RecallMatch] = field(default_factory=list)  # one a search, oldest first
    signals: list[Signal] = field(default_factory=list)
    gates: list[Gate] = field(default_factory=list)
    status: Status = "ready"
    reason: str = "It passes every gate."

    @property
    def fact(self) -> Fact:
        return self.tellings[0]

    @property
    def id(self) -> str:
        return f"d-{hashlib.sha256(wording(self.fact.statement).encode()).hexdigest()[:6]}"

    @property
    def score(self) -> float:
        return round(sum(signal.value * signal.weight for signal in self.signals), 3)

    @property
    def relevance(self) -> float:
        return fmean(each.relevance for each in self.recall_matches) if self.recall_matches else 0.0

    @property
    def queries(self) -> list[str]:
        """Case, order, endings and stop words make no other query."""
        return list({frozenset(content_words(c.query)): c.query for c in self.recall_matches}.values())

    def settle(self, status: Status, reason: str) -> None:
        self.status, self.reason = status, reason

    def measure(self, settings: DreamingSettings, now: datetime) -> None:
        """Sets the signals and gates. The weights are OpenClaw's."""
        count, queries = len(self.recall_matches), len(self.queries)
        days = sorted({each.at.toordinal() for each in self.recall_matches})
        age = max(0, now.toordinal() - days[-1]) if days else math.inf
        parts = [
            ("relevance", self.relevance, 0.30),
            ("frequency", math.log(1 + count, 11), 0.24),
            ("diversity", queries / 5, 0.15),
            ("recency", 0.5 ** (age / settings.recency_half_life_days), 0.15),
            ("consolidation", _consolidation(days), 0.10),
            ("concepts", word_count(self.fact.statement) / 6, 0.06),
        ]
        self.signals = [Signal(name, round(min(1.0, value), 3), weight) for name, value, weight in parts]
        gates = [
            ("minRecallCount", count, settings.min_recall_count),
            ("minUniqueQueries", queries, settings.min_unique_queries),
            ("minRecallDays", len(days), settings.min_recall_days),
            ("minScore", self.score, settings.min_score),
        ]
        self.gates = [Gate(name, value, needed, value >= needed) for name, value, needed in gates]

    def info(self) -> CandidateInfo:
        return CandidateInfo(
            id=self.id,
            text=self.fact.text,
            sources=list(dict.fromkeys(fact.source for fact in self.tellings)),
            status=self.status,
            reason=self.reason,
            score=self.score,
            recalls=len(self.recall_matches),
            queries=len(self.queries),
        )


def merge(recall_matches: Iterable[RecallMatch]) -> list[Candidate]:
    by_fact: dict[Fact, list[RecallMatch]] = {}
    for recall_match in recall_matches:
        by_fact.setdefault(recall_match.fact, []).append(recall_match)
    candidates: list[Candidate] = []
    by_words: dict[tuple[str, str | None], Candidate] = {}
    likenesses = Likenesses[Candidate]()
    for fact in sorted(by_fact, key=_precedence, reverse=True):
        words = fact.statement, fact.flaw
        alike = (other for other in likenesses.like(fact.body) if covers(other.fact, fact))
        candidate = by_words.get(words) or next(alike, None)
        if candidate is None:
            candidates.append(candidate := Candidate([]))
            likenesses.add(fact.statement, candidate)
        by_words[words] = candidate
        candidate.tellings.append(fact)
        candidate.recall_matches += by_fact[fact]
    for candidate in candidates:
        ordered = sorted(candidate.recall_matches, key=lambda each: (each.at, each.relevance))
        candidate.recall_matches = list({(each.at, each.query): each for each in ordered}.values())
    return candidates


def _precedence(fact: Fact) -> tuple[bool, bool, bool, str, int, str]:
    """A note's wording before the owner's, and that before the agent's.

    Then one with a further sentence, so that it can take in the tellings of its first; then the latest.
    """
    goes_on = first_sentence(fact.body) != fact.body
    return not fact.speaker, fact.speaker == "User", goes_on, fact.day, len(fact.body), fact.source


def _consolidation(days: list[int]) -> float:
    if len(days) < 2:
        return 0.2 * len(days)
    return 0.55 * min(1.0, math.log(len(days), 5)) + 0.45 * min(1.0, (days[-1] - days[0]) / 7)
