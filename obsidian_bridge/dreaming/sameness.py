"""Whether two facts say the same, or cannot both hold. The exact rules do the reading."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Generic, TypeVar

from obsidian_bridge.conflicts.exact.compare import are_equal, compare, roles_swap
from obsidian_bridge.conflicts.exact.reading import Reading, Term, read_claim
from obsidian_bridge.dreaming.facts import Fact, first_sentence
from obsidian_bridge.dreaming.words import content_words, word_count, wording

T = TypeVar("T")

_MOST_ADDED = 0.34  # of a fact's words, for a longer telling of it
_RETELLING = "decision decided confirmed again still mentioned said noted 决定 确认 再次 仍然 提到"
_LIKING = "like prefer love enjoy 喜欢 爱 偏爱 偏好"
_LIKES_TO = re.compile("爱(?=[吃喝看听读用穿玩去])")  # the segmenter joins it to its verb
_STANDS_ALONE = 4  # words; a shorter fact is told from its like by its heading
_MOST_ALIKE = 30
_LEAST_SHARED = 0.35
_NO_SUBJECT = re.compile(r"(?i:it|is|has|must|\w+(?:s|ed) (?:on|in|at|to|by|every))\b|它|必须|需要|每")


class Likenesses(Generic[T]):
    """Finds the few items worth a close look, so that not every pair is judged."""

    def __init__(self) -> None:
        self._items: list[T] = []
        self._by_term: dict[str, list[int]] = defaultdict(list)

    def add(self, text: str, item: T) -> None:
        for term in content_words(text):
            self._by_term[term].append(len(self._items))
        self._items.append(item)

    def like(self, text: str) -> list[T]:
        terms = content_words(text)
        shared = Counter[int]()
        for term in terms:
            shared.update(self._by_term.get(term, ()))
        return [
            self._items[n]
            for n, count in shared.most_common(_MOST_ALIKE)
            if count >= _LEAST_SHARED * len(terms)
        ]


def same_fact(a: Fact, b: Fact) -> bool:
    if bool(a.flaw) != bool(b.flaw):
        return False
    return any(same_statement(*pair) for pair in _tellings(a, b))


def _tellings(a: Fact, b: Fact) -> Iterator[tuple[str, str]]:
    """With their headings and, unless the same words may be said of two things, without."""
    yield a.statement, b.statement
    needs_heading = word_count(a.body) < _STANDS_ALONE or _NO_SUBJECT.match(a.body)
    if (a.topic or b.topic) and not (a.topic and b.topic and needs_heading):
        yield a.body, b.body


def covers(full: Fact, other: Fact) -> bool:
    """Whether the first says all that the other does. It may go on: `… It writes to the cold bucket.`"""
    opening = first_sentence(full.body)
    return same_fact(full, other) or (opening != full.body and same_fact(replace(full, body=opening), other))


def same_statement(a: str, b: str) -> bool:
    if wording(a) == wording(b):
        return _signs(a) == _signs(b)
    a, b = _LIKES_TO.sub("喜欢", a), _LIKES_TO.sub("喜欢", b)
    short, long = sorted((read_claim(a), read_claim(b)), key=lambda reading: len(_senses(reading)))
    if roles_swap(short, long) or (short.negations and long.negations and not _same_denials(short, long)):
        return False
    opinion = compare(short, long)
    return opinion.verdict == "duplicate" if opinion else _retells(short, long)


def contradiction(a: Fact, b: Fact) -> str | None:
    """The reason why the two cannot both hold, if there is one."""
    opinions = (compare(read_claim(ours), read_claim(theirs)) for ours, theirs in _tellings(a, b))
    return next((said.reason for said in opinions if said and said.verdict == "contradiction"), None)


def _signs(text: str) -> list[str]:
    """What `wording` leaves out, but can turn a fact around."""
    return re.findall(r"[<>≤≥%$€£¥]|(?<!\w)-(?=\d)", text)


def _senses(reading: Reading) -> dict[tuple[str, bool], Term]:
    """What it speaks of, in order."""
    return {
        ("like" if term.key in _keys(_LIKING) else term.key, term.opposite): term
        for term in reading.terms
        if term.key not in _keys(_RETELLING)
    }


@cache
def _keys(words: str) -> frozenset[str]:
    return frozenset(key for word in words.split() for key in read_claim(word).keys)


def _retells(short: Reading, long: Reading) -> bool:
    """Whether the second says all that the first does, and adds no more than a word or two."""
    said, retold = _senses(short), _senses(long)
    added = [term for sense, term in retold.items() if sense not in said]
    return (
        len(said) > 1
        and said.keys() <= retold.keys()
        and len(added) <= _MOST_ADDED * len(said)
        and not any(term.name or term.opposite for term in added)
        and _same_denials(short, long)
        and _same_values(short, long)
    )


def _same_denials(a: Reading, b: Reading) -> bool:
    return len(a.negations) == len(b.negations) and all(
        x.denied == y.denied or x.denied & y.denied for x, y in zip(a.negations, b.negations, strict=True)
    )


def _same_values(a: Reading, b: Reading) -> bool:
    """The day on which a figure was noted again makes no new fact."""
    first, second = ([v for v in each.values if v.dimension != "date"] or each.values for each in (a, b))
    return len(first) == len(second) and all(
        x.dimension == y.dimension and are_equal(x, y) for x, y in zip(first, second, strict=True)
    )
