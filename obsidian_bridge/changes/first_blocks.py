"""Gives pages their first claims block. After a move from another tool, that is every page of the vault."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from obsidian_bridge.changes.journal import FileChange
from obsidian_bridge.errors import WikiError
from obsidian_bridge.pages.claims.reconcile import reconcile
from obsidian_bridge.pages.model import Style
from obsidian_bridge.pages.parse import parse_page
from obsidian_bridge.results.progress import track
from obsidian_bridge.session.context import Context

_Batch = tuple[Style, list[tuple[str, bytes]]]

_BATCH_PAGES = 50
_FEW_PAGES = 200  # these are done before a worker has started


def first_blocks(ctx: Context, paths: Sequence[str]) -> dict[str, FileChange]:
    """By path, for those of the pages that only lack the block. They need no history, so any core will do."""
    from obsidian_bridge.index.workers import spread

    def batches() -> Iterator[_Batch]:
        for start in track(range(0, len(paths), _BATCH_PAGES), "Listing claims", ctx.progress):
            files = ((path, ctx.vault.read(path)) for path in paths[start : start + _BATCH_PAGES])
            yield ctx.settings.style, [(path, data) for path, data in files if data]

    done = spread(_with_blocks, batches()) if len(paths) > _FEW_PAGES else map(_with_blocks, batches())
    return {change.path: change for changes in done for change in changes}


def _with_blocks(batch: _Batch) -> list[FileChange]:
    style, files = batch
    changes = []
    for path, data in files:
        if (page := parse_page(path, data)).claims_block == "none":
            with suppress(WikiError):  # reported when it is reconciled like any other page
                if (text := reconcile(page, None, None, style)) != page.text:
                    changes.append(FileChange(path, data, text.encode()))
    return changes
