"""Numbers as people write them: `1,450`, `50k`, `twenty-five`, `1.1亿`, `一万五`."""

from __future__ import annotations

import re
from collections.abc import Iterable

from obsidian_bridge.conflicts.exact.lexicon import LEXICON, numbered

_DIGITS = numbered(LEXICON.numbers["digits"])
_MULTIPLIERS = numbered(LEXICON.numbers["multipliers"])


def any_of(words: Iterable[str]) -> str:
    """A pattern for the longest of these words. A Latin word must end where the match does."""
    longest_first = sorted(words, key=lambda word: (-len(word), word))
    choices = "|".join(re.escape(word).replace(r"\ ", "[ -]") for word in longest_first)
    return rf"(?:{choices})(?!(?<=[a-z])[a-z])"


_WORDS = [*_DIGITS, *_MULTIPLIERS]
_ENGLISH = any_of(word for word in _WORDS if word.isascii() and len(word) > 2)
_HAN = "".join(word for word in _WORDS if not word.isascii())
_FIGURES = r"(?:\d{1,3}(?:,\d{3}){1,6}|\d{1,18})(?:\.\d{1,18})?(?!\d)"

HAN_NUMBER = rf"[{_HAN}]{{1,16}}"
NUMBER = (
    rf"(?:{_FIGURES}(?: ?{any_of(_MULTIPLIERS)}(?![克米瓦卡])){{0,2}}"
    rf"|{_ENGLISH}(?:(?:[ -]|(?<=hundred) and | and a (?=half)){_ENGLISH}){{0,8}}"
    rf"|{HAN_NUMBER}(?<!.千(?=[克米瓦卡]))(?:点(?![半十]|.[十刻]){HAN_NUMBER})?)"
)
NUMBER_WORDS = frozenset(_WORDS)
_PIECE = re.compile(rf"{_FIGURES}|{any_of(_WORDS)}")


def read_number(text: str) -> float:
    """The value of a match of `NUMBER`."""
    if text.isdecimal():
        return float(text)
    whole, point, decimals = text.partition("点")
    if point:
        digits = "".join(str(int(_DIGITS[char])) for char in decimals if char in _DIGITS)
        scale = _MULTIPLIERS.get(decimals[-1], 1)
        return (read_number(whole) + float(f"0.{digits}0")) * scale
    pieces = [piece.replace("-", " ") for piece in _PIECE.findall(text)]
    if not text.isascii() and all(piece in _DIGITS for piece in pieces):
        if len(pieces) > 2:
            return float("".join(str(int(_DIGITS[piece])) for piece in pieces))  # 二〇二六
        return sum(_DIGITS[piece] for piece in pieces) / len(pieces)  # 两三 is two or three
    groups: list[float] = []
    for piece in pieces:
        if piece in _MULTIPLIERS:
            # A multiplier takes all the smaller groups before it: two hundred five thousand.
            scale, taken = _MULTIPLIERS[piece], 0.0
            while groups and groups[-1] < scale:
                taken += groups.pop()
            if not taken and groups and text[0].isascii():
                taken = groups.pop()
            groups.append((taken or 1) * scale)
        else:
            groups.append(_DIGITS[piece] if piece in _DIGITS else float(piece.replace(",", "")))
    if not text.isascii() and len(pieces) > 2 and pieces[-1] in _DIGITS and pieces[-2] in _MULTIPLIERS:
        groups[-1] *= _MULTIPLIERS[pieces[-2]] / 10  # 一万五 is 15,000
    return sum(groups)
