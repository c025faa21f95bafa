"""Tells from the text whether a saved page was made from an earlier version than the last."""

from __future__ import annotations

import re
from collections import Counter
from functools import cached_property

from obsidian_bridge.pages.frontmatter import find_fence
from obsidian_bridge.text.scripts import UNSPACED

_WORD = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+")
_CLAIM_ID = re.compile(r"(?:^[ -]++id: ['\"]?|\s\^|<!-- claim:)([\w-]+)", re.MULTILINE)
_MARKUP = str.maketrans("", "", " \t\r*_\\\"'")


class Wording:
    """A version's lines and words, without what a formatter changes."""

    def __init__(self, data: bytes) -> None:
        text = data.decode(errors="replace")
        body = find_fence(text).body
        self.words = Counter(_WORD.findall(text))
        self.head, self.body = lines_of(text[:body]), lines_of(text[body:])
        self.lines = self.head | self.body
        self.ids = set(_CLAIM_ID.findall(text))
        self._text = text[body:]

    @cached_property
    def prose(self) -> Counter[str]:
        """The body's words, without headings, markers and claims."""
        lines = (line for line in self._text.split("\n") if not line.startswith(("#", "<!--")))
        return Counter(_WORD.findall("\n".join(line for line in lines if not _CLAIM_ID.search(line))))


def distance(saved: Wording, version: Wording, *, claims_differ: bool) -> tuple[int, int]:
    """Where claims are at stake their entries decide, however much prose was typed."""
    words = (saved.words - version.words).total() + (version.words - saved.words).total()
    return len(saved.head ^ version.head) if claims_differ else 0, words


def may_descend(saved: Wording, earlier: Wording, last: Wording, *, claims_differ: bool) -> bool:
    """Whether nothing shows that the writer of `saved` had seen what came after `earlier`."""
    later = last.lines - earlier.lines
    if not claims_differ:
        if replaced := earlier.lines - last.lines:
            return later.isdisjoint(saved.lines) and not replaced.isdisjoint(saved.lines)
        return later.isdisjoint(saved.lines) and not _is_rewritten(saved, earlier)
    # For claims a later line is too little proof: the same old window may have typed it, and saved twice.
    if not saved.ids.isdisjoint(last.ids - earlier.ids):
        return False
    return not last.ids <= saved.ids or not any("status:" in line for line in later & saved.body)


def _is_rewritten(saved: Wording, earlier: Wording) -> bool:
    """A page that was written anew is nearest to its shortest version, without coming from it."""
    return 2 * (earlier.prose - saved.prose).total() > earlier.prose.total()


def lines_of(text: str) -> set[str]:
    lines = (line.lstrip("-+") for line in text.translate(_MARKUP).split("\n"))
    return {line for line in lines if _WORD.search(line)}
