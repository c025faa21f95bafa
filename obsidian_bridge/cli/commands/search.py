"""`search` and `related`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from obsidian_bridge.cli.session import open_wiki, show

if TYPE_CHECKING:
    from rich.console import Console

    from obsidian_bridge.results.search import SearchHit, SearchResults

_Mode = Literal["auto", "find-person", "route-question", "source-evidence", "raw-claim"]
_MaxResults = Annotated[int, Option("--max-results", "-n", min=1, metavar="N")]


def search_command(
    query: list[str],
    max_results: _MaxResults = 10,
    offset: Annotated[
        int, Option(min=0, show_default=False, metavar="N", help="Skip this many results.")
    ] = 0,
    corpus: Annotated[Literal["wiki", "memory", "all"] | None, Option(help="Where to look.")] = None,
    mode: Annotated[_Mode, Option(show_default=False, help="What kind of answer to favour.")] = "auto",
    backend: Annotated[str | None, Option(metavar="NAME", help="builtin, qmd or honcho.")] = None,
    kind: Annotated[
        list[str] | None, Option(metavar="KIND", help="Only pages of this kind. Repeat for any of them.")
    ] = None,
    tag: Annotated[
        list[str] | None, Option(metavar="TAG", help="Only pages with this tag. Repeat for all of them.")
    ] = None,
    folder: Annotated[list[str] | None, Option(metavar="DIR", help="Only pages under this folder.")] = None,
    status: Annotated[
        list[str] | None, Option(metavar="STATUS", help="Only claims or pages with this status.")
    ] = None,
    since: Annotated[
        str | None, Option(metavar="DATE", help="Dated then or later: 2026-04-01, 2026-04, 30d.")
    ] = None,
    until: Annotated[str | None, Option(metavar="DATE", help="Dated then or earlier.")] = None,
    at: Annotated[
        str | None, Option(metavar="DATE", help="Only claims that were true then: 2022, 2022-03.")
    ] = None,
    min_confidence: Annotated[
        str | None, Option(metavar="X", help="At least this confident: 0.8 or 80%.")
    ] = None,
    rerank: Annotated[bool | None, Option(help="Reorder the best with a cross-encoder.")] = None,
    explain: Annotated[bool, Option("--explain", help="Show the parts of each score.")] = False,
) -> None:
    """Find pages and claims by their words and their meaning.

    QUERY is plain text, in any language. Words in double quotes must stand together:
    '"error budget" policy'. Put -- before a query that starts with a dash.
    """
    from obsidian_bridge.pages.values import read_confidence
    from obsidian_bridge.results.search import SearchFilters

    filters = SearchFilters(
        kinds=tuple(kind or ()),
        tags=tuple(tag or ()),
        folders=tuple(folder or ()),
        statuses=tuple(status or ()),
        since=since,
        until=until,
        min_confidence=None if min_confidence is None else read_confidence(min_confidence),
    )
    found = open_wiki().search(
        " ".join(query),
        filters=filters,
        max_results=max_results,
        offset=offset,
        corpus=corpus,
        mode=mode,
        backend=backend,
        rerank=rerank,
        explain=explain,
        at=at,
    )
    show(found, render_results)


def related_command(lookup: str, max_results: _MaxResults = 10) -> None:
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
