"""Gives each item of a list the label that a reader sees."""

from __future__ import annotations

import re

from bs4 import Tag

from obsidian_bridge.imports.numerals import numeral

_LIST_STYLES = {"a": "lowerAlpha", "A": "upperAlpha", "i": "lowerRoman", "I": "upperRoman"}
_CSS_LIST_STYLE = re.compile(r"(lower|upper)-(alpha|latin|roman)")
_MARKDOWN_NUMBER = re.compile(r"([1-9]\d{0,8}|0)([.)])")


def number_items(root: Tag) -> None:
    """Sets each item's `data-marker` for `to_markdown`. An item may bring its own `data-label`."""
    for items in root.find_all(["ol", "ul"]):
        _number(items)


def _number(items: Tag) -> None:
    """Markdown counts on from a list's first number. Any other label is written out after a bullet."""
    entries = [entry for entry in items.find_all("li") if entry.find_parent(["ol", "ul"]) is items]
    step = -1 if items.has_attr("reversed") else 1
    number = _whole(items.get("start"), len(entries) if step < 0 else 1)
    css = _CSS_LIST_STYLE.search(str(items.get("style")))
    style = (
        css[1] + css[2].replace("latin", "alpha").title() if css else _LIST_STYLES.get(str(items.get("type")))
    )
    for entry in entries if items.name == "ol" else ():
        number = _whole(entry.get("value"), number)
        entry.attrs.setdefault("data-label", f"{numeral(number, style or 'decimal')}.")
        number += step
    before = items.find_previous_sibling(True)  # Markdown makes one list of two that touch
    last = before.find_all("li", recursive=False)[-1:] if before and before.name == "ol" else []
    found = _MARKDOWN_NUMBER.fullmatch(str(last[0].get("data-marker"))) if last else None
    expected = int(found[1]) + 1 if found else None
    for entry in entries:
        label = str(entry.get("data-label", ""))
        found = _MARKDOWN_NUMBER.fullmatch(label)
        if found and expected in (None, int(found[1])):
            entry["data-marker"] = label
            expected = int(found[1]) + bool(entry.get_text().strip() or entry.img)  # an empty one is dropped
            continue
        entry["data-marker"], expected = f"- {label}" if found else "-", None
        if label and not found:
            first = next((text for text in entry.strings if text.strip()), None)
            holder = first.parent if first and first.parent and first.parent.name == "p" else entry
            holder.insert(0, f"{label} ")


def _whole(written: object, default: int) -> int:
    return int(str(written)) if re.fullmatch(r"\s*-?\d{1,9}\s*", str(written)) else default
