"""`search` and `related`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from obsidian_bridge.cli.session import open_wiki, show

if TYPE_CHECKING:
    from rich.console import Console

    from obsidian_bridge.results.search import SearchHit, SearchResults

_MODES = ["auto", "find-person", "route-question", "source-evidence", "raw-claim"]
_max_results = click.option(
    "--max-results", "-n", type=click.IntRange(1), default=10, metavar="N", show_default=True
)


@click.command("search")
@click.argument("query", nargs=-1, required=True)
@_max_results
@click.option("--offset", type=click.IntRange(0), default=0, metavar="N", help="Skip this many results.")
@click.option("--corpus", type=click.Choice(["wiki", "memory", "all"]), help="Where to look.")
@click.option("--mode", type=click.Choice(_MODES), default="auto", help="What kind of answer to favour.")
@click.option("--backend", metavar="NAME", help="builtin, qmd or honcho.")
@click.option(
    "--kind", multiple=True, metavar="KIND", help="Only pages of this kind. Repeat for any of them."
)
@click.option("--tag", multiple=True, metavar="TAG", help="Only pages with this tag. Repeat for all of them.")
@click.option("--folder", multiple=True, metavar="DIR", help="Only pages under this folder.")
@click.option("--status", multiple=True, metavar="STATUS", help="Only claims or pages with this status.")
@click.option("--since", metavar="DATE", help="Dated then or later: 2026-04-01, 2026-04, 30d.")
@click.option("--until", metavar="DATE", help="Dated then or earlier.")
@click.option("--min-confidence", metavar="X", help="At least this confident: 0.8 or 80%.")
@click.option("--rerank/--no-rerank", default=None, help="Reorder the best with a cross-encoder.")
@click.option("--explain", is_flag=True, help="Show the parts of each score.")
def search_command(query: tuple[str, ...], min_confidence: str | None, **options: Any) -> None:
    """Find pages and claims by their words and their meaning.

    QUERY is plain text, in any language. Words in double quotes must stand together:
    '"error budget" policy'. Put -- before a query that starts with a dash.
    """
    from obsidian_bridge.pages.values import read_confidence
    from obsidian_bridge.results.search import SearchFilters

    filters = SearchFilters(
        kinds=options.pop("kind"),
        tags=options.pop("tag"),
        folders=options.pop("folder"),
        statuses=options.pop("status"),
        since=options.pop("since"),
        until=options.pop("until"),
        min_confidence=None if min_confidence is None else read_confidence(min_confidence),
    )
    show(open_wiki().search(" ".join(query), filters=filters, **options), render_results)


@click.command("related")
@click.argument("lookup")
@_max_results
def related_command(lookup: str, max_results: int) -> None:
    """Find the pages most like a given one."""
    show(open_wiki().related(lookup, max_results=max_results), render_results)


def render_results(out: Console, found: SearchResults) -> None:
    for typed, term in (found.corrected or {}).items():
        out.print(f"No page has “{typed}”; showing “{term}”.\n", style="yellow")
    for hit in found.results:
        _render_hit(out, hit)
    if not found.results:
        out.print("Nothing found.")
    elif found.next_offset is not None:
        out.print(f"… more with --offset {found.next_offset}", style="dim")


def _render_hit(out: Console, hit: SearchHit) -> None:
    from rich.padding import Padding
    from rich.text import Text

    from obsidian_bridge.cli.terminal import claim_summary

    title = f"{hit.title} › {hit.heading}" if hit.heading else hit.title
    corpus = "" if hit.corpus == "wiki" else f"{hit.corpus} · "
    place = f"  {corpus}{hit.path}:{hit.start_line} · {hit.score:.2f}"
    out.print(Text.assemble((title, "bold cyan"), (place, "dim")), soft_wrap=True)
    lines = [Text(hit.snippet)]
    for start, end in hit.highlights:
        lines[0].stylize("bold yellow", start, end)
    if hit.claim:
        lines.append(claim_summary(hit.claim))
    if hit.explain:
        lines.append(Text(" · ".join(f"{name} {value:.2f}" for name, value in hit.explain.items()), "dim"))
    for line in lines:
        out.print(Padding(line, (0, 0, 0, 2), expand=False))
    out.print()
