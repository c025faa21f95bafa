"""Reads a PDF. Needs the `documents` extra."""

from __future__ import annotations

import io
import logging
import re
from collections.abc import Iterator
from typing import Any

from pdfminer.pdfdocument import PDFDocument, PDFEncryptionError
from pdfminer.pdfinterp import PDFResourceManager
from pdfminer.pdfpage import PDFPage
from pdfminer.pdfparser import PDFParser
from pdfminer.pdftypes import PDFStream, dict_value, list_value, resolve1
from pdfminer.psparser import PSLiteral
from pdfminer.utils import decode_text

from obsidian_bridge.errors import WikiError
from obsidian_bridge.imports.comparison import Original
from obsidian_bridge.imports.document import Document, escaped, require_page_size
from obsidian_bridge.imports.pdf_glyphs import UNREADABLE, Drawing, draw
from obsidian_bridge.imports.pdf_lines import lines_of, strike
from obsidian_bridge.imports.pdf_markdown import page_markdown, with_last_words_whole, with_words_mended
from obsidian_bridge.imports.pdf_tables import arrange

_MADE_UP_TITLE = re.compile(
    r"^(?:untitled|microsoft word|about:blank|\(anonymous\))|\.\w{3,4}$", re.IGNORECASE
)
_STAMP_CHARS = 40  # a scanner's app prints its name, or a page number, over the picture


def read_pdf(name: str, data: bytes) -> Document:
    logging.getLogger("pdfminer").setLevel(logging.CRITICAL)  # it reports each flaw that it gets past
    try:
        # Many PDFs are encrypted only to restrict printing, and open with no password.
        pdf = PDFDocument(PDFParser(io.BytesIO(data)))
    except PDFEncryptionError:
        hint = "Open it with its password, and save a copy without one."
        raise WikiError("encrypted-pdf", f"{name} is encrypted.", hint) from None
    resources = PDFResourceManager()
    pages, original, unread, size = [], [], [], 0
    for number, page in enumerate(PDFPage.create_pages(pdf), 1):
        drawing = draw(page, resources)
        letters = "".join(glyph.text.strip() for run in drawing.glyphs.values() for glyph in run)
        is_garbled = letters.count(UNREADABLE) > len(letters) / 4
        if is_garbled or (len(letters) < _STAMP_CHARS and drawing.has_pictures):
            unread.append(number)
        annotations = [dict_value(entry) for entry in list_value(page.annots or [])]
        drawing.strokes += _strike_outs(annotations)
        comments = list(_comments(annotations))
        text = "" if is_garbled else _markdown(drawing)
        pages.append("\n\n".join(filter(None, [text, *map(escaped, comments)])))
        original += [*comments, "" if is_garbled else _plain_text(drawing)]
        size += len(text)
        require_page_size(name, size)
    if not pages:
        raise ValueError("it has no pages")
    filled = list(_form_values(dict_value(pdf.catalog.get("AcroForm", {})).get("Fields", []), "", set()))
    form = "\n".join(f"- {escaped(entry)}" for entry in filled)
    if not form and all(not words or n in unread for n, words in enumerate(pages, 1)):
        hint = "Run it through OCR, for example with `ocrmypdf --force-ocr`, and ingest the result."
        raise WikiError("scanned-pdf", f"{name} has no text that can be read; it is probably scanned.", hint)
    pages = with_last_words_whole(pages)
    parts = pages if len(pages) == 1 else [f"## Page {n}\n\n{t}" for n, t in enumerate(pages, 1) if t]
    text = with_words_mended("\n\n".join(filter(None, [*parts, form and f"## Form\n\n{form}"])))
    remarks = []
    if unread:
        remarks.append(f"has little or no text to read on page {_listed(unread)}, which may be scanned.")
    if unnamed := [n for n, words in enumerate(pages, 1) if UNREADABLE in words]:
        remarks.append(
            f"has characters that its fonts do not name, on page {_listed(unnamed)}: {UNREADABLE}."
        )
    title = _text(pdf.info[0].get("Title")) if pdf.info else ""
    return Document(
        text,
        "" if _MADE_UP_TITLE.search(title) else title,
        remarks=tuple(remarks),
        original_suffix=".pdf",
        original=Original("\n".join([*original, *filled, *re.findall(r"(?m)^## Page (\d+)$", text)])),
    )


def _markdown(drawing: Drawing) -> str:
    parts = []
    for angle, glyphs in sorted(drawing.glyphs.items(), key=lambda pair: -len(pair[1])):
        across, down = drawing.rules(angle)
        strike(glyphs, across)
        parts.append(page_markdown(arrange(glyphs, across, down)))
    return "\n\n".join(filter(None, parts))


def _plain_text(drawing: Drawing) -> str:
    lines = (line for glyphs in drawing.glyphs.values() for line in lines_of(glyphs))
    return "\n".join(text for line in lines for *_, text in line.runs)


def _strike_outs(annotations: list[dict[str, Any]]) -> Iterator[Any]:
    """A line through the middle of each area that a reviewer struck out."""
    for annotation in annotations:
        if _text(annotation.get("Subtype")) == "StrikeOut":
            corners = [resolve1(n) for n in list_value(annotation.get("QuadPoints", []))]
            for at in range(0, len(corners) - 7, 8):
                xs, y = corners[at : at + 8 : 2], sum(corners[at + 1 : at + 8 : 2]) / 4
                yield (min(xs), y), (max(xs), y)


def _comments(annotations: list[dict[str, Any]]) -> Iterator[str]:
    for annotation in annotations:
        is_comment = _text(annotation.get("Subtype")) not in ("Link", "Widget", "Popup")
        if is_comment and (words := _text(annotation.get("Contents"))):
            yield f"Comment: {words}"


def _form_values(fields: Any, prefix: str, seen: set[int]) -> Iterator[str]:
    for field in map(dict_value, list_value(fields)):
        if id(field) not in seen:
            seen.add(id(field))
            name = ".".join(filter(None, [prefix, _text(field.get("T"))]))
            value = _text(field.get("V"))
            if (
                value
                and "T" in field
                and not (value == "Off" and isinstance(resolve1(field["V"]), PSLiteral))
            ):
                yield f"{name}: {value}"
            yield from _form_values(field.get("Kids", []), name, seen)


def _text(value: Any) -> str:
    """A string, a name or a list of them, on one line."""
    value = resolve1(value)
    if isinstance(value, list):
        return ", ".join(_text(item) for item in value if not isinstance(resolve1(item), list))
    if isinstance(value, PDFStream):
        value = value.get_data()
    if isinstance(value, PSLiteral):
        value = value.name
    if isinstance(value, bytes):
        is_utf8 = value.startswith(b"\xef\xbb\xbf")
        value = value.decode("utf-8-sig", "replace") if is_utf8 else decode_text(value)
    return " ".join(re.sub(r"[\x00-\x1f]", " ", value).split()) if isinstance(value, str) else ""


def _listed(numbers: list[int]) -> str:
    return ", ".join(map(str, numbers[:10])) + (" and more" if numbers[10:] else "")
