"""Decides whether the wiki bears on a question at all.

Stricter than `relatedness.py`: whoever searches expects something to be there, while recall hears every
prompt, and most are about something else.
"""

from __future__ import annotations

import math
from typing import NamedTuple

from obsidian_bridge.search.prompt import is_everyday
from obsidian_bridge.search.query import Query
from obsidian_bridge.search.ranking import Ranked
from obsidian_bridge.search.weights import Term


class Signs(NamedTuple):
    """That a claim or a passage bears on a question; or what each sign counts for."""

    always: float
    share: float  # of the question's words that it holds
    telling: float  # how many of those are not everyday words, on a scale that flattens
    named: float  # the question names its page
    unknown: float  # the share of the question's words that no page has
    alignment: float  # this and the next: see `Ranked`
    plain: float
    size: float  # of the vault: the more text there is, the nearer some of it comes by chance


_BY_KEYWORD = Signs(-7.9, 1.4, 5.5, 2.6, -2.0, 6.1, 0.0, -0.7)
_WITH_TOKENS = Signs(-9.4, 4.5, 3.8, 1.8, -1.0, 4.1, 5.7, -0.7)


def promise(terms: list[Term]) -> float:
    """A guess from the index alone, to pick the sentences of a long prompt that are worth a search."""
    telling = [term for term in terms if term.forms and not is_everyday(term.word)]
    return sum(term.weight for term in telling) * math.sqrt(_count(telling))


def least(questions: int) -> float:
    """Each further sentence is another chance of a false match."""
    return 1.9 * math.log(min(questions, 8))


def of_best(question: Query, terms: list[Term], best: list[Ranked], sections: int, understood: bool) -> float:
    """Log odds, for the one that bears most."""
    worth = _WITH_TOKENS if understood else _BY_KEYWORD
    found = (signs(question, terms, entry, sections) for entry in best)
    return max((sum(a * b for a, b in zip(worth, own, strict=True)) for own in found), default=-math.inf)


def signs(question: Query, terms: list[Term], entry: Ranked, sections: int) -> Signs:
    held, total = held_terms(terms, entry), _count(terms) or 1.0
    telling = [term for term in held if not is_everyday(term.word)]
    named = any(name and f" {name} " in f" {question.terms} " for name in entry.section.names)
    return Signs(
        always=1.0,
        share=_count(held) / total,
        telling=math.log1p(_count(telling)),
        named=float(named and bool(telling)),
        unknown=1 - _count([term for term in terms if term.forms]) / total,
        alignment=entry.alignment,
        plain=entry.plain,
        size=math.log(max(sections, 20) / 20),
    )


def held_terms(terms: list[Term], entry: Ranked) -> list[Term]:
    """Those in the passage, its heading or its page's names."""
    text = f" {own_terms(entry)} | {entry.passage.heading} | {' | '.join(entry.section.names)} "
    return [
        term
        for term in terms
        if any(
            f" {' '.join(term.word.terms) if term.is_identifier else form} " in text for form in term.forms
        )
    ]


def own_terms(entry: Ranked) -> str:
    start = entry.section.passages[entry.place - 1].terms_end if entry.place else 0
    return " ".join(entry.section.terms.split(" ", entry.passage.terms_end)[start : entry.passage.terms_end])


def _count(terms: list[Term]) -> float:
    """In words. Of a script without spaces, a lone character is in too many texts to count for much."""
    return sum((0.7 if len(t.word.typed) > 1 else 0.1) if t.word.exact else t.word.share for t in terms)
