"""Reads a Word document. Needs the `documents` extra."""

from __future__ import annotations

import io
import re
import zipfile

from bs4 import BeautifulSoup
from lxml import etree

from obsidian_bridge.errors import WikiError
from obsidian_bridge.imports.comparison import Original
from obsidian_bridge.imports.document import (
    Document,
    require_markup_size,
    require_page_size,
    require_unpacked_size,
)
from obsidian_bridge.imports.html_lists import number_items
from obsidian_bridge.imports.html_markdown import to_markdown
from obsidian_bridge.imports.html_tree import parse_html
from obsidian_bridge.imports.text import opening_heading
from obsidian_bridge.imports.word_markup import FORMULA, LABEL, parse, plain_text, spell_out
from obsidian_bridge.imports.word_styles import Numbering, Styles, W

_STYLES = f"""
r.{LABEL} => span.label:fresh
r.{FORMULA} => math:fresh
p[style-name='Title'] => h1.title:fresh
p[style-name='Quote'] => blockquote > p:fresh
p[style-name='List Bullet'] => ul > li:fresh
p[style-name='List Number'] => ol > li:fresh
comment-reference => sup
"""
# What the converter leaves out, by the markup that shows it.
_LEFT_OUT = {
    "charts": b"<c:chart",
    "diagrams": b"<dgm:relIds",
    "embedded files": b"<o:OLEObject",
    "embedded documents": b"<w:altChunk",
}
_TEXT_PART = re.compile(r"word/(?:document|footnotes|endnotes|comments|header|footer)\d*\.xml")
_PAGE_NUMBER = re.compile(r"(?:page|of|[\W\d第页共])*+", re.IGNORECASE)
_NOTE = r"(?:footnote|endnote|comment)-"


def read_word(name: str, data: bytes) -> Document:
    import mammoth

    parts = _parts(name, data)
    left_out = ", ".join(what for what, sign in _LEFT_OUT.items() if any(sign in p for p in parts.values()))
    spelled_out, original, margins = _spelled_out(parts)
    file = _with_parts(data, spelled_out)
    soup = parse_html(mammoth.convert_to_html(file, style_map=_STYLES).value)
    require_page_size(name, len(soup.get_text()))
    if soup.select_one("h1.title"):
        for heading in soup.select("h1:not(.title), h2, h3, h4, h5"):
            heading.name = f"h{int(heading.name[1]) + 1}"
    for formula in soup.find_all("math"):
        formula["alttext"] = formula.get_text()
    _move_labels_to_items(soup)
    number_items(soup)
    if margins:
        (soup.body or soup).append(soup.new_tag("p", string=f"In the page margins: {' / '.join(margins)}"))
    _write_as_footnotes(soup)
    text = to_markdown(soup)
    remarks = (f"has {left_out}, which are only in the attached original.",) if left_out else ()
    title = None if len(soup.find_all("h1", limit=2)) > 1 else opening_heading(text)
    whole = Original("\n".join([original, *margins]))
    return Document(text, title, remarks=remarks, original_suffix=".docx", original=whole)


def _parts(name: str, data: bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = [part for part in archive.namelist() if re.fullmatch(r"word/[^/]+\.xml", part)]
        if not names:
            hint = "Save it as .docx or PDF, or unpack it. For a ChatGPT export, run `chatgpt import`."
            raise WikiError("unsupported-format", f"{name} is an archive or a document, but no .docx.", hint)
        require_unpacked_size(name, archive.infolist())
        parts = {part: archive.read(part) for part in names}
    require_markup_size(name, b"".join(parts.values()))
    return parts


def _spelled_out(parts: dict[str, bytes]) -> tuple[dict[str, bytes], str, list[str]]:
    """The parts that hold text, rewritten; that text; and the lines of the page headers and footers."""
    styles = Styles(parse(parts.get("word/styles.xml", b"<none/>")))
    numbering = parse(parts.get("word/numbering.xml", b"<none/>"))
    rewritten, texts, margins = {}, [], []
    for part in filter(_TEXT_PART.fullmatch, sorted(parts, key=lambda part: "footer" in part)):
        spell_out(root := parse(parts[part]), styles, Numbering(numbering, styles))
        if root.tag in (f"{W}hdr", f"{W}ftr"):
            margins += [" ".join("".join(plain_text(paragraph)).split()) for paragraph in root]
        else:
            rewritten[part] = etree.tostring(root)
            texts.append("".join(plain_text(root)))
    return rewritten, "\n".join(texts), [m for m in dict.fromkeys(margins) if not _PAGE_NUMBER.fullmatch(m)]


def _with_parts(data: bytes, parts: dict[str, bytes]) -> io.BytesIO:
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(file := io.BytesIO(), "w") as new:
        for name in dict.fromkeys(old.namelist()):
            new.writestr(name, parts.get(name) or old.read(name))
    return file


def _move_labels_to_items(soup: BeautifulSoup) -> None:
    """In a heading or a plain paragraph, the label stays as text."""
    for label in soup.select("li > span.label"):
        assert label.parent is not None
        label.parent["data-label"] = label.get_text().strip()
        label.extract()


def _write_as_footnotes(soup: BeautifulSoup) -> None:
    """Footnotes, endnotes and comments, which the converter gives as links within the page."""
    for link in soup.find_all("a", href=re.compile(f"^#{_NOTE}"))[::-1]:
        label = str(link["href"])[1:]
        if "-ref-" not in label:  # outside the `sup`, which may hold an exponent or another note too
            [link, *link.find_parents("sup")][-1].insert_after(f"[^{label}]")
        link.extract()
    for note in soup.find_all(["li", "dt"], id=re.compile(f"^{_NOTE}")):
        words = note if note.name == "li" else note.find_next_sibling("dd") or note
        definition = soup.new_tag("p", string=f"[^{note['id']}]:")
        for paragraph in words.find_all("p"):
            paragraph.insert(0, " ")
            paragraph.unwrap()
        definition.extend(words.contents[:])
        definition.smooth()
        (soup.body or soup).append(definition)
        note.extract()
        words.extract()
