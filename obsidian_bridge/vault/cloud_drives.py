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

# The name that each gives its folder, and the markers that it leaves there.
_DRIVES = {
    "iCloud Drive": (r"Mobile Documents|com~apple~CloudDocs|iCloud~.+|iCloud ?Drive", ()),
    "Dropbox": (r"Dropbox(?:-.+| \(.+\))?|.+ Dropbox", (".dropbox", ".dropbox.cache")),
    "OneDrive": (r"OneDrive(?: ?- ?.+)?", (".849C9593-D756-4E56-8D6E-42412F2A707B",)),
    "Google Drive": (r"Google ?Drive(?:-.+)?|My Drive", (".tmp.drivedownload",)),
    "Nextcloud": (r"Nextcloud(?:-.+)?", (".nextcloudsync.log",)),
    "Syncthing": (None, (".stfolder",)),
}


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


def drive_of(folder: Path) -> str | None:
    """The name of the program that copies this folder's files between devices, if one can be told."""
    for place in (folder, *folder.parents):
        for drive, (name, markers) in _DRIVES.items():
            # Dropbox keeps its settings in a `.dropbox` folder in the home, which it does not sync.
            is_marked = place != Path.home() and any(os.path.lexists(place / marker) for marker in markers)
            if is_marked or (name and re.fullmatch(name, place.name, re.IGNORECASE)):
                return drive
        # macOS can move these two into iCloud, and leaves a link to each.
        twin = Path.home() / "Library/Mobile Documents/com~apple~CloudDocs" / place.name
        if place.parent == Path.home() and place.name in ("Desktop", "Documents") and os.path.lexists(twin):
            return "iCloud Drive"
    return None
