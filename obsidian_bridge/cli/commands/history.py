"""`history` and `diff`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from obsidian_bridge.cli.session import open_wiki, show

if TYPE_CHECKING:
    from rich.console import Console

    from obsidian_bridge.results.history import BeliefChanges, HistoryResult


@click.command("history")
@click.argument("lookup", required=False)
@click.option("--since", metavar="DATE_OR_COMMIT", help="Such as 2026-04-01, March or '2 weeks ago'.")
@click.option("--actor", metavar="NAME", help="Only this writer's changes.")
@click.option("--limit", "-n", type=click.IntRange(1), default=50, metavar="N", help="How many. Default 50.")
@click.option("--offset", type=click.IntRange(0), default=0, metavar="N", help="Skip the newest N.")
def history_command(lookup: str | None, **options: Any) -> None:
    """Show who changed what, when and why.

    LOOKUP is a page or a claim's id, even one that is deleted or retracted. Without it: the whole vault.
    """
    show(open_wiki().history(lookup, **options), _render_history)


@click.command("diff")
@click.argument("since")
@click.argument("until", required=False)
@click.option("--of", "lookup", metavar="LOOKUP", help="Only this page or claim.")
def diff_command(since: str, until: str | None, lookup: str | None) -> None:
    """Show what changed in the vault's beliefs.

    SINCE and UNTIL are dates or commits; UNTIL is the last commit unless given. `diff March March`
    covers that month.
    """
    show(open_wiki().belief_changes(since, until, lookup=lookup), _render_diff)


def _render_history(out: Console, result: HistoryResult) -> None:
    from obsidian_bridge.cli.history_view import render_history

    render_history(out, result)


def _render_diff(out: Console, result: BeliefChanges) -> None:
    from obsidian_bridge.cli.history_view import render_belief_changes

    render_belief_changes(out, result)
