"""Keeps syncing: soon after an edit, never while the person is typing, and at an interval."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from obsidian_bridge.changes.gate import Gate
from obsidian_bridge.errors import WikiError, as_wiki_error
from obsidian_bridge.index.catalogue import Stamp
from obsidian_bridge.operations.sync import sync
from obsidian_bridge.results.base import Result
from obsidian_bridge.results.sync import SyncResult
from obsidian_bridge.session.calls import Calls
from obsidian_bridge.session.context import Context

_LONGEST_TICK_SECONDS = 1.0


@dataclass(kw_only=True)
class _Look(Result):
    stamp: Stamp
    typing: bool


def watch(
    ctx: Context, calls: Calls, report: Callable[[SyncResult | WikiError], None], stop: threading.Event
) -> None:
    seen = calls.read(_look, None).stamp  # with no vault at all, fail now rather than for ever
    due = quiet_at = time.monotonic()
    while not stop.is_set():
        settings = ctx.settings.sync
        try:
            look, now = calls.read(_look, seen), time.monotonic()
            if look.stamp != seen:
                seen, due = look.stamp, min(due, now + settings.quiet_seconds)
                if look.typing:
                    quiet_at = now + settings.quiet_seconds
            if now >= max(due, quiet_at):
                due = now + settings.interval_seconds
                report(calls.read(_sync_and_dream))
        except Exception as error:  # whatever went wrong, the next round may go right
            report(as_wiki_error(error))
            stop.wait(settings.quiet_seconds)
        stop.wait(min(_LONGEST_TICK_SECONDS, settings.quiet_seconds / 4))


def _look(ctx: Context, seen: Stamp | None) -> _Look:
    """An agent's write changes the vault too, but is committed already and need not hold a sync back."""
    ctx.repo.require()
    stamp = ctx.catalogue.stamp
    return _Look(stamp=stamp, typing=stamp != seen and bool(Gate(ctx).passed))


def _sync_and_dream(ctx: Context) -> SyncResult:
    if ctx.settings.dreaming.enabled:
        from obsidian_bridge.operations.dream import dream_if_due

        with ctx.optional("The daily dream did not run"):
            dream_if_due(ctx)
    return sync(ctx)
