"""Tells a long-running process which files changed, so that it need not walk the vault."""

from __future__ import annotations

import os
import sys
import threading
import unicodedata
from pathlib import Path

from watchdog import events

from obsidian_bridge.vault.folder import STATE_FOLDER, Vault

if sys.platform == "win32":
    from obsidian_bridge.vault.windows_events import observer
elif sys.platform == "linux":
    from obsidian_bridge.vault.linux_events import observer
else:
    from watchdog.observers import Observer as observer

_CHANGES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileDeletedEvent,
    events.FileMovedEvent,
    events.DirCreatedEvent,
    events.DirDeletedEvent,
    events.DirMovedEvent,
    events.EventsLostEvent,
]
# Not every system says when its queue of events overflows, so a burst is not trusted.
_MOST_EVENTS = 4000
_FLUSH_SECONDS = 1.0
_MOST_MISSED_FLUSHES = 3


class Watcher(events.FileSystemEventHandler):
    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._prefix = f"{vault.root}{os.sep}"
        self._guard = threading.Lock()
        self._paths: set[str] = set()
        self._events = 0
        self._folders_changed = False
        self._sentinel = ""
        self._flushed = threading.Event()
        self._missed_flushes = 0
        self._observer = observer()

    def changed_paths(self) -> set[str] | None:
        """Every file changed since the last call, or None when only a walk can tell."""
        if self._missed_flushes >= _MOST_MISSED_FLUSHES:
            return None
        trusted = self._observer.is_alive() and self._flush()
        with self._guard:
            paths, self._paths = self._paths, set()
            trusted = trusted and not self._folders_changed and self._events < _MOST_EVENTS
            self._events, self._folders_changed = 0, False
        if trusted:
            return paths
        self._restart()  # a folder that was moved in has no watch on it yet
        return None

    def close(self) -> None:
        if self._observer.is_alive():
            self._observer.stop()
            self._observer.join()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        with self._guard:
            self._events += _MOST_EVENTS if isinstance(event, events.EventsLostEvent) else 1
            for absolute in filter(None, (event.src_path, event.dest_path)):
                path = os.fsdecode(absolute).removeprefix(self._prefix).replace(os.sep, "/")
                if path == self._sentinel:
                    self._flushed.set()
                elif path.startswith(".") or "/." in path:
                    continue
                elif event.is_directory:
                    self._folders_changed = True
                else:
                    self._paths |= {path, unicodedata.normalize("NFC", path)}  # as macOS's files are listed

    def _restart(self) -> None:
        self.close()
        self._observer = observer()
        try:
            self._vault.local_dir.stat()  # the sentinel's folder must be there to be watched
            self._observer.schedule(self, str(self._vault.root), recursive=True, event_filter=_CHANGES)
            self._observer.start()
        except OSError:  # out of watches, or a vault that cannot be written
            self._missed_flushes = _MOST_MISSED_FLUSHES

    def _flush(self) -> bool:
        """Events come in order, so once our own file is reported, every earlier change has been."""
        with self._guard:
            self._sentinel = f"{STATE_FOLDER}/local/flush-{os.urandom(6).hex()}"
            self._flushed.clear()
        sentinel = Path(self._prefix + self._sentinel)
        try:
            sentinel.touch()
            sentinel.unlink()
            flushed = self._flushed.wait(_FLUSH_SECONDS)
        except OSError:
            flushed = False
        self._missed_flushes = 0 if flushed else self._missed_flushes + 1
        return flushed
