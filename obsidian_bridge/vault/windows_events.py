"""File events on Windows, without a look into dot-folders.

watchdog's own emitter opens each changed file to see whether it is a folder. Windows will not replace
an open file, so that makes Tantivy's writes fail, and Git's wait.
"""

from __future__ import annotations

from pathlib import Path

from watchdog import events
from watchdog.observers import winapi
from watchdog.observers.api import BaseObserver, EventEmitter

_GATHER_SECONDS = 0.01  # events are reported after this long, and every answer waits for that
_NOT_READS = winapi.WATCHDOG_FILE_NOTIFY_FLAGS & ~winapi.FILE_NOTIFY_CHANGE_LAST_ACCESS


def observer() -> BaseObserver:
    return BaseObserver(_Emitter, timeout=_GATHER_SECONDS)


class _Emitter(EventEmitter):
    def on_thread_start(self) -> None:
        self._reader = winapi.DirectoryChangeReader(self.watch.path, recursive=True, notify_filter=_NOT_READS)
        self._reader.start()

    def on_thread_stop(self) -> None:
        self._reader.stop()

    def queue_events(self, timeout: float) -> None:
        for event in self._reader.get_events(timeout):
            file = Path(self.watch.path, event.src_path)
            if event.is_overflow or event.is_removed_self:
                self.queue_event(events.EventsLostEvent(self.watch.path))
            elif "\\." in f"\\{event.src_path}" or not file.is_dir():
                self.queue_event(events.FileModifiedEvent(str(file)))
            elif event.is_added or event.is_renamed_new:
                self.queue_event(events.DirCreatedEvent(str(file)))
