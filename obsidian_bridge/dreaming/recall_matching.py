"""Decides which fact a search was after.

A hit names a passage, which holds several facts, by lines that later edits shift. So the query is matched
anew against each fact that the hit notes hold today, and the passage only tips the balance.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from obsidian_bridge.dreaming.facts import Fact
from obsidian_bridge.dreaming.meaning import Meaning
from obsidian_bridge.dreaming.words import content_words, overlap, wording
from obsidian_bridge.memory.recalls import Recall, RecallHit

# What makes a fact an answer: its words, its words with its meaning, or a meaning that stands out.
_LEAST_WORDS = 0.4
_LEAST_STRENGTH = 0.6
_LEAST_MEANING, _LEAST_LEAD = 0.35, 0.2

_SURE_MATCH = 0.8  # from here on, a query may be about several facts at once
_MOST_ANSWERS = 3
_TIED = 0.9
_VARIANT = 0.5  # the overlap of two tellings of one thing

_IN_TOPIC = 0.7  # what a word counts for in a heading or a parent item
_OUTSIDE_PASSAGE = 0.92
_FLAWED = 0.6  # a question or a task yields to the fact that answers it
_MEANING = 0.8
# The weight of a term that no note has, against the rarest. Many Chinese pairs only straddle two words.
_UNKNOWN_WORD, _UNKNOWN_PART = 0.8, 0.3
# Any query of an agent may hold these, whatever it is after.
_ASKING = content_words(
    "user owner tell remind remember recall know say said note memory about 用户 记得 告诉"
)
_ASKING_WEIGHT = 0.2


@dataclass(frozen=True)
class RecallMatch:
    fact: Fact
    at: datetime
    query: str
    relevance: float


def recall_matches(
    facts: Sequence[Fact], recalls: Sequence[Recall], meaning: Meaning
) -> Iterator[RecallMatch]:
    words = _Words(facts)
    shortlists = [words.shortlist(recall) for recall in recalls]
    meaning.learn([r.query for r in recalls], [m.fact.statement for found in shortlists for m in found])
    for recall, matches in zip(recalls, shortlists, strict=True):
        for match in matches:
            match.meaning = meaning.nearness(recall.query, match.fact.statement)
        for match in _answers(matches):
            yield RecallMatch(
                match.fact, recall.at, recall.query, min(1.0, max(match.hit.score, match.strength))
            )


@dataclass
class _Match:
    fact: Fact
    hit: RecallHit
    in_passage: bool
    words: float  # the share of the query's weight that the fact holds
    meaning: float = 0.0

    @property
    def strength(self) -> float:
        either = 1 - (1 - self.words) * (1 - _MEANING * self.meaning**2)
        return either * (1 if self.in_passage else _OUTSIDE_PASSAGE) * (_FLAWED if self.fact.flaw else 1)


def _answers(matches: list[_Match]) -> list[_Match]:
    return _by_words(matches) or _by_meaning(matches)


def _by_meaning(matches: list[_Match]) -> list[_Match]:
    matches = sorted((match for match in matches if not match.fact.flaw), key=lambda match: -match.meaning)
    if not matches or (best := matches[0]).meaning < _LEAST_MEANING or not best.in_passage:
        return []
    rivals = (match for match in matches if overlap(match.fact.body, best.fact.body) < _VARIANT)
    return [] if any(best.meaning - rival.meaning < _LEAST_LEAD for rival in rivals) else [best]


def _by_words(matches: list[_Match]) -> list[_Match]:
    """The best match and its other tellings. A vague query, which fits different facts alike, has none."""
    matches = sorted(matches, key=lambda match: -match.strength)
    if not matches or ((best := matches[0].strength) < _LEAST_STRENGTH and matches[0].words < _LEAST_WORDS):
        return []
    tied = [match for match in matches if match.strength >= _TIED * best]
    distinct: list[Fact] = []
    for match in tied:
        if not match.fact.flaw and all(overlap(match.fact.body, seen.body) < _VARIANT for seen in distinct):
            distinct.append(match.fact)
            if len(distinct) > (_MOST_ANSWERS if best >= _SURE_MATCH else 1):
                return []
    # In one note, facts that look alike are rivals, not tellings: the rows of a table, say.
    best_in_note: dict[str, _Match] = {}
    return [m for m in tied if m.words >= best_in_note.setdefault(m.fact.path, m).words > 0]


class _Words:
    def __init__(self, facts: Sequence[Fact]) -> None:
        self._notes: dict[str, list[tuple[Fact, dict[str, float]]]] = defaultdict(list)
        distinct = {}
        for fact in facts:
            terms = dict.fromkeys(content_words(" ".join((fact.speaker, *fact.topics))), _IN_TOPIC)
            terms |= dict.fromkeys(content_words(fact.body), 1.0)
            self._notes[fact.path].append((fact, terms))
            distinct[fact.body] = terms  # noting a fact every day makes its words no less telling
        self._total = len(distinct)
        self._counts = Counter(term for terms in distinct.values() for term in terms)

    def shortlist(self, recall: Recall) -> list[_Match]:
        """The facts of the first passage, which may answer in other words, and those nearest by words."""
        weights = {term: self._weight(term, share) for term, share in content_words(recall.query).items()}
        total = sum(weights.values())
        found: dict[Fact, _Match] = {}
        for hit in [hit for hit in recall.hits if total and hit.path in self._notes]:
            snippet = wording(hit.snippet)
            shares = [
                (sum([weights[term] * terms[term] for term in weights.keys() & terms.keys()]) / total, fact)
                for fact, terms in self._notes[hit.path]
            ]
            shares.sort(key=lambda pair: -pair[0])
            is_first = not found
            for rank, (share, fact) in enumerate(shares if is_first else shares[: _MOST_ANSWERS + 1]):
                in_lines = fact.first_line <= hit.end_line and hit.start_line <= fact.last_line
                is_near = rank <= _MOST_ANSWERS and share > 0
                in_passage = in_lines or (bool(hit.snippet) and wording(fact.body) in snippet)
                if (is_near or (is_first and in_passage)) and (in_passage or fact not in found):
                    found[fact] = _Match(fact, hit, in_passage, share)
        return list(found.values())

    def _weight(self, term: str, share: float) -> float:
        # The floor keeps a handful of notes from making every repeated word look common.
        total, count = max(self._total, 20), self._counts[term]
        rarity = math.log(1 + total / max(1, count))
        if term in _ASKING and len(term) > 1:
            return share * rarity * _ASKING_WEIGHT
        return share * rarity * (1 if count else _UNKNOWN_WORD if share == 1 else _UNKNOWN_PART)
