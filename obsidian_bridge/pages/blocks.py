"""Parts of a page that stand between `<!-- NAME:start -->` and `<!-- NAME:end -->`."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from obsidian_bridge.errors import WikiError
from obsidian_bridge.pages.frontmatter import find_fence
from obsidian_bridge.pages.markdown import (
    newline_of,
    splice,
    verbatim_blocks,
    with_newlines,
    without_fences,
)

HUMAN = "openclaw:human"
GENERATED = "openclaw:wiki:generated"
CLAIMS = "openclaw:wiki:claims"
SOURCE = "openclaw:wiki:source"
RELATED = "openclaw:wiki:related"

# From the line end before it, which is found far sooner than the start of a line.
_MARKER = re.compile(r"(?i)\n(?=([ \t]*+<!--[ \t]*+(openclaw:[\w:.-]++)[ \t]*+-->[ \t]*+(?:\r?\n|\r?\Z)))")
_MARKER_OPENING = re.compile(r"<(?=!--\s*+openclaw:)", re.IGNORECASE)


class Marker(NamedTuple):
    """A marker's whole line. Its label is in lower case, like `openclaw:human:start`."""

    label: str
    start: int
    end: int


class Block(NamedTuple):
    opening: Marker
    closing: Marker


class DamagedBlockError(WikiError):
    def __init__(self, name: str, cause: str, line: int) -> None:
        super().__init__(
            "damaged-block",
            f"The block `{name}` {cause}.",
            f"Leave one `<!-- {name}:start -->` line above it and one `<!-- {name}:end -->` line below it.",
        )
        self.line = line


def find_markers(text: str) -> list[Marker]:
    """The markers of a page's body, but for those in fenced code."""
    if "<!--" not in text:
        return []
    body = find_fence(text).body
    return [
        Marker(found[2].lower(), body + found.start(), body + found.end(1) - 1)
        for found in _MARKER.finditer(f"\n{without_fences(text[body:])}")
    ]


def find_block(text: str, name: str, markers: list[Marker] | None = None) -> Block | None:
    """Where the block stands, if the page has it. Raises DamagedBlockError."""
    labels = [f"{name.lower()}:start", f"{name.lower()}:end"]
    own = [
        marker for marker in (find_markers(text) if markers is None else markers) if marker.label in labels
    ]
    if not own:
        return None
    if [marker.label for marker in own] == labels:
        return Block(*own)
    if len(own) == 1:
        cause = f"has no {'end' if own[0].label == labels[0] else 'start'} marker"
    else:
        cause = "has a marker doubled or out of order"
    raise DamagedBlockError(name, cause, text.count("\n", 0, own[0].start) + 1)


def heading_start(text: str, block: Block, heading: str) -> int:
    """The offset of `heading` if it stands right above the block, else that of the block."""
    above = text[: block.opening.start].rstrip()
    start = max(above.rfind("\n") + 1, int(text.startswith("\ufeff")))
    return start if above[start:].lower() == heading.lower() else block.opening.start


def read_block(text: str, name: str) -> str | None:
    """The block's content with LF line ends and no final one; None if the page has no such block."""
    block = find_block(text, name)
    if block is None:
        return None
    return with_newlines(text[block.opening.end : block.closing.start], "\n").removesuffix("\n")


def write_block(text: str, name: str, content: str, heading: str | None) -> str:
    """Replaces the block's content, or appends the block under `heading` (`Notes` or `## Notes`)."""
    newline = newline_of(text)
    content = with_newlines(self_contained(content), newline)
    if block := find_block(text, name):
        return text[: block.opening.end] + content + text[block.closing.start :]
    return append_block(text, name, content, heading)


def append_block(text: str, name: str, lines: str, heading: str | None) -> str:
    """Adds a block that holds `lines` as they are."""
    newline = newline_of(text)
    if heading and not heading.startswith("#"):
        heading = f"## {heading}"
    if text.removeprefix("\ufeff") and not text.endswith("\n"):
        text += newline
    if "```" in lines or "~~~" in lines:  # they would close a fence left open, and so hide the marker
        text += with_newlines(_closing_fence(text[find_fence(text).body :]), newline)
    if not heading or text.rstrip().rpartition("\n")[2] != heading:
        if text.removeprefix("\ufeff") and not text.endswith(("\n\n", "\n\r\n")):
            text += newline
        text += heading + newline if heading else ""
    return f"{text}<!-- {name}:start -->{newline}{lines}<!-- {name}:end -->{newline}"


def self_contained(content: str) -> str:
    """Whole lines that cannot end the block early, nor hide its end in a fence."""
    content = inert(content)
    if content and not content.endswith("\n"):
        content += "\n"
    return content + _closing_fence("\n" + content)  # within a page, a leading BOM is a character


def _closing_fence(body: str) -> str:
    """The line that closes a fence left open at the end of the body, if there is one."""
    if "```" not in body and "~~~" not in body:  # spares loading the Markdown parser
        return ""
    for block in verbatim_blocks(body)[-1:]:
        if not block.closed and not block.nested:
            return block.fence + "\n"
    return ""


def strip_blocks(text: str, names: Iterable[str], keep_lines: bool = False) -> str:
    """The text without these blocks. A marker with no partner stays, and so does the text after it."""
    wanted = {name.lower() for name in names}
    opened: dict[str, int] = {}
    edits: list[tuple[int, int]] = []
    for marker in find_markers(text):
        name, _, side = marker.label.rpartition(":")
        if name in wanted and side == "start":
            opened[name] = marker.start
        elif side == "end" and name in opened:
            start = opened.pop(name)
            while edits and edits[-1][1] > start:  # a block within this one
                start = min(start, edits.pop()[0])
            edits.append((start, marker.end))
    newline = newline_of(text) if keep_lines else ""
    return splice(text, ((start, end, newline * text.count("\n", start, end)) for start, end in edits))


def inert(text: str) -> str:
    """Someone's text with any marker in it turned into plain words, for us and for OpenClaw."""
    return _MARKER_OPENING.sub("&lt;", text)
