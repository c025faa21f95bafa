"""The Markdown of a report, in which other people's words stay words."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from string import Template
from typing import TypeVar

from obsidian_bridge.lint.facts import Held, PageFacts
from obsidian_bridge.pages.model import RenderMode
from obsidian_bridge.pages.resolve import format_link
from obsidian_bridge.text.excerpts import excerpt
from obsidian_bridge.vault.assets import asset_dir

T = TypeVar("T")

MOST_ROWS = 100  # Obsidian is slow on much longer tables, and nobody reads them
NOTHING = "None."

# What could start emphasis, a link, code, math, a tag, a comment, a block id, a cell or an entity.
_ACTIVE = re.compile(r"[\\`*\[\]|$^~]|(?<![^\W_])_|_(?![^\W_])|(?<!\S)#|%%|==|&(?=#?\w+;)")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def plain(text: str, length: int = 300) -> str:
    line = _CONTROL.sub("", excerpt(text, length))
    return _ACTIVE.sub(lambda found: "".join(f"\\{c}" for c in found[0]), line).replace("<", "&lt;")


def fill(stem: str, **parts: object) -> str:
    """The report's template with its `$parts` put in. Every sync renders these, and Jinja loads slowly."""
    template = (asset_dir("templates") / "reports" / f"{stem}.md").read_text(encoding="utf-8")
    return Template(template).substitute({k: f"{v:,}" if isinstance(v, int) else v for k, v in parts.items()})


def table(
    headers: Sequence[str],
    items: Sequence[T],
    cells: Callable[[T], Iterable[str | int]],
    *,
    most: int = MOST_ROWS,
    total: int | None = None,
) -> str:
    """The first `most` items, and how many of `total` are left out. Cells are Markdown already."""
    if not items:
        return NOTHING
    rows = [headers, ["---"] * len(headers), *map(cells, items[:most])]
    lines = [f"| {' | '.join(map(_cell, row))} |" for row in rows]
    left_out = (total or len(items)) - min(len(items), most)
    return "\n".join(lines) + and_more(left_out)


def and_more(count: int) -> str:
    return f"\n\nAnd {count:,} more." if count > 0 else ""


def percent(share: float | None) -> str:
    return "" if share is None else f"{share:.0%}"


def _cell(value: str | int) -> str:
    """The bar before a wikilink's label would end the cell."""
    return f"{value:,}" if isinstance(value, int) else re.sub(r"(?<!\\)\|", r"\\|", value)


class Links:
    """Links from a page in `reports/`."""

    def __init__(self, pages: dict[str, PageFacts], render_mode: RenderMode) -> None:
        self._pages = pages
        self._render_mode = render_mode

    def file(self, path: str, label: str | None = None, fragment: str = "") -> str:
        shown = _CONTROL.sub("", excerpt(label or path, 80))
        return format_link(path, "reports/report.md", self._render_mode, shown, fragment)

    def page(self, page: PageFacts, claim_id: str | None = None, label: str | None = None) -> str:
        return self.file(page.path, label or page.title, page.block_of(claim_id))

    def place(self, path: str, claim_id: str | None) -> str:
        """Labelled with the path, as a page that has a fault may have no title to go by."""
        page = self._pages.get(path)
        return self.page(page, claim_id, path) if page else self.file(path)

    def claim(self, held: Held) -> str:
        return self.page(held.page, held.claim.id)

    def source(self, source: str) -> str:
        return self.page(self._pages[source]) if source in self._pages else plain(source, 80)

    def sources(self, held: Held) -> str:
        return ", ".join(map(self.source, held.claim.sources[:3])) or "none"
