"""Looks a query's words up in the index: how telling each is, and in which forms it occurs."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import tantivy

from obsidian_bridge.index.keywords import SCHEMA
from obsidian_bridge.search.query import Word, is_stop_word
from obsidian_bridge.text.terms import fold, stem

_MOST_WORDS = 64
_MOST_FORMS = 4
_MOST_CORRECTIONS = 4
_SHARED_START = 5
_RELATIVE = 0.5  # what another form of a word counts for
_STAND_IN = 0.8  # the same, when no page has the word itself


@dataclass(slots=True)
class Term:
    word: Word
    weight: float  # those of a query add up to 1
    rarity: float
    forms: dict[str, float]  # terms that stand for the word, and how well; empty if the index has none
    misspelt: bool = False

    @property
    def is_identifier(self) -> bool:
        return len(self.word.terms) > 1

    @property
    def sought(self) -> list[str]:
        """Each form as it stands in a run of terms."""
        return [f" {' '.join(self.word.terms) if self.is_identifier else form} " for form in self.forms]

    def is_in(self, terms: str) -> bool:
        """`terms` begin and end with a space."""
        return any(form in terms for form in self.sought)


def weigh(
    searcher: tantivy.Searcher, words: list[Word], is_real: Callable[[str], bool] | None = lambda word: False
) -> list[Term]:
    """A word that `is_real` is never taken for a typo. With None, no word is."""
    terms = [_look_up(searcher, word) for word in words]
    _add_compounds(searcher, terms)
    if is_real:
        _forgive_typos(searcher, terms, is_real)
    # A word that no page has says nothing about which page is best, so it only lowers every score a little.
    known = [term.rarity for term in terms if term.forms]
    usual = sum(known) / len(known) if known else 1.0
    for term in terms:
        # A pair of characters that no page has mostly lies across two words, and is no word itself.
        across = term.word.exact and len(term.word.typed) == 2
        term.weight = term.word.share * (term.rarity if term.forms else usual / 4 if across else usual)
    if len(terms) > _MOST_WORDS:
        kept = {id(term) for term in sorted(terms, key=lambda t: (not t.forms, -t.weight))[:_MOST_WORDS]}
        terms = [term for term in terms if id(term) in kept]
    total = sum(term.weight for term in terms)
    for term in terms:
        term.weight /= total
    return terms


def sequence_query(terms: list[str] | tuple[str, ...], field: str = "text") -> tantivy.Query:
    if len(terms) == 1:
        return tantivy.Query.term_query(SCHEMA, field, terms[0], "freq")
    return tantivy.Query.phrase_query(SCHEMA, field, list(terms))


def _look_up(searcher: tantivy.Searcher, word: Word) -> Term:
    first = word.terms[0]
    if len(word.terms) > 1:
        count = searcher.search(sequence_query(word.terms), 1).count  # type: ignore[attr-defined]
    else:
        count = searcher.doc_freq("text", first)
    forms = {first: 1.0} if count else {}
    if word.is_spelt:
        others = _relatives(searcher, first)
        forms |= {other: _RELATIVE if count else _STAND_IN for other, _ in others}
        count = count or max((sections for _, sections in others), default=0)
    elif not count and len(word.terms) == 1 and len(first) >= 7:  # a commit's hash, shortened
        longer = searcher.terms_with_prefix("text", first, limit=_MOST_FORMS)
        forms, count = {other: 1.0 for other, _ in longer}, len(longer)
    return Term(word, 0.0, _rarity(searcher, count), forms)


def _add_compounds(searcher: tantivy.Searcher, terms: list[Term]) -> None:
    """`heat-proof` finds `heatproof`, as a PDF's page has it when the hyphen stood at a line's end."""
    for pair in pairwise(term for term in terms if term.word.is_spelt):
        closed = stem(pair[0].word.typed + pair[1].word.typed)
        if len(closed) > _SHARED_START and (count := searcher.doc_freq("text", closed)):
            for term in pair:
                term.rarity = term.rarity if term.forms else _rarity(searcher, count)
                term.forms.setdefault(closed, _STAND_IN)


def _rarity(searcher: tantivy.Searcher, count: int) -> float:
    count = min(count, searcher.num_docs)  # replaced sections still count until Tantivy merges its files
    return math.log(1 + (searcher.num_docs - count + 0.5) / (count + 0.5))


def _relatives(searcher: tantivy.Searcher, term: str) -> list[tuple[str, int]]:
    """Terms that differ only in their ending. This stands in for a stemmer in every other language."""
    if len(term) < _SHARED_START - 1:
        return []
    start = term[: max(_SHARED_START, len(term) - 3)]
    found = [
        (other, count)
        for other, count in searcher.terms_with_prefix("text", start, limit=30)
        if other != term and _shared_start(term, other) >= 0.65 * max(len(term), len(other))
    ]
    return found[:_MOST_FORMS]


def _forgive_typos(searcher: tantivy.Searcher, terms: list[Term], is_real: Callable[[str], bool]) -> None:
    unknown = [term for term in terms if not term.forms and term.word.is_spelt]
    if len(unknown) > _MOST_CORRECTIONS:
        return
    # A short word is one slip away from many real ones, so it is corrected only as a last resort.
    shortest = 6 if any(term.forms for term in terms) else 4
    found = [(term, _nearest_term(searcher, term)) for term in unknown if len(term.word.typed) >= shortest]
    corrections = [(term, near) for term, near in found if near and not is_real(term.word.typed)]
    # Where other words stay unknown, the query is about something else, and was not mistyped.
    if 4 * (len(unknown) - len(corrections)) < len(terms):
        for term, (count, other) in corrections:
            term.forms, term.rarity, term.misspelt = {other: _STAND_IN}, _rarity(searcher, count), True


def _nearest_term(searcher: tantivy.Searcher, term: Term) -> tuple[int, str] | None:
    """The commonest term that is one slip of the finger away, after the number of its sections."""
    typed = term.word.terms[0]
    if len(typed) < 3:
        return None
    # The slip may lie in an ending, and have kept the stemmer from taking it off.
    spellings = {typed, *(stem(swap) for swap in _swaps(fold(term.word.typed)[:40]))}
    near = [
        (count, other)
        for start in {typed[0], typed[1] + typed[0]}
        for other, count in searcher.terms_with_prefix("text", start)
        if other in spellings or (abs(len(other) - len(typed)) <= 1 and _one_slip_apart(typed, other))
    ]
    return max((entry for entry in near if not is_stop_word(entry[1])), default=None)


def _swaps(word: str) -> list[str]:
    return [word[:n] + word[n + 1] + word[n] + word[n + 2 :] for n in range(len(word) - 1)]


def _shared_start(a: str, b: str) -> int:
    return next((n for n, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))


def _one_slip_apart(a: str, b: str) -> bool:
    """One letter added, dropped or changed, or two swapped."""
    same = _shared_start(a, b)
    a, b = a[same:], b[same:]
    return a[1:] in (b, b[1:]) or a == b[1:] or (a[:2] == b[1::-1] and a[2:] == b[2:])
