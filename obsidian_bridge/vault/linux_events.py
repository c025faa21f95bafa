"""File events on Linux, without those of Git's folder and the cache.

Every block that Git or SQLite writes there would be an event to handle in Python, and in a large vault
a few commits would pass for a burst.
"""

from __future__ import annotations

import errno
import os
from typing import Any

from watchdog.observers.api import BaseObserver
from watchdog.observers.inotify import InotifyEmitter
from watchdog.observers.inotify_c import InotifyFD, WatchDescriptor

from obsidian_bridge.vault.folder import STATE_FOLDER

# Not every dot-folder: a move into an unwatched one, such as `.trash`, is reported half a second late.
_UNWATCHED = (b"/.git/", os.fsencode(f"/{STATE_FOLDER}/cache/"))


def observer() -> BaseObserver:
    return BaseObserver(_Emitter)


class _Watches(InotifyFD):
    def __init__(self, root: str) -> None:
        super().__init__()
        self._root = os.fsencode(root)

    def add_callback(self, path: bytes, *arguments: Any, **options: Any) -> WatchDescriptor:
        if (path.removeprefix(self._root) + b"/").startswith(_UNWATCHED):
            raise OSError(errno.EACCES, "not watched")  # watchdog passes over a folder that it may not read
        return super().add_callback(path, *arguments, **options)


class _Emitter(InotifyEmitter):
    def __init__(self, queue: Any, watch: Any, **options: Any) -> None:
        self._watches = _Watches(watch.path)
        self._watches.start()
        super().__init__(queue, watch, inotify_fd=self._watches, **options)

    def on_thread_stop(self) -> None:
        super().on_thread_stop()
        self._watches.stop()
        self._watches.join()
