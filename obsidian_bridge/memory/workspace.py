"""The agent's workspace, and which of its files are memory."""

from __future__ import annotations

import hashlib
from pathlib import Path

from obsidian_bridge.session.context import Context
from obsidian_bridge.vault.folder import STATE_FOLDER
from obsidian_bridge.vault.walk import file_status, signature, walk

MEMORY_FOLDER = "memory"
SESSION_CORPUS = "memory/session-corpus/"  # imported transcripts: searched, but kept out of Git
_ROOT_FILES = ("memory.md", "dreams.md")  # in any letter case


class Workspace:
    """Get it with `ctx.part(Workspace)`. Its paths are relative to `root`, with `/`."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self.root = Path(ctx.settings.bridge.workspace).expanduser().resolve()
        self._vault_prefix = _prefix(ctx.vault.root, self.root)
        self._prefix_in_vault = _prefix(self.root, ctx.vault.root)

    @property
    def exists(self) -> bool:
        return self.root.is_dir()

    @property
    def lies_in_vault(self) -> bool:
        return self._prefix_in_vault is not None

    def hides(self, path: str) -> bool:
        """A workspace that is kept in a hidden folder of the vault is hidden with it."""
        return self._prefix_in_vault is not None and self._ctx.policy.hides(self._prefix_in_vault + path)

    def files(self) -> dict[str, int]:
        """The signatures of `MEMORY.md`, `DREAMS.md` and `memory/**/*.md`."""
        found = {
            path: mark
            for path, mark in self.everything_under_memory().items()
            if path.lower().endswith(".md")
        }
        for file in self.root.glob("*.[mM][dD]"):
            if file.name.lower() in _ROOT_FILES and (status := file_status(self.root, file.name)):
                found[file.name] = signature(status)
        return {path: mark for path, mark in found.items() if not self.hides(path)}

    def everything_under_memory(self) -> dict[str, int]:
        """Files of any type, but for symlinks, dot-folders, and a vault that is kept there."""
        if (self.root / MEMORY_FOLDER).is_symlink():
            return {}
        found = walk(self.root, MEMORY_FOLDER)
        if not self._vault_prefix:
            return found
        return {path: mark for path, mark in found.items() if not path.startswith(self._vault_prefix)}

    def record_file(self, name: str) -> Path:
        """Where this device keeps a record about it. Agents that share a vault each have a workspace."""
        mark = hashlib.sha256(bytes(self.root)).hexdigest()[:12]
        return self._ctx.vault.own_file(f"{STATE_FOLDER}/local/{name.replace('.', f'-{mark}.', 1)}")

    def missing_notice(self) -> str:
        return (
            f"The agent's workspace, {self.root}, is unreachable. "
            "Name it with OBSIDIAN_BRIDGE_WORKSPACE or the setting `bridge.workspace`."
        )


def _prefix(inner: Path, outer: Path) -> str | None:
    """What the paths in `inner` start with, seen from `outer`; None if it does not lie there."""
    if not inner.is_relative_to(outer):
        return None
    return "".join(f"{part}/" for part in inner.relative_to(outer).parts)
