"""Writes HTML as Markdown that shows the same words."""

from __future__ import annotations

import re
from itertools import pairwise
from typing import Any
from urllib.parse import urljoin

from bs4.element import NavigableString, PageElement, Tag
from markdownify import MarkdownConverter

from obsidian_bridge.imports.document import escaped, escaped_line_start, fenced
from obsidian_bridge.imports.formulas import formula_of
from obsidian_bridge.imports.html_tables import flatten_tables
from obsidian_bridge.pages.links import write_target

_BLOCKS = {"p", "div", "li", "dd", "dt", "blockquote", "section", "article", "main", "body", "br", "hr"}
_UNMARKED = {"span", "font", "u"}  # they add nothing in front of their text
# Blocks that markdownify does not know, and would run together.
_OTHER_BLOCKS = ["address", "aside", "center", "details", "figure", "footer", "header", "legend", "summary"]
_OTHER_BLOCKS += ["fieldset", "form", "hgroup", "main", "option", "textarea"]


def to_markdown(element: Tag, base_url: str | None = None, *, keeps_saved_files: bool = False) -> str:
    """`keeps_saved_files` is for a page on disk, whose pictures may have been saved with it."""
    _tidy_code(element)
    for found in element.select("code sup, code sub"):  # where a tag would be shown as it is
        found.insert(0, "^" if found.name == "sup" else "_")
    for control in element.find_all(["button", "label"]):  # such as the names of tabs, in a row
        if isinstance(control.next_sibling, Tag) and control.next_sibling.name == control.name:
            control.insert_after(" ")
    for found in element.select("ruby:not(:has(rp)) > rt"):
        found.string = f"({found.get_text()})"
    for field in element.select("input[value]:is(:not([type]), [type=text], [type=number], [type=date])"):
        field.replace_with(f" {field['value']} ")
    flatten_tables(element)
    for unclosed in element.select("font > font")[::-1]:  # old pages nest them past Python's recursion limit
        unclosed.unwrap()
    for box in element.select("input[type=checkbox i], input[type=radio i]"):
        box.replace_with("☑" if box.has_attr("checked") else "☐")
    for found in element.find_all(["a", "img"]):
        attribute = "href" if found.name == "a" else "src"
        written = str(found.get("data-src") or found.get(attribute) or "")
        label = re.sub(r"[\[\]\s|]+", " ", str(found.get("alt") or "")).strip()
        is_saved = (
            keeps_saved_files
            and not written.startswith("/")
            and (found.name == "img" or "_files/" in written)
        )
        found.attrs = {attribute: _address(written, None if is_saved else base_url), "alt": escaped(label)}
    for names, known in ((_OTHER_BLOCKS, "div"), (["strike"], "del"), (["tt"], "code")):
        for found in element.find_all(names):
            found.name = known
    converter = _Converter(
        heading_style="ATX",
        bullets="-",
        table_infer_header=True,
        keep_inline_images_in=["td", "p", "a", "span"],
        sup_symbol="<sup>",
        sub_symbol="<sub>",
        wrap=True,  # with no width, this joins the lines of a paragraph, which Obsidian would show apart
        wrap_width=None,
    )
    return str(converter.convert_soup(element)).strip()


