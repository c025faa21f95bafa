"""Merges prose line by line, and renders the claims block again from the merged claims."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from obsidian_bridge.pages.blocks import CLAIMS, Block, Marker, append_block, find_block, heading_start
from obsidian_bridge.pages.claims.block import HEADING, by_anchor, read_rows, write_rows
from obsidian_bridge.pages.claims.bullets import render_line
from obsidian_bridge.pages.frontmatter import find_fence
from obsidian_bridge.pages.markdown import newline_of, splice
from obsidian_bridge.pages.merge.conflict_labels import labelled_versions
from obsidian_bridge.pages.model import Claim, Page, Style

# Given base, ours and theirs: runs that merged cleanly, and pairs of runs that clash.
MergeText = Callable[[str, str, str], Sequence[str | tuple[str, str]]]

# While the prose is merged, these stand for the block and for each claim's words. Both are private-use
# characters: a page that holds them is merged as plain lines.
_BLOCK = "\U0010fffc"
_CLAIM = "\U0010fffd"
_MARKER_LINE = re.compile(rf"^(<!-- openclaw:\S+ -->\r?\n|{_BLOCK}\r?\n)", re.MULTILINE)


class _Parts(NamedTuple):
    """A body, cut at its claims block."""

    above: str
    heading: str = ""
    inside: str | None = None  # with each claim reduced to its anchor and remark
    below: str = ""


def merge_runs(base: str, first: str, second: str, merge_text: MergeText) -> Sequence[str | tuple[str, str]]:
    if first == second or base in (first, second):
        return [second if first == base else first]
    if "\0" in base + first + second:  # to Git that is a binary file
        return [(first, second)]
    return merge_text(base, first, second)


def merge_lines(base: str, first: str, second: str, merge_text: MergeText) -> str:
    """Both sides' changes, with each clash kept in two labelled versions."""
    newline = newline_of(first or second)
    ended = [text + newline if text and not text.endswith("\n") else text for text in (base, first, second)]
    runs = merge_runs(ended[0], ended[1], ended[2], merge_text)
    merged = "".join(run if isinstance(run, str) else _keep_both(*run, newline) for run in runs)
    return merged if first.endswith("\n") or second.endswith("\n") else merged.removesuffix(newline)


def _keep_both(first: str, second: str, newline: str) -> str:
    """Markers stay outside the labels, once each, so no block is doubled and no text changes block."""
    ones, others = _MARKER_LINE.split(first), _MARKER_LINE.split(second)
    if ones[1::2] == others[1::2]:
        return "".join(labelled_versions(*pair, newline) for pair in zip(ones, others, strict=True))
    shared = {*ones[1::2]} & {*others[1::2]}
    second = "".join(part for part in others if part not in shared)
    if _BLOCK not in first + second:
        return labelled_versions(first, second, newline)
    first, second = (re.sub(rf"{_BLOCK}\r?\n", "", text) for text in (first, second))
    return labelled_versions(first, second, newline) + _BLOCK + newline


def merge_bodies(pages: Sequence[Page], claims: Sequence[Claim], style: Style, merge_text: MergeText) -> str:
    """`pages` are the base and the two sides, reconciled."""
    texts = [page.text[find_fence(page.text).body :] for page in pages]
    damaged = any(page.claims_block == "damaged" for page in pages[1:])
    blockless = all(not page.takes_claims_block and page.claims_block == "none" for page in pages[1:])
    if (
        damaged
        or blockless
        or not style.claims_block
        or any(_BLOCK in text or _CLAIM in text for text in texts)
    ):
        return merge_lines(texts[0], texts[1], texts[2], merge_text)
    newline = newline_of(pages[1].text or pages[2].text)
    parts = [_cut(page) for page in pages]
    # Where the block ends the page it is left out altogether, so that it clashes with nothing.
    at_end = not any(part.below.strip() for part in parts)
    prose = [
        part.above if part.inside is None else _without_gap(part.above) if at_end
        else f"{part.above}{_BLOCK}{newline}{part.below}"
        for part in parts
    ]  # fmt: skip
    body = merge_lines(prose[0], prose[1], prose[2], merge_text)
    inside = _merge_inside([part.inside or "" for part in parts], newline, merge_text)
    inside = _rendered(inside, claims, style, newline)
    above, place, below = body.partition(_BLOCK)
    below = re.sub(rf"(?:\A|{_BLOCK})(?:\r?\n|\Z)", "", below)
    if not inside.strip() and not all(part.inside is not None for part in parts[1:]):
        return above + below
    heading = next((part.heading for part in parts[1:] if part.inside is not None), HEADING + newline)
    if place:
        return (
            f"{above}{heading}<!-- {CLAIMS}:start -->{newline}{inside}<!-- {CLAIMS}:end -->{newline}{below}"
        )
    return append_block(newline + body, CLAIMS, inside, heading.strip()).removeprefix(newline)


def _without_gap(above: str) -> str:
    return above.removesuffix("\n").removesuffix("\r") if above.endswith(("\n\n", "\n\r\n")) else above


def _cut(page: Page) -> _Parts:
    text, body = page.text, find_fence(page.text).body
    block = find_block(text, CLAIMS) if page.claims_block != "damaged" else None
    if block is None:
        return _Parts(text[body:])
    anchored, offset = by_anchor(page.claims), block.opening.end
    edits = [
        (
            row.start - offset,
            row.end - offset,
            row.bullet + render_line(Claim(claim.id, _CLAIM), False, row.line.remark),
        )
        for row in read_rows(text, block, anchored)
        if (claim := anchored.get(row.line.anchor or ""))
    ]
    top = max(body, heading_start(text, block, HEADING))
    inside = splice(text[offset : block.closing.start], edits)
    return _Parts(text[body:top], text[top : block.opening.start], inside, text[block.closing.end :])


def _merge_inside(texts: list[str], newline: str, merge_text: MergeText) -> str:
    """Two sides that each add a claim at the end have not clashed; two rewordings of a note there have."""
    merged = []
    old_lines = set(texts[0].split("\n"))
    for run in merge_runs(texts[0], texts[1], texts[2], merge_text):
        if isinstance(run, str):
            merged.append(run)
            continue
        ones, others = (text.split("\n")[:-1] for text in run)
        added, shared = [], set(ones) & set(others)
        for lines in (ones, others):
            added.append([line for line in lines if line not in shared and line not in old_lines])
        first = "".join(f"{line}\n" for line in ones)
        second = "".join(f"{line}\n" for line in others if line not in shared)
        both_wrote = all(any(line.strip() and _CLAIM not in line for line in lines) for lines in added)
        merged.append(labelled_versions(first, second, newline) if both_wrote else first + second)
    return "".join(merged)


def _rendered(inside: str, claims: Sequence[Claim], style: Style, newline: str) -> str:
    text = newline + inside  # the first line tells the line end
    block = Block(Marker("", 0, len(newline)), Marker("", len(text), len(text)))
    anchored = by_anchor(claims)
    rows = [row for row in read_rows(text, block, anchored) if row.line.values.get("text") == _CLAIM]
    owners = {row: claim.id if (claim := anchored.get(row.line.anchor or "")) else "" for row in rows}
    text = write_rows(text, block, claims, owners, plain=style.render_mode == "plain")
    return text.removeprefix(newline).replace(_CLAIM, "")  # one may have been merged into a code fence
