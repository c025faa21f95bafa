"""Parses files in batches, and a great many of them on every core."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain, islice

from obsidian_bridge.pages.model import Page

File = tuple[str, bytes]

# Batches grow as the work goes on: a small last one leaves no core idle, and large ones cost less to send.
_FIRST_BATCH_PAGES, _BATCH_PAGES, _GROWTH = 40, 200, 16
_BATCH_BYTES = 4_000_000
_FEW_BATCHES = 7  # these are parsed before a worker has started


def parse_in_batches(files: Iterable[File]) -> Iterator[list[Page]]:
    batches = _batches(files)
    first = list(islice(batches, _FEW_BATCHES + 1))
    if len(first) > _FEW_BATCHES:
        from obsidian_bridge.index.workers import spread

        yield from spread(_parse, chain(first, batches))
    elif first:
        yield _parse(list(chain(*first)))


def _batches(files: Iterable[File]) -> Iterator[list[File]]:
    batch: list[File] = []
    size = 0
    for count, file in enumerate(files):
        batch.append(file)
        size += len(file[1])
        if len(batch) >= min(_FIRST_BATCH_PAGES + count // _GROWTH, _BATCH_PAGES) or size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _parse(batch: list[File]) -> list[Page]:
    from obsidian_bridge.pages.parse import parse_page

    return [parse_page(path, data) for path, data in batch]
