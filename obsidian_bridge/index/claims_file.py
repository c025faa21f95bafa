"""`claims.jsonl`: every claim, one a line, for programs that would rather not parse Markdown.

It is sorted, and a reader may have it open, so a change makes a new file: a copy of the old one with
the changed lines spliced in.
"""

from __future__ import annotations

import os
import time
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from obsidian_bridge.index.index import Index
from obsidian_bridge.vault.atomic import write_large

_PIECE_BYTES = 1 << 18


class _Splice(NamedTuple):
    start: int
    end: int
    lines: bytes  # what takes the place of those bytes


def write_claims_file(index: Index) -> Path:
    """Bring it level with the catalogue."""
    file, catalogue = index.cache_dir / "claims.jsonl", index.catalogue

    def changes() -> bytes | None:
        is_ours = catalogue.recall("claims-file") == _state(file)
        return catalogue.recall("claim-changes") if is_ours else None

    if changes() != b"":
        with catalogue.transaction():  # or two processes could write their versions out of order
            if (known := changes()) is None or not _splice(file, known):
                write_large(file, catalogue.claim_lines())
            catalogue.remember("claims-file", _state(file))
            catalogue.remember("claim-changes", b"")
    return file


def _state(file: Path) -> str:
    """OpenClaw deletes the file at times, and a power cut may spoil it, so none outlasts a boot."""
    try:
        status = file.lstat()
    except FileNotFoundError:
        return "missing"
    return f"{status.st_size} {status.st_mtime_ns} {(time.time() - time.monotonic()) // 60}"


def _splice(file: Path, changes: bytes) -> bool:
    """False if the file lacks a line that is to go."""
    net: Counter[bytes] = Counter()
    for change in changes.splitlines(keepends=True):
        net[change[1:]] += 1 if change.startswith(b"+") else -1
    with file.open("rb") as old:
        size, splices = os.fstat(old.fileno()).st_size, []
        for line, count in sorted(net.items()):
            start, gone = _place_of(line, old, size), line * -count
            if old.read(len(gone)) != gone:
                return False
            splices.append(_Splice(start, start + len(gone), line * count))
        growth = sum(len(line) * count for line, count in net.items())
        write_large(file, _spliced(old, [*splices, _Splice(size, size, b"")]), size + growth)
    return True


def _place_of(line: bytes, stream: BinaryIO, size: int) -> int:
    """Move to the first line that does not sort before this one."""

    def to_next_line(offset: int) -> int:
        stream.seek(max(offset - 1, 0))
        return offset and offset - 1 + len(stream.readline())

    def line_after(offset: int) -> bytes:
        to_next_line(offset)
        return stream.readline() or b"\xff"

    return to_next_line(bisect_left(range(size), line, key=line_after))


def _spliced(old: BinaryIO, splices: list[_Splice]) -> Iterator[bytes]:
    with old:  # Windows cannot replace it while it is open
        position = old.seek(0)
        for start, end, lines in splices:
            for offset in range(position, start, _PIECE_BYTES):
                yield old.read(min(_PIECE_BYTES, start - offset))
            yield lines
            position = old.seek(end)
