"""Tells from the text whether a saved page was made from an earlier version than the last."""

from __future__ import annotations

import re
from collections import Counter

from obsidian_bridge.pages.frontmatter import find_fence
from obsidian_bridge.text.scripts import UNSPACED

_WORD = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+")
_MARKUP = str.maketrans("", "", " \t\r*_\\\"'")


class Wording:
    """A version's lines and words, without what a formatter changes."""

    def __init__(self, data: bytes) -> None:
        text = data.decode(errors="replace")
        body = find_fence(text).body
        self.words = Counter(_WORD.findall(text))
        self.head, self.body = _lines(text[:body]), _lines(text[body:])
        self.lines = self.head | self.body

    def distance(self, other: Wording) -> int:
        return (self.words - other.words).total() + (other.words - self.words).total()


def may_descend(saved: Wording, earlier: Wording, last: Wording, *, claims_differ: bool) -> bool:
    """Whether nothing shows that the writer of `saved` had seen what came after `earlier`."""
    if claims_differ:
        # More is at stake, and a line such as `updated: today` could have been written twice.
        telling = last.body | {line for line in last.head if line.startswith("id:")}
        return (telling - earlier.lines).isdisjoint(saved.lines)
    replaced = earlier.lines - last.lines
    return (last.lines - earlier.lines).isdisjoint(saved.lines) and (
        not replaced or not replaced.isdisjoint(saved.lines)
    )


def _lines(text: str) -> set[str]:
    lines = (line.lstrip("-+") for line in text.translate(_MARKUP).split("\n"))
    return {line for line in lines if _WORD.search(line)}
