"""Lets a caller who has given up stop a write that has not begun to land."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from obsidian_bridge.errors import WikiError

_signal: ContextVar[threading.Event | None] = ContextVar("cancelled", default=None)


@contextmanager
def cancellable() -> Iterator[None]:
    """Leaving this block, as a cancelled task does, calls off the work that it handed to a thread."""
    signal = threading.Event()
    token = _signal.set(signal)
    try:
        yield
    finally:
        signal.set()
        _signal.reset(token)


def is_cancelled() -> bool:
    signal = _signal.get()
    return signal is not None and signal.is_set()


def require_not_cancelled() -> None:
    if is_cancelled():
        raise WikiError("cancelled", "The call was cancelled, and nothing was changed.", "Send it again.")
