"""The claims block: which of its lines are claims, and rewriting those lines and no others."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from obsidian_bridge.pages.blocks import CLAIMS, Block, append_block, heading_start
from obsidian_bridge.pages.claims.bullets import ClaimLine, inert_remark, read_line, render_line
from obsidian_bridge.pages.markdown import BLANK, newline_of, splice, without_fences
from obsidian_bridge.pages.model import Claim
from obsidian_bridge.pages.names import claim_anchor
from obsidian_bridge.text import limits

HEADING = "## Claims"

_LINE = re.compile(r"^(?=[^\n]*\S)([ \t]*+)((?:[-*+]|\d{1,9}[.)])[ \t]++)?+(.*)", re.MULTILINE)
_WRAPPED = re.compile(r"\r?\n(?:[ \t]*+(?![-*+] |\d+[.)] )\S.*+\n)*+")
_INDENTED = re.compile(r"\r?\n(?:(?:[ \t]*+\r?\n)*+[ \t]++\S.*+\n)*+")
_LONGEST_ANCHOR = 100
_MOST_WRAPPED_LINES = 20
_ANCHOR_MID_LINE = re.compile(r"(\] \^|\) <!-- claim:)([a-z0-9-]+)")
_JOINED_CLAIM = re.compile(rf" ?(?:[-*+] )?(?=\S.{{0,{limits.CLAIM_CHARS}}}? [\[(]status:)")
_DECORATION = re.compile(r"(?:(?:>[ \t]*+)++(?:[-*+] ++)?+)?+(?:\[.\] ++|#{1,6} ++)?+")
_COMMENTED_OUT = re.compile(r"%%(?:(?!%%).)*+%%\s*+")
_TASK_OR_RULE = re.compile(r"\[.\](?: |$)|[-*_ ]*$")


@dataclass(frozen=True, slots=True, eq=False)
class Row:
    """A claim's line in the page: from `start` to `end`, without the line end."""

    start: int
    end: int
    bullet: str
    line: ClaimLine


def read_rows(text: str, block: Block, anchors: Container[str]) -> list[Row]:
    """Each outermost bullet, and each other line that a claim's anchor marks. The rest is the person's."""
    rows: list[Row] = []
    strays: list[Row] = []
    for start, end, indent, bullet in _lines(text, block):
        content = text[start + len(indent + bullet) : end]
        if _COMMENTED_OUT.fullmatch(content):
            continue
        outermost = bool(bullet) and indent in ("", " ") and not _TASK_OR_RULE.match(content)
        if not outermost and (decoration := _DECORATION.match(content)):
            # A claim that was put in a quote, or given a checkbox, still says the same.
            bullet, content = bullet + decoration[0], content[decoration.end() :]
        if indent and not bullet and rows and _is_second_line(text, rows[-1], start):
            rows[-1] = _extended(text, rows[-1], end, anchors)
            continue
        if not (outermost or "^" in content or "<!--" in content):
            continue
        row = Row(start, end, indent + bullet, read_line(content, anchors))
        if outermost:
            rows.append(row)
        elif row.line.anchor and not bullet and rows and _continues(text, rows[-1], start):
            rows[-1] = _extended(text, rows[-1], end, anchors)
        elif row.line.anchor:
            (rows if row.line.has_fields else strays).append(row)
    taken = {row.line.anchor for row in rows}
    for row in strays:
        if row.line.anchor in anchors and row.line.anchor not in taken:
            taken.add(row.line.anchor)
            rows.append(row)
    return sorted(rows, key=lambda row: row.start)


def _lines(text: str, block: Block) -> Iterator[tuple[int, int, str, str]]:
    offset = block.opening.end
    for found in _LINE.finditer(without_fences(text[offset : block.closing.start])):
        if not found[0].startswith(BLANK):
            end = found.end() - found[0].endswith("\r")
            yield offset + found.start(), offset + end, found[1], found[2] or ""


def _continues(text: str, bullet: Row, start: int) -> bool:
    """Whether the line at `start` ends a bullet that was wrapped, by hand or by a formatter."""
    near = start - bullet.end < 2 * limits.CLAIM_CHARS
    return near and bullet.line.anchor is None and bool(_WRAPPED.fullmatch(text, bullet.end, start))


def _is_second_line(text: str, bullet: Row, start: int) -> bool:
    """Whether the indented line at `start` goes on with a new bullet's words, as after Shift+Enter."""
    is_new = "text" in bullet.line.values and not (bullet.line.anchor or bullet.line.has_fields)
    adjacent = start - bullet.end <= len("\r\n") and text.count("\n", bullet.end, start) == 1
    return is_new and adjacent and text.count("\n", bullet.start, start) < _MOST_WRAPPED_LINES


def _extended(text: str, row: Row, end: int, anchors: Container[str]) -> Row:
    parts = text[row.start + len(row.bullet) : end].split("\n")
    return Row(row.start, end, row.bullet, read_line(" ".join(map(str.strip, parts)), anchors))


