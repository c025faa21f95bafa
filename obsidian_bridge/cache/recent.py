"""Keeps what was last read from a store in memory, decoded, for as long as the store is unchanged."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable, Collection, Iterable
from typing import Generic, TypeVar

K = TypeVar("K")
V = TypeVar("V")

_MOST_BYTES = 6_000_000  # as stored; decoded, they take two or three times as much


class Recent(Generic[K, V]):
    def __init__(self) -> None:
        self._version: object = None
        self._entries: OrderedDict[K, tuple[V, int]] = OrderedDict()
        self._bytes = 0

    def get(
        self, version: object, keys: Collection[K], read: Callable[[list[K]], Iterable[tuple[K, V, int]]]
    ) -> dict[K, V]:
        """In the order of `keys`. `read` gives the key, value and size of each missing one that exists.

        Take `version` from the store before this call, so that nothing is kept under a newer one.
        """
        entries = self._entries
        if version != self._version:
            entries.clear()
            self._version, self._bytes = version, 0
        if missing := [key for key in dict.fromkeys(keys) if key not in entries]:
            for key, value, size in read(missing):
                entries[key] = value, size
                self._bytes += size
        found = {key: entries[key][0] for key in keys if key in entries}
        while self._bytes > _MOST_BYTES:
            self._bytes -= entries.popitem(last=False)[1][1]
        return found
