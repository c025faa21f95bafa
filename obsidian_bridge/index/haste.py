"""What a read may do to catch up when someone waits on it, as on a hook before each prompt."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from obsidian_bridge.errors import WikiError

LOCK_SECONDS = 0.2
MOST_PAGES = 300
MOST_BYTES = 1_000_000


def behind() -> WikiError:
    return WikiError(
        "index-behind",
        "The index is not built yet, or is far behind the pages.",
        "Run `obsidian-bridge compile`.",
    )


@contextmanager
def impatient(db: sqlite3.Connection) -> Iterator[None]:
    """Give up with `busy` when another process is writing to the file."""
    (usual,) = db.execute("PRAGMA busy_timeout").fetchone()
    db.execute(f"PRAGMA busy_timeout = {int(1000 * LOCK_SECONDS)}")
    try:
        yield
    except sqlite3.OperationalError as error:
        if not error.sqlite_errorname.startswith("SQLITE_BUSY"):
            raise
        from obsidian_bridge.vault.lock import BusyError

        raise BusyError(LOCK_SECONDS) from None
    finally:
        db.execute(f"PRAGMA busy_timeout = {usual}")
