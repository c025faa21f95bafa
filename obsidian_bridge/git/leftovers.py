"""Tells the locks that our own killed Git left behind from those of other programs.

While a Git command that takes locks runs, a marker file holds its process id and start time, and is
touched several times a second. A marker found later belongs to a crash, and spans the only time in
which that Git can have made a lock.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from obsidian_bridge.vault.folder import STATE_FOLDER, Vault

HEARTBEAT_SECONDS = 0.1

_SLACK_SECONDS = 0.5
_ORPHAN_WAIT_SECONDS = 30


class RunningMarker:
    def __init__(self, vault: Vault, name: str = "git-running") -> None:
        """One marker a lock: the holder of that lock is its only user."""
        self._path = f"{STATE_FOLDER}/local/{name}"
        self._vault = vault

    @property
    def present(self) -> bool:
        return (self._vault.root / self._path).exists()

    @contextmanager
    def running(self) -> Iterator[Callable[[int], None]]:
        self._vault.local_dir.stat()
        file = self._vault.own_file(self._path)
        with file.open("wb", buffering=0) as stream:
            started = file.stat().st_mtime  # the file system's clock, as for the locks

            def heartbeat(pid: int) -> None:
                with suppress(OSError):  # on a full disk Git fails by itself
                    stream.seek(0)
                    stream.write(f"{pid} {started}".encode())

            try:
                heartbeat(0)
                yield heartbeat
            finally:
                stream.close()
                file.unlink(missing_ok=True)

    def clear_leftovers(self, git_dirs: Callable[[], set[Path]]) -> None:
        """Call under its lock: any marker is then a dead process's."""
        if not self.present:
            return
        file = self._vault.own_file(self._path)
        with suppress(ValueError):  # empty, when the crash came before Git started
            pid, started = map(float, file.read_bytes().split()[:2])
            last_seen = file.stat().st_mtime + HEARTBEAT_SECONDS + _SLACK_SECONDS
            _wait_for_orphan(int(pid), started)
            for folder in git_dirs():
                for lock in (
                    *folder.glob("*.lock"),
                    *folder.glob("refs/**/*.lock"),
                    *folder.glob("objects/*.lock"),
                    *folder.glob("reftable/*.lock"),
                ):
                    with suppress(FileNotFoundError):
                        if started <= lock.stat().st_mtime <= last_seen:
                            lock.unlink()
        file.unlink()


def _wait_for_orphan(pid: int, started: float) -> None:
    """Git outlives a parent that was killed alone, and may still be committing."""
    import psutil

    deadline = time.monotonic() + _ORPHAN_WAIT_SECONDS
    with suppress(psutil.Error):
        git = psutil.Process(pid)
        if not git.name().startswith("git") or abs(git.create_time() - started) > 5:
            return  # the id has been reused
        while git.is_running() and git.status() != psutil.STATUS_ZOMBIE and time.monotonic() < deadline:
            time.sleep(0.02)
