"""Keeps the past of hidden folders from agents, also the time before a page was moved into one."""

from __future__ import annotations

from functools import cached_property

from obsidian_bridge.git.lineage import uncommitted_deletions
from obsidian_bridge.history.commits import Commit
from obsidian_bridge.history.file_changes import FileChange
from obsidian_bridge.history.log import Log
from obsidian_bridge.pages.resolve import link_name
from obsidian_bridge.session.context import Context


class Privacy:
    def __init__(self, ctx: Context, log: Log) -> None:
        self._ctx = ctx
        self._log = log
        self._touches_hidden: dict[str, bool] = {}

    def hides(self, commit: str, path: str) -> bool:
        """Whether the file that this commit has, or changed, at `path` is hidden."""
        if not self._ctx.policy.hides_any:
            return False
        # Dot-files speak of all folders: Obsidian's trash and its recent files, dismissals, settings.
        if self._ctx.policy.hides(path) or path.startswith("."):
            return True
        return self._log.position[commit] >= self._hidden_since.get(path, len(self._log.commits))

    def visible(self, file_change: FileChange) -> FileChange | None:
        """The file change as the caller may see it. A page that comes out of hiding seems new."""
        if not self._ctx.policy.hides_any or not self.hides_part(file_change):
            return file_change
        if (
            self.hides(file_change.commit, file_change.path)
            or len(file_change.parents) > 1
            or file_change.blob is None
        ):
            return None
        return FileChange(file_change.commit, file_change.path, file_change.blob, (None,), redacted=True)

    def hides_part(self, file_change: FileChange) -> bool:
        return any(self.hides(file_change.commit, file.path) for file in file_change.files)

    def words_of(self, commit: Commit) -> tuple[str | None, str | None]:
        """Its reason and its subject, unless they may speak of a hidden file."""
        if self._ctx.policy.hides_any:
            if commit.id not in self._touches_hidden:
                file_changes = (
                    each for each in self._log.file_changes(commit) if not each.path.startswith(".obsidian/")
                )
                self._touches_hidden[commit.id] = any(map(self.hides_part, file_changes))
            if self._touches_hidden[commit.id]:
                return None, None
            if commit.subject.startswith("Revert"):  # it quotes another commit, which may have touched more
                return commit.reason if commit.op == "revert" else None, None
        return commit.reason, commit.subject

    @cached_property
    def _hidden_since(self) -> dict[str, int]:
        """For each path from which a page went into hiding, the position of the commit that moved it."""
        since = dict.fromkeys(self._hidden_without_commit(), 0)
        for file_change in self._log.departures():
            position = self._log.position[file_change.commit]
            if file_change.blob:
                hidden = (
                    self._ctx.policy.hides(file_change.path)
                    or since.get(file_change.path, position + 1) <= position
                )
            else:  # a move looks like a deletion when Git ignores the hidden folder
                hidden = self._has_hidden_namesake(file_change.path)
            for file in file_change.left if hidden else ():
                since.setdefault(file.path, position)
        return since

    def _hidden_without_commit(self) -> list[str]:
        return [path for path in uncommitted_deletions(self._ctx.repo) if self._has_hidden_namesake(path)]

    def _has_hidden_namesake(self, path: str) -> bool:
        return any(map(self._ctx.policy.hides, self._ctx.catalogue.files_named(link_name(path))))
