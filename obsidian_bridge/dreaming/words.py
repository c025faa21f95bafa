"""The words by which facts and queries are compared. They are search's own terms."""

from __future__ import annotations

from functools import lru_cache

from obsidian_bridge.search.query import parse_query
from obsidian_bridge.text.terms import terms_of

_LONGEST_TEXT = 2_000


@lru_cache(maxsize=50_000)
def content_words(text: str) -> dict[str, float]:
    """Each term but the stop words, with how much of a word it is."""
    if not text.strip():
        return {}
    words = parse_query(text[:_LONGEST_TEXT]).words
    return {word.terms[0]: word.share for word in words if len(word.terms) == 1}


def word_count(text: str) -> float:
    """About the same for a sentence and its translation: Chinese gives four terms a word."""
    return sum(1 if term.isascii() or len(term) > 2 else 0.3 for term in content_words(text))


def overlap(a: str, b: str) -> float:
    """The share of two texts' terms that both have."""
    first, second = content_words(a).keys(), content_words(b).keys()
    return len(first & second) / (len(first | second) or 1)


@lru_cache(maxsize=50_000)
def wording(text: str) -> str:
    """Without case, punctuation and endings. The spaces around it make `in` match whole words."""
    return f" {terms_of(text)} "
