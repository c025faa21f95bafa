"""Turns text into the terms that are indexed and searched for. One rule serves every language.

Words are folded and stemmed by their script. Scripts written without spaces give each character and
each pair of neighbours, so no dictionary is needed. Changing any of this needs a new `FORMAT` in
`index/sections.py`.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache

import tantivy

from obsidian_bridge.text.scripts import UNSPACED, simplified

_MARKS = "\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u065f\u0670\u0900-\u0963\u0966-\u0dff"
_EMOJI = "\u2600-\u27bf\U0001f300-\U0001faff"
_STEMMERS = (("\u0370", "english"), ("\u0400", "greek"), ("\u0530", "russian"), ("\u0600", ""))
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "’": "'", "\u00ad": "", "\u0640": ""}
)
_ASCII_WORD = re.compile(r"[cf](?:\+\+|#)(?!\w)|v(?=\d+\.\d)|[a-z0-9]+(?:'[a-z]{1,2}\b)?", re.IGNORECASE)
_LONGEST_TERM = 128


@cache
def _word_pattern() -> re.Pattern[str]:
    """Compiled on first use, since its large character classes take a moment and ASCII needs none."""
    letter = rf"(?:[^\W_{UNSPACED}]|[{_MARKS}\u00ad])"
    return re.compile(
        rf"(?P<unspaced>[{UNSPACED}]+)|[cf](?:\+\+|#)(?![a-z0-9_])|v(?=\d+\.\d)"
        rf"|{letter}+(?:['’][a-z]{{1,2}}\b)?|[{_EMOJI}]",
        re.IGNORECASE,
    )


def find_words(text: str) -> Iterator[re.Match[str]]:
    """Each word, or run of a script without spaces (`is_unspaced`)."""
    return (_ASCII_WORD if text.isascii() else _word_pattern()).finditer(text)


def is_unspaced(word: re.Match[str]) -> bool:
    return word.lastgroup == "unspaced"


def terms_of(text: str) -> str:
    """The terms of `text` in order, with spaces between them."""
    return " ".join(filter(None, map(terms_of_word, text.split())))


def fold(word: str) -> str:
    """Without case, accents and width."""
    if word.isascii():
        return word.lower()
    letters = unicodedata.normalize("NFKD", unicodedata.normalize("NFKC", word).casefold())
    # The breve of й makes another letter, which the Russian stemmer needs.
    bare = re.sub("(?!(?<=и)\u0306)[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0670]", "", letters)
    return unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS)


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    if word.isascii() and not word[-1:].isalpha():  # numbers and ids, of which a vault has many
        return word.lower()[:_LONGEST_TERM]
    if word.isascii() and word.isalpha():
        return _stemmer("english").analyze(word.lower()[:_LONGEST_TERM])[0]
    folded = "".join(fold(word).split())[:_LONGEST_TERM]
    language = next((name for below, name in _STEMMERS if folded < below), "")
    if "\u0620" <= folded < "\u0700":
        language = "arabic"
    return "".join(_stemmer(language).analyze(folded)) or folded if language else folded


def fold_unspaced(run: str) -> str:
    return unicodedata.normalize("NFKC", run).translate(_SIMPLIFIED)


def grams(run: str) -> list[str]:
    """`缓存层` gives 缓, 缓存, 存, 存层, 层: in this order a phrase is still a run of terms."""
    run = fold_unspaced(run)
    return [run[index // 2 : (index + 3) // 2] for index in range(2 * len(run) - 1)]


class _Simplified(dict[int, str]):
    """Traditional characters count as their simplified forms, so that either finds both."""

    def __missing__(self, code: int) -> str:
        self[code] = simplified(chr(code)).strip()
        return self[code]


_SIMPLIFIED = _Simplified()


@cache
def _stemmer(language: str) -> tantivy.TextAnalyzer:
    return (
        tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.raw()).filter(tantivy.Filter.stemmer(language)).build()
    )


def _analyse(text: str) -> str:
    if text.isascii():
        return " ".join(map(stem, _ASCII_WORD.findall(text)))
    terms: list[str] = []
    for word in find_words(text):
        terms += grams(word[0]) if is_unspaced(word) else [stem(word[0])]
    return " ".join(filter(None, terms))


class _Memo(dict[str, str]):
    """Most of what stands between two spaces was seen before, and a lookup is ten times cheaper."""

    def __missing__(self, text: str) -> str:
        terms = _analyse(text)
        if len(text) <= 24:
            if len(self) >= 200_000:
                self.clear()
            self[text] = terms
        return terms


terms_of_word = _Memo().__getitem__
