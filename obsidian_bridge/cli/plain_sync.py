"""`sync` with no option of its own, as a hotkey or a timer starts it.

It does without typer, which with pydantic would take a sixth of such a run.
"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from obsidian_bridge.cli.session import Session, open_wiki, show

if TYPE_CHECKING:
    from rich.console import Console

    from obsidian_bridge.results.sync import SyncResult

_MOST_CONTRADICTIONS = 5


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


def run_plain_sync() -> int:
    show(open_wiki().sync(), render_sync)
    return 0


def render_sync(out: Console, result: SyncResult) -> None:
    for commit in result.commits:
        out.print(f"{commit.commit[:7]} {commit.subject}", soft_wrap=True)
    for conflict in result.conflicts:
        out.print(
            f"Conflict: {conflict.path}:{conflict.line} {conflict.message}", style="yellow", soft_wrap=True
        )
    for pair in result.contradictions[:_MOST_CONTRADICTIONS]:
        line = f"Contradiction: {pair.a_path}#{pair.a} and {pair.b_path}#{pair.b}: {pair.reason}"
        out.print(line, style="yellow", soft_wrap=True)
    if count := len(result.contradictions):
        out.print(f"New contradictions: {count:,}. Run `obsidian-bridge review`.", style="yellow")
    if result.restored:
        out.print(f"Files restored from Git: {len(result.restored)}.")
    done = [name for name in ("committed", "pulled", "pushed") if getattr(result, name)]
    summary = ", ".join(done).capitalize() or ("Nothing to commit" if result.held else "Up to date")
    summary += f". Held back: {len(result.held)}" if result.held else ""
    out.print(f"{summary}. Pages: {result.pages}. Claims: {result.claims}.", style="green")
