"""`get`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from obsidian_bridge.cli.session import open_wiki, show

if TYPE_CHECKING:
    from rich.console import Console

    from obsidian_bridge.results.pages import PageResult


@click.command("get")
@click.argument("lookup")
@click.option(
    "--from", "from_line", type=click.IntRange(1), default=1, metavar="N", help="First line of the body."
)
@click.option("--lines", type=click.IntRange(1), metavar="N", help="How many lines.")
@click.option("--as-of", metavar="DATE_OR_COMMIT", help="The page as it was then.")
@click.option("--corpus", type=click.Choice(["wiki", "memory", "all"]), help="Where to look.")
@click.option(
    "--backend", hidden=True, expose_value=False
)  # OpenClaw's; a page is always read from the vault
def get_command(lookup: str, **options: Any) -> None:
    """Show a page with its claims and backlinks.

    LOOKUP is the page's id, path, title or alias, or the id of one of its claims.
    """
    show(open_wiki().get(lookup, **options), render_page)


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
