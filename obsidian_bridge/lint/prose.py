"""The text of a source as a claim cites it: without frontmatter, generated parts or formatting."""

from __future__ import annotations

import re
import unicodedata
from zlib import crc32

from obsidian_bridge.pages import blocks
from obsidian_bridge.pages.frontmatter import find_fence
from obsidian_bridge.text.scripts import UNSPACED

_OUR_HEADINGS = re.compile(r"^## (?:Claims|Related|Notes)[ \t]*\r?$", re.MULTILINE)
# The parts of a link or a tag that a reader does not see.
_UNSEEN = re.compile(r"\]\([^()\s]*+\)|\[\[[^\[\]|\n]*+\||</?[a-z]++ ?/?>")
_WORD = re.compile(rf"\d++(?:[.,]\d++)*+|[{UNSPACED}]|[^\W\d_{UNSPACED}]++")
_HYPHEN = re.compile(r"(?<=[^\W\d])[-‐\u00ad]\s*(?=[^\W\d])")
_OMISSION = re.compile(r"\.{3,}|…+")


def prose_checksum(text: str) -> int:
    """Unmoved by edits to the frontmatter, the claims, the reader's notes or the spacing."""
    body = _body(text, (blocks.CLAIMS, blocks.RELATED, blocks.HUMAN))
    return crc32("".join(_OUR_HEADINGS.sub("", body).split()).encode(errors="replace"))


def quotable_words(text: str) -> str:
    return _words(_body(text, (blocks.CLAIMS, blocks.RELATED)))


def holds_quote(words: str, quote: str) -> bool:
    """Whether `quotable_words` has the quote's words in a row. An ellipsis in it stands for any words."""
    position = 0
    for part in _OMISSION.split(quote):
        # A PDF does not say whether the hyphen at a line's end belongs to the word.
        if pieces := [re.escape(found) for piece in _HYPHEN.split(part) if (found := _words(piece).strip())]:
            match = re.compile(f" {' ?'.join(pieces)}(?= )").search(words, position)
            if match is None:
                return False
            position = match.end()
    return True


def _body(text: str, without: tuple[str, ...]) -> str:
    return blocks.strip_blocks(text, without)[find_fence(text).body :].removeprefix("\ufeff")


def _words(text: str) -> str:
    """Each with a space on both sides, so that `10 MB` is not found in `110 MB`."""
    plain = _UNSEEN.sub(" ", unicodedata.normalize("NFKC", text).casefold())
    return f" {' '.join(_WORD.findall(plain))} "
