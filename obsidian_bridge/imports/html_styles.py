"""Reads what a page says only by CSS: raised, lowered and struck text, ticked boxes, line numbers."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise

import soupsieve
import tinycss2
from bs4 import BeautifulSoup, Tag

_TAGS = {
    "del": re.compile(r"text-decoration(?:-line)?\s*:[^;]*line-through", re.IGNORECASE),
    "sup": re.compile(r"vertical-align\s*:\s*super", re.IGNORECASE),
    "sub": re.compile(r"vertical-align\s*:\s*sub\b", re.IGNORECASE),
}
# These also lay out whole boxes, so they count only for a few characters.
_SHIFTS = {
    "sup": re.compile(
        r"vertical-align\s*:\s*(?:(?:text-)?top|[0.]*+[1-9])|(?<![\w-])top\s*:\s*-", re.IGNORECASE
    ),
    "sub": re.compile(r"vertical-align\s*:\s*-|(?<![\w-])bottom\s*:\s*-", re.IGNORECASE),
}
_CHIP = re.compile(r"display\s*:\s*inline-(?:block|flex)", re.IGNORECASE)
_SPACED = re.compile(r"(?:margin|padding)(?:-left|-right)?\s*:[^;1-9-]*+[1-9]", re.IGNORECASE)
_ROW = re.compile(r"display\s*:\s*(?:inline-)?(?:flex|grid)", re.IGNORECASE)
_BLOCK = re.compile(r"display\s*:\s*(?:block|flex|grid|table|list-item)", re.IGNORECASE)
_HIDDEN = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_UNSELECTABLE = re.compile(r"user-select\s*:\s*none", re.IGNORECASE)
_TELLING = re.compile(
    "|".join(look.pattern for look in (*_TAGS.values(), *_SHIFTS.values(), _BLOCK, _CHIP, _UNSELECTABLE)),
    re.IGNORECASE,
)
_LAST_NAME = re.compile(r"[.#]([\w-]++)[^\s>+~.#]*+$")
_MOST_RULES = 20  # for one class
# The style sheet is often not saved with the page, so the usual names of classes count too.
_STRUCK = re.compile(r"\b(?:line-through|strike-?(?:through|out)?)\b")
_SCRIPT_CLASS = re.compile(r"(?<!\S)(?:align-)?(sup|sub)(?:(?<=sup)|(?:er)?script|er)(?!\S)", re.IGNORECASE)
_BOX = re.compile(
    r"(?:^|\s)(?:[\w-]*[-_])?(?:check-?box|check-square|square-check)"
    r"(?:[-_](?:on|off|(?:un)?checked))?(?:\s|$)"
)
_TICKED = re.compile(r"(?<![a-z])(?<!not-)(?:checked|checkbox-on|check-square|square-check)\b")
_LINE_NUMBER = re.compile(
    r"line-?_?n(?:o|um)|\b(?:lnt?|gutter|blob-num|pre-numbering|hljs-ln-n(?:umbers)?)\b", re.IGNORECASE
)
_NUMBERS = re.compile(r"[\d\s.:|]*")


def apply_styles(soup: BeautifulSoup) -> None:
    rules = defaultdict(list)
    for name, selector, declarations in _rules(soup):
        rules[name].append((selector, declarations))
    gutters = []
    for tag in soup.find_all(True):
        if not tag.attrs:
            continue
        names = tag.get_attribute_list("class")
        candidates = [
            rule for name in (*names, tag.get("id")) for rule in rules.get(str(name), [])[:_MOST_RULES]
        ]
        own = str(tag.get("style", ""))
        css = ";".join([*(text for selector, text in candidates if selector.match(tag)), own])
        classes = " ".join(names)
        is_aside = _UNSELECTABLE.search(css) or "select-none" in names or tag.get("aria-hidden") == "true"
        if (is_aside or _LINE_NUMBER.search(classes)) and _is_gutter(tag):
            gutters.append(tag)
        elif (ticked := _is_ticked(tag, classes)) is not None:
            after = tag.next_sibling
            is_spaced = not tag.get_text() and after is not None and after.get_text()[:1].isspace()
            tag.insert(0, ("☑" if ticked else "☐") + " " * (not is_spaced))
            tag.name = tag.name if tag.name in ("li", "td") else "span"
        elif tag.name == "span" and _HIDDEN.search(own):
            tag["hidden"] = ""  # such as a table's key for sorting, which would join the number beside it
        else:
            _mark(tag, css, classes)
            _set_apart(tag, css)
    for tag in gutters:
        if tag.name == "td" and (table := tag.find_parent("table")):
            table["data-code"] = ""
        tag.extract()
    for table in soup.find_all("table", attrs={"data-code": True}):
        if not table.find("pre"):  # each row is a line, unless lines are marked
            lines = [line for row in table("tr") for line in row(["div", "p"], class_="line") or [row]]
            table.string = "\n".join(line.get_text().strip("\n") for line in lines)
            table.name = "pre"


def _rules(soup: BeautifulSoup) -> Iterator[tuple[str, soupsieve.SoupSieve, str]]:
    """Those that matter here, each with the class or id that its element must have."""
    for sheet in soup.find_all("style"):
        for rule in tinycss2.parse_stylesheet(sheet.get_text(), skip_comments=True, skip_whitespace=True):
            if rule.type == "qualified-rule" and _TELLING.search(text := tinycss2.serialize(rule.content)):
                for selector in tinycss2.serialize(rule.prelude).split(","):
                    name = _LAST_NAME.search(selector.strip()[-200:])
                    with suppress(soupsieve.SelectorSyntaxError, NotImplementedError):  # as for ::before
                        yield from [(name[1], soupsieve.compile(selector), text)] if name else ()


def _mark(tag: Tag, css: str, classes: str) -> None:
    for name, look in _TAGS.items():
        if look.search(css) or _is_implied(name, tag, css, classes):
            if name == "del":  # each piece alone, as Markdown cannot strike across blocks
                pieces = [text for text in tag.strings if text.strip()]
                for text in pieces:
                    if not text.find_parent(["del", "s", "strike", "code", "pre"]):
                        text.wrap(Tag(name="del"))
            elif (
                tag.name in ("span", "font", "a", "small")
                and not tag.find_parent(name)
                and not tag.find(name)
            ):
                tag.wrap(Tag(name=name))


def _is_implied(name: str, tag: Tag, css: str, classes: str) -> bool:
    if name == "del":
        return bool(_STRUCK.search(classes)) and ":" not in classes
    if not 0 < len(text := (tag.string or "").strip()) <= 4:
        return False
    named = _SCRIPT_CLASS.search(classes)
    before = tag.previous_sibling.get_text()[-2:] if tag.previous_sibling else ""
    is_note = text.isdecimal() and "#" in str(tag.get("href", "")) and re.search(r"\d[.,]?$", before)
    is_shifted = before[-1:].strip() and ((is_note and name == "sup") or _SHIFTS[name].search(css))
    return bool(is_shifted or (named and named[1].lower() == name))


def _set_apart(tag: Tag, css: str) -> None:
    """What the layout parts needs a space, or 12 beside 34 would be 1234."""
    is_block = tag.name == "span" and _BLOCK.search(css)
    is_chip = tag.name in ("span", "a") and _CHIP.search(css) and _SPACED.search(css)
    if is_block and tag.find_parent("pre"):
        if tag.parent and tag.parent.name in ("pre", "code"):
            tag.name = "div"  # a line
    elif (is_block or is_chip) and not tag.find_parent(["pre", "sup", "sub"]):
        tag.insert_before(" ")
        tag.insert_after(" ")
    if _ROW.search(css) and tag.name not in ("pre", "code") and not tag.find_parent("pre"):
        for first, second in pairwise(tag.contents[:]):
            if first.get_text()[-1:].isdecimal() and second.get_text()[:1].isdecimal():
                first.insert_after(" ")


def _is_gutter(tag: Tag) -> bool:
    if tag.name in ("pre", "code") or not _NUMBERS.fullmatch(tag.get_text()):
        return False
    if tag.name == "td":
        code = tag.find_next_sibling("td")
        return bool(code and (code.find(["pre", "code"]) or "code" in str(code.get("class"))))
    if tag.find_parent(["pre", "code"]) or tag.find("pre"):
        return True
    is_in_line = tag.parent is not None and "line" in tag.parent.get_attribute_list("class")
    beside = (tag.find_previous_sibling(True), tag.find_next_sibling(True))
    return is_in_line or any(other and other.name == "pre" for other in beside)


def _is_ticked(tag: Tag, classes: str) -> bool | None:
    """None unless the tag stands for a checkbox."""
    is_box = tag.get("role") in ("checkbox", "radio", "switch") or tag.has_attr("data-checked")
    is_box = is_box or (tag.name == "li" and bool({"checked", "unchecked"} & set(classes.split())))
    if not (is_box or (_BOX.search(classes) and not tag.get_text().strip())):
        return None
    if tag.name in ("input", "ul") or tag.find("input"):
        return None
    states = (tag.get("aria-checked"), tag.get("data-checked"))
    return "true" in states or bool(_TICKED.search(classes))
