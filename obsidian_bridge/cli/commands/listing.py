"""`list`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

from typer import Option

from obsidian_bridge.cli.session import open_wiki, show
from obsidian_bridge.session.shells import quoted, users_shell

if TYPE_CHECKING:
    from rich.console import Console

    from obsidian_bridge.results.listing import PageList


def list_command(
    kinds: Annotated[
        list[str] | None,
        Option("--kinds", "--kind", metavar="KIND", help="Only this kind. Repeat for any of them."),
    ] = None,
    tags: Annotated[
        list[str] | None,
        Option("--tags", "--tag", metavar="TAG", help="Only with this tag. Repeat for all of them."),
    ] = None,
    folders: Annotated[
        list[str] | None, Option("--folders", "--folder", metavar="DIR", help="Only under this folder.")
    ] = None,
    uncited: Annotated[bool, Option("--uncited", help="Only sources that no claim cites yet.")] = False,
    orphans: Annotated[bool, Option("--orphans", help="Only pages that no other links to or cites.")] = False,
    limit: Annotated[int, Option("--limit", "-n", min=1, metavar="N")] = 100,
    cursor: Annotated[str | None, Option(metavar="PATH", help="Go on after this page.")] = None,
) -> None:
    """List the pages, by path."""
    listed = open_wiki().list(
        kinds=kinds or (),
        tags=tags or (),
        folders=folders or (),
        uncited=uncited,
        orphans=orphans,
        cursor=cursor,
        limit=limit,
    )
    show(listed, _render)


def _render(out: Console, listed: PageList) -> None:
    from obsidian_bridge.cli.terminal import table

    rows = table("Path", "Title", "Updated", "Claims")
    for page in listed.pages:
        rows.add_row(page.path, page.title, page.updated or "", str(page.claim_count))
    out.print(rows if listed.pages else "No pages.")
    if listed.next_cursor:
        cursor = quoted(listed.next_cursor, users_shell())
        out.print(f"… more with --cursor {cursor}", style="dim", soft_wrap=True)
