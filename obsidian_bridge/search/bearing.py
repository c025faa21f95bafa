"""Decides whether the wiki bears on a question at all.

Stricter than `relatedness.py`: whoever searches expects something to be there, while recall hears every
prompt, and most are about something else.
"""

from __future__ import annotations

import math
import re
from typing import NamedTuple

from obsidian_bridge.search.prompt import is_everyday
from obsidian_bridge.search.query import Query
from obsidian_bridge.search.ranking import Ranked
from obsidian_bridge.search.weights import Term

_SMALL = 20  # sections
_FEW_PASSAGES = 200
_TICKET = re.compile(r"[A-Za-z]+-\d{2,}")
_OURS = re.compile(r"\b(?:we|our)\b|我们|咱们", re.IGNORECASE)


class Signs(NamedTuple):
    """That a claim or a passage bears on a question; or what each sign counts for."""

    always: float
    share: float  # of the question's words that it holds
    telling: float  # how many of those are not everyday words, on a scale that flattens
    named: float  # the question names its page
    proper: float  # and does so with a capital, as for a person; or it holds a ticket's number
    ours: float  # it speaks of `we` and `our`, which no model knows about
    prose: float  # a passage is longer than a claim, and so holds more words by chance; more so among many
    unknown: float  # the share of the question's words that no page has
    alignment: float  # this and the next: see `Ranked`
    plain: float
    size: float  # of the vault: the more text there is, the nearer some of it comes by chance
    tiny: float  # in a new vault, next to none does
    rare: float  # in a large one, a word that little of it holds says more


# By logistic regression on the tuning prompts; `always`, `prose` and `tiny` were then set by trial.
_BY_KEYWORD = Signs(
    always=-9.3,
    share=3.7,
    telling=6.2,
    named=2.2,
    proper=2.6,
    ours=1.4,
    prose=-1.4,
    unknown=-3.7,
    alignment=5.0,
    plain=0.0,
    size=-0.5,
    tiny=0.8,
    rare=0.4,
)
_WITH_TOKENS = Signs(
    always=-10.2,
    share=4.8,
    telling=3.9,
    named=1.8,
    proper=2.7,
    ours=1.3,
    prose=-1.5,
    unknown=-1.1,
    alignment=5.0,
    plain=4.4,
    size=-0.3,
    tiny=0.8,
    rare=0.5,
)


def promise(terms: list[Term]) -> float:
    """A guess from the index alone, to pick the sentences of a long prompt that are worth a search."""
    telling = _telling([term for term in terms if term.forms])
    return sum(term.weight for term in telling) * math.sqrt(_count(telling))


def least(questions: int) -> float:
    """Each further sentence is another chance of a false match."""
    return 2 * math.log(min(questions, 8))


def of_best(question: Query, terms: list[Term], best: list[Ranked], sections: int, understood: bool) -> float:
    """Log odds, for the one that bears most."""
    worth = _WITH_TOKENS if understood else _BY_KEYWORD
    found = (signs(question, terms, entry, sections) for entry in best)
    return max((sum(a * b for a, b in zip(worth, own, strict=True)) for own in found), default=-math.inf)


def signs(question: Query, terms: list[Term], entry: Ranked, sections: int) -> Signs:
    held, total = held_terms(terms, entry), _count(terms) or 1.0
    # One character that is left of a sentence is less than a word, even if all of it is found.
    whole = min(1.0, total) if " " in question.terms else 1.0
    telling = _telling(held)
    rarest = max((term.rarity for term in telling if not _is_character(term)), default=0.0)
    size = math.log(max(sections, _SMALL) / _SMALL)
    names = f" {' '.join(entry.section.names)} "
    return Signs(
        always=1.0,
        share=whole * _count(held) / total,
        telling=math.log1p(_count(telling)),
        named=max(_share_named(name, question) for name in entry.section.names) if rarest else 0.0,
        proper=float(any(_is_proper(term, question, names) for term in telling)),
        ours=float(bool(_OURS.search(question.text))),
        prose=0.0 if entry.passage.role == "claim" else 1 + min(size / 2, 1),
        unknown=1 - _count([term for term in terms if term.forms]) / total,
        alignment=whole * entry.alignment,
        plain=entry.plain,
        size=size,
        tiny=min(1.5, max(0.0, math.log(_FEW_PASSAGES / (sections * len(entry.section.passages))))),
        rare=max(0.0, rarest - math.log(_SMALL)),
    )


def held_terms(terms: list[Term], entry: Ranked) -> list[Term]:
    """Those in the passage, its heading or its page's names."""
    text = f" {own_terms(entry)} | {entry.passage.heading} | {' | '.join(entry.section.names)} "
    return [term for term in terms if term.is_in(text)]


def own_terms(entry: Ranked) -> str:
    start = entry.section.passages[entry.place - 1].terms_end if entry.place else 0
    return " ".join(entry.section.terms.split(" ", entry.passage.terms_end)[start : entry.passage.terms_end])


def _share_named(name: str, question: Query) -> float:
    """0 under half: a page is also named by the `Ada` of `Ada Byron`."""
    parts, asked = name.split(), question.terms.split()
    share = sum(part in asked for part in parts) / (len(parts) or 1)
    return share**2 if share >= 0.5 else 0.0


def _is_proper(term: Term, question: Query, names: str) -> bool:
    typed = term.word.typed
    if term.is_identifier:
        return bool(_TICKET.fullmatch(typed))
    return typed.istitle() and not question.text.startswith(typed) and term.is_in(names)


def _telling(terms: list[Term]) -> list[Term]:
    everyday = [term.word.typed for term in terms if is_everyday(term.word)]
    return [
        term
        for term in terms
        if term.word.typed not in everyday
        and not (_is_character(term) and term.word.typed in "".join(everyday))
    ]


def _count(terms: list[Term]) -> float:
    """In words. Without spaces a word is about two characters, and a lone one counts for little."""
    paired = {
        letter for term in terms if term.word.exact and not _is_character(term) for letter in term.word.typed
    }
    lone = {term.word.typed for term in terms if _is_character(term)} - paired
    return 0.5 * len(paired) + 0.2 * len(lone) + sum(term.word.share for term in terms if not term.word.exact)


def _is_character(term: Term) -> bool:
    return term.word.exact and len(term.word.typed) == 1
