"""Notes that a plugin owns. It reads its data from their end, and drops what it does not know on saving."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from obsidian_bridge.pages.frontmatter import find_fence
from obsidian_bridge.pages.links import find_links
from obsidian_bridge.pages.markdown import Span, splice
from obsidian_bridge.pages.model import Page


class _Plugin(NamedTuple):
    noun: str
    data: str  # the line from which the rest of the file is the plugin's
    keeps: str = ""  # how a line above that must start, to outlive the plugin's next save
    takes: str = "text above its data"


# By the property that marks the file.
_PLUGINS = {
    "kanban-plugin": _Plugin(
        "Kanban board",
        r"%% kanban:settings",
        r"#{1,6} |- |\t| {2}|\*\*\*$|\*\*[^*]+\*\*$",
        "lanes (`## Lane`) and cards (`- [ ] Card`)",
    ),
    "excalidraw-plugin": _Plugin(
        "drawing", r"(?:%%\s*+)?(?:#\s*+)?#{1,2} (?:Excalidraw Data|Text Elements|Drawing)[ \t]*+\r?$"
    ),
    "mindmap-plugin": _Plugin(
        "mind map", r"```\s?json\s++\{\"", r"#{1,6} |[-*] |\t| {2}", "headings and lists"
    ),
    "database-plugin": _Plugin("folder database", r"```yaml:dbfolder|%% dbfolder:yaml|<%%"),
    "tldraw-file": _Plugin("drawing", r"# tldraw Data|```json !!!_START_OF_TLDRAW_DATA"),
}
DRAWING_SUFFIX = ".excalidraw.md"
_DRAWING_NOTICE = re.compile(r"^==⚠.*\n?", re.MULTILINE)
_DRAWN_WORDS = re.compile(
    r"^#{1,2} Text Elements\s*?\n(.*?)"
    r"(?=^%%\s*?$|^#{1,2} (?:Element Links|Embedded [Ff]iles|Drawing)\s*?$|\Z)",
    re.MULTILINE | re.DOTALL,
)
_TLDRAW_WORDS = re.compile(r'^[ \t]*+("text": "[^"].*\n)', re.MULTILINE)
_ARCHIVE_RULE = re.compile(r"^\*\*\*\s++## ", re.MULTILINE)


def plugin_of(path: str, fields: Mapping[str, object], text: str) -> str:
    """The property by which a plugin knows the file as its own; empty for an ordinary note."""
    marked = next((key for key in _PLUGINS if fields.get(key)), "")
    if not marked and text[-100:].rstrip().endswith("%%") and "\n%% kanban:settings" in text:
        return "kanban-plugin"
    return marked or ("excalidraw-plugin" if path.lower().endswith(DRAWING_SUFFIX) else "")


def data_start(text: str, plugin: str) -> int:
    """Where the plugin's data begins; the text's end if there is none."""
    if not plugin:
        return len(text)
    found = re.compile(f"^(?:{_PLUGINS[plugin].data})", re.MULTILINE).search(text, find_fence(text).body)
    return found.start() if found else len(text)


def prose_end(text: str, plugin: str) -> int:
    """Where new text goes: above the data, and above a board's archive."""
    archive = _ARCHIVE_RULE.search(text) if plugin == "kanban-plugin" else None
    return min(data_start(text, plugin), archive.start() if archive else len(text))


def data_spans(text: str, plugin: str) -> Iterator[Span]:
    """What nobody wrote as words. The text of a drawing stands in the midst of its data."""
    start = data_start(text, plugin)
    if plugin == "excalidraw-plugin":
        yield from (found.span() for found in _DRAWING_NOTICE.finditer(text, 0, start))
        if words := _DRAWN_WORDS.search(text, start):
            yield start, words.start(1)
            start = words.end(1)
    for words in _TLDRAW_WORDS.finditer(text, start) if plugin == "tldraw-file" else ():
        if start < words.start():
            yield start, words.start()
        start = words.end()
    if start < len(text) and plugin != "mindmap-plugin":  # a rich map's words share one line with its data
        yield start, len(text)


def harm(before: Page, after: Page) -> str | None:
    """Why the plugin could not live with this change, if so. Mending a link does no harm."""
    if not before.plugin:
        return None
    plugin = _PLUGINS[before.plugin]
    (old_lines, old_data), (new_lines, new_data) = (
        _parts(page.text, before.plugin) for page in (before, after)
    )
    archives = [len(_ARCHIVE_RULE.findall(page.text)) for page in (before, after)]
    # The first release put its claims block below the data. That may change, or go.
    data_changed = old_data.partition("## Claims")[0].rstrip() != new_data.partition("## Claims")[0].rstrip()
    data_changed |= before.claims_block == "none" and old_data != new_data
    strange = any(line.strip() and not re.match(plugin.keeps, line) for line in new_lines - old_lines)
    if after.plugin != before.plugin or data_changed or strange or archives[1] < archives[0]:
        return f"{before.path} is a plugin's {plugin.noun}, which takes only {plugin.takes}."
    return None


def mixes_data(base: Page, ours: Page, theirs: Page) -> bool:
    """Whether both sides changed a plugin's data, which cannot be merged by line."""
    plugin = ours.plugin or theirs.plugin
    old, first, second = (page.text[data_start(page.text, plugin) :].split() for page in (base, ours, theirs))
    return first != second and old not in (first, second)


def merges_safely(merged: Page, base: Page, ours: Page, theirs: Page) -> bool:
    """Nor would the plugin keep the labels of a conflict."""
    labelled = any(p.code == "merge-conflict" and p.line >= merged.body_line for p in merged.problems)
    return not labelled and not mixes_data(base, ours, theirs)


def _parts(text: str, plugin: str) -> tuple[Counter[str], str]:
    """The lines of the body above the data, and the data, both without the targets of links."""
    body, data = find_fence(text).body, data_start(text, plugin)
    above, below = (
        splice(part, ((link.start, link.end, "") for link in find_links(part)))
        for part in (text[body:data], text[data:])
    )
    return Counter(above.splitlines()), below
