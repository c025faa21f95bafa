"""`dashboard`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from obsidian_bridge.cli.session import open_wiki, show

if TYPE_CHECKING:
    from rich.console import Console

    from obsidian_bridge.results.lint import DashboardResult

_BAR_WIDTH = 30
_AREAS_SHOWN = 8


def dashboard_command(
    html: Annotated[
        Path | None, Option(metavar="FILE", help="Also write one self-contained page with charts.")
    ] = None,
) -> None:
    """Show how fresh, sure and well sourced the claims are."""
    show(open_wiki().dashboard(html=html), _render)


def _render(out: Console, result: DashboardResult) -> None:
    from obsidian_bridge.cli.terminal import facts, table

    stale, undated = result.freshness["stale"], result.freshness["unknown"]
    unsourced = result.provenance["missing"] + result.provenance["none"]
    rows = [
        ("Pages", f"{result.pages:,}"),
        ("Claims", f"{result.claims:,}" + (f", {undated:,} of them undated" if undated else "")),
        ("Stale", f"{stale:,} older than {result.staleness_threshold_days} days"),
        ("Disputes", f"{result.disputes:,}"),
        ("Open questions", f"{result.open_questions:,}"),
        ("Low confidence", f"{result.low_confidence:,}"),
        ("Without a source", f"{unsourced:,}"),
    ]
    out.print(facts(rows))
    _render_ages(out, result)
    if result.areas:
        areas = table("Most in need of review", "Stale", "Disputed", "Claims")
        for area in result.areas[:_AREAS_SHOWN]:
            areas.add_row(area.name, f"{area.stale:,}", f"{area.disputed:,}", f"{area.claims:,}")
        out.print("", areas, "")
        out.print("`review` walks through the disputes and stale claims.", style="dim")
    if result.reports:
        out.print("In Obsidian, the dashboards are in reports/.", style="dim")
    if result.html_path:
        out.print(f"Wrote {result.html_path}", soft_wrap=True)


def _render_ages(out: Console, result: DashboardResult) -> None:
    from rich.text import Text

    from obsidian_bridge.cli.terminal import table

    if highest := max(band.claims for band in result.ages):
        ages = table("Age in days", "Claims", "")
        for band in result.ages:
            length = -(-band.claims * _BAR_WIDTH // highest)  # rounded up, so that one claim shows
            ages.add_row(
                band.label, f"{band.claims:,}", Text("█" * length, "yellow" if band.stale else "green")
            )
        out.print("", ages)
