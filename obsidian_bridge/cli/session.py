"""What one run of the command shares: its global options, its vault, and how it prints."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from obsidian_bridge.errors import WikiError
from obsidian_bridge.results.base import Result

if TYPE_CHECKING:
    from rich.console import Console

    from obsidian_bridge.wiki import Wiki

R = TypeVar("R", bound=Result)


@dataclass
class Session:
    vault: Path | None = None
    config: Path | None = None
    agent: str | None = None
    json: bool = False
    opened: ExitStack = field(default_factory=ExitStack)

    @contextmanager
    def running(self) -> Iterator[None]:
        """Within it, this is `session()`. At its end, what the command opened is closed."""
        with self.opened:
            self.opened.callback(_current.reset, _current.set(self))
            yield


_current: ContextVar[Session] = ContextVar("session")


def session() -> Session:
    return _current.get()


def open_wiki(vault: Path | None = None, **options: Any) -> Wiki:
    """The vault that the global options name, closed when the command ends."""
    from obsidian_bridge.cli.progress_bar import ProgressBar
    from obsidian_bridge.wiki import Wiki

    chosen, bar = session(), ProgressBar()
    chosen.opened.callback(bar.close)
    options = {"config": chosen.config, "agent": chosen.agent, "progress": bar, **options}
    return chosen.opened.enter_context(Wiki(vault or chosen.vault, **options))


def show(result: R, render: Callable[[Console, R], None]) -> None:
    """Print the result as JSON, or through `render` with its warnings after it."""
    if session().json:
        print_json(result.to_json())
        return
    from obsidian_bridge.cli.terminal import console, harmless

    result = harmless(result)
    render(console(), result)
    for warning in result.warnings:
        console(stderr=True).print(f"Warning: {warning}", style="yellow", soft_wrap=True)


def show_error(error: WikiError, as_json: bool) -> None:
    if as_json:
        print_json(
            {"error": {"code": error.code, "message": error.message, "hint": error.hint}, "warnings": []}
        )
        return
    from obsidian_bridge.cli.terminal import console, harmless

    console(stderr=True).print(harmless(" ".join(f"Error: {error}".split())), style="red", soft_wrap=True)


def print_json(data: dict[str, Any]) -> None:
    sys.stdout.write(json.dumps(data, ensure_ascii=False) + "\n")
    sys.stdout.flush()
