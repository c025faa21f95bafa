"""A lock between processes and threads. The operating system drops it when its holder dies.

Those who wait are served in order: each keeps a numbered ticket beside the lock's file. Tickets decide only
who tries next. Exclusion rests on the lock alone, so it holds against a version that takes no ticket.
"""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from obsidian_bridge.errors import WikiError
from obsidian_bridge.vault.cancellation import require_not_cancelled

if TYPE_CHECKING:
    from filelock import BaseFileLock

_POLL_SECONDS = 0.01
# A waiter keeps touching its ticket. So one that was killed, or is only suspended, is soon passed over.
_TOUCH_SECONDS, _ABANDONED_SECONDS = 0.5, 3.0
_TICKET = re.compile(r"(?P<lock>.+)\.(?P<number>[0-9]{12})-[0-9a-f]{8}\.ticket")


class BusyError(WikiError):
    def __init__(self, seconds: float) -> None:
        super().__init__(
            "busy",
            f"Another obsidian-bridge process has held this vault for {seconds:g} s.",
            "Let it finish or stop it, then try again.",
        )


@contextmanager
def locked(file: Path, timeout: float = 300) -> Iterator[None]:
    """Hold the lock named by `file`. Not re-entrant."""
    import filelock

    if file.is_symlink():  # one that came with a vault would have us truncate its target
        file.unlink()
    lock = filelock.FileLock(file)
    if _tickets(file) or not _take(lock):
        _wait_in_line(lock, file, timeout)
    try:
        yield
    finally:
        lock.release()


def _take(lock: BaseFileLock) -> bool:
    from filelock import Timeout

    with suppress(Timeout):
        lock.acquire(blocking=False)
    return lock.is_locked


def _wait_in_line(lock: BaseFileLock, file: Path, timeout: float) -> None:
    last = max((int(ticket["number"]) for ticket in _tickets(file)), default=0)
    own = file.with_name(f"{file.name}.{last + 1:012}-{os.urandom(4).hex()}.ticket")
    deadline, next_touch = time.monotonic() + timeout, 0.0
    try:
        while (now := time.monotonic()) < deadline:
            require_not_cancelled()
            if now >= next_touch:
                with suppress(OSError):  # on a full disk, we wait without a ticket
                    own.touch()
                next_touch = now + _TOUCH_SECONDS
            ahead = (file.with_name(ticket[0]) for ticket in _tickets(file) if ticket[0] < own.name)
            if all(map(_clear_if_abandoned, ahead)) and _take(lock):
                return
            time.sleep(_POLL_SECONDS)
        if not _take(lock):  # a ticket alone, which may be a dead process's, never makes a vault busy
            raise BusyError(timeout)
    finally:
        with suppress(OSError):
            own.unlink()


def _tickets(file: Path) -> list[re.Match[str]]:
    try:
        names = [other.name for other in file.parent.iterdir()]
    except FileNotFoundError:  # taking the lock makes the folder
        return []
    return [ticket for name in names if (ticket := _TICKET.fullmatch(name)) and ticket["lock"] == file.name]


def _clear_if_abandoned(ticket: Path) -> bool:
    """Whether it is out of the way. A waiter that wakes again puts its ticket back, in its old place."""
    with suppress(OSError):
        if abs(ticket.lstat().st_mtime - time.time()) < _ABANDONED_SECONDS:
            return False
        ticket.unlink()
    return True
