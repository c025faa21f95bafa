"""Folders as people name them in a setting: in any case, with either slash, in full, or by a glob."""

from __future__ import annotations

import fnmatch
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path


def fold(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()


def understood(entries: Iterable[str], root: Path) -> tuple[str, ...]:
    """One folder an entry, relative to the vault. A comma parts two, unless one folder has that name."""
    names: list[str] = []
    for entry in entries:
        whole = _relative(entry, root)
        parts = [_relative(part, root) for part in re.split(r"[,，、;；\n]", entry) if part.strip()]
        if len(parts) > 1 and (root / whole).is_dir():
            parts = []
        names += [whole, *parts]
    return tuple(dict.fromkeys(names))


def is_list(entry: str) -> bool:
    """`understood` keeps such an entry beside its parts, as a folder may yet get that name."""
    return bool(re.search(r"[,，、;；\n]", entry))


def _relative(entry: str, root: Path) -> str:
    name = entry.strip()
    place = Path.home() / name[2:] if name.startswith(("~/", "~\\")) else Path(name)
    if place.is_absolute():
        for folder in (place, *place.parents):  # the vault may be named through a symlink
            if fold(str(folder.resolve())) == fold(str(root)):
                return place.relative_to(folder).as_posix()
    return name


class FolderPatterns:
    def __init__(self, entries: Iterable[str]) -> None:
        """`Private`, `./private/`, `private\\` and `private/**` all name one folder."""
        prefixes, globs = [], []
        for entry in entries:
            parts = [
                part for part in fold(entry).strip().replace("\\", "/").split("/") if part not in ("", ".")
            ]
            plain = "".join(f"{part}/" for part in parts if part not in ("*", "**"))
            prefixes += [plain, f"{plain[:-1]}.md/"]  # Obsidian shows a note without its extension
            if re.search(r"[*?\[]", entry):
                globs.append(fnmatch.translate("/".join(parts) + "/*"))
        self._prefixes = tuple(prefixes)
        self._glob = re.compile("|".join(globs)) if globs else None

    def __bool__(self) -> bool:
        return bool(self._prefixes)

    def cover(self, path: str) -> bool:
        folded = f"{fold(path)}/"
        return folded.startswith(self._prefixes) or bool(self._glob and self._glob.match(folded))