def with_split_lines_rejoined(rows: Sequence[Row], known: Mapping[str, Claim]) -> list[Row]:
    """Undoes an Enter after a claim's words, which would hand its id and fields to what is typed next."""
    rows = list(rows)
    above: dict[str, int] = {}  # the lines with no anchor since the last that had one, by their words
    for position, row in enumerate(rows):
        tail, words = row.line, row.line.values.get("text")
        if tail.anchor is None:
            above[words or ""] = position
            continue
        claim = known.get(tail.anchor)
        if claim and words != claim.text and claim.text in above:
            first = rows[above[claim.text]]
            head = first.line
            if not (head.has_fields and tail.has_fields):
                whole = replace(
                    tail,
                    values=tail.values | head.values,
                    unreadable=tail.unreadable | head.unreadable,
                    remark=f"{head.remark} {tail.remark}".strip(),
                    struck=head.struck,
                    is_tidy=False,
                )
                rows[above[claim.text]] = replace(first, line=whole)
                rows[position] = replace(row, line=ClaimLine(tail.plain, {"text": words} if words else {}))
        above.clear()
    return rows


def with_joined_lines_parted(text: str, block: Block, anchors: Container[str]) -> str:
    """Undoes a Backspace at the start of a claim's line, which would otherwise make two claims one."""
    edits = []
    lengths = range(_LONGEST_ANCHOR, 0, -1)
    for row in read_rows(text, block, anchors):
        if "status" not in row.line.unreadable:  # two claims give it twice
            continue
        for found in _ANCHOR_MID_LINE.finditer(text, row.start, row.end):
            # The next claim's first word may have run into the anchor.
            anchor = next((found[2][:length] for length in lengths if found[2][:length] in anchors), "")
            end = found.start(2) + len(anchor) + (len(" -->") if "<" in found[1] else 0)
            if anchor and (joined := _JOINED_CLAIM.match(text, end, row.end)):
                edits.append((end, joined.end(), f"{newline_of(text)}- "))
    return splice(text, edits)


def is_claim(row: Row, anchors: Container[str]) -> bool:
    return "text" in row.line.values or row.line.anchor in anchors


def by_anchor(claims: Sequence[Claim]) -> dict[str, Claim]:
    return {claim_anchor(claim.id): claim for claim in claims}


def agrees(rows: Sequence[Row], claims: Sequence[Claim]) -> bool:
    """Whether the lines show just these claims, in any order."""
    waiting = by_anchor(claims)
    for row in [row for row in rows if is_claim(row, waiting)]:
        claim = waiting.pop(row.line.anchor or "", None)
        if claim is None or not claim.id_written or not row.line.shows(claim):
            return False
    return not waiting


def write_rows(
    text: str, block: Block | None, claims: Sequence[Claim], owners: Mapping[Row, str], plain: bool
) -> str:
    """Makes the block show the claims. `owners` gives the id of the claim that each line stood for.

    A line whose claim is gone is removed. A claim with no line gets one after the last claim's.
    """
    newline = newline_of(text)
    waiting = {claim.id: claim for claim in claims}
    edits = []
    for row, claim_id in owners.items():
        line, claim = row.line, waiting.pop(claim_id, None)
        if claim is None:
            # Without a bullet, a remark that outlives its claim is not taken for a new one.
            remains = f"> {inert_remark(line.remark)}{newline}" if line.remark else ""
            edits.append((row.start, text.index("\n", row.end) + 1, remains))
        elif not (line.shows(claim) and line.plain == plain and line.anchor == claim_anchor(claim.id)):
            bullet = row.bullet if row.bullet.strip() else "- "
            edits.append((row.start, row.end, bullet + render_line(claim, plain, line.remark)))
    added = "".join(f"- {render_line(claim, plain)}{newline}" for claim in waiting.values())
    if block is None:
        return append_block(text, CLAIMS, added, HEADING) if added else text
    position = _end_of_list(text, block, max((row.end for row in owners), default=None))
    return splice(text, [*edits, (position, position, added)])


def _end_of_list(text: str, block: Block, last_row_end: int | None) -> int:
    """The offset past the last claim and what is indented under it."""
    if last_row_end is None:
        return block.closing.start
    below = _INDENTED.match(text, last_row_end, block.closing.start)
    return below.end() if below else block.closing.start


def without_empty_block(text: str, block: Block) -> str:
    """Takes away a block that holds nothing, with the heading and the blank line that came with it."""
    if text[block.opening.end : block.closing.start].strip():
        return text
    above, below = text[: heading_start(text, block, HEADING)], text[block.closing.end :]
    if above.endswith(("\n\n", "\n\r\n")) and not below.partition("\n")[0].strip():
        above = above.removesuffix("\n").removesuffix("\r")
    return above + below
