"""What search reads, kept open between calls. `sync` updates it without loading the code that ranks."""

from __future__ import annotations

from typing import TYPE_CHECKING

from obsidian_bridge.index.index import Index
from obsidian_bridge.index.keywords import KeywordIndex
from obsidian_bridge.search.semantic import Semantic
from obsidian_bridge.session.context import Context

if TYPE_CHECKING:
    from obsidian_bridge.config.settings import Backend
    from obsidian_bridge.search.backend import SearchBackend


class Stores:
    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._own: dict[Index, tuple[KeywordIndex, Semantic]] = {}
        self._backends: dict[str, SearchBackend] = {}

    def of(self, index: Index) -> tuple[KeywordIndex, Semantic]:
        if index not in self._own:
            semantic = Semantic(self._ctx, index)
            self._own[index] = (
                KeywordIndex(index, self._ctx.progress, meanwhile=semantic.update_if_local),
                semantic,
            )
        return self._own[index]

    def backend(self, name: Backend) -> SearchBackend:
        from obsidian_bridge.search.backend import open_backend

        if name not in self._backends:
            self._backends[name] = open_backend(self._ctx, name)
        return self._backends[name]

    def close(self) -> None:
        for keywords, semantic in self._own.values():
            keywords.close()
            semantic.close()
        for backend in self._backends.values():
            backend.close()
