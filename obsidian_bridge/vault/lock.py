"""A lock between processes. The operating system drops it when its holder dies."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from obsidian_bridge.errors import WikiError
from obsidian_bridge.vault.cancellation import is_cancelled, require_not_cancelled


class BusyError(WikiError):
    def __init__(self, seconds: float) -> None:
        super().__init__(
            "busy",
            f"Another obsidian-bridge process has held this vault for {seconds:.0f} s.",
            "Let it finish or stop it, then try again.",
        )


@contextmanager
def locked(file: Path, timeout: float = 300) -> Iterator[None]:
    """Hold the lock named by `file`. Not re-entrant."""
    import filelock

    if file.is_symlink():  # one that came with a vault would have us truncate its target
        file.unlink()
    lock = filelock.FileLock(file)
    try:
        lock.acquire(timeout, poll_interval=0.01, cancel_check=is_cancelled)
    except filelock.Timeout:
        require_not_cancelled()
        raise BusyError(timeout) from None
    try:
        yield
    finally:
        lock.release()
