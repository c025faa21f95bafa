"""Tells a formatter's work from an edit: Prettier writes `__init__` as `**init**`, which shows the same."""

from __future__ import annotations

import html
import re
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from obsidian_bridge.text import limits
from obsidian_bridge.text.scripts import HAN, KANA

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_WIDE = f"{HAN}{KANA}\u3001-\u303f\uff01-\uff60"  # with their punctuation
# Formatters wrap Chinese anywhere, and pad it where it meets Latin letters.
_PADDING = re.compile(f"(?<=[{_WIDE}]) | (?=[{_WIDE}])")
_NUMBERED = re.compile(r"\A(\d{1,9})\) ")


def only_reformatted(pairs: Sequence[tuple[str, str]]) -> list[bool]:
    """For each value of one line, as we wrote it and as it stands, whether it still says the same."""
    alike = [_is_alike(*pair) for pair in pairs]
    swaps = [_swapped_marks(*pair) if same else 0 for pair, same in zip(pairs, alike, strict=True)]
    # Emphasis has two marks, though perhaps in two fields. A single `*` that became `_` was typed.
    typed = sum(swaps) % 2
    return [same and not (typed and count % 2) for same, count in zip(alike, swaps, strict=True)]


def _is_alike(one: str, other: str) -> bool:
    if one == other:
        return True
    if max(len(one), len(other)) > 2 * limits.CLAIM_CHARS or _letters(one) != _letters(other):
        return False
    return _shown(one) == _shown(other)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", html.unescape(text))


def _swapped_marks(one: str, other: str) -> int:
    return abs(one.count("*") - other.count("*"))


def _shown(text: str) -> str:
    """What a reader sees. Parsers differ on which `*` and `_` are emphasis, so all become one mark."""
    text = _NUMBERED.sub(r"\1. ", text).replace("\n", "<br>")
    parts = []
    for token in _parser().parseInline(text)[0].children or ():
        if token.type.startswith(("em_", "strong_", "text")):
            parts.append((token.content if token.type == "text" else token.markup).replace("*", "_"))
        elif token.markup != "autolink":  # Obsidian links a bare address too
            parts.append(f"\0{token.type}{token.attrs}{token.content}\0")
    return _PADDING.sub("", " ".join("".join(parts).split()))


@cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark")
