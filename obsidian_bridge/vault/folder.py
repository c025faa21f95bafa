"""A vault's folder, and the only way from a relative path to a file in it."""

from __future__ import annotations

import hashlib
import os
from functools import cached_property, lru_cache
from pathlib import Path, PureWindowsPath

from obsidian_bridge.errors import WikiError

STATE_FOLDER = ".openclaw-wiki"
CONFIG_FILE = f"{STATE_FOLDER}/config.yaml"
LOCAL_CONFIG_FILE = f"{STATE_FOLDER}/local/config.yaml"
DEVICE_FOLDERS = (f"{STATE_FOLDER}/local", f"{STATE_FOLDER}/cache", ".obsidian/plugins/obsidian-bridge")


class Vault:
    def __init__(self, root: Path) -> None:
        self.root = root.expanduser().resolve()

    @property
    def exists(self) -> bool:
        return (self.root / STATE_FOLDER).is_dir()

    @property
    def ignores_case(self) -> bool:
        return self.has(STATE_FOLDER.upper())

    def has(self, path: str) -> bool:
        return os.path.lexists(self.root / path)

    def require(self) -> None:
        if not self.exists:
            raise WikiError(
                "vault-missing",
                f"There is no vault at {self.root}.",
                "Run `obsidian-bridge init DIR`, or name your vault with --vault.",
            )

    def file(self, path: str) -> Path:
        """The file at `path`, which may not leave the vault or enter Git's, Obsidian's or private state."""
        if _parts(path)[0] == ".obsidian":
            raise _unsafe(path)
        return self.tracked_file(path)

    def tracked_file(self, path: str) -> Path:
        """Like `file`, for what Git may carry between devices, which includes Obsidian's settings."""
        if is_device_file(path) or not {"", ".git", "git~1"}.isdisjoint(_parts(path)) or "\0" in path:
            raise _unsafe(path)
        return self.own_file(path)

    def own_file(self, path: str) -> Path:
        """Like `file`, for a fixed path that this program chose: only symlinks are refused."""
        steps = _steps(self.root, path)
        if any(step.is_symlink() for step in steps):
            raise _unsafe(path)
        return steps[-1]

    def read(self, path: str) -> bytes | None:
        """The file's bytes, or None where there is no file. An unreadable file raises."""
        try:
            return self.file(path).read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return None

    @property
    def local_dir(self) -> Path:
        """This device's state, which Git ignores and nothing can rebuild."""
        return self._ignored_dir("local")

    @property
    def cache_dir(self) -> Path:
        """Rebuildable stores. A vault that cannot be written keeps them in the user's cache."""
        if self._cache_elsewhere is None:
            return self._ignored_dir("cache")
        self._cache_elsewhere.mkdir(parents=True, exist_ok=True)
        return self._cache_elsewhere

    @cached_property
    def _cache_elsewhere(self) -> Path | None:
        try:
            if os.access(self._ignored_dir("cache"), os.W_OK):
                return None
        except OSError:
            pass
        import platformdirs

        name = hashlib.sha256(bytes(self.root)).hexdigest()[:16]
        return platformdirs.user_cache_path("obsidian-bridge") / "vaults" / name

    def _ignored_dir(self, name: str) -> Path:
        ignore_file = self.own_file(f"{STATE_FOLDER}/{name}/.gitignore")
        if not ignore_file.exists():
            ignore_file.parent.mkdir(exist_ok=True)
            ignore_file.write_bytes(b"*\n")
        return ignore_file.parent


def is_device_file(path: str) -> bool:
    """What no other device may supply: our private state, and our plugin's code."""
    return f"{'/'.join(_parts(path))}/".startswith(tuple(f"{folder}/" for folder in DEVICE_FOLDERS))


@lru_cache(maxsize=64)  # every call of a server asks for the same few
def _steps(root: Path, path: str) -> tuple[Path, ...]:
    """Each folder on the way to the file, then the file."""
    steps = [root]
    for part in path.split("/"):
        if part == ".." or PureWindowsPath(part).is_absolute():
            raise _unsafe(path)
        steps.append(steps[-1] / part)
    if not steps[-1].is_relative_to(root):
        raise _unsafe(path)
    return tuple(steps[1:])


def _parts(path: str) -> list[str]:
    """As the least exact file system reads them: Windows ignores case, and trailing dots and spaces."""
    return [part.rstrip(". ") for part in path.lower().replace("\\", "/").split("/")]


def _unsafe(path: str) -> WikiError:
    return WikiError(
        "unsafe-path",
        f"`{path}` is a symlink, or leads out of the vault's notes.",
        "Use a path inside the vault, such as entities/kiln.md.",
    )
