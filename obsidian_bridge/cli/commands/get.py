"""`get`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from obsidian_bridge.cli.session import open_wiki, show

if TYPE_CHECKING:
    from rich.console import Console

    from obsidian_bridge.results.pages import PageResult


def get_command(
    lookup: str,
    from_line: Annotated[
        int, Option("--from", min=1, show_default=False, metavar="N", help="First line of the body.")
    ] = 1,
    lines: Annotated[int | None, Option(min=1, metavar="N", help="How many lines.")] = None,
    as_of: Annotated[str | None, Option(metavar="DATE_OR_COMMIT", help="The page as it was then.")] = None,
    corpus: Annotated[Literal["wiki", "memory", "all"] | None, Option(help="Where to look.")] = None,
    backend: Annotated[
        str | None, Option(hidden=True)
    ] = None,  # OpenClaw's; a page is always read from the vault
) -> None:
    """Show a page with its claims and backlinks.

    LOOKUP is the page's id, path, title or alias, or the id of one of its claims.
    """
    show(open_wiki().get(lookup, from_line=from_line, lines=lines, as_of=as_of, corpus=corpus), render_page)


def render_page(out: Console, page: PageResult) -> None:
    from rich.text import Text

    from obsidian_bridge.cli.terminal import claim_summary

    when = f"as of {page.as_of[:7]}" if page.as_of else f"revision {page.revision}"
    out.print(
        Text.assemble((page.title, "bold"), (f"  {page.id} · {page.path} · {when}", "dim")), soft_wrap=True
    )
    out.print(f"\n{page.content.strip(chr(10))}", soft_wrap=True)
    if page.truncated:
        out.print(f"… go on with --from {page.from_line + page.line_count}", style="dim")
    if page.claims:
        out.print("\nClaims", style="bold")
    for claim in page.claims:
        out.print(
            f"• {claim.text}", style="reverse" if claim.id == page.matched_claim_id else "", soft_wrap=True
        )
        out.print(Text("  ") + claim_summary(claim), soft_wrap=True)
    if page.backlinks:
        out.print("\nLinked from", style="bold")
    for link in page.backlinks:
        out.print(Text.assemble(f"• {link.title}", (f"  {link.path}", "dim")), soft_wrap=True)
