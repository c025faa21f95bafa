"""Does now what the next search would have to."""

from __future__ import annotations

from contextlib import suppress

from obsidian_bridge.errors import WikiError
from obsidian_bridge.search.semantic import Embedder
from obsidian_bridge.search.stores import Stores
from obsidian_bridge.session.context import Context


def wants_vectors(ctx: Context) -> bool:
    return ctx.settings.embeddings.provider != "local" or ctx.settings.search.model.lower() != "none"


def obtain_model(ctx: Context) -> None:
    """Downloads it the first time. `update_search_index` warns of a failure."""
    if wants_vectors(ctx):
        with suppress(WikiError, OSError):
            ctx.part(Embedder).obtain()


def update_search_index(ctx: Context, *, quick: bool = False) -> None:
    """Loads no model when nothing changed."""
    stores, backend = ctx.part(Stores), ctx.settings.search.backend
    keywords, semantic = stores.of(ctx.index)
    keywords.update()
    if wants_vectors(ctx):
        semantic.update(quick=quick)
    if backend != "builtin":
        try:
            stores.backend(backend).update(patient=True)
        except WikiError as error:
            ctx.warn(f"The {backend} backend is not up to date. {error}")
