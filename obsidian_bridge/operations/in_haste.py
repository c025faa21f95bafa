"""For a read that someone waits on. It answers from current data, or not at all."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from obsidian_bridge.changes.locking import recover_if_crashed
from obsidian_bridge.session.context import Context


@contextmanager
def caught_up_in_haste(ctx: Context) -> Iterator[None]:
    """Raises `index-behind` or `busy` rather than build an index or wait."""
    with ctx.index.hurrying():
        recover_if_crashed(ctx)
        ctx.refresh()
        yield
