"""Turns each formula that KaTeX, MathJax or MediaWiki drew into one `math` element."""

from __future__ import annotations

import re
from itertools import islice

from bs4 import BeautifulSoup, Tag

from obsidian_bridge.imports.formulas import formula_of

_DRAWN = {"katex", "MathJax", "MathJax_CHTML", "MathJax_SVG", "mwe-math-element"}
_HOLDS_TEX = re.compile(r"data-(?:[\w-]+-)?(?:tex|latex|equation|formula|math)")
_UNDRAWN = {"math", "arithmatex", "mathjax"}  # the classes of TeX that waits for a script
_DELIMITED = re.compile(r"\s*\\[(\[]((?:(?!\\[)\]]).)+)\\[)\]]\s*", re.DOTALL)
_SCRIPT = re.compile("^math/tex")


def place_formulas(soup: BeautifulSoup) -> tuple[str, ...]:
    """Gives a remark if some are only drawn: their bare characters would read 10⁶ as 106."""
    lost = 0
    for script in soup.find_all("script", type=_SCRIPT):  # MathJax 2 draws in front of it
        while (before := script.find_previous_sibling(True)) and "MathJax" in str(before.get("class")):
            before.decompose()
        _replace(script, script.get_text())
    for tag in soup.find_all(class_=True):
        if vars(tag).get("_decomposed"):  # it was part of a formula
            continue
        classes = set(tag.get_attribute_list("class"))
        if classes & _DRAWN and _is_drawing(tag):
            math = tag.find("math")
            if tex := formula_of(math) if math else _source_of(tag):
                _replace(tag, tex)
            else:
                lost += 1
                tag.replace_with("\ufffd")
                tag.decompose()
        elif classes & _UNDRAWN and (found := _DELIMITED.fullmatch(tag.string or "")):
            _replace(tag, found[1])
    remark = f"has formulas that are only drawn, without their source ({lost}). Each is \ufffd on the page."
    return (remark,) if lost else ()


def _is_drawing(tag: Tag) -> bool:
    """The same classes are put on bare TeX, and on the text that a script is to look through."""
    has_own_text = any(text.strip() for text in tag.find_all(string=True, recursive=False))
    return tag.name in ("span", "div", "mjx-container") and not (has_own_text or tag.find("p"))


def _source_of(drawing: Tag) -> str:
    """Editors such as Notion keep it in an attribute, at or just around the drawing."""
    for tag in (drawing, *drawing.select("[data-latex]", limit=1), *islice(drawing.parents, 3)):
        for key, written in tag.attrs.items():
            if _HOLDS_TEX.fullmatch(key) and written not in ("", "true", "inline", "block", "display"):
                return str(written)
    return ""


def _replace(tag: Tag, tex: str) -> None:
    tag.clear(decompose=True)
    if tag.name in ("div", "p", "td", "li"):
        tag.append(Tag(name="math", attrs={"alttext": tex}))
    else:
        tag.name, tag.attrs = "math", {"alttext": tex}
