"""What a page of a PDF draws, and where: its glyphs and its straight lines."""

from __future__ import annotations

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

from pdfminer.encodingdb import EncodingDB
from pdfminer.pdfdevice import PDFTextDevice
from pdfminer.pdffont import PDFFont, PDFUnicodeNotDefined
from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
from pdfminer.pdfpage import PDFPage
from pdfminer.utils import Matrix, Point, apply_matrix_pt, mult_matrix

from obsidian_bridge.imports.symbols import as_symbols, symbol_font

UNREADABLE = "\ufffd"
# Ligatures, and the radicals that some programs print for the Chinese characters that look like them.
_LOOKALIKES = re.compile(r"[\ufb00-\ufb06\u2f00-\u2fd5]")
_NO_LETTER = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\uf8ff]")
_THIN = 2.5  # points: a box that is thinner is a line
_WIDEST_RULE = 5
_MOST_GLYPHS = 500_000  # of one page


@dataclass(slots=True)
class Glyph:
    """Placed as if its text ran from left to right, with y going up."""

    text: str
    left: float
    right: float
    y: float  # of the baseline
    size: float
    is_struck: bool = False


class Rule(NamedTuple):
    """A horizontal line at y = `at`, or a vertical one at x = `at`."""

    at: float
    start: float
    end: float


@dataclass
class Drawing:
    glyphs: dict[int, list[Glyph]] = field(default_factory=lambda: defaultdict(list))  # by their angle
    strokes: list[tuple[Point, Point]] = field(default_factory=list)
    has_pictures: bool = False

    def rules(self, angle: int) -> tuple[list[Rule], list[Rule]]:
        """The horizontal and the vertical ones, for a reader of the text at this angle."""
        across, down = [], []
        for stroke in self.strokes:
            (x0, y0), (x1, y1) = (_turned(point, angle) for point in stroke)
            if abs(y1 - y0) < 1 < abs(x1 - x0):
                across.append(Rule(y0, min(x0, x1), max(x0, x1)))
            elif abs(x1 - x0) < 1 < abs(y1 - y0):
                down.append(Rule(x0, min(y0, y1), max(y0, y1)))
        return _joined(across), _joined(down)


def draw(page: PDFPage, resources: PDFResourceManager) -> Drawing:
    recorder = _Recorder(resources)
    PDFPageInterpreter(resources, recorder).process_page(page)
    return recorder.drawing


