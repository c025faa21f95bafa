"""Whether a claim says in slightly other words what an earlier one said.

It goes by words alone, so it needs no model and agrees on every device. A false alarm costs the
owner one tick. Another amount, name or last word makes another fact, which an agent may record.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache

from obsidian_bridge.pages.links import find_links
from obsidian_bridge.search.query import is_stop_word
from obsidian_bridge.text.terms import find_words, fold, fold_unspaced, is_unspaced, stem

_NEGATIONS = re.compile(r"not|no|never|none|without|cannot|\w+n't|[不没未无非别]")
_FILLERS = re.compile(r"now|currently|still|also|[在于着过为]")
_NUMBERS = {
    word: str(number)
    for words in (
        ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"],
        "一二三四五六七八九十",
    )
    for number, word in enumerate(words, 1)
} | {"两": "2"}
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
_NUMBER_THEN_UNIT = re.compile(r"(?<=\d)(?=[^\W\d])")
_ROOT_LETTERS = 6  # `allergic` and `allergy` have different stems
# The share of their words that two claims must have in common.
_WITH_WORDS_ADDED, _WITH_WORDS_CHANGED = 0.6, 0.66


@dataclass(frozen=True)
class Wording:
    words: tuple[str, ...]  # in order; a Chinese character counts as one
    names: frozenset[str]  # those that are capitalised
    is_negative: bool

    @property
    def numbers(self) -> set[str]:
        return {word for word in self.words if word[0].isdigit()}


@lru_cache(maxsize=4096)
def wording(text: str) -> Wording:
    words, names, negations = [], set(), 0
    for found in find_words(_NUMBER_THEN_UNIT.sub(" ", _THOUSANDS.sub("", text))):
        for typed in fold_unspaced(found[0]) if is_unspaced(found) else [found[0]]:
            folded = fold(typed)
            if _NEGATIONS.fullmatch(folded):
                negations += 1
            elif not (is_stop_word(typed) or _FILLERS.fullmatch(folded)):
                root = folded if folded[0].isdigit() else stem(typed)[:_ROOT_LETTERS]
                words.append(_NUMBERS.get(folded) or root or folded)
                if typed[0].isupper():
                    names.add(words[-1])
    return Wording(tuple(words), frozenset(names), negations % 2 == 1)


def says_the_same(one: str, other: str) -> bool:
    if one.split() == other.split():
        return True
    a, b = wording(one), wording(other)
    shared = {*a.words} & {*b.words}
    only_a, only_b = {*a.words} - shared, {*b.words} - shared
    if not shared or a.is_negative != b.is_negative:
        return False
    overlap = 2 * len(shared) / (2 * len(shared) + len(only_a) + len(only_b))
    if not (only_a and only_b):
        return overlap >= _WITH_WORDS_ADDED
    if (only_a & a.numbers and only_b & b.numbers) or ((only_a - b.names) & a.names and only_b & b.names):
        return False
    # The subject stands first and the value last, as a rule. Between them a changed word is a synonym.
    ends = (0,) if a.numbers & b.numbers else (0, -1)  # after the same amount comes its unit, spelt anyhow
    ends_differ = any(a.words[end] in only_a and b.words[end] in only_b for end in ends)
    return overlap >= _WITH_WORDS_CHANGED and not ends_differ


def unlinked(text: str) -> str:
    """Without the targets of its links, which follow a page that moves."""
    if "[" not in text:
        return text
    for link in sorted(find_links(text), key=lambda link: -link.start):
        text = text[: link.start] + text[link.end :]
    return re.sub(r"\[\[[^\[\]]*\]\]", "[[]]", text)


def nearness(one: str, other: str) -> tuple[bool, float, float]:
    """To tell which of two versions a text is nearer to, also where only the order of words differs."""
    a, b = ({*wording(text).words} for text in (one, other))
    letters = SequenceMatcher(None, fold(one[:500]), fold(other[:500]), autojunk=False).ratio()
    return says_the_same(one, other), len(a & b) / (len(a | b) or 1), letters
