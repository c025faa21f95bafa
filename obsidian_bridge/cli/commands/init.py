"""`init`."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from obsidian_bridge.cli.session import open_wiki, show
from obsidian_bridge.session.shells import for_user

if TYPE_CHECKING:
    from rich.console import Console

    from obsidian_bridge.results.sync import InitResult


def init_command(
    folder: Annotated[Path | None, Argument(metavar="[DIR]")] = None,
    url: Annotated[
        str | None, Option("--from", metavar="URL", help="Clone an existing vault from this Git remote.")
    ] = None,
    mode: Annotated[
        Literal["isolated", "bridge"] | None, Option(help="Whether this device mirrors an agent's memory.")
    ] = None,
    render_mode: Annotated[
        Literal["obsidian", "plain"] | None, Option(help="Wikilinks, or plain Markdown.")
    ] = None,
) -> None:
    """Make a new vault, or adopt an Obsidian or OpenClaw one.

    Your notes are never rewritten, and it is safe to repeat.
    """
    show(
        open_wiki(folder).init(url=url, mode=mode, render_mode=render_mode),
        partial(render_init, cloned=bool(url)),
    )


def render_init(out: Console, result: InitResult, cloned: bool = False) -> None:
    is_new_here = result.created or (cloned and result.changed)
    state = "Set up" if is_new_here else "Updated" if result.changed else "Nothing to add to"
    out.print(
        f"{state} the vault at {result.vault_path}. Pages: {result.pages}.", style="green", soft_wrap=True
    )
    if is_new_here:
        out.print("Open that folder in Obsidian, and run this after you edit:")
        out.print(f"  {for_user('obsidian-bridge', '--vault', result.vault_path, 'sync')}", soft_wrap=True)
