"""The life cycle of a SQLite cache: opened on first use, emptied when outdated, replaced when damaged."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, TypeVar

T = TypeVar("T")


def is_damage(error: BaseException) -> bool:
    """Whether SQLite failed on a broken file, rather than on a full disk or a lock."""
    damaged = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_IOERR_SHORT_READ")
    name = getattr(error, "sqlite_errorname", "")
    return name.startswith(damaged) or (name == "SQLITE_ERROR" and "no such table" in str(error))


class Database:
    """A subclass declares its tables. It also gets `meta`, for `remember` and `recall`."""

    SCHEMA: ClassVar[str]
    VERSION: ClassVar[int]  # a file of any other version is emptied
    KEPT: ClassVar[tuple[str, ...]] = ()  # but for these tables
    PRAGMAS: ClassVar[tuple[str, ...]] = ()
    WAIT_SECONDS: ClassVar[int] = 120  # for another process's write

    def __init__(self, locate: Callable[[], Path]) -> None:
        """`locate` is asked at each opening, since the cache's folder may have to be made again."""
        self._locate = locate
        self._opened: tuple[Path, int] | None = None  # the file and its inode

    @cached_property
    def db(self) -> sqlite3.Connection:
        file = self._locate()
        if file.is_symlink():  # one that came with a vault would have us write to its target
            file.unlink()
        db = sqlite3.connect(file, timeout=self.WAIT_SECONDS, isolation_level=None, check_same_thread=False)
        try:
            for pragma in ("synchronous = NORMAL", *self.PRAGMAS):
                db.execute(f"PRAGMA {pragma}")
            if not self._is_current(db):
                self._create(db, file)
            self._opened = file, file.stat().st_ino
        except BaseException:
            db.close()
            raise
        return db

    def close(self) -> None:
        if self._opened:
            self.db.close()
            del self.db
            self._opened = None

    def close_if_replaced(self) -> None:
        """The cache may be deleted or rebuilt under a running process."""
        with suppress(OSError):
            if self._opened and self._opened[0].stat().st_ino == self._opened[1]:
                return
        self.close()

    def discard(self) -> None:
        self.close()
        try:
            for suffix in ("", "-wal", "-shm"):
                Path(f"{self._locate()}{suffix}").unlink(missing_ok=True)
        except PermissionError as error:  # on Windows, while a server has it open
            try:
                self._empty()
            except sqlite3.DatabaseError:
                cause = "The cache is damaged, and cannot be replaced while another program has it open"
                raise PermissionError(error.errno, cause, error.filename) from error

    def healing(self, work: Callable[[], T], *damage: type[Exception]) -> T:
        """Runs `work`, and once more on a new file if it met a damaged one or an error of `damage`."""
        try:
            return work()
        except Exception as error:
            if not (is_damage(error) or isinstance(error, damage)):
                raise
        self.discard()
        return work()

    def is_sound(self) -> bool:
        try:
            return bool(self.value("PRAGMA quick_check") == "ok")
        except sqlite3.DatabaseError:
            return False

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.db.execute("BEGIN IMMEDIATE")
        with self.db:
            yield

    def column(self, query: str, *arguments: object) -> list[Any]:
        return [row[0] for row in self.db.execute(query, arguments)]

    def value(self, query: str, *arguments: object) -> Any:
        row = self.db.execute(query, arguments).fetchone()
        return row and row[0]

    def recall(self, key: str) -> Any:
        return self.value("SELECT value FROM meta WHERE key = ?", key)

    def remember(self, key: str, value: str | int | bytes) -> None:
        self.db.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", (key, value))

    def _empty(self) -> None:
        self.db.execute("PRAGMA user_version = 0")
        self._create(self.db, self._locate())

    def _is_current(self, db: sqlite3.Connection) -> bool:
        return bool(db.execute("PRAGMA user_version").fetchone()[0] == self.VERSION)

    def _create(self, db: sqlite3.Connection, file: Path) -> None:
        from obsidian_bridge.vault.lock import locked

        # SQLite does not wait when two processes turn a new file to WAL at once.
        with locked(file.with_name(f"new-{type(self).__name__.lower()}.lock")):
            if self._is_current(db):
                return
            db.execute("PRAGMA journal_mode = WAL")
            query = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite_%'"
            old = [name.replace('"', '""') for (name,) in db.execute(query) if name not in self.KEPT]
            drops = "".join(f'DROP TABLE "{name}";' for name in old)
            db.executescript(
                f"BEGIN IMMEDIATE; {drops} CREATE TABLE meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID;"
                f"{self.SCHEMA} PRAGMA user_version = {self.VERSION}; COMMIT;"
            )
