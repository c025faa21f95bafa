"""Opens a backend by its name in the settings."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from obsidian_bridge.search.backend import SearchBackend
    from obsidian_bridge.session.context import Context


def open_backend(ctx: Context, name: str) -> SearchBackend:
    if name == "qmd":
        from obsidian_bridge.search.backends.qmd import QmdBackend

        return QmdBackend(ctx)

    from obsidian_bridge.search.backends.honcho import HonchoBackend

    return HonchoBackend(ctx)
