"""Three-way merge of a page: frontmatter by key, claims by identity, prose by line."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from obsidian_bridge.errors import WikiError
from obsidian_bridge.pages import review_note
from obsidian_bridge.pages.claims.reconcile import reconcile
from obsidian_bridge.pages.frontmatter import find_fence
from obsidian_bridge.pages.markdown import newline_of, with_newlines
from obsidian_bridge.pages.merge.body import MergeText, merge_bodies, merge_lines
from obsidian_bridge.pages.merge.frontmatter import merge_frontmatter
from obsidian_bridge.pages.model import Page, Problem, Style
from obsidian_bridge.pages.parse import parse_page

T = TypeVar("T")

_BOM = b"\xef\xbb\xbf"


@dataclass(frozen=True, slots=True)
class Merged:
    text: str
    conflicts: tuple[Problem, ...] = ()  # what this merge left for someone to settle

    @property
    def data(self) -> bytes:
        """The bytes to write, exact even where a side was not UTF-8."""
        return self.text.encode(errors="surrogateescape")


def merge_page(
    path: str,
    base: bytes | None,
    ours: bytes,
    theirs: bytes,
    style: Style,
    merge_text: MergeText,
    today: str | None = None,
) -> Merged:
    """The same result whichever side is ours. `today` dates block edits that a side left unreconciled."""
    if ours == theirs or base in (ours, theirs):
        return Merged((theirs if ours == base else ours).decode(errors="surrogateescape"))
    versions = [base or b"", *sorted((ours, theirs))]
    texts = [data.decode(errors="surrogateescape") for data in versions] if path == review_note.PATH else []
    if any(review_note.is_review_note(path, text) for text in texts[1:]):
        return Merged(review_note.merge_notes(texts, partial(merge_lines, merge_text=merge_text)))
    data = _merge_in_one_form(path, versions, style, merge_text, today)
    return Merged(data.decode(errors="surrogateescape"), _new_conflicts(path, data, ours, theirs))


def _changed(base: T, first: T, second: T) -> T:
    return second if first == base else first


def _merge_in_one_form(
    path: str, versions: list[bytes], style: Style, merge_text: MergeText, today: str | None
) -> bytes:
    """An editor that adds a BOM or changes the line ends has not changed every line."""
    bom = _BOM if _changed(*(data.startswith(_BOM) for data in versions)) else b""
    # Latin-1 maps each byte to one character and back, whatever the real encoding is.
    texts = [data.removeprefix(_BOM).decode("latin-1") for data in versions]
    newlines = [newline_of(text) for text in texts]
    if len(set(newlines)) > 1:
        texts = [with_newlines(text, _changed(*newlines)) for text in texts]
    base, first, second = (parse_page(path, text.encode("latin-1")) for text in texts)
    if first.writable and second.writable:
        try:
            return bom + _merge_pages(base, first, second, style, merge_text, today).encode()
        except WikiError as error:
            if error.code != "unsafe-edit":
                raise
    return bom + merge_lines(texts[0], texts[1], texts[2], merge_text).encode("latin-1")


def _merge_pages(
    base: Page, first: Page, second: Page, style: Style, merge_text: MergeText, today: str | None
) -> str:
    def reconciled(page: Page) -> Page:
        # Another Git client may have committed an edit to the block before we saw it.
        if page.claims_block != "differs":
            return page
        return parse_page(page.path, reconcile(page, base, today, style).encode())

    pages = [reconciled(page) for page in (base, first, second)]
    head = merge_frontmatter(pages[0], pages[1], pages[2], style, merge_text)
    claims = parse_page(base.path, head.encode()).claims
    body = merge_bodies(pages, claims, style, merge_text)
    if not head and find_fence(body).body:
        head = with_newlines("---\n---\n", newline_of(body))  # or the body would be read as frontmatter
    return head + body


def _new_conflicts(path: str, merged: bytes, *sides: bytes) -> tuple[Problem, ...]:
    def conflicts(data: bytes) -> list[Problem]:
        return [problem for problem in parse_page(path, data).problems if problem.code == "merge-conflict"]

    known: Counter[str] = Counter()
    for side in sides:
        known |= Counter(problem.message for problem in conflicts(side))
    new = []
    for problem in conflicts(merged):
        known[problem.message] -= 1
        if known[problem.message] < 0:
            new.append(problem)
    return tuple(new)
