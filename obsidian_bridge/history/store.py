"""The history cache. Every row is keyed by a commit, which never changes, so no row is ever out of date."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from zlib import crc32

import msgspec

from obsidian_bridge.cache.database import Database
from obsidian_bridge.history.commits import Commit
from obsidian_bridge.history.file_changes import FileChange
from obsidian_bridge.index.tables import SCHEMA_VERSION as PARSER_VERSION
from obsidian_bridge.session.context import Context

# Raise it when the tables, or what is stored in them, changes.
_VERSION = 8

_SCHEMA = """
CREATE TABLE logs (head TEXT UNIQUE, commits BLOB);
CREATE TABLE compared (commit_id TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE file_changes (
    commit_id TEXT, path TEXT, departs INTEGER, data BLOB, edit BLOB, UNIQUE (commit_id, path)
);
CREATE INDEX file_changes_by_path ON file_changes (path);
CREATE INDEX file_changes_that_depart ON file_changes (departs) WHERE departs;
CREATE TABLE untouched (
    claim BLOB, commit_id TEXT, path TEXT, PRIMARY KEY (claim, commit_id, path)
) WITHOUT ROWID;
"""
_decode_commits = msgspec.msgpack.Decoder(list[Commit]).decode
_decode_file_change = msgspec.msgpack.Decoder(FileChange).decode


def store_file(ctx: Context) -> Path:
    """Named after all that its rows depend on but their commit. Files of other names are removed."""
    clone = (ctx.repo.prefix, shallow_commits(ctx), ctx.repo.filters.installed())
    depends_on = (_VERSION, PARSER_VERSION, ctx.settings.style, clone)
    file = ctx.index.cache_dir / f"history-{crc32(ascii(depends_on).encode()):08x}.sqlite"
    for other in file.parent.glob("history-*.sqlite*"):
        if not other.name.startswith(file.name):
            with suppress(OSError):  # on Windows, while another process has it open
                other.unlink()
    return file


def shallow_commits(ctx: Context) -> list[bytes]:
    """The commits at which a shallow clone's history is cut off."""
    files = (folder / "shallow" for folder in ctx.repo.git_dirs())
    return [commit for file in files if file.is_file() for commit in file.read_bytes().split()]


class Store(Database):
    SCHEMA, VERSION = _SCHEMA, _VERSION
    PRAGMAS = ("synchronous = OFF",)  # a file that a power cut damaged is built again

    def commits(self) -> tuple[dict[str, Commit], str | None]:
        """All that were ever read, and the head that was read last."""
        rows = self.db.execute("SELECT head, commits FROM logs ORDER BY rowid").fetchall()
        commits = {commit.id: commit for _, data in rows for commit in _decode_commits(data)}
        return commits, rows[-1][0] if rows else None

    def add_commits(self, head: str, commits: list[Commit]) -> None:
        with self.transaction():
            self.db.execute(
                "INSERT OR IGNORE INTO logs VALUES (?, ?)", (head, msgspec.msgpack.encode(commits))
            )

    def compared(self) -> set[str]:
        """The commits whose file changes are stored."""
        return set(self.column("SELECT commit_id FROM compared"))

    def add_file_changes(self, commits: Iterable[str], file_changes: Iterable[FileChange]) -> None:
        rows = (
            (each.commit, each.path, bool(each.left), msgspec.msgpack.encode(each)) for each in file_changes
        )
        with self.transaction():
            self.db.executemany("INSERT OR IGNORE INTO compared VALUES (?)", ((one,) for one in commits))
            self.db.executemany("INSERT OR IGNORE INTO file_changes VALUES (?, ?, ?, ?, NULL)", rows)

    def file_changes_in(self, commit: str, limit: int = -1) -> list[FileChange]:
        return self._file_changes("commit_id = ? ORDER BY path LIMIT ?", commit, limit)

    def file_changes_at(self, path: str) -> list[FileChange]:
        return self._file_changes("path = ?", path)

    def departures(self) -> list[FileChange]:
        """The file changes that moved or deleted a file."""
        return self._file_changes("departs")

    def edit(self, file_change: FileChange) -> bytes | None:
        query = "SELECT edit FROM file_changes WHERE commit_id = ? AND path = ?"
        data: bytes | None = self.value(query, file_change.commit, file_change.path)
        return data

    def add_edits(self, edits: Mapping[FileChange, bytes]) -> None:
        rows = ((data, file_change.commit, file_change.path) for file_change, data in edits.items())
        with self.transaction():
            self.db.executemany("UPDATE file_changes SET edit = ? WHERE commit_id = ? AND path = ?", rows)

    def untouched(self, claim: bytes) -> set[tuple[str, str]]:
        """The commits and paths of the file changes that are known to have left the claim as it was."""
        return set(self.db.execute("SELECT commit_id, path FROM untouched WHERE claim = ?", (claim,)))

    def add_untouched(self, claim: bytes, file_changes: Iterable[tuple[str, str]]) -> None:
        with self.transaction():
            self.db.executemany(
                "INSERT OR IGNORE INTO untouched VALUES (?, ?, ?)", ((claim, *each) for each in file_changes)
            )

    def _file_changes(self, condition: str, *arguments: object) -> list[FileChange]:
        rows = self.column(f"SELECT data FROM file_changes WHERE {condition}", *arguments)
        return list(map(_decode_file_change, rows))
