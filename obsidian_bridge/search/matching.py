"""The second stage of a search: how well a section, and each of its passages, holds the query's words.

Every figure is a share of the query's weight, from 0 to 1, so it means the same for any query.
"""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise

from obsidian_bridge.index.records import SectionRecord
from obsidian_bridge.search.query import Query
from obsidian_bridge.search.weights import Term

# BM25's constants: how soon repeats stop counting, and how much length counts against a match.
_SECTION_K1, _SECTION_B = 1.2, 0.75
_PASSAGE_K1, _PASSAGE_B = 0.6, 0.3
_USUAL_PASSAGE = 70  # terms
_IN_NAME = 1.0  # a word in the title or an alias counts as this many in each passage
_IN_HEADING = 0.7
_IN_NEIGHBOUR = 0.15
_NEAR = 4  # terms


@dataclass(slots=True)
class PassageMatch:
    words: float
    nearness: float  # words that follow each other in the query stand close together
    coverage: float  # words that are present at all


@dataclass(slots=True)
class SectionMatch:
    words: float
    name: float  # 1 when the query is the title or an alias
    passages: dict[int, PassageMatch]
    unmatched: PassageMatch  # stands for every other passage


_Counts = dict[int, float]  # by the term's place in the query


class Matcher:
    def __init__(self, query: Query, terms: list[Term], usual_length: float) -> None:
        self._query = query
        self._weights = [term.weight for term in terms]
        self._usual_length = max(usual_length, 1.0)
        self._sought = [
            (sought[:-1], place, strength)
            for place, term in enumerate(terms)
            for sought, strength in zip(term.sought, term.forms.values(), strict=True)
        ]
        self._first_terms = {sought.split()[0] for sought, _, _ in self._sought}
        self._pair_total = sum(min(a, b) for a, b in pairwise(self._weights)) or 1.0
        self._counted: dict[str, _Counts] = {}

    def match(self, section: SectionRecord) -> SectionMatch:
        hits, length = self._hits(section.terms), section.passages[-1].terms_end
        named: _Counts = {}
        for name in section.names:
            for place, n in self._count(name).items():
                named[place] = _IN_NAME * min(1.0, n)
        counts, nearness = self._by_passage(section, hits)

        totals = {place: 2 * n for place, n in named.items()}
        for _, place, strength in hits:
            totals[place] = totals.get(place, 0.0) + strength
        damping = _SECTION_K1 * (1 - _SECTION_B + _SECTION_B * length / self._usual_length)
        return SectionMatch(
            self._weighed(totals, damping).words,
            max(map(self._name_match, section.names)),
            {n: self._passage(section, n, counts, named, nearness.get(n, 0.0)) for n in counts},
            self._weighed(named, _PASSAGE_K1),
        )

    def _hits(self, terms: str) -> list[tuple[int, int, float]]:
        """Position, place in the query and strength of each matching term, in order."""
        text, found = f" {terms} ", []
        # `find` is twice as fast when what it seeks does not end in a space.
        for sought, place, strength in self._sought:
            offset = -1
            while (offset := text.find(sought, offset + 1)) >= 0:
                if text[offset + len(sought)] == " ":
                    found.append((offset, place, strength))
        found.sort()
        hits, position, counted = [], 0, 0
        for offset, place, strength in found:
            position, counted = position + text.count(" ", counted, offset), offset
            hits.append((position, place, strength))
        return hits

    def _count(self, terms: str) -> _Counts:
        if terms not in self._counted:
            counts = self._counted[terms] = {}
            for _, place, strength in (
                () if self._first_terms.isdisjoint(terms.split()) else self._hits(terms)
            ):
                counts[place] = counts.get(place, 0.0) + strength
        return self._counted[terms]

    def _by_passage(
        self, section: SectionRecord, hits: list[tuple[int, int, float]]
    ) -> tuple[dict[int, _Counts], dict[int, float]]:
        counts: dict[int, _Counts] = {}
        nearness: dict[int, float] = {}
        weights = self._weights
        number, end = -1, 0
        for position, place, strength in hits:
            if position >= end:
                while position >= end:
                    number += 1
                    end = section.passages[number].terms_end
                here = counts[number] = {}
                last: dict[int, int] = {}
                pairs: _Counts = {}
            here[place] = here.get(place, 0.0) + strength
            last[place] = position
            for other in (place - 1, place + 1):
                if other in last and (gap := position - last[other]) <= _NEAR:
                    # Next to each other and in the query's order is best.
                    closeness = 1.0 if gap <= 1 and other < place else 0.6
                    pair = min(place, other)
                    pairs[pair] = max(pairs.get(pair, 0.0), closeness * min(weights[place], weights[other]))
                    nearness[number] = sum(pairs.values()) / self._pair_total
        return counts, nearness

    def _passage(
        self, section: SectionRecord, number: int, counts: dict[int, _Counts], named: _Counts, nearness: float
    ) -> PassageMatch:
        passages, passage = section.passages, section.passages[number]
        found = named.copy()
        context = [(counts[number], 1.0), (self._count(passage.heading), _IN_HEADING)]
        for beside in (number - 1, number + 1) if passage.role == "text" else ():
            if beside in counts and passages[beside].role == "text":
                context.append((counts[beside], _IN_NEIGHBOUR))
        for more, factor in context:
            for place, n in more.items():
                found[place] = found.get(place, 0.0) + factor * n
        length = passage.terms_end - (passages[number - 1].terms_end if number else 0)
        damping = _PASSAGE_K1 * (1 - _PASSAGE_B + _PASSAGE_B * length / _USUAL_PASSAGE)
        return self._weighed(found, damping, nearness)

    def _name_match(self, name: str) -> float:
        if name == self._query.terms:
            return 1.0
        counts = self._count(name)
        if not counts:
            return 0.0
        # Both ways: how much of the query is in the name, and how much of the name is in the query.
        return 0.8 * self._weighed(counts).coverage * min(1.0, sum(counts.values()) / (name.count(" ") + 1))

    def _weighed(self, counts: _Counts, damping: float = 0.0, nearness: float = 0.0) -> PassageMatch:
        weights, words, coverage = self._weights, 0.0, 0.0
        for place, n in counts.items():
            words += weights[place] * n / (n + damping)
            coverage += weights[place] * (n if n < 1 else 1.0)
        return PassageMatch(words, nearness, coverage)
