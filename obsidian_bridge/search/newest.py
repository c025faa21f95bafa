"""Among the claims that answer a question equally well, puts the newer first.

A score cannot do that: it also follows the length and the rarity of what a claim says beyond the question,
which is just the part that changes when a fact does.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from obsidian_bridge.search.answers import Answers
from obsidian_bridge.search.bearing import held_terms, own_terms
from obsidian_bridge.search.ranking import Ranked

_MISSING = 0.05  # of the question's weight, that an equal may lack
_NEARLY = 0.9  # of the best one's relevance, for an equal in other words
_ALIKE = 0.6  # of the shorter one's terms, that claims in much the same words share
_APART = 0.25  # how much less of the question's wording such a claim may keep together


@dataclass(frozen=True)
class _Answer:
    entry: Ranked
    held: dict[str, float]  # the question's words that it holds, and their weights
    terms: frozenset[str]

    def equals(self, best: _Answer) -> bool:
        if self.entry.factors["status"] < 0.9 * best.entry.factors["status"]:
            return False
        if sum(weight for word, weight in best.held.items() if word not in self.held) > _MISSING:
            return False
        if self.entry.relevance >= _NEARLY * best.entry.relevance:
            return True
        together = self.entry.parts["nearness"] >= (1 - _APART) * best.entry.parts["nearness"]
        return together and sum(best.held.values()) >= 0.5 and _are_alike(self.terms, best.terms)


def equal_answers(answers: Answers) -> Iterator[list[Ranked]]:
    """The claims in groups, the best first."""
    left = [
        _Answer(
            entry,
            {term.word.typed: term.weight for term in held_terms(answers.terms, entry)},
            frozenset(own_terms(entry).split()),
        )
        for entry in answers.claims
    ]
    while left:
        equal = [place == 0 or answer.equals(left[0]) for place, answer in enumerate(left)]
        yield [answer.entry for answer, is_equal in zip(left, equal, strict=True) if is_equal]
        left = [answer for answer, is_equal in zip(left, equal, strict=True) if not is_equal]


def are_alike(a: Ranked, b: Ranked) -> bool:
    return _are_alike(frozenset(own_terms(a).split()), frozenset(own_terms(b).split()))


def _are_alike(a: frozenset[str], b: frozenset[str]) -> bool:
    return len(a & b) >= _ALIKE * min(len(a), len(b))