class _Converter(MarkdownConverter):
    def escape(self, text: str, parent_tags: Any) -> str:
        words = escaped(text)
        return words.replace("|", r"\|") if "td" in parent_tags else words

    def process_text(self, el: NavigableString, parent_tags: Any = None) -> str:
        text = str(super().process_text(el, parent_tags))  # type: ignore[misc]
        is_prose = not {"pre", "_inline"} & set(parent_tags or ())
        return escaped_line_start(text) if is_prose and _starts_line(el) else text

    def convert_pre(self, el: Tag, text: str, parent_tags: Any) -> str:
        if "pre" in parent_tags or not text.strip():
            return text
        if "td" in parent_tags:  # a cell of Markdown has one line
            lines = filter(str.strip, text.splitlines())
            return f" {'<br>'.join(self.convert_code(el, line, parent_tags) for line in lines)} "
        code = fenced(text.strip("\n").rstrip(), str(el.get("lang", "")))
        return f"\n\n{code}\n\n"

    def convert_code(self, el: Tag, text: str, parent_tags: Any) -> str:
        code = str(super().convert_code(el, text, parent_tags))  # type: ignore[misc]
        is_in_cell = "td" in parent_tags and "_noformat" not in parent_tags
        return code.replace("|", r"\|") if is_in_cell else code

    convert_kbd = convert_samp = convert_code

    def convert_li(self, el: Tag, text: str, parent_tags: Any) -> str:
        marker = f"{el.get('data-marker', '-')} "
        lines = re.sub(r"\n(?=.)", "\n" + " " * len(marker), text.strip())
        return f"{marker}{lines}\n" if lines else "\n"

    def convert_math(self, el: Tag, text: str, parent_tags: Any) -> str:
        tex = formula_of(el)
        return f"${' '.join(tex.split())}$".replace("<", r"\lt ") if tex.strip() else text


def _tidy_code(element: Tag) -> None:
    for pre in element.find_all("pre"):
        for around in pre.find_parents(["code", "tt", "samp", "kbd"]):
            around.name = "div"
        lines = pre.find_all("code", recursive=False)
        for line in lines if len(lines) == len(pre.contents) > 1 else ():
            line.name = "div"
        for found in pre.find_all(["br", "div", "p", "li", "tr"])[::-1]:  # some highlighters set lines so
            after = found.next_sibling
            is_ended = found.get_text().endswith("\n") or (after is not None and after.get_text()[:1] == "\n")
            found.insert_after("\n" if found.name == "br" or not is_ended else "")
        for found in pre.find_all(["sup", "sub"]):
            found.insert(0, "^" if found.name == "sup" else "_")
        language, pre.string = _language(pre), _without_line_numbers(list(pre.strings))
        pre["lang"] = language


def _without_line_numbers(pieces: list[str]) -> str:
    """Numbers that no class names: each line starts with the next one, and some touch the code."""
    pieces = [piece for piece in pieces if piece]
    starts = [
        n for n, piece in enumerate(pieces) if piece.strip() and (not n or pieces[n - 1].endswith("\n"))
    ]
    numbers = [int(pieces[n]) for n in starts if re.fullmatch(r" *\d{1,6}", pieces[n])]
    lines = sum(bool(line.strip()) for line in "".join(pieces).split("\n"))
    is_counted = len(numbers) == lines > 1 and all(b == a + 1 for a, b in pairwise(numbers))
    if is_counted and any(after[:1].isalnum() for n in starts for after in pieces[n + 1 : n + 2]):
        for n in starts:
            pieces[n] = ""
    return "".join(pieces)


def _starts_line(node: PageElement) -> bool:
    for before in node.previous_siblings:
        if isinstance(before, Tag) or before.get_text().strip():
            return isinstance(before, Tag) and before.name in _BLOCKS
    parent = node.parent
    return parent is None or parent.name in _BLOCKS or (parent.name in _UNMARKED and _starts_line(parent))


def _address(written: str, base_url: str | None) -> str:
    written = re.sub(r"[\t\r\n]", "", written).strip()
    if written.lower().startswith(("javascript:", "vbscript:", "#")):
        return ""  # the link's words stay; HTML's anchors do not survive as Markdown
    written = f"https:{written}" if written.startswith("//") and not base_url else written
    try:
        address = urljoin(base_url, written) if base_url and written else written
    except ValueError:
        return ""
    return re.sub(r"[\s()<>|]", lambda found: write_target(found[0], wiki=False), address)


def _language(pre: Tag) -> str:
    classes = [
        name for tag in (pre, pre.code, pre.parent) if tag for name in tag.get_attribute_list("class") if name
    ]
    return next((found[1] for name in classes if (found := re.fullmatch(r"lang(?:uage)?-(\w+)", name))), "")
