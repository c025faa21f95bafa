"""`history` and `diff`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from obsidian_bridge.cli.session import open_wiki, show

if TYPE_CHECKING:
    from rich.console import Console

    from obsidian_bridge.results.history import BeliefChanges, HistoryResult


def history_command(
    lookup: Annotated[str | None, Argument()] = None,
    since: Annotated[
        str | None, Option(metavar="DATE_OR_COMMIT", help="Such as 2026-04-01, March or '2 weeks ago'.")
    ] = None,
    actor: Annotated[str | None, Option(metavar="NAME", help="Only this writer's changes.")] = None,
    limit: Annotated[
        int, Option("--limit", "-n", min=1, show_default=False, metavar="N", help="How many. Default 50.")
    ] = 50,
    offset: Annotated[int, Option(min=0, show_default=False, metavar="N", help="Skip the newest N.")] = 0,
) -> None:
    """Show who changed what, when and why.

    LOOKUP is a page or a claim's id, even one that is deleted or retracted. Without it: the whole vault.
    """
    show(open_wiki().history(lookup, since=since, actor=actor, limit=limit, offset=offset), _render_history)


def diff_command(
    since: str,
    until: Annotated[str | None, Argument()] = None,
    lookup: Annotated[str | None, Option("--of", metavar="LOOKUP", help="Only this page or claim.")] = None,
    actor: Annotated[str | None, Option(metavar="NAME", help="Only claims that this writer changed.")] = None,
) -> None:
    """Show what changed in the vault's beliefs.

    SINCE and UNTIL are dates or commits; UNTIL is the last commit unless given. `diff March March`
    covers that month.
    """
    show(open_wiki().belief_changes(since, until, lookup=lookup, actor=actor), _render_diff)


def _render_history(out: Console, result: HistoryResult) -> None:
    from obsidian_bridge.cli.history_view import render_history

    render_history(out, result)


def _render_diff(out: Console, result: BeliefChanges) -> None:
    from obsidian_bridge.cli.history_view import render_belief_changes

    render_belief_changes(out, result)
