"""Finds a PDF's tables: by their rules, or else by the gaps that their rows share."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import median

from obsidian_bridge.imports.pdf_glyphs import Glyph, Rule
from obsidian_bridge.imports.pdf_lines import Line, lines_of

Table = list[list[list[Line]]]  # rows of cells, each with its lines

_NEAR = 3  # points
_MOST_RULES = 400  # each way; more make a map or a chart
_MOST_COLUMNS = 40
_PROSE = 35  # glyphs in a line
_MARKER = re.compile(r"\W{1,2}|\(?\w{1,3}[.)]|(?:\d{1,2}\.)+\d{1,2}\.?|\[\d+\]|<sup>.*</sup>")


def arrange(glyphs: list[Glyph], across: list[Rule], down: list[Rule]) -> list[Line | Table]:
    """A page's lines and tables, in the order of reading."""
    grids = list(_grids(across, down)) if max(len(across), len(down)) <= _MOST_RULES else []
    owners = [next((grid for grid in grids if grid.holds(glyph)), None) for glyph in glyphs]
    inside = defaultdict(list)
    for glyph, owner in zip(glyphs, owners, strict=True):
        inside[owner].append(glyph)
    tables = {grid: table for grid in grids if (table := grid.table(inside[grid]))}
    parts: list[Line | Table] = []
    owners = [owner if owner in tables else None for owner in owners]
    for owner, run in groupby(zip(glyphs, owners, strict=True), lambda pair: pair[1]):
        if not owner:
            parts += _with_unruled_tables(lines_of(glyph for glyph, _ in run))
        elif owner in tables:
            parts.append(tables.pop(owner))
    return parts


@dataclass(eq=False)
class _Grid:
    across: list[Rule]
    down: list[Rule]

    def __post_init__(self) -> None:
        self.xs, self.ys = _borders(self.down, self.across), _borders(self.across, self.down)

    def holds(self, glyph: Glyph) -> bool:
        x, y = _centre(glyph)
        return self.xs[0] < x < self.xs[-1] and self.ys[0] < y < self.ys[-1]

    def table(self, glyphs: list[Glyph]) -> Table | None:
        """None for a frame around text, or a drawing."""
        cells = defaultdict(list)
        for glyph in glyphs:
            x, y = _centre(glyph)
            # A merged cell has no rule inside, and its text goes to its first row and column.
            left = max((r.at for r in self.down if r.at < x and r.start < y < r.end), default=self.xs[0])
            top = min((r.at for r in self.across if r.at > y and r.start < x < r.end), default=self.ys[-1])
            cells[bisect_right(self.ys, top), bisect_right(self.xs, left)].append(glyph)
        filled = {place: lines for place, held in cells.items() if (lines := lines_of(held))}
        rows, columns = sorted({row for row, _ in filled}, reverse=True), sorted({c for _, c in filled})
        if len(rows) < 2 or not 2 <= len(columns) <= _MOST_COLUMNS:
            return None
        return [part for row in rows for part in _unstacked([filled.get((row, c), []) for c in columns])]


def _unstacked(row: list[list[Line]]) -> Table:
    """Rows with no rules between them. Their figures show them: a figure does not wrap."""
    figures = (c for c in row if len(c) > 1 and all(re.fullmatch(r"[\W\d]*\d\W*", line.text) for line in c))
    starts = sorted(-line.y - line.size / 2 for line in max(figures, key=len, default=[]))[1:]
    return [
        [[line for line in cell if bisect_left(starts, -line.y) == number] for cell in row]
        for number in range(len(starts) + 1)
    ]


def _grids(across: list[Rule], down: list[Rule]) -> Iterator[_Grid]:
    """Each set of rules that cross one another."""
    groups: list[tuple[set[Rule], list[Rule]]] = []
    for rule in down:
        crossed = {other for other in across if _reaches(rule, other) and _reaches(other, rule)}
        met = [group for group in groups if not crossed.isdisjoint(group[0])]
        groups = [group for group in groups if crossed.isdisjoint(group[0])]
        groups.append((crossed.union(*(g[0] for g in met)), [rule, *(r for g in met for r in g[1])]))
    return (_Grid(sorted(crossed), rules) for crossed, rules in groups if len(crossed) > 1)


def _reaches(rule: Rule, other: Rule) -> bool:
    return rule.start - _NEAR < other.at < rule.end + _NEAR


def _borders(rules: list[Rule], crossing: list[Rule]) -> list[float]:
    """A table may be open at its sides."""
    return sorted({*(r.at for r in rules), min(r.start for r in crossing), max(r.end for r in crossing)})


