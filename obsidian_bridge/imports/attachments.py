"""Names the files that an import copies to `_attachments/`."""

from __future__ import annotations

import hashlib
import re
from pathlib import PurePath

from obsidian_bridge.changes.draft import Draft
from obsidian_bridge.pages.names import file_stem
from obsidian_bridge.text import limits

FOLDER = "_attachments"
# What Obsidian can embed. A document cannot have any other file copied by linking to it.
MEDIA_SUFFIXES = {
    *(".avif", ".bmp", ".gif", ".jpeg", ".jpg", ".png", ".svg", ".webp", ".pdf"),
    *(".flac", ".m4a", ".mp3", ".ogg", ".wav", ".mkv", ".mov", ".mp4", ".ogv", ".webm"),
}


def is_copy_of(path: str, name: str) -> bool:
    """Whether `Attachments.add` could have given this path to a file of this name."""
    stem, suffix = file_stem(PurePath(name).stem), PurePath(name).suffix.lower()
    return bool(re.fullmatch(rf"{FOLDER}/{re.escape(stem)}(?:-[0-9a-f]{{8,24}})?{re.escape(suffix)}", path))


class Attachments:
    """A page's files wait here until the page itself is staged."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._waiting: dict[str, bytes] = {}
        self._room = limits.IMPORT_BYTES

    def add(self, name: str, data: bytes) -> str | None:
        """The file's path in the vault; None, with a warning, if it cannot be copied. None is overwritten."""
        ctx = self._draft.ctx
        if not ctx.policy.may_write(f"{FOLDER}/file"):
            ctx.warn(f"Images and originals were not copied, as agents may not write to {FOLDER}/.")
            return None
        stem, suffix = file_stem(PurePath(name).stem), PurePath(name).suffix.lower()
        digest = hashlib.sha256(data).hexdigest()
        paths = [f"{FOLDER}/{stem}{mark}{suffix}" for mark in ("", f"-{digest[:8]}", f"-{digest[:24]}")]
        present = {path: self._waiting.get(path, self._draft.read(path)) for path in paths}
        if same := next((path for path in paths if present[path] == data), None):
            return same
        # A name that is used anywhere in the vault is taken: links by name alone would turn ambiguous.
        free = [p for p in paths if present[p] is None and not ctx.catalogue.files_named(PurePath(p).name)]
        if not free or len(data) + sum(map(len, self._waiting.values())) > self._room:
            limit = limits.IMPORT_BYTES // 10**6
            ctx.warn(
                f"Some attachments were not copied, as they pass {limit} MB. Repeat the import for more."
            )
            return None
        self._waiting[free[0]] = data
        return free[0]

    def stage(self) -> None:
        for path, data in self._waiting.items():
            self._draft.write(path, data)
            self._room -= len(data)
        self.discard()

    def discard(self) -> None:
        self._waiting.clear()
