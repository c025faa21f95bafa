"""Decides where results end: a query that relates to nothing gets none, and a weak tail is cut."""

from __future__ import annotations

import math
import unicodedata
from collections import Counter

from obsidian_bridge.search.query import Query
from obsidian_bridge.search.ranking import Ranked
from obsidian_bridge.search.weights import Term

# Shares of the best relevance. Every page is a little like any query, so a likeness must be closer.
_TAIL_WITH_WORDS, _TAIL = 0.1, 0.4


def is_related(
    query: Query, terms: list[Term], ranked: list[Ranked], sections: int, *, understood: bool
) -> bool:
    """Whether some page holds half of the words, or fewer and is near in meaning.

    Unless a model has `understood` the query, nothing can make up for missing words, so fewer will do.
    """
    if not ranked:
        return True  # nothing to judge by: the filters may allow only pages that a deeper look finds
    if any(entry.coverage >= 0.5 for entry in ranked):
        return True
    foreign = _is_foreign(query, terms, ranked)
    if not understood and any(entry.coverage >= (0.01 if foreign else 0.3) for entry in ranked):
        return True
    # Across languages no word is shared and all text is far, so less is asked.
    if foreign and any(entry.alignment + entry.distinct >= 0.5 for entry in ranked):
        return True
    # The more text there is, the nearer some of it comes by chance.
    near = min(0.68, 0.42 + 0.045 * math.log(sections))
    return any((e.coverage + e.alignment) / 2 + e.plain >= near for e in ranked)


def near_the_best(ranked: list[Ranked]) -> list[Ranked]:
    best = max((entry.relevance for entry in ranked), default=0.0)
    return [
        entry for entry in ranked if entry.relevance > (_TAIL_WITH_WORDS if entry.coverage else _TAIL) * best
    ]


def _is_foreign(query: Query, terms: list[Term], ranked: list[Ranked]) -> bool:
    """Whether the query seems to be in another language than the pages."""
    words = [term for term in terms if term.word.is_spelt]
    no_stop_words = len(words) == len(query.terms.split())
    if len(words) >= 4 and no_stop_words and 4 * sum(bool(term.forms) for term in words) <= len(words):
        return True
    return _script(query.terms) != _script(ranked[0].section.terms[:300])


def _script(terms: str) -> str:
    """That of most of the terms."""
    names = (unicodedata.name(term[0], "").partition(" ")[0] for term in terms.split() if term[0].isalpha())
    scripts = Counter(names)
    return max(scripts, key=scripts.__getitem__, default="")
