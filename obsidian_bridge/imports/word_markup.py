"""Rewrites a Word file's markup to say outright what Word shows, as mammoth works nothing out."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

from lxml import etree
from lxml.etree import _Element as Element

from obsidian_bridge.imports.formulas import M, word_tex
from obsidian_bridge.imports.symbols import as_symbols, symbol_font
from obsidian_bridge.imports.word_styles import Numbering, Styles, W, is_on, value

# The styles of the runs that are added here.
LABEL, FORMULA = "BridgeLabel", "BridgeFormula"

_CHOICES = "{http://schemas.openxmlformats.org/markup-compatibility/2006}"
_STRICT = {
    b"http://purl.oclc.org/ooxml/wordprocessingml/main": W[1:-1].encode(),
    b"http://purl.oclc.org/ooxml/officeDocument/math": M[1:-1].encode(),
}
_FORMATS = ("vanish", "strike", "dstrike", "vertAlign", "position")
_BREAKS = {W + tag for tag in ("p", "br", "tab", "sym", "noBreakHyphen", "footnoteReference", "drawing")}
_BOXES = "☐☑☒✓✔✗✘🗹🗷🗸"


def parse(markup: bytes) -> Element:
    for strict, usual in _STRICT.items():
        markup = markup.replace(strict, usual)
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    return etree.fromstring(markup, parser)


def spell_out(root: Element, styles: Styles, numbering: Numbering) -> None:
    _drop_unseen(root)
    for ruby in root.iter(f"{W}ruby"):  # a reading aid over a word
        for above in ruby.findall(f"{W}rt"):
            ruby.append(_run(f"({''.join(t.text or '' for t in above.iter(f'{W}t'))})"))
            ruby.remove(above)
    etree.strip_tags(root, *(W + tag for tag in ("fldSimple", "dir", "bdo", "ruby", "rubyBase")))
    for found in root.iter(f"{W}br", f"{W}cr", f"{W}ptab"):  # a page break would glue two words
        found.tag = f"{W}tab" if found.tag == f"{W}ptab" else f"{W}br"
        found.attrib.clear()
    for formula in list(root.iter(f"{M}oMath")):
        _replace(formula, _run(word_tex(formula), FORMULA))
    etree.strip_tags(root, f"{M}oMathPara")
    for row in root.iter(f"{W}tr"):
        if (skipped := value(row, "trPr/gridBefore") or "0") != "0":
            row.insert(0, cell := etree.Element(f"{W}tc"))
            _set(cell, "tcPr", "gridSpan", skipped)
    for paragraph in list(root.iter(f"{W}p")):
        _settle_runs(paragraph, styles)
        if paragraph.find(f"{W}pPr/{W}rPr/{W}del") is None and (label := numbering.label(paragraph)):
            text, bullet_font = label
            text = as_symbols(text, family) if (family := symbol_font(bullet_font or "")) else text
            if bullet_font is None or (text and text in _BOXES):
                paragraph.insert(0, _run(f"{text} ", LABEL))


def plain_text(root: Element) -> Iterator[str]:
    """Pieces to be joined as they are. Word cuts a word into runs anywhere, so only a new look parts them."""
    last = None
    for event, element in etree.iterwalk(root, events=("start", "end"), tag=[*_BREAKS, f"{W}t", f"{W}r"]):
        if element.tag in _BREAKS:
            yield "-" if element.tag == f"{W}noBreakHyphen" else " "
        elif event == "start" and element.tag == f"{W}t":
            yield element.text or ""
        elif event == "start" and element.find(f"{W}t") is not None:
            look = (
                *(is_on(value(element, f"rPr/{tag}")) for tag in ("b", "i", "strike")),
                (value(element, "rPr/vertAlign") or "baseline"),
                value(element, "rPr/rStyle") in (LABEL, FORMULA, "Strong", "Hyperlink"),
            )
            yield " " * (look != last)
            last = look


def _drop_unseen(root: Element) -> None:
    """Tracked deletions, and the second copy of what is written for both new and old versions of Word."""
    deleted = [row for row in root.iter(f"{W}tr") if row.find(f"{W}trPr/{W}del") is not None]
    deleted += [found for found in root.iter(f"{W}del", f"{W}moveFrom") if len(found)]
    for choices in root.iter(f"{_CHOICES}AlternateContent"):
        has_formula = choices.find(f"{_CHOICES}Choice//{M}oMath") is not None
        kept = choices[:1] if has_formula else choices[-1:]
        deleted += [choice for choice in choices if choice not in kept]
        for choice in kept:
            choice.tag = f"{_CHOICES}Fallback"
    for found in deleted:
        _replace(found)


def _settle_runs(paragraph: Element, styles: Styles) -> None:
    outer = value(paragraph, "pPr/pStyle")

    @cache
    def inherited(style: str | None, tag: str, attribute: str = "val") -> str | None:
        return styles.of_style(style, f"rPr/{tag}", attribute) or styles.of_style(
            outer, f"rPr/{tag}", attribute
        )

    for run in list(paragraph.iter(f"{W}r")):
        if next(run.iterancestors(f"{W}p")) is not paragraph or run.find(f"{W}t") is None:
            continue
        own = {setting.tag: setting.get(f"{W}val", "on") for setting in run.iterfind(f"{W}rPr/*")}
        style = own.get(f"{W}rStyle")
        look = {tag: own.get(W + tag) or inherited(style, tag) for tag in _FORMATS}
        family = symbol_font(value(run, "rPr/rFonts", "ascii") or inherited(style, "rFonts", "ascii") or "")
        for text in run.iterchildren(f"{W}t"):
            words = "" if is_on(look["vanish"]) else text.text or ""
            text.text = as_symbols(words, family) if family else words
        if is_on(look["strike"]) or is_on(look["dstrike"]):
            _set(run, "rPr", "strike", "1")
        shift = int(position) if (position := look["position"] or "").lstrip("-").isdecimal() else 0
        moved = "superscript" if shift >= 5 else "subscript" if shift <= -5 else None  # half-points
        if script := moved or look["vertAlign"]:
            _set(run, "rPr", "vertAlign", script)


def _run(text: str, style: str | None = None) -> Element:
    run = etree.Element(f"{W}r")
    etree.SubElement(run, f"{W}t").text = text
    if style:
        _set(run, "rPr", "rStyle", style)
    return run


def _set(element: Element, group: str, tag: str, setting: str) -> None:
    for name in (group, tag):
        found = element.find(W + name)
        element = etree.SubElement(element, W + name) if found is None else found
    element.set(f"{W}val", setting)


def _replace(old: Element, *new: Element) -> None:
    if (parent := old.getparent()) is not None:
        for element in new:
            old.addprevious(element)
        parent.remove(old)
