"""A Git-backed Obsidian vault of claims, for people and their agents.

The public API is `Wiki`, `WikiError`, `SearchFilters`, the operations in `obsidian_bridge.ops`, and
the attributes of what `Wiki` returns. Every other module is internal.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

from obsidian_bridge.errors import WikiError

if TYPE_CHECKING:
    from obsidian_bridge import ops
    from obsidian_bridge.results.search import SearchFilters
    from obsidian_bridge.wiki import Wiki

__all__ = ["SearchFilters", "Wiki", "WikiError", "ops"]

_LAZY = {"Wiki": "obsidian_bridge.wiki", "SearchFilters": "obsidian_bridge.results.search"}


def __getattr__(name: str) -> object:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)
