"""What Word works out as it shows a document: the formats that styles hand down, and the numbers of lists."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

from lxml.etree import _Element as Element

from obsidian_bridge.imports.numerals import numeral

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_LEVELS = 9


def value(element: Element | None, path: str, attribute: str = "val") -> str | None:
    """Of the element at a path such as `pPr/pStyle`. One that is there without a value says `on`."""
    found = None if element is None else element.find(W + path.replace("/", f"/{W}"))
    return None if found is None else found.get(W + attribute, "on" if attribute == "val" else None)


class Styles:
    def __init__(self, root: Element) -> None:
        self._styles = {style.get(f"{W}styleId"): style for style in root.iter(f"{W}style")}
        self._known: dict[tuple[str | None, str, str], str | None] = {}

    def of_style(self, name: str | None, path: str, attribute: str = "val") -> str | None:
        key = (name, path, attribute)
        if key not in self._known:
            self._known[key] = None  # styles may be based on each other
            if (style := self._styles.get(name)) is not None:
                own = value(style, path, attribute)
                self._known[key] = own or self.of_style(value(style, "basedOn"), path, attribute)
        return self._known[key]

    def of_paragraph(self, paragraph: Element, path: str) -> str | None:
        return value(paragraph, path) or self.of_style(value(paragraph, "pPr/pStyle"), path)


class Numbering:
    """Counts as Word does. Ask it about each paragraph, in order."""

    def __init__(self, root: Element, styles: Styles) -> None:
        self._styles = styles
        self._lists = {entry.get(f"{W}numId"): entry for entry in root.iter(f"{W}num")}
        self._schemes = {entry.get(f"{W}abstractNumId"): entry for entry in root.iter(f"{W}abstractNum")}
        self._counts: dict[Element, dict[int, int]] = defaultdict(dict)  # lists of one scheme count together
        self._restarted: set[tuple[str, int]] = set()

    def label(self, paragraph: Element) -> tuple[str, str | None] | None:
        """What stands before the paragraph, and its font if it is a bullet (else None)."""
        name = self._styles.of_paragraph(paragraph, "pPr/numPr/numId") or ""
        if (scheme := self._scheme(name)) is None:
            return None
        depth = self._depth(paragraph, scheme)
        if (level := self._level(name, scheme, depth)) is None:
            return None
        counts = self._counts[scheme]
        restart = next(
            (value(o, "startOverride") for o in _at(self._lists[name], "lvlOverride", depth)), None
        )
        if restart and (name, depth) not in self._restarted:
            self._restarted.add((name, depth))
            counts[depth] = int(restart)
        else:
            counts[depth] = counts[depth] + 1 if depth in counts else int(value(level, "start") or 0)
        for deeper in [number for number in counts if number > depth]:
            if depth < int(value(self._level(name, scheme, deeper), "lvlRestart") or _LEVELS):
                del counts[deeper]

        def shown(found: re.Match[str]) -> str:
            number = int(found[1]) - 1
            own = self._level(name, scheme, number)
            style = "decimal" if is_on(value(level, "isLgl")) else value(own, "numFmt") or "decimal"
            return numeral(counts.setdefault(number, int(value(own, "start") or 0)), style)

        pattern = value(level, "lvlText") or ""
        if value(level, "numFmt") == "bullet":
            return pattern, value(level, "rPr/rFonts", "ascii") or ""
        return re.sub(r"%([1-9])", shown, pattern[:200]), None

    def _scheme(self, name: str) -> Element | None:
        scheme = self._schemes.get(value(self._lists.get(name), "abstractNumId"))
        if linked := self._styles.of_style(value(scheme, "numStyleLink"), "pPr/numPr/numId"):
            return self._schemes.get(value(self._lists.get(linked), "abstractNumId"))
        return scheme

    def _depth(self, paragraph: Element, scheme: Element) -> int:
        style = value(paragraph, "pPr/pStyle")
        tied = (level.get(f"{W}ilvl") for level in scheme if style and value(level, "pStyle") == style)
        return int(self._styles.of_paragraph(paragraph, "pPr/numPr/ilvl") or next(tied, None) or 0)

    def _level(self, name: str, scheme: Element, depth: int) -> Element | None:
        overrides = [
            level for o in _at(self._lists[name], "lvlOverride", depth) for level in o.iter(f"{W}lvl")
        ]
        return next(iter([*overrides, *_at(scheme, "lvl", depth)]), None)


def is_on(setting: str | None) -> bool:
    return setting not in (None, "0", "false", "off")


def _at(parent: Element, tag: str, depth: int) -> Iterator[Element]:
    return (child for child in parent.iterchildren(W + tag) if child.get(f"{W}ilvl") == str(depth))
