"""Reshapes HTML tables into the plain grids that Markdown has."""

from __future__ import annotations

from copy import copy

from bs4 import Tag

from obsidian_bridge.text import limits

_PARTS = ["thead", "tbody", "tfoot", "tr", "td", "th", "caption"]
_WIDEST_SPAN = 100
_LONGEST_CELL = 200  # characters, in a table of data that holds another, or a block of code


def flatten_tables(root: Tag) -> None:
    for table in root.find_all("table"):
        if table.name != "table":
            continue
        rows = [list(row.find_all(["td", "th"], recursive=False)) for row in _own(table, ["tr"])]
        if _is_layout(table, rows):
            for part in [*_own(table, _PARTS), table]:
                part.name = "div"
            continue
        for inner in table.find_all("table"):  # a cell of Markdown has one line
            for line in inner.find_all("tr"):
                for cell in line.find_all(["td", "th"])[:-1]:
                    cell.append(" /")
                line.append(";" if line.find_next_sibling("tr") else "")
            for part in [inner, *inner.find_all(_PARTS)]:
                part.name = "span"
                part.append(" ")
        if caption := table.find("caption"):
            caption.name = "p"
            table.insert_before(caption)
        grid = _grid(rows)
        table.clear()
        for cells in grid:
            row = table.append(Tag(name="tr"))
            assert isinstance(row, Tag)
            row.extend(cells)


def _own(table: Tag, names: list[str]) -> list[Tag]:
    return [part for part in table.find_all(names) if part.find_parent("table") is table]


def _is_layout(table: Tag, rows: list[list[Tag]]) -> bool:
    """Whether it only arranges the page, or holds what a Markdown cell cannot."""
    if max(map(len, rows), default=0) < 2 or table.find(["h1", "h2"]):
        return True
    if not table.find(["table", "pre"]):
        return False
    is_grid = sum(len(row) > 1 for row in rows) > 1 and not table.select_one(":scope table table")
    return not is_grid or any(len(cell.get_text(strip=True)) > _LONGEST_CELL for row in rows for cell in row)


def _grid(rows: list[list[Tag]]) -> list[list[Tag]]:
    """A cell is repeated in each row that it spans, so that every value stays under its heading."""
    placed: list[dict[int, Tag]] = [{} for _ in rows]
    size = 0
    for number, cells in enumerate(rows):
        column = 0
        for cell in cells:
            while column in placed[number]:
                column += 1
            width = min(_span(cell, "colspan"), _WIDEST_SPAN)
            spanned = placed[number : number + _span(cell, "rowspan")]
            size += len(spanned) * (len(cell.get_text()) + 3 * width)
            if size > limits.PAGE_BYTES:
                raise ValueError("a table is too large for a page")
            cell.name, cell.attrs = "td", {}
            for row in spanned:
                row[column] = cell if row is spanned[0] else copy(cell)
                row.update({column + more: Tag(name="td") for more in range(1, width)})
            column += width
    filled = [row for row in placed if row]
    # Markdown drops the cells past the first row's width, and fills a shorter row by itself.
    filled[0].setdefault(max(map(max, filled)), Tag(name="td"))
    return [[row.get(column) or Tag(name="td") for column in range(max(row) + 1)] for row in filled]


def _span(cell: Tag, attribute: str) -> int:
    written = str(cell.get(attribute, "")).strip()
    return max(int(written[:6]), 1) if written.isdecimal() else 1
