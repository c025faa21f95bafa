"""What cloud drives and file-sync programs leave in a vault, and how to tell that one carries it."""

from __future__ import annotations

import os
import re
from pathlib import Path, PurePosixPath

# Their old versions, half-copied files and markers, as Git's ignore patterns.
OWN_FILES = (
    *(
        ".stversions/",
        ".stfolder",
        ".stfolder.removed-*",
        ".stignore",
        ".syncthing.*.tmp",
        "~syncthing~*.tmp",
    ),
    *(".dropbox", ".dropbox.attr", ".dropbox.cache/"),
    *(".tmp.drivedownload/", ".tmp.driveupload/"),  # Google Drive
    *(".sync/", "*.!sync"),  # Resilio
    *(".sync_*.db*", "._sync_*.db*", ".nextcloudsync.log", ".owncloudsync.log"),
    ".SynologyWorkingDirectory/",
)

# Nextcloud, ownCloud, Resilio and odrive add a suffix to the name of an all but empty file.
_STUB_SUFFIXES = (".nextcloud", ".owncloud", ".rsls", ".rslsc", ".cloud", ".cloudf")


def stands_for(root: Path, path: str) -> str | None:
    """The file or folder whose placeholder is at `path`, if one is."""
    file = PurePosixPath(path)
    if not (root / path).is_file():
        return None
    if name := re.fullmatch(r"\.(.+)\.icloud", file.name):
        return str(file.parent / name[1])
    if file.suffix in _STUB_SUFFIXES and (root / path).stat().st_size <= 1:
        return str(file.parent / file.stem)
    return None


def is_evicted(root: Path, path: str) -> bool:
    """Whether a placeholder stands for this file, or for a folder on the way to it."""
    file = PurePosixPath(path)
    for place in (file, *file.parents[:-1]):
        if os.path.lexists(root / place):
            return False
        names = (f".{place.name}.icloud", *(place.name + suffix for suffix in _STUB_SUFFIXES))
        if any(os.path.lexists(root / place.parent / name) for name in names):
            return True
    return False
