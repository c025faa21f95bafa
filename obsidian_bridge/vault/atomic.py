"""Replaces a file whole or not at all, without overwriting what another program just wrote."""

from __future__ import annotations

import os
import shutil
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from obsidian_bridge.errors import WikiError

TEMPORARY_SUFFIX = ".wiki-tmp"

_ABANDONED_SECONDS = 3600
_SECONDS_TO_SAVE = 2
_WINDOWS = os.name == "nt"


class FileChangedError(WikiError):
    def __init__(self, name: str) -> None:
        super().__init__(
            "file-changed",
            f"Another program keeps changing {name}, so it was left alone.",
            "Try again when that edit is finished.",
        )


def write_atomic(file: Path, data: bytes, *, durable: bool = True) -> None:
    """For files that only this program writes. What can be rebuilt need not be `durable`."""
    with _staged(file, [data], durable) as staged:
        _when_free(file, lambda: staged.replace(file))


def write_large(file: Path, pieces: Iterable[bytes], at_least: int = 0) -> None:
    """`write_atomic`, not durable, without all of the bytes in memory. They come to `at_least` so many."""
    with _staged(file, pieces, False, at_least) as staged:
        _when_free(file, lambda: staged.replace(file))


def swap(file: Path, expected: bytes | None, data: bytes | None) -> None:
    """Put `data` in place of `expected`, or raise `FileChangedError`. None stands for no file."""
    with _staged(file, [data or b""], durable=True) as staged:
        # A second name keeps the old file reachable, to catch an editor that writes into it between
        # our check and our rename. Some file systems have no hard links, and get the first check only.
        old = staged.with_name(f".old{staged.name}")
        # Windows needs none, as it refuses to replace an open file.
        if not _WINDOWS:
            with suppress(OSError):
                os.link(file, old)

        def check_and_replace() -> None:
            if read_if_present(file) != expected:
                raise FileChangedError(file.name)
            if data is None:
                file.unlink(missing_ok=True)
            else:
                if file.is_dir():  # emptied by the same change; one that holds anything refuses
                    file.rmdir()
                staged.replace(file)

        try:
            _when_free(file, check_and_replace)
            _wait_for_writers(old)
            if read_if_present(old) not in (None, expected):
                old.replace(file)
                raise FileChangedError(file.name)
        finally:
            old.unlink(missing_ok=True)


def _when_free(file: Path, change: Callable[[], object]) -> None:
    """On Windows a virus scanner, a cloud drive or a reader stands in the way for a moment."""
    deadline = time.monotonic() + _SECONDS_TO_SAVE
    while True:
        try:
            change()
            return
        except PermissionError as error:
            if not _WINDOWS:
                raise
            if time.monotonic() > deadline:
                cause = "Another program has the file open, or it is read-only"
                raise PermissionError(error.errno, cause, str(file)) from error
        time.sleep(0.02)


def _wait_for_writers(file: Path) -> None:
    """An editor that opened the file before our rename may not have written yet. Only Linux can tell."""
    if sys.platform == "linux":
        import fcntl
        import signal

        deadline = time.monotonic() + _SECONDS_TO_SAVE
        with suppress(OSError), file.open("rb") as stream:
            fcntl.fcntl(stream, fcntl.F_SETSIG, signal.SIGURG)  # a broken lease's usual signal is fatal
            while time.monotonic() < deadline:
                try:
                    # Refused while the file is open for writing. It ends when the stream is closed.
                    fcntl.fcntl(stream, fcntl.F_SETLEASE, fcntl.F_RDLCK)
                    return
                except BlockingIOError:
                    time.sleep(0.002)


def remove_abandoned(folder: Path) -> None:
    """Remove what killed writers had staged there. With no lock held, only age tells that they are dead."""
    for file in folder.glob(f".*{TEMPORARY_SUFFIX}"):
        with suppress(OSError):
            if time.time() - file.lstat().st_mtime > _ABANDONED_SECONDS:
                file.unlink()


def read_if_present(file: Path) -> bytes | None:
    try:
        return file.read_bytes()
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return None
    except PermissionError:
        if file.is_dir():  # as Windows puts it
            return None
        raise


@contextmanager
def _staged(file: Path, pieces: Iterable[bytes], durable: bool, reserved: int = 0) -> Iterator[Path]:
    file.parent.mkdir(parents=True, exist_ok=True)
    staged = file.with_name(f".{os.urandom(6).hex()}{TEMPORARY_SUFFIX}")
    try:
        with staged.open("xb") as stream:
            if reserved and sys.platform == "linux":  # or ext4 has the rename wait for the disk
                with suppress(OSError):
                    os.posix_fallocate(stream.fileno(), 0, reserved)
            stream.writelines(pieces)
            if durable:
                stream.flush()
                os.fsync(stream.fileno())
        if not _WINDOWS:  # whose only mode, read-only, would keep us from removing the staged file
            with suppress(FileNotFoundError):
                shutil.copymode(file, staged)
        yield staged
    finally:
        staged.unlink(missing_ok=True)