def _centre(glyph: Glyph) -> tuple[float, float]:
    return (glyph.left + glyph.right) / 2, glyph.y + 0.3 * glyph.size


def _with_unruled_tables(lines: list[Line]) -> Iterator[Line | Table]:
    start = 0
    while start < len(lines):
        end = _end_of_rows(lines, start)
        rows, start = lines[start:end], end
        table = _aligned(rows) if len(rows) > 1 else None
        if table is None:
            yield from rows
        elif len(rows) > 3 and all(_is_prose(column) for column in zip(*table, strict=True)):
            yield from (line for column in zip(*table, strict=True) for cell in column for line in cell)
        else:
            yield _unwrapped(table)


def _is_row(line: Line) -> bool:
    return len(line.cells) > 2 or (len(line.cells) == 2 and not _MARKER.fullmatch(line.cells[0].text))


def _end_of_rows(lines: list[Line], start: int) -> int:
    row = lines[start]  # the last one with several cells
    if not _is_row(row):
        return start + 1
    left, right = row.left, row.right
    for index in range(start + 1, len(lines)):
        above, line = lines[index - 1], lines[index]
        step = above.y - line.y
        is_centred = index > start + 1 and -1.5 * line.size < step <= 0 and line.left > above.right
        if not (is_centred or 0 < step < 3.2 * line.size) or line.right < left or line.left > right:
            return index
        if _is_row(line):
            row, left, right = line, min(left, line.left), max(right, line.right)
        elif line.left < row.cells[0].right:  # only the first cell is filled, or the table is over
            keeps_step = index > start + 1 and abs(lines[index - 2].y - above.y - step) < 1
            is_inside = any(map(_is_row, lines[index + 1 : index + 2]))
            fits = line.left > left - line.size and line.right < row.cells[1].left
            if not (fits and (is_inside or (keeps_step and line.text[-1:] not in ".:。："))):
                return index
    return len(lines)


def _aligned(rows: list[Line]) -> Table | None:
    """The fullest rows say where the columns are, so that a heading over two does not make them one."""
    spans: list[tuple[float, float]] = []
    for row in sorted(rows, key=lambda row: -len(row.cells)):
        for cell in row.cells:
            met = [n for n, span in enumerate(spans) if _overlap(cell, span) > 0]
            if not met:
                spans.append((cell.left, cell.right))
            elif len(met) == 1:
                spans[met[0]] = (min(cell.left, spans[met[0]][0]), max(cell.right, spans[met[0]][1]))
            if len(spans) > _MOST_COLUMNS:
                return None
    spans.sort()
    columns: Table = [[[] for _ in rows] for _ in spans]
    for number, row in enumerate(rows):
        for cell in row.cells:
            overlaps = [_overlap(cell, span) for span in spans]
            columns[overlaps.index(max(overlaps))][number].append(cell)
    if any(len(cell) > 1 for column in columns for cell in column[1:]) and len(rows) < 4:
        return None  # the wide spaces of justified text
    for first, second in pairwise(columns):  # a heading set left, over figures set right
        if first[0] and not any(first[1:]) and not second[0]:
            first[0], second[0] = [], first[0]
    return [list(row) for row in zip(*filter(any, columns), strict=True)]


def _unwrapped(table: Table) -> Table:
    """With each row that only continues the cells above it made part of them."""
    rows = table[:1]
    for row in table[1:]:
        if (rise := _height(row) - _height(rows[-1])) > 0:  # it stands at the middle of a wrapped cell
            top = _height(row) + rise + 1
            while rows and _height(rows[-1]) < top:
                row = [above + cell for above, cell in zip(rows.pop(), row, strict=True)]
            rows.append(row)
            continue
        pairs = [(above[-1], cell[0]) for above, cell in zip(rows[-1], row, strict=True) if above and cell]
        runs_on = all(a.y - b.y < 1.35 * b.size and " " in a.text and b.text[:1].islower() for a, b in pairs)
        if pairs and runs_on and not (row[0] and rows[-1][0] and all(row)):
            rows[-1] = [above + cell for above, cell in zip(rows[-1], row, strict=True)]
        else:
            rows.append(row)
    return rows


def _height(row: list[list[Line]]) -> float:
    return min(line.y for cell in row for line in cell)


def _overlap(cell: Line, span: tuple[float, float]) -> float:
    return min(cell.right, span[1]) - max(cell.left, span[0])


def _is_prose(column: tuple[list[Line], ...]) -> bool:
    lines = [line for cell in column for line in cell]
    runs_on = sum(not line.text[:1].isupper() for line in lines) > len(lines) / 2
    return runs_on and median(len(line.text) for line in lines) > _PROSE
