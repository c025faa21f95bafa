"""Tells from bytes alone that a commit left a claim as it was, so a busy page needs no parsing."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache

from obsidian_bridge.history.file_changes import FileChange
from obsidian_bridge.history.store import Store
from obsidian_bridge.history.versions import Versions
from obsidian_bridge.pages.names import claim_anchor

_ITEM_START = re.compile(rb"( *)- ")
_YAML_ALIAS = re.compile(rb"[:,\[-] *\*")


class ClaimFilter:
    """For one claim, under all the ids that it is known to have had."""

    def __init__(self, versions: Versions, store: Store, ids: Iterable[str]) -> None:
        names = sorted({name for claim_id in ids for name in (claim_id, claim_anchor(claim_id))})
        self._marks = tuple(name.encode(errors="replace") for name in names)
        self._key = b"\n".join(self._marks)
        self._versions = versions
        self._store = store
        self._untouched = store.untouched(self._key)
        self._unsaved: list[tuple[str, str]] = []

    def has_dropped(self, file_change: FileChange) -> bool:
        return (file_change.commit, file_change.path) in self._untouched

    def drops(self, file_change: FileChange) -> bool:
        """Whether the list items that name the claim, in frontmatter and block, are the same bytes."""
        if (
            len(file_change.parents) > 1
            or not (before := file_change.before)
            or not (after := file_change.after)
        ):
            return False
        items = _items_naming(self._versions.data(after), self._marks)
        if not items or items != _items_naming(self._versions.data(before), self._marks):
            return False
        self._unsaved.append((file_change.commit, file_change.path))
        return True

    def save(self) -> None:
        if self._unsaved:
            self._store.add_untouched(self._key, self._unsaved)


@lru_cache(maxsize=2)  # one file change's `before` is the next one's `after`
def _items_naming(data: bytes, marks: tuple[bytes, ...]) -> list[bytes] | None:
    """None where bytes cannot tell: off an item's first line, or where a YAML alias may supply a value."""
    items = []
    for mark in marks:
        at = data.find(mark)
        while at >= 0:
            start = _ITEM_START.match(data, data.rfind(b"\n", 0, at) + 1)
            if start is None:
                return None
            end = re.compile(rb"\n {0,%d}[^\s#]" % len(start[1])).search(data, at)
            items.append(item := data[start.start() : end.start() if end else None])
            if b"*" in item and _YAML_ALIAS.search(item):
                return None
            at = data.find(mark, start.start() + len(item))
    return items
