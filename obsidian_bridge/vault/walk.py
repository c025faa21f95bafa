"""Lists the files that Obsidian would show, each with a number that changes when the file does."""

from __future__ import annotations

import os
import stat
import time
from pathlib import Path

from obsidian_bridge.vault.spelling import composed

# Stored for a file that may change again without its signature changing, so it is read once more.
UNSETTLED = 0


def signature(status: os.stat_result) -> int:
    inode = 0 if os.name == "nt" else status.st_ino  # a folder's listing has none there
    return hash((status.st_mtime_ns, status.st_ctime_ns, status.st_size, inode))


def settled_signature(status: os.stat_result) -> int:
    """`signature`, unless the file changed within the last tick of the file system's clock."""
    tick_ns = 2_000_000_000 if status.st_mtime_ns % 1_000_000_000 == 0 else 20_000_000
    changed_ns = max(status.st_mtime_ns, status.st_ctime_ns)
    return UNSETTLED if abs(time.time_ns() - changed_ns) < tick_ns else signature(status)


def is_page(path: str) -> bool:
    """`_views/` holds note templates and the home page, which are not knowledge."""
    return path[-3:].lower() == ".md" and not path.startswith("_views/")


def is_listed_page(path: str) -> bool:
    return is_page(path) and all(map(_is_visible, path.split("/")))


def walk(root: Path, under: str = "") -> dict[str, int]:
    """Signatures by relative path. Dot-files, dot-folders and symlinks are left out."""
    found: dict[str, int] = {}
    folders = [f"{under}/" if under else ""]
    while folders:
        folder = folders.pop()
        try:
            with os.scandir(f"{root}/{folder}") as listing:
                entries = {entry.name: entry for entry in listing}
        except OSError:  # gone since it was listed, or closed to us
            continue
        for name, entry in entries.items():
            if not _is_visible(name):
                continue
            if not name.isascii():
                name = composed(f"{root}/{folder}", name, entries)
            try:
                status = entry.stat(follow_symlinks=False)
            except OSError:
                continue
            if stat.S_ISREG(status.st_mode):
                found[folder + name] = signature(status)
            elif stat.S_ISDIR(status.st_mode):
                folders.append(f"{folder}{name}/")
    return found


def file_status(root: Path, path: str) -> os.stat_result | None:
    """The status of `path` if `walk` would list it."""
    file = str(root)  # a Path for each part would cost more than the call
    try:
        for part in path.split("/"):
            file = f"{file}/{part}"
            status = os.lstat(file)
            if not _is_visible(part) or stat.S_ISLNK(status.st_mode):
                return None
    except OSError:
        return None
    return status if stat.S_ISREG(status.st_mode) else None


def _is_visible(name: str) -> bool:
    # A name that is not valid Unicode holds surrogates, which no index or link can carry.
    return name[:1] != "." and (name.isascii() or not any("\ud800" <= char <= "\udfff" for char in name))
