"""Reads a query. It is plain text: only a pair of double quotes means anything."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from obsidian_bridge.errors import UsageError
from obsidian_bridge.text import limits
from obsidian_bridge.text.dates import Days, days_named
from obsidian_bridge.text.terms import find_words, fold, grams, is_unspaced, stem, terms_of

_QUOTED = re.compile(r'["“„＂]([^"“”„＂]+)["”“＂]')
_NUMBERED = re.compile(r"\d\D*\d|[-_#]\d")
_JOINERS = frozenset("-_./:@#－．")
# Words that ask, or only hold a sentence together. In other languages their frequency discounts them.
_STOP_WORDS = frozenset(
    """a about an and any are as at be been being but by can could did do does doing for from had has have
    he her hers him his how i if in into is it its me my of on or our she should so some than that the their
    them there these they this those to us was we were what when where which who whom whose why will with
    would you your
    的 了 是 吗 呢 么 什 什么 怎 怎么 怎样 如何 哪 哪个 哪些 哪里 谁 多少 为什 请问
    """.split()  # noqa: SIM905
)


@dataclass(frozen=True, slots=True)
class Word:
    typed: str
    terms: tuple[str, ...]  # several for an identifier such as `OPS-771`, which must stand together
    share: float = 1.0  # how much of a word it is: a Chinese character, or part of an identifier, is less
    exact: bool = False

    @property
    def is_spelt(self) -> bool:
        """Whether it is an ordinary word, which has other forms and can be misspelt."""
        return not self.exact and len(self.terms) == 1 and not any(map(str.isdigit, self.terms[0]))


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    terms: str  # all of them in order, stop words included
    words: list[Word]
    phrases: list[str]  # as terms; a hit must hold each
    only_phrases: bool
    period: Days | None

    @property
    def only_identifiers(self) -> bool:
        """Such as `OPS-7`, `v3.14` or a hash, but not a name like `k8s`."""
        return self.text.isascii() and all(map(_NUMBERED.search, self.text.split()))


def parse_query(text: str) -> Query:
    if len(text) > limits.QUERY_CHARS:
        raise UsageError(
            "query-too-long",
            f"The query has {len(text):,} characters; the limit is {limits.QUERY_CHARS:,}.",
            "Search for the few words that matter.",
        )
    text = text.encode(errors="replace").decode().strip()  # a lone surrogate is no text to Rust or SQLite
    if not text:
        raise UsageError("empty-query", "The query is empty.", "Give some words to search for.")
    words = list({word.terms: word for word in _words(text) if all(word.terms)}.values())
    meaningful = [word for word in words if not is_stop_word(word.typed)]
    phrases = list(filter(None, map(terms_of, _QUOTED.findall(text))))
    only_phrases = not terms_of(_QUOTED.sub(" ", text))
    return Query(text, terms_of(text), meaningful or words, phrases, only_phrases, days_named(text))


def is_stop_word(typed: str) -> bool:
    is_acronym = len(typed) > 1 and typed.isupper()  # IT, WHO, US
    return not is_acronym and fold(typed).partition("'")[0] in _STOP_WORDS


def _words(text: str) -> Iterator[Word]:
    joined: list[re.Match[str]] = []
    for word in find_words(text):
        gap = text[joined[-1].end() : word.start()] if joined else ""
        if is_unspaced(word) or len(gap) > 2 or not _JOINERS.issuperset(gap):
            yield from _identifier(text, joined)
            joined = []
        if is_unspaced(word):
            yield from (Word(gram, (gram,), 0.5, exact=True) for gram in grams(word[0]))
        else:
            joined.append(word)
    yield from _identifier(text, joined)


def _identifier(text: str, parts: list[re.Match[str]]) -> Iterator[Word]:
    if len(parts) == 1:
        yield Word(parts[0][0], (stem(parts[0][0]),))
    elif parts:
        yield from (Word(part[0], (stem(part[0]),), 1 / len(parts)) for part in parts)
        yield Word(text[parts[0].start() : parts[-1].end()], tuple(stem(part[0]) for part in parts))
