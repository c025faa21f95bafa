"""What `list` gives."""

from __future__ import annotations

from dataclasses import dataclass

from obsidian_bridge.results.base import Result, optional


@dataclass(frozen=True, kw_only=True)
class ListedPage:
    id: str
    path: str
    title: str
    kind: str
    updated: str | None  # the latest of its own date and its claims'
    claim_count: int


@dataclass(kw_only=True)
class PageList(Result):
    pages: list[ListedPage]  # by path
    next_cursor: str | None = optional()  # present when there are more
