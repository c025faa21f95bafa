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
_ALIKE = 0.6  # of the shorter one's terms, that claims in much the same words share
_TOGETHER = 0.75  # of the best one's nearness, that such a claim needs
# Of the best one's relevance, that an equal in other words needs: when both hold the question, and otherwise.
_NEARLY_IF_WHOLE, _NEARLY = 0.8, 0.95
_WHOLE = 0.75


@dataclass(frozen=True)
class _Answer:
    entry: Ranked
    held: dict[str, float]  # the question's words that it holds, and their weights
    terms: frozenset[str]
    among_best: bool

    def equals(self, best: _Answer, key_word: str) -> bool:
        if self.entry.factors["status"] < 0.9 * best.entry.factors["status"]:
            return False
        if sum(weight for word, weight in best.held.items() if word not in self.held) > _MISSING:
            return False
        share = sum(best.held.values())
        nearly = _NEARLY_IF_WHOLE if share >= _WHOLE else _NEARLY
        if self.among_best and self.entry.relevance >= nearly * best.entry.relevance:
            return True
        together = self.entry.parts["nearness"] >= _TOGETHER * best.entry.parts["nearness"]
        return together and (share >= 0.5 or key_word in best.held) and _are_alike(self.terms, best.terms)


def equal_answers(answers: Answers, count: int) -> Iterator[list[Ranked]]:
    """The claims in groups, the best first. Only a claim in much the same words rises from below `count`."""
    key_word = max(answers.terms, key=lambda term: (bool(term.forms), term.weight)).word.typed
    left = [
        _Answer(
            entry,
            {term.word.typed: term.weight for term in held_terms(answers.terms, entry)},
            frozenset(own_terms(entry).split()),
            place < count,
        )
        for place, entry in enumerate(answers.claims)
    ]
    while left:
        equal = [place == 0 or answer.equals(left[0], key_word) for place, answer in enumerate(left)]
        yield [answer.entry for answer, is_equal in zip(left, equal, strict=True) if is_equal]
        left = [answer for answer, is_equal in zip(left, equal, strict=True) if not is_equal]


def are_alike(a: Ranked, b: Ranked) -> bool:
    return _are_alike(frozenset(own_terms(a).split()), frozenset(own_terms(b).split()))


def _are_alike(a: frozenset[str], b: frozenset[str]) -> bool:
    return len(a & b) >= _ALIKE * min(len(a), len(b))
