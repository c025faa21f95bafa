"""What the caller may see and write."""

from __future__ import annotations

from collections.abc import Callable

from obsidian_bridge.config.settings import AgentSettings
from obsidian_bridge.errors import WikiError
from obsidian_bridge.pages.review_note import PATH
from obsidian_bridge.vault.folder_patterns import FolderPatterns

_REVIEW_NOTE = PATH.lower()


class Policy:
    def __init__(
        self,
        limits: AgentSettings | None,
        *,
        read_only: bool = False,
        has_review_note: Callable[[], bool] = bool,
    ) -> None:
        """`limits` is None for the vault's owner."""
        self.is_agent = limits is not None
        limits = limits or AgentSettings()
        self.read_only = read_only or limits.read_only
        self._hidden = FolderPatterns(limits.hidden_folders)
        self._has_review_note = has_review_note
        self._writable = limits.writable_folders

    @property
    def hides_any(self) -> bool:
        return bool(self._hidden)

    def hides(self, path: str) -> bool:
        if self._is_review(path) and self._has_review_note():
            return True
        return bool(self._hidden) and self._hidden.cover(path)

    def screened(self, error: str | None) -> str | None:
        """The error of an owner's command, which may name any file."""
        return "Ask the vault's owner for the cause." if error and self.hides_any else error

    def may_write(self, path: str) -> bool:
        allowed = self._writable is None or FolderPatterns(self._writable).cover(path)
        # Dot-files are where an agent's own limits are kept.
        is_setting = self.is_agent and (path.startswith(".") or "/." in path)
        # Whoever can write the review note, or make a note into it, can tick in the owner's name.
        return allowed and not (self.read_only or is_setting or self._is_review(path) or self.hides(path))

    def _is_review(self, path: str) -> bool:
        return self.is_agent and path.lower() == _REVIEW_NOTE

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
