"""`sync`, and the `merge-driver` that Git calls."""

from __future__ import annotations

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, echo

from obsidian_bridge.cli.plain_sync import render_sync
from obsidian_bridge.cli.session import open_wiki, session, show, show_error
from obsidian_bridge.errors import UsageError, WikiError

if TYPE_CHECKING:
    from obsidian_bridge.results.sync import SyncResult


def sync_command(
    watch: Annotated[
        bool, Option("--watch", help="Keep syncing until stopped. With --json, one object a line.")
    ] = False,
    allow: Annotated[
        list[str] | None,
        Option(metavar="PATH...", help="Let these held files or folders through."),
    ] = None,
    restore: Annotated[bool, Option("--restore", help="Bring held deletions back from Git.")] = False,
    more: Annotated[
        list[str] | None, Argument(hidden=True, metavar="PATH...")
    ] = None,  # an option takes one value
) -> None:
    """Commit your edits, exchange them with the remote, and index."""
    if more and not allow:
        raise UsageError("usage", f"`{more[0]}` follows no option.", "Put --allow before the paths.")
    if allow or restore or not watch:
        show(open_wiki().sync(allow=[*(allow or ()), *(more or ())], restore=restore), render_sync)
    if watch:
        with stop_on_signal() as stop:
            keep_syncing(stop)


def merge_driver_command(files: tuple[Path, Path, Path, Path]) -> None:
    """Merge one page for Git: BASE OURS THEIRS PATH."""
    from obsidian_bridge.operations.merge_file import merge_file

    for conflict in merge_file(*files):
        echo(conflict, err=True)


@contextmanager
def stop_on_signal() -> Iterator[threading.Event]:
    """Ctrl+C sets the event instead of interrupting, so the work under way is finished first."""
    stop = threading.Event()
    before = {each: signal.signal(each, lambda *_: stop.set()) for each in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def keep_syncing(stop: threading.Event) -> None:
    last: object = None

    def report(outcome: SyncResult | WikiError) -> None:
        """Says what is new, so a night offline is one line."""
        nonlocal last
        previous, last = last, str(outcome) if isinstance(outcome, WikiError) else outcome.warnings
        if isinstance(outcome, WikiError):
            if last != previous:
                show_error(outcome, session().json)
        elif (
            outcome.committed
            or outcome.pulled
            or outcome.pushed
            or outcome.contradictions
            or last != previous
        ):
            show(outcome, render_sync)

    open_wiki(watch=True).watch(report, stop)
