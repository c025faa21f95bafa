"""Cuts a page into what search scores.

A passage is a claim, a few lines under one heading, or the page's properties. A section is a run of
passages, and the unit of both stores. Most pages are one section; a long one is several, so that its
length neither buries a fact nor slows a search.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any, Literal

from obsidian_bridge.pages.model import Claim, Page, fold_key
from obsidian_bridge.text.sentences import sentence_spans

# Raise it when passages or their terms change; both stores are then rebuilt.
FORMAT = 4

PASSAGE_BYTES = 500
SECTION_BYTES = 8_000

Role = Literal["text", "claim", "evidence", "properties", "routing"]

_ROUTING = {"bestusedfor", "askfor", "lane"}
_NOT_SEARCHED = {
    *("title", "pagetype", "type", "kind", "status", "confidence", "weight", "cssclasses", "publish"),
    *("updated", "updatedat", "created", "createdat", "ingestedat", "importedat", "lastrefreshedat"),
    *("sourcetype", "sourcehash", "contenthash", "provenancemode", "bridgeworkspacedir", "privacytier"),
    *("kanbanplugin", "excalidrawplugin", "mindmapplugin", "databaseplugin"),
    *("aliases", "alias"),  # searched as names
    *("notenoughfor", "avoidaskingfor"),  # a match here says "not this page"
}
_LINK_TARGET = re.compile(r"\]\([^()\s]{1,2000}\)|https?://\S+|<!--[^<>]{0,200}-->")
_INLINE_DATA = re.compile(r"data:[\w/+.-]{1,80};base64,[\w+/=]+")
_BLOCK_ID = re.compile(r" \^[A-Za-z0-9]{8}(?=\r?$)", re.MULTILINE)  # as each text of a drawing has


@dataclass(slots=True)
class Passage:
    role: Role
    text: str
    line: int
    end_line: int
    heading: str = ""
    start: int = 0  # of `text` in the page's text, for the role `text`
    claim: Claim | None = None


def hash_of(text: str) -> int:
    """Fits SQLite's and Tantivy's integers."""
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=8).digest(), signed=True)


def section_key(path: str, number: int) -> int:
    return hash_of(f"{number} {path}")


def sections_of(page: Page) -> list[list[Passage]]:
    """Never empty: a blank page is still found by its name."""
    passages = [*_claims(page), *_prose(page), *_properties(page)] or [Passage("text", "", 1, 1)]
    sections: list[list[Passage]] = [[]]
    size = 0
    for passage in passages:
        if size > SECTION_BYTES and passage.role != "evidence":
            sections.append([])
            size = 0
        sections[-1].append(passage)
        size += _size(passage.text) + 20
    return sections


def searchable(text: str) -> str:
    text = _BLOCK_ID.sub("", text) if " ^" in text else text
    return _INLINE_DATA.sub("", text) if ";base64," in text else text


def text_to_embed(page: Page, passage: Passage) -> str:
    """With its title and heading, as a passage often says just "it". Empty if it gets no vector."""
    if passage.role in ("evidence", "properties") and (page.claims or page.text.count("\n") > page.body_line):
        return ""
    heading = "" if passage.heading == page.title else passage.heading
    text = searchable(passage.text)
    if "](" in text or "://" in text or "<!--" in text:
        text = _LINK_TARGET.sub(" ", text)
    return f"{page.title[:200]}\n{heading[:200]}\n{text}"[:1500].strip()


def labelled_values(page: Page, role: Role) -> list[tuple[str, str]]:
    """The properties that belong to a passage of this role, as label and text."""
    return [
        (key, value)
        for key, value in _leaves("", page.fields)
        if (fold_key(key) in _ROUTING) == (role == "routing")
    ]


def evidence_of(claim: Claim) -> str:
    entries = [value for _, value in _leaves("", claim.extra.get("evidence"))]
    return " ".join(dict.fromkeys(filter(None, [claim.quote, *claim.sources, *entries, claim.id])))


def _size(text: str) -> int:
    """In bytes, which follow the amount said more evenly across scripts than characters do."""
    return len(text) if text.isascii() else len(text.encode(errors="replace"))


def _claims(page: Page) -> Iterator[Passage]:
    for claim in page.claims:
        line = claim.line or 1
        yield Passage("claim", claim.text, line, line, claim=claim)
        yield Passage("evidence", evidence_of(claim), line, line, claim=claim)


def _properties(page: Page) -> Iterator[Passage]:
    for role in ("properties", "routing"):
        if values := labelled_values(page, role):
            yield Passage(role, " ".join(value for _, value in values), 1, max(1, page.body_line - 1))


def _leaves(key: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for name, item in value.items():
            if fold_key(str(name)) not in _NOT_SEARCHED:
                yield from _leaves(str(name), item)
    elif isinstance(value, list):
        for item in value:
            yield from _leaves(key, item)
    elif value is not None and not isinstance(value, bool):
        yield key, str(value)


def _prose(page: Page) -> Iterator[Passage]:
    headings = {heading.line: heading.text for heading in page.headings}
    heading = ""
    start = end = size = first = last = 0
    only_headings = True
    for line, begin, stop, piece_size in _pieces(page):
        is_heading = line in headings and line != last
        # More than white space since the last piece: a marker or a block that is not searched.
        apart = begin - end > 2 and not page.text[end:begin].isspace()
        full = size + piece_size // 2 > PASSAGE_BYTES
        if size and (apart or full or (is_heading and not only_headings)):
            yield Passage("text", page.text[start:end], first, last, heading, start)
            size = 0
        if not size:
            start, first, only_headings = begin, line, True
        if is_heading:
            heading = headings[line][:200]
        only_headings &= is_heading
        end, last, size = stop, line, size + piece_size
    if size:
        yield Passage("text", page.text[start:end], first, last, heading, start)


def _pieces(page: Page) -> Iterator[tuple[int, int, int, int]]:
    """Line, start, end and size of each line of prose, with long lines cut at sentences."""
    skipped = {line for first, last in page.machine_lines for line in range(first, last + 1)}
    # Frontmatter that could not be read is searched as text.
    first_line = page.body_line if page.fields or page.readable else 1
    body = page.text.split("\n", first_line - 1)[-1] if page.text.count("\n") >= first_line - 1 else ""
    offset = len(page.text) - len(body)
    for number, line in enumerate(body.split("\n"), first_line):
        if (words := line.rstrip()) and number not in skipped:
            if (size := _size(words)) <= PASSAGE_BYTES:
                yield number, offset, offset + len(words), size
            else:
                yield from ((number, offset + a, offset + b, _size(words[a:b])) for a, b in _sentences(words))
        offset += len(line) + 1


def _sentences(line: str) -> Iterator[tuple[int, int]]:
    for start, end in sentence_spans(line, "clause"):
        while end - start > PASSAGE_BYTES:
            cut = line.rfind(" ", start + 1, start + PASSAGE_BYTES) + 1
            # With no space near, keep a long word or image whole; text in other scripts is cut anywhere.
            if not cut and line[start : start + PASSAGE_BYTES].isascii():
                cut = line.find(" ", start + 1, end) + 1 or end
            cut = cut or start + PASSAGE_BYTES
            yield start, cut
            start = cut
        if end > start:
            yield start, end