class _Recorder(PDFTextDevice):
    def __init__(self, resources: PDFResourceManager) -> None:
        super().__init__(resources)
        self.drawing = Drawing()
        self._outer: list[Matrix | None] = []
        self._letters: dict[tuple[PDFFont, int], tuple[str, float]] = {}
        self._drawn: dict[tuple[str, int, int], Glyph] = {}

    def begin_figure(self, *_: Any) -> None:
        self._outer.append(self.ctm)

    def end_figure(self, *_: Any) -> None:
        self.ctm = self._outer.pop()

    def render_image(self, *_: Any) -> None:
        self.drawing.has_pictures = True

    def paint_path(self, state: Any, stroke: bool, fill: bool, evenodd: bool, path: Sequence[Any]) -> None:
        if stroke and not fill and state.linewidth > _WIDEST_RULE:
            return  # a band of colour
        for points in _outlines(path):
            points = [apply_matrix_pt(self.ctm or (1, 0, 0, 1, 0, 0), point) for point in points]
            (x0, x1), (y0, y1) = ((min(axis), max(axis)) for axis in zip(*points, strict=True))
            if y1 - y0 < _THIN:
                self.drawing.strokes.append(((x0, (y0 + y1) / 2), (x1, (y0 + y1) / 2)))
            elif x1 - x0 < _THIN:
                self.drawing.strokes.append((((x0 + x1) / 2, y0), ((x0 + x1) / 2, y1)))
            elif stroke:
                self.drawing.strokes += pairwise(points)

    def render_char(
        self, matrix: Matrix, font: PDFFont, size: float, scaling: float, rise: float, cid: int, *_: Any
    ) -> float:
        if (font, cid) not in self._letters:
            letters = _letters(font, cid)
            self._letters[font, cid] = letters, _width(font, cid, letters)
        letters, advance = self._letters[font, cid]
        advance *= size * scaling
        if font.is_vertical():
            matrix = mult_matrix((0, -1, 1, 0, 0, 0), matrix)
        a, b, c, d, x, y = matrix
        angle = round(math.degrees(math.atan2(b * size, a * size)) / 5) * 5 % 360
        left, baseline = _turned((x + c * rise, y + d * rise), angle)
        width, height = abs(advance) * math.hypot(a, b), abs(size) * math.hypot(c, d)
        if height < 1.5:  # a bitmap font has its scale in its glyphs
            height = max(height, 2 * width, 0.1)
        glyph = Glyph(letters, left, left + width, baseline, height)
        if glyph.text and not self._is_overprint(glyph):
            self.drawing.glyphs[angle].append(glyph)
        return advance

    def _is_overprint(self, glyph: Glyph) -> bool:
        """Bold type and shadows are made by drawing the text twice, which would turn 45 into 4455."""
        column, row = int(glyph.left), int(glyph.y / 4)
        for x in (column, column - 1, column + 1):
            for y in (row, int(glyph.y / 4 + 0.3), int(glyph.y / 4 - 0.3)):
                twin = self._drawn.get((glyph.text, x, y))
                near = (glyph.right - glyph.left) / 3
                if twin and abs(twin.left - glyph.left) < near and abs(twin.y - glyph.y) < glyph.size / 8:
                    return True
        self._drawn[glyph.text, column, row] = glyph
        if len(self._drawn) > _MOST_GLYPHS:
            raise ValueError(f"a page has more than the limit of {_MOST_GLYPHS:,} characters")
        return False


def _letters(font: PDFFont, cid: int) -> str:
    family = symbol_font(str(getattr(font, "basefont", font.fontname)))
    encoding = getattr(font, "cid2unicode", None)
    is_unmapped = not getattr(font, "unicode_map", None)
    if family and is_unmapped and any(encoding is known for known in EncodingDB.encodings.values()):
        text = chr(0xF000 + cid)  # the library would read it as Latin
    else:
        try:
            text = font.to_unichr(cid)
        except PDFUnicodeNotDefined:
            return "•" if cid == 0x7F and encoding else UNREADABLE  # as the standard has it for WinAnsi
    if family and "\uf000" <= text <= "\uf0ff":
        text = as_symbols(text, family)
    text = _LOOKALIKES.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return _NO_LETTER.sub(UNREADABLE, text.replace("\uf0b7", "•"))


def _width(font: PDFFont, cid: int, letters: str) -> float:
    """The library has the widths of the standard symbol fonts by letter, and would look up a Latin one."""
    if symbol_font(str(font.fontname)) and cid not in font.widths and not font.is_multibyte():
        return font.widths.get(letters.replace("μ", "µ"), 700) / 1000
    return font.char_width(cid)


def _outlines(path: Sequence[Any]) -> Iterator[list[Point]]:
    """The corners of each straight part of a path."""
    points: list[Point] = []
    for operator, *operands in [*path, ("m", 0, 0)]:
        if operator in ("l", "h"):
            points += [(operands[0], operands[1])] if operands else points[:1]
            continue
        if len(points) > 1:
            yield points
        points = [(operands[-2], operands[-1])]


def _turned(point: Point, angle: int) -> Point:
    if not angle:
        return point
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    return point[0] * cos + point[1] * sin, point[1] * cos - point[0] * sin


def _joined(rules: list[Rule]) -> list[Rule]:
    """In order, with those that continue one another as one."""
    snapped, level = [], -math.inf
    for rule in sorted(rules):
        level = level if rule.at - level < 1 else rule.at
        snapped.append(rule._replace(at=level))
    joined: list[Rule] = []
    for rule in sorted(snapped):
        if joined and joined[-1].at == rule.at and rule.start < joined[-1].end + _THIN:
            joined[-1] = joined[-1]._replace(end=max(rule.end, joined[-1].end))
        else:
            joined.append(rule)
    return joined
