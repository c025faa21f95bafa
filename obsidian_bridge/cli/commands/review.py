"""`review`."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Annotated

from typer import Option

from obsidian_bridge.cli.session import open_wiki, session, show
from obsidian_bridge.errors import UsageError

if TYPE_CHECKING:
    from rich.console import Console

    from obsidian_bridge.results.lint import ReviewQueue


def review_command(
    note: Annotated[bool, Option("--note", help="List it all in Review.md, to tick in Obsidian.")] = False,
) -> None:
    """Settle proposals, disputes and stale claims, one key each.

    Each decision is a commit, which `apply revert` takes back. --json lists what waits, and asks nothing.
    """
    asking = not (session().json or note)
    if asking and not (sys.stdin.isatty() and sys.stdout.isatty()):
        hint = "Use `review --note` to tick in Obsidian, or `review --json` and `apply`."
        raise UsageError("no-terminal", "`review` asks questions, so it needs a terminal.", hint)
    wiki = open_wiki()
    queue = wiki.review_note() if note else wiki.review_queue()
    show(queue, _render)
    if asking and (queue.proposals or queue.disputes or queue.claims):
        from obsidian_bridge.cli.reviewer import Reviewer

        Reviewer(wiki).walk(queue)


def _render(out: Console, queue: ReviewQueue) -> None:
    from obsidian_bridge.changes.message import counted

    if queue.proposals or queue.disputes or queue.claims:
        others = len(queue.disputes) + len(queue.claims) - queue.dispute_count
        proposals = f"{counted(len(queue.proposals), 'proposal')}, " if queue.proposals else ""
        out.print(
            f"To review: {proposals}{counted(queue.dispute_count, 'dispute')}, {counted(others, 'claim')}."
        )
    else:
        out.print("Nothing waits for review.", style="green")
    if queue.note:
        out.print(f"Tick your answers in {queue.note}; each `sync` carries them out and renews the list.")
