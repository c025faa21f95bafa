"""`sync` with no option of its own, as a hotkey or a timer starts it.

Typer loads pydantic to read any arguments, which is a sixth of such a run.
"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from obsidian_bridge.cli.session import Session


def read_plain_sync(arguments: Sequence[str]) -> Session | None:
    """None for anything else, which is then typer's to read or to refuse."""
    session, commands, words = Session(), [], iter(arguments)
    for word in words:
        if word == "--json":
            session.json = True
        elif word != "--vault":
            commands.append(word)
        elif folder := next(words, ""):
            session.vault = Path(folder)
        else:
            return None
    return session if commands == ["sync"] else None
