"""Gathers a PDF's glyphs into lines, and writes a line's words. Distances are in ems."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import groupby, pairwise

from obsidian_bridge.imports.document import escaped
from obsidian_bridge.imports.pdf_glyphs import Glyph, Rule

_SPACE = 0.15
_GAP = 1.0  # between cells; half as much again where spaces were typed, as after a full stop
_SHORT_CELL = 30  # glyphs
_TALLEST_CELL = 8  # lines
_ACCENTS = dict(
    zip("´`¨ˆ˜ˇ˘˚¸¯", "\u0301\u0300\u0308\u0302\u0303\u030c\u0306\u030a\u0327\u0304", strict=True)
)
_RIGHT_TO_LEFT = re.compile(r"[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_LEFT_TO_RIGHT = re.compile(r"[A-Za-z\d](?:[A-Za-z\d .,:/%-]*[A-Za-z\d])?")
_WIDE = re.compile(r"[\u2e80-\u9fff\uff00-\uffef\U00020000-\U0003ffff]{2}")


class Line:
    """A row of glyphs, not all of them spaces."""

    def __init__(self, glyphs: list[Glyph]) -> None:
        self.glyphs = glyphs
        inked = [glyph for glyph in glyphs if not glyph.text.isspace()]
        usual = sorted(inked, key=lambda glyph: glyph.size)[len(inked) * 2 // 3]
        self.y, self.size = usual.y, usual.size
        self.left, self.right = min(g.left for g in inked), max(g.right for g in inked)

    @cached_property
    def cells(self) -> list[Line]:
        """Its parts between wide gaps."""
        parts: list[list[Glyph]] = [[]]
        edge, gap = self.left, _GAP
        for glyph in self.glyphs:
            if glyph.text.isspace():
                gap = _GAP * 1.5
            else:
                if parts[-1] and glyph.left - edge > gap * self.size:
                    parts.append([])
                edge, gap = max(edge, glyph.right), _GAP
            parts[-1].append(glyph)
        return [Line(part) for part in parts if _has_ink(part)] if len(parts) > 1 else [self]

    @cached_property
    def runs(self) -> list[tuple[str, bool, str]]:
        """Its stretches of one look: `sup`, `sub` or nothing; whether it is struck; and the text."""
        looks = groupby(_placed(self.glyphs), key=lambda placed: placed[:2])
        return [(tag, struck, _in_reading_order("".join(p[2] for p in run))) for (tag, struck), run in looks]

    @cached_property
    def text(self) -> str:
        """As Markdown."""
        parts = []
        for script, is_struck, text in self.runs:
            words = escaped(text.strip())
            words = f"~~{words}~~" if is_struck and words else words
            words = f"<{script}>{words}</{script}>" if script and words else words
            parts.append(" " * text.startswith(" ") + words + " " * text.endswith(" "))
        return " ".join("".join(parts).split())


def lines_of(glyphs: Iterable[Glyph]) -> list[Line]:
    """In the order in which they are drawn, which nearly always is the order of reading."""
    blocks: list[list[Line]] = []  # a new one starts where the text goes back up the page
    for line in _drawn_lines(glyphs):
        if blocks and line.y < blocks[-1][-1].y - line.size / 2:
            blocks[-1].append(line)
        else:
            blocks.append([line])
    lines: list[Line] = []
    places: dict[int, int] = {}  # of the latest line at each height
    for block in blocks:
        partners = [_partner(line, lines, places) for line in block]
        found = [place for place in partners if place is not None]
        is_column = _is_column(block, partners, lines) or _is_next_cell(block, partners, lines)
        first = min(found) if is_column else len(lines)
        for line, place in zip(block, partners, strict=True):
            if place is not None and (is_column or _touches(line, lines[place])):
                lines[place] = Line(sorted([*lines[place].glyphs, *line.glyphs], key=lambda g: g.left))
            else:
                lines.append(line)
        if is_column:
            lines[first:] = sorted(lines[first:], key=lambda line: -line.y)
        places |= {round(lines[n].y): n for n in range(first, len(lines))}
    return lines


def strike(glyphs: Iterable[Glyph], across: list[Rule]) -> None:
    """Marks the glyphs that a rule goes through. `across` is in order."""
    for glyph in glyphs if across else ():
        first = bisect_left(across, (glyph.y + 0.18 * glyph.size,))
        last = bisect_left(across, (glyph.y + 0.48 * glyph.size,), first)
        middle = (glyph.left + glyph.right) / 2
        glyph.is_struck = any(rule.start < middle < rule.end for rule in across[first:last][:50])


def is_unspaced(before: str, after: str) -> bool:
    """Whether Chinese or Japanese runs on from one to the other."""
    return bool(_WIDE.match(before[-1:] + after[:1]))


def _drawn_lines(glyphs: Iterable[Glyph]) -> Iterator[Line]:
    row: list[Glyph] = []
    for glyph in glyphs:
        if row:
            last, em = row[-1], max(row[-1].size, glyph.size)
            if abs(glyph.y - last.y) > 0.7 * em or glyph.right < last.left - 1.5 * em:
                yield from _as_line(row)
                row = []
        row.append(glyph)
    yield from _as_line(row)


def _as_line(row: list[Glyph]) -> Iterator[Line]:
    if _has_ink(row):
        is_mirrored = _RIGHT_TO_LEFT.search("".join(glyph.text for glyph in row))
        # A minus sign may be drawn after its number. Only glyphs that are stacked need the drawn order.
        inked = (glyph for glyph in row if not glyph.text.isspace())
        is_shuffled = any(b.left < a.left for a, b in pairwise(inked)) and not _collide(row)
        yield Line(sorted(row, key=lambda glyph: glyph.left) if is_mirrored or is_shuffled else row)


def _collide(glyphs: list[Glyph]) -> bool:
    inked = sorted((glyph for glyph in glyphs if not glyph.text.isspace()), key=lambda glyph: glyph.left)
    return any(b.left < (a.left + a.right) / 2 for a, b in pairwise(inked))


def _has_ink(glyphs: list[Glyph]) -> bool:
    return any(not glyph.text.isspace() for glyph in glyphs)


def _partner(line: Line, lines: list[Line], places: dict[int, int]) -> int | None:
    """The earlier line at this height, or that this one may be raised from, if the two do not collide."""
    reach = min(round(0.7 * line.size), 20)
    for step in sorted(range(-reach, reach + 1), key=abs):
        place = places.get(round(line.y) + step)
        if place is not None and len(lines[place].glyphs) < 1000:
            is_level = abs(step) <= 1 or line.size < 0.9 * lines[place].size
            return place if is_level and not _collide([*lines[place].glyphs, *line.glyphs]) else None
    return None


def _is_column(block: list[Line], partners: list[int | None], lines: list[Line]) -> bool:
    """Whether the block belongs to a table that is drawn column by column."""
    found = [place for place in partners if place is not None]
    if len(found) <= max(1, (len(block) - 1) // 2):
        return False
    return all(map(_is_short, [*(lines[n] for n in found), *block[: partners.index(found[-1]) + 1]]))


def _is_next_cell(block: list[Line], partners: list[int | None], lines: list[Line]) -> bool:
    """Whether it starts in a row with a wrapped cell: beside the last few lines, and not as a new column."""
    found = [place for place in partners if place is not None]
    if not found or min(found) < len(lines) - _TALLEST_CELL or block[0].left < lines[found[0]].right:
        return False
    beside = lines[found[0]]
    return len(beside.cells) > 1 or any(line.left < beside.right for line in block[: _TALLEST_CELL + 1])


def _touches(line: Line, other: Line) -> bool:
    return max(line.left - other.right, other.left - line.right) < 0.5 * other.size


def _is_short(line: Line) -> bool:
    return all(len(cell.glyphs) <= _SHORT_CELL for cell in line.cells)


def _placed(glyphs: list[Glyph]) -> Iterator[tuple[str, bool, str]]:
    inked = [glyph for glyph in glyphs if not glyph.text.isspace()]
    base = max(inked[:5], key=lambda glyph: round(glyph.size))  # a footnote starts with its raised number
    last, look, is_spaced, accent = None, ("", False), False, ""
    for glyph, following in pairwise([*glyphs, glyphs[-1]]):
        if glyph.text.isspace():
            is_spaced = True
            continue
        gap = (glyph.left - last.right) / max(glyph.size, last.size) if last else 0
        if glyph.text in _ACCENTS and glyph is not following and following.left < glyph.right - 1:
            accent, is_spaced = _ACCENTS[glyph.text], is_spaced or gap > _SPACE  # TeX draws it first
            continue
        script = _script(glyph, base) if gap < _GAP else ""
        before, look = look, (script, glyph.is_struck)
        if last and (is_spaced or _is_apart(last, glyph, gap, before == look)):
            yield (*(look if before == look else ("", False)), " ")
        yield (*look, unicodedata.normalize("NFC", glyph.text + accent) if accent else glyph.text)
        last, is_spaced, accent = glyph, False, ""
        base = base if script else glyph


def _script(glyph: Glyph, base: Glyph) -> str:
    rise, scale = (glyph.y - base.y) / base.size, glyph.size / base.size
    if not 0.35 < scale < 1.05:  # beside a large initial, or back from a script
        return ""
    is_small = scale < 0.93
    return "sup" if rise > (0.12 if is_small else 0.25) else "sub" if is_small and rise < -0.08 else ""


def _is_apart(last: Glyph, glyph: Glyph, gap: float, looks_alike: bool) -> bool:
    if looks_alike and (last.text + glyph.text).isdecimal():
        is_level = abs(glyph.y - last.y) < 0.1 * glyph.size and abs(glyph.size / last.size - 1) < 0.1
        return gap > _SPACE or gap < -0.4 or not is_level
    return gap > _SPACE and (gap > 0.6 or not is_unspaced(last.text, glyph.text))


def _in_reading_order(text: str) -> str:
    """Hebrew and Arabic stand on the page from the last letter to the first, but for numbers and Latin."""
    if len(_RIGHT_TO_LEFT.findall(text)) <= len(text) / 3:
        return text
    return _LEFT_TO_RIGHT.sub(lambda run: run[0][::-1], text[::-1])
