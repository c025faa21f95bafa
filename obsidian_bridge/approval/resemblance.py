"""Whether a claim says in slightly other words what an earlier one said.

It goes by words, so it needs no model. A false alarm costs the owner one tick. Another amount, name
or last word makes another fact, which an agent may record; an embedding model only tells when the
last word is a synonym. Whole claims are not compared by it: it finds a contradiction as near as a paraphrase.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache

from obsidian_bridge.models.embeddings.local import LocalModel
from obsidian_bridge.pages.links import find_links
from obsidian_bridge.search.query import is_stop_word
from obsidian_bridge.text.terms import find_words, fold, fold_unspaced, is_unspaced, stem

_NEGATIONS = re.compile(r"not|no|never|none|without|cannot|\w+n't|[不没未无非别]")
_FILLERS = re.compile(r"now|currently|still|also|[在于着过为]")
_NOW = re.compile("目前|现在|現在")
# A subject that may stand for anyone's name.
_ANYONE = "user"
_UNNAMED_SUBJECT = re.compile(r"^(?:(?:the )?user\b|s?he\b|用[户戶]|[他她它我][们們]?)", re.IGNORECASE)
# Chinese has no capitals, and names the place or the person before the verb, after one of these.
_BEFORE_NAME = frozenset("在于对从给跟")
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
_SYNONYM_COSINE = 0.75


@dataclass(frozen=True)
class Wording:
    words: tuple[str, ...]  # in order; a Chinese character counts as one
    typed: tuple[str, ...]  # the same, as they were written
    names: frozenset[str]  # those that are capitalised, or stand where a Chinese name does
    is_negative: bool

    @property
    def numbers(self) -> set[str]:
        return {word for word in self.words if word[0].isdigit()}

    def ending(self, among: set[str]) -> str:
        """Its last words, for as long as they are among these."""
        start = len(self.words)
        while start and self.words[start - 1] in among:
            start -= 1
        return (" " if self.typed[-1].isascii() else "").join(self.typed[start:])


@lru_cache(maxsize=4096)
def wording(text: str) -> Wording:
    words, spellings, names, negations, before = [], [], set(), 0, ""
    text = _UNNAMED_SUBJECT.sub(f"{_ANYONE} ", _NOW.sub("", text))
    for found in find_words(_NUMBER_THEN_UNIT.sub(" ", _THOUSANDS.sub("", text))):
        for typed in fold_unspaced(found[0]) if is_unspaced(found) else [found[0]]:
            folded = fold(typed)
            if _NEGATIONS.fullmatch(folded):
                negations += 1
            elif not (is_stop_word(typed) or _FILLERS.fullmatch(folded)):
                root = folded if folded[0].isdigit() else stem(typed)[:_ROOT_LETTERS]
                words.append(_NUMBERS.get(folded) or root or folded)
                spellings.append(typed)
                if typed[0].isupper() or before in _BEFORE_NAME:
                    names.add(words[-1])
            before = folded
    return Wording(tuple(words), tuple(spellings), frozenset(names), negations % 2 == 1)


def says_the_same(one: str, other: str, synonyms: Callable[[str, str], bool] | None = None) -> bool:
    if one.split() == other.split():
        return True
    a, b = wording(one), wording(other)
    shared = {*a.words} & {*b.words}
    only_a, only_b = {*a.words} - shared, {*b.words} - shared
    if not shared - {_ANYONE} or a.is_negative != b.is_negative:
        return False
    overlap = 2 * len(shared) / (2 * len(shared) + len(only_a) + len(only_b))
    if not (only_a and only_b):
        return overlap >= _WITH_WORDS_ADDED
    if (only_a & a.numbers and only_b & b.numbers) or ((only_a - b.names) & a.names and only_b & b.names):
        return False
    # The subject stands first and the value last, as a rule. Between them a changed word is a synonym.
    is_unit = any(each.words[-2] in shared & each.numbers for each in (a, b))  # which is spelt anyhow
    ends = (0,) if is_unit else (0, -1)
    changed = {end for end in ends if a.words[end] in only_a and b.words[end] in only_b}
    if overlap < _WITH_WORDS_CHANGED or (0 in changed and _ANYONE not in (a.words[0], b.words[0])):
        return False
    return -1 not in changed or bool(synonyms and synonyms(a.ending(only_a), b.ending(only_b)))


def are_synonyms(model: LocalModel, one: str, other: str) -> bool:
    a, b = model.embed([one, other])
    return bool(a @ b >= _SYNONYM_COSINE)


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
