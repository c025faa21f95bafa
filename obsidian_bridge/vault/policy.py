"""What the caller may see and write."""

from __future__ import annotations

from obsidian_bridge.config.settings import AgentSettings
from obsidian_bridge.errors import WikiError
from obsidian_bridge.vault.folder_patterns import FolderPatterns


class Policy:
    def __init__(self, limits: AgentSettings | None, *, read_only: bool = False) -> None:
        """`limits` is None for the vault's owner."""
        self.is_agent = limits is not None
        limits = limits or AgentSettings()
        self.read_only = read_only or limits.read_only
        self._hidden = FolderPatterns(limits.hidden_folders)
        self._writable = limits.writable_folders

    @property
    def hides_any(self) -> bool:
        return bool(self._hidden)

    def hides(self, path: str) -> bool:
        return bool(self._hidden) and self._hidden.cover(path)

    def screened(self, error: str | None) -> str | None:
        """The error of an owner's command, which may name any file."""
        return "Ask the vault's owner for the cause." if error and self.hides_any else error

    def may_write(self, path: str) -> bool:
        allowed = self._writable is None or FolderPatterns(self._writable).cover(path)
        # Dot-files are where an agent's own limits are kept.
        is_setting = self.is_agent and (path.startswith(".") or "/." in path)
        return allowed and not (self.read_only or is_setting or self.hides(path))

    def check_writable(self) -> None:
        if self.read_only:
            raise WikiError("read-only", "This vault is open read-only.", "Ask its owner to make the change.")

    def check_write(self, path: str) -> None:
        self.check_writable()
        if not self.may_write(path):
            folders = ", ".join(self._writable or ())
            raise WikiError(
                "forbidden",
                "Agents may not write there." if self.hides(path) else f"Agents may not write {path}.",
                f"Writable folders: {folders}." if folders else "Ask the vault's owner to make the change.",
            )
