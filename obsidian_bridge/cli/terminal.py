"""Building blocks for output that people read."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import fields, is_dataclass, replace
from typing import TYPE_CHECKING, Any, TypeVar

from rich.console import Console
from rich.text import Text

if TYPE_CHECKING:
    from rich.table import Table

    from obsidian_bridge.results.claims import ClaimInfo

T = TypeVar("T")

_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")
_STATUS_STYLES = {"active": "green", "resolved": "cyan", "contested": "red", "stale": "dim"}


def console(*, stderr: bool = False) -> Console:
    """Brackets and colons in users' text are not markup."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def harmless(value: T) -> T:
    """A copy whose strings hold no control characters, through which a note could drive the terminal."""
    item: Any = value
    if isinstance(item, str):
        item = _CONTROL.sub("\N{REPLACEMENT CHARACTER}", item)
    elif type(item) in (list, tuple):
        item = type(item)(map(harmless, item))
    elif isinstance(item, dict):
        item = {harmless(key): harmless(entry) for key, entry in item.items()}
    elif is_dataclass(item) and not isinstance(item, type):
        item = replace(item, **{f.name: harmless(getattr(item, f.name)) for f in fields(item) if f.init})
    copy: T = item
    return copy


def table(*headers: str) -> Table:
    from rich import box
    from rich.table import Column, Table

    columns = (Column(header, overflow="fold") for header in headers)
    return Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)


def facts(rows: Iterable[tuple[str, str | Text]]) -> Table:
    """Labels on the left, values on the right."""
    from rich.table import Column, Table

    grid = Table.grid(Column(style="bold"), Column(overflow="fold"), padding=(0, 2))
    for row in rows:
        grid.add_row(*row)
    return grid


def claim_summary(claim: ClaimInfo) -> Text:
    """Status, confidence, period, age, sources and id on one line."""
    from obsidian_bridge.pages.claims.validity import period_text

    days = claim.age_days
    age = "undated" if days is None else "today" if days == 0 else f"{days} day{'s' * (days > 1)} old"
    parts = [
        Text(claim.status, _STATUS_STYLES[claim.status]),
        *([Text(f"{claim.confidence:.0%}")] if claim.confidence is not None else []),
        *([Text(period, "cyan")] if (period := period_text(claim)) else []),
        Text(age, "yellow" if claim.freshness == "stale" else ""),
        Text(", ".join(claim.sources) or "no source", "dim"),
        Text(claim.id, "dim"),
    ]
    return Text(" · ").join(parts)
