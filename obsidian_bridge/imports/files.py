"""Finds and reads the files outside the vault that the caller may import."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from obsidian_bridge.errors import NotFoundError, WikiError
from obsidian_bridge.imports.document import require_import_size
from obsidian_bridge.session.context import Context


class Files:
    def __init__(self, ctx: Context) -> None:
        self._policy = ctx.policy
        self._vault = ctx.vault.root
        # Reports and indexes are made from every page, the hidden ones too.
        generated = ctx.catalogue.generated_paths() if ctx.policy.hides_any else ()
        self._revealing = {path.lower() for path in generated}
        names = [name for name in ctx.settings.agents.ingest_folders if name.strip()]
        self._allowed = [real_path(self._vault / os.path.expanduser(name)) for name in names]  # noqa: PTH111

    def locate(self, name: str | Path) -> Path:
        """The file or folder, with symlinks resolved. An agent cannot tell what exists out of bounds."""
        path = None if "\0" in str(name) or not str(name).strip() else real_path(name)
        if path and not self.may_read(path):
            folders = ", ".join(map(str, self._allowed))
            hint = "The vault's owner can list folders in `agents.ingestFolders`; or send the text itself."
            message = f"Agents may not read {name}."
            raise WikiError("forbidden", message, f"Readable folders: {folders}." if folders else hint)
        if path is None or not path.exists():
            raise NotFoundError(
                f"There is no file or folder `{name}`.", "Check the path. A URL starts with https://."
            )
        return path

    def may_read(self, path: Path) -> bool:
        """`path` has its symlinks resolved."""
        if not self._policy.is_agent:
            return True
        # In lower case, as the file system may not tell `Vault` from `vault`.
        if Path(str(path).lower()).is_relative_to(str(self._vault).lower()):
            in_vault = path.parts[len(self._vault.parts) :]
            name = "/".join(in_vault)
            if _has_dot_name(in_vault) or self._policy.hides(name) or name.lower() in self._revealing:
                return False
        inside = (path.relative_to(folder) for folder in self._allowed if path.is_relative_to(folder))
        return any(not _has_dot_name(relative.parts) for relative in inside)

    def walk(self, folder: Path, on_error: Callable[[OSError], None] | None = None) -> Iterator[Path]:
        """The files below, in order. Dot-names, linked folders and the vault itself are left out."""
        for parent, folders, names in os.walk(folder, onerror=on_error):
            here = Path(parent)
            folders[:] = [
                name
                for name in sorted(folders)
                if not _is_clutter(name) and here / name != self._vault and self.may_read(here / name)
            ]
            yield from (here / name for name in sorted(names) if not _is_clutter(name))


def real_path(name: str | Path) -> Path:
    """Unlike `Path.resolve` and `Path.expanduser`, it does not raise on a loop or on `~nobody`."""
    return Path(os.path.realpath(os.path.expanduser(name)))  # noqa: PTH111


def read_file(path: Path) -> bytes:
    if not path.is_file():  # reading a pipe or a device may never end
        raise WikiError("unsupported-format", f"{path} is not a regular file.", "Save its content to a file.")
    if re.search(r"[\ud800-\udfff]", str(path)):
        raise WikiError("bad-file-name", f"The name {path.name!a} is not valid Unicode.", "Rename the file.")
    require_import_size(str(path), path.stat().st_size)
    return path.read_bytes()


def _has_dot_name(parts: tuple[str, ...]) -> bool:
    return any(part.startswith(".") for part in parts)


def _is_clutter(name: str) -> bool:
    return name.startswith((".", "~$")) or name in ("node_modules", "__MACOSX", "__pycache__")
