"""Writes a PDF's lines and tables as Markdown, with wrapped lines joined so that they can be quoted."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from statistics import median_low

from obsidian_bridge.imports.document import escaped_line_start
from obsidian_bridge.imports.pdf_lines import Line, is_unspaced
from obsidian_bridge.imports.pdf_tables import Table

_BULLET = re.compile(r"[•●▪◦]\s*|-\s(?!\d)")
_ITEM = re.compile(
    rf"{_BULLET.pattern}|[☐-☒]|\(?\d{{1,3}}[.)]\s|\d{{1,3}}、|(?:\d{{1,2}}\.){{2,}}\s|\(\w\)\s"
)
_NUMBER = re.compile(r"(\d{1,3})[.)]\s")
_NARROWEST_COLUMN = 12  # ems
_MARGIN_BLOCKS = 4  # a page's number, running title and footnotes may stand between the halves of a word
_LEFT_OPEN = re.compile(r"(?:and|or|und|oder)\s")  # pre- and post-war
_TAIL = re.compile(r"(?![ivx]+\s)[^\W\d]++(?:[.,;:!?)]++(?:\s|$)|\s)")  # not `iv` or `example.org`
_BREAK = "\x1f"  # stands for a hyphen at a line's end, until the whole text can say what it was
_BROKEN_WORD = re.compile(rf"\b([^\W\d]++){_BREAK}(?=([^\W\d]*+))")
_COMPOUND_STARTS = {"self", "well", "non", "half", "high", "low", "long", "short", "full", "cross", "third"}


def page_markdown(parts: list[Line | Table]) -> str:
    blocks: list[str] = []
    for is_line, run in groupby(parts, key=lambda part: isinstance(part, Line)):
        alike = list(run)
        if is_line:
            blocks += _paragraphs([part for part in alike if isinstance(part, Line)])
        else:
            blocks += [_table(part) for part in alike if not isinstance(part, Line)]
    return "\n\n".join(blocks)


def with_last_words_whole(pages: list[str]) -> list[str]:
    """A word that runs on to the next page stands on the first, as `with_words_mended` expects it."""
    split = [page.split("\n\n") for page in pages]
    for page, following in pairwise(split):
        ends = (n for n in range(len(page))[-_MARGIN_BLOCKS:] if re.search(r"[^\W\d][-‐]$", page[n][-2:]))
        starts = (
            n
            for n, block in enumerate(following[:_MARGIN_BLOCKS])
            if block[:1].islower() and _TAIL.match(block)
        )
        end, start = max(ends, default=None), next(starts, None)
        if end is not None and start is not None and not _LEFT_OPEN.match(following[start]):
            tail, _, rest = following[start].partition(" ")
            page[end], following[start] = page[end][:-1] + _BREAK + tail, escaped_line_start(rest)
    return ["\n\n".join(filter(None, page)) for page in split]


def with_words_mended(text: str) -> str:
    """`thermo-couple` loses its hyphen, and `load-bearing` keeps it. The rest of the text tells which."""
    elsewhere = _BROKEN_WORD.sub("_", text).casefold()
    words = set(re.findall(r"\w++", elsewhere))
    compounds = set(re.findall(r"\b(\w++)-(?=(\w++))", elsewhere))

    def mended(found: re.Match[str]) -> str:
        first, second = found[1].casefold(), found[2].casefold()
        are_words = len(second) > 3 and (
            first in _COMPOUND_STARTS or (len(first) > 3 and {first, second} <= words)
        )
        is_compound = (
            (first, second) in compounds or are_words or found[1].isupper() != found[2][:1].isupper()
        )
        return found[1] + "-" * (is_compound and first + second not in words)

    return _BROKEN_WORD.sub(mended, text).replace(_BREAK, "-")


def _paragraphs(lines: list[Line]) -> Iterator[str]:
    steps = [round(a.y - b.y) for a, b in pairwise(lines) if a.y > b.y and a.right - a.left > 12 * a.size]
    leading = median_low(steps) if steps else 0
    starts = [n for n in range(len(lines)) if not (n and _is_wrapped(lines, n, leading))]
    expected = None
    for start, end in pairwise([*starts, len(lines)]):
        text = _joined(lines[start:end])
        number = _NUMBER.match(text)
        if bullet := _BULLET.match(text):
            yield f"- {escaped_line_start(text[bullet.end() :])}"
        else:  # Markdown would number a list's items on from its first
            yield text if number and expected in (None, int(number[1])) else escaped_line_start(text)
        expected = int(number[1]) + 1 if number else None


def _is_wrapped(lines: list[Line], index: int, leading: float) -> bool:
    above, line = lines[index - 1], lines[index]
    if re.search(r"[^\W\d][-‐\u00ad]$", above.text) and line.text[:1].islower():
        return True
    if _ITEM.match(line.text) or abs(line.size / above.size - 1) > 0.15:
        return False
    step, runs_on = above.y - line.y, line.text[:1].islower() and above.text[-1:] not in ".:!?"
    is_chinese = is_unspaced(above.text, line.text) and above.text[-1] not in "。！？：；）"
    runs_on = runs_on or (is_chinese and above.right - above.left > _NARROWEST_COLUMN * above.size)
    if step < 0:  # at the head of the next column
        return runs_on and above.right - above.left > _NARROWEST_COLUMN * above.size
    if step > min(max(1.25 * leading, 1.45 * line.size), 2.6 * line.size):
        return False
    nearby = lines[max(index - 4, 0) : index + 3]
    margin = max(other.right for other in nearby if other is above or other.left < above.right)
    width = above.right - above.left
    letters = 1 if is_unspaced(line.text[0], line.text[1:]) else len(line.text.partition(" ")[0])
    first_word = (line.right - line.left) * letters / len(line.text)
    is_full = margin - above.right < first_word + 2 * line.size and width > 0.6 * (margin - above.left)
    is_full = is_full and width > _NARROWEST_COLUMN * above.size
    return is_full or (runs_on and width > 0.5 * (margin - above.left) and (is_chinese or " " in above.text))


def _joined(lines: list[Line]) -> str:
    parts = []
    for text, following in pairwise([*(line.text for line in lines), ""]):
        if following and text.endswith("\u00ad"):
            parts.append(text[:-1])
        elif following[:1].isalpha() and re.search(r"[^\W\d][-‐]$", text):
            parts.append(f"{text} " if _LEFT_OPEN.match(following) else text[:-1] + _BREAK)
        else:
            is_one_word = re.search(r"\w[-–]$", text) or is_unspaced(text, following)
            parts.append(text if is_one_word else f"{text} ")
    return "".join(parts).strip().replace("\u00ad", "-")


def _table(table: Table) -> str:
    rows = [[_joined(cell).replace("|", r"\|") for cell in row] for row in table]
    rows.insert(1, ["---"] * len(rows[0]))
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
