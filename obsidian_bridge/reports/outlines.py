"""Tells an edit of prose, which no dashboard shows, from any other, without reading the whole vault."""

from __future__ import annotations

from typing import TYPE_CHECKING
from zlib import crc32

import msgspec

from obsidian_bridge.index.catalogue import Changes
from obsidian_bridge.lint.cache import CacheFile
from obsidian_bridge.session.context import Context

if TYPE_CHECKING:
    from obsidian_bridge.lint.store import VaultFacts


class _Outlines(msgspec.Struct):
    files: int  # a checksum of their paths, which decide whether a source is found
    pages: dict[str, int]


def save_outlines(ctx: Context, facts: VaultFacts, reports: list[str]) -> None:
    """Of the vault as the dashboards now show it. `reports` may be newer than the facts."""
    pages = {path: page.outline for path, page in facts.pages.items()}
    _file(ctx).save(_Outlines(_checksum(sorted({*facts.files, *reports})), pages))


def outlines_version(ctx: Context) -> bytes:
    return _file(ctx).version()


def is_only_prose(ctx: Context, changes: Changes) -> bool:
    from obsidian_bridge.lint.facts import outline_of

    if changes.from_scratch or changes.removed or not (saved := _file(ctx).load()):
        return False
    pages = ctx.catalogue.pages(changes.changed)
    same = all(page.is_knowledge and saved.pages.get(page.path) == outline_of(page) for page in pages)
    return same and saved.files == _checksum(sorted(ctx.catalogue.file_paths()))


def _file(ctx: Context) -> CacheFile[_Outlines]:
    return CacheFile(ctx, "outlines", _Outlines)


def _checksum(paths: list[str]) -> int:
    return crc32(msgspec.msgpack.encode(paths))
