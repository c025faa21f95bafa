"""Small files in the cache. One that is damaged, or was made by other code or rules, counts as absent."""

from __future__ import annotations

from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Generic, TypeVar
from zlib import crc32

import msgspec

from obsidian_bridge.conflicts.docket import rules_checksum
from obsidian_bridge.session.context import Context
from obsidian_bridge.vault.atomic import write_atomic

T = TypeVar("T")


class CacheFile(Generic[T]):
    """Two processes may both write it; either's file is whole and right."""

    def __init__(self, ctx: Context, name: str, shape: type[T]) -> None:
        # An agent from whom folders are hidden has files of its own, which never held what is in them.
        hidden = ctx.settings.agents.hidden_folders if ctx.policy.hides_any else ()
        view = f"-{crc32(ascii(hidden).encode()):08x}" if hidden else ""
        self._file = ctx.index.cache_dir / f"{name}{view}.msgpack"
        self._seed = crc32(ctx.settings.vault.render_mode.encode(), code_checksum())
        self._shape = shape
        self._ctx = ctx

    def load(self) -> T | None:
        try:
            data = memoryview(self._file.read_bytes())
            if data[:4] == self._seal(data[4:]):
                return msgspec.msgpack.decode(data[4:], type=self._shape)
        except (OSError, msgspec.MsgspecError):
            pass
        return None

    def save(self, value: T) -> None:
        with self._ctx.optional("The findings were not cached"):
            data = msgspec.msgpack.encode(value)
            write_atomic(self._file, self._seal(data) + data, durable=False)

    def version(self) -> bytes:
        """Changes with the content, and is cheaper to read."""
        with suppress(OSError), self._file.open("rb") as stream:
            return stream.read(4)
        return b""

    def _seal(self, data: bytes | memoryview) -> bytes:
        return crc32(data, self._seed).to_bytes(4)


@cache
def code_checksum() -> int:
    """Changes with the code behind a finding or a report, so that none outlives an upgrade."""
    package = Path(__file__).parents[1]
    patterns = ("lint/*.py", "reports/*.py")
    files = sorted(file for pattern in patterns for file in package.glob(pattern))
    return crc32(b"".join(file.read_bytes() for file in files), rules_checksum())
