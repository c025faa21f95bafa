"""The net under every converter: does the page have the original's words, and no numbers of its own?"""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff"
_WORD = re.compile(rf"\d++|[{_UNSPACED}]|[^\W\d_{_UNSPACED}]++")
# What Markdown has and a reader does not see: addresses, pictures, and the labels of footnotes.
_UNSEEN = re.compile(r"(?:!\[[^\[\]\n]*+)?\]\([^()\s]*+\)|\[\^[\w-]++\]|</?su[bp]>")
_ITEM_NUMBER = re.compile(r"^(?:[ >:-]*+\d{1,9}[.)] )++", re.MULTILINE)
_HYPHEN = re.compile(r"(?<=[^\W\d])(?:[-‐]\s*+|\u00ad\s*+)(?=[^\W\d])")
_EXAMPLES = 5


@dataclass(frozen=True)
class Original:
    """A file's text, taken the plainest way: in any order, with a space wherever a reader sees a break."""

    text: str
    has_surroundings: bool = False  # such as a site's footer, which the page is right to leave out


def words_of(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFC", _HYPHEN.sub("", text)).casefold())


def without_addresses(markdown: str) -> str:
    return _UNSEEN.sub(" ", markdown)


def differences(original: Original, markdown: str) -> tuple[str, ...]:
    """Remarks on what the page lacks or adds. Order is not compared."""
    shown = without_addresses(markdown)
    had, has = Counter(words_of(original.text)), Counter(words_of(shown))
    missing = had - has
    remarks = []
    tolerated, fewest = (0.25, 8) if original.has_surroundings else (0.03, 3)  # a share, and a count
    if missing.total() > tolerated * had.total() and missing.total() >= fewest:
        share = missing.total() / had.total()
        examples = _some(sorted(missing, key=lambda word: word in has))
        remarks.append(f"has text that is missing from the page: {share:.0%} of its words, as {examples}.")
    elif not original.has_surroundings and (lost := [w for w in missing if w.isdecimal() and w not in has]):
        remarks.append(f"has numbers that are missing from the page: {_some(lost)}.")
    written = words_of(_ITEM_NUMBER.sub("", shown))
    if added := [word for word in written if word.isdecimal() and word not in had]:
        remarks.append(f"does not have these numbers, which the page has: {_some(added)}.")
    return tuple(f"{remark} Check the original before you cite it." for remark in remarks)


def _some(words: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(words))
    return ", ".join(word[:30] for word in distinct[:_EXAMPLES]) + (" and more" * (len(distinct) > _EXAMPLES))
