"""The one name of a file that answers to several, as on Windows and macOS.

It has the letter case that the folder lists, and is composed (NFC) where that opens the file too,
since Git reports it so.
"""

from __future__ import annotations

import os
import unicodedata
from collections.abc import Container
from pathlib import Path

from obsidian_bridge.vault.folder_patterns import fold


def composed(folder: str | Path, name: str, listed: Container[str]) -> str:
    """`name` is one of those `listed` in the folder."""
    other = unicodedata.normalize("NFC", name)
    return other if other not in listed and os.path.lexists(f"{folder}/{other}") else name


class Spellings:
    """Remembers the folders that it has listed, so use one for one look at the disk."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._listings: dict[str, set[str]] = {}
        self._folded: dict[str, dict[str, list[str]]] = {}

    def of(self, path: str) -> str:
        """`path` as the disk spells it, as far as it exists."""
        parent, slash, name = path.rpartition("/")
        parent = self.of(parent) if slash else ""
        return parent + slash + self._name(f"{self._root}/{parent}", name)

    def _name(self, folder: str, name: str) -> str:
        if folder not in self._listings:
            others = {name.swapcase(), *(unicodedata.normalize(form, name) for form in ("NFC", "NFD"))}
            if not any(os.path.lexists(f"{folder}/{other}") for other in others - {name}):
                return name  # which spares an exact file system the listing
            self._listings[folder] = _list(folder)
        names = self._listings[folder]
        if name in names and unicodedata.is_normalized("NFC", name):
            return name
        if folder not in self._folded:
            self._folded[folder] = _by_fold(folder, names)
        alike = self._folded[folder].get(fold(name), [name])
        return name if name in alike or not os.path.lexists(f"{folder}/{name}") else alike[0]


def _list(folder: str) -> set[str]:
    try:
        return set(os.listdir(folder))  # noqa: PTH208 - a Path for each would cost more than the listing
    except OSError:
        return set()


def _by_fold(folder: str, names: set[str]) -> dict[str, list[str]]:
    alike: dict[str, list[str]] = {}
    for name in names:
        alike.setdefault(fold(name), []).append(composed(folder, name, names))
    return alike
