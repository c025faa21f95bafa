"""Keeps the dashboards in `reports/` current, and sums them up."""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING
from zlib import crc32

import msgspec

from obsidian_bridge.errors import UsageError
from obsidian_bridge.index.catalogue import Stamp
from obsidian_bridge.lint.cache import code_checksum
from obsidian_bridge.lint.dismissals import dismissed_paths
from obsidian_bridge.lint.dispute_records import record_paths
from obsidian_bridge.lint.verdicts import verdicts_version
from obsidian_bridge.reports.outlines import is_only_prose, outlines_version, save_outlines
from obsidian_bridge.results.lint import DashboardResult
from obsidian_bridge.session.context import Context
from obsidian_bridge.vault.atomic import write_atomic

if TYPE_CHECKING:
    from obsidian_bridge.reports.health import Health

_STATE_KEY = "dashboards-shown"


class _Shown(msgspec.Struct):
    """What the dashboards were last made from."""

    stamp: Stamp | None
    head: str | None
    basis: str


def dashboard(ctx: Context, *, html: Path | None) -> DashboardResult:
    from obsidian_bridge.reports.files import current_reports
    from obsidian_bridge.reports.health import Health

    file = _html_file(ctx, html) if html else None
    health = Health(ctx)
    with ctx.optional("The dashboards were not refreshed"):
        refresh_dashboards(ctx, health=health)
    if file:
        from obsidian_bridge.reports.html import html_page

        write_atomic(file, html_page(ctx, health).encode(errors="replace"))
    statuses = Counter[str](claim.status for claim in health.claims)
    return DashboardResult(
        pages=len(health.pages),
        claims=len(health.claims),
        statuses={status: statuses[status] for status in ("active", "contested", "resolved", "stale")},
        freshness=health.freshness,
        staleness_threshold_days=health.threshold_days,
        ages=health.age_bands,
        areas=health.areas,
        disputes=health.dispute_count,
        open_questions=len(health.questions),
        low_confidence=len(health.low_confidence),
        provenance=health.provenance,
        reports=list(current_reports(ctx).values()) if _keeps_dashboards(ctx) else [],
        html_path=str(file) if file else None,
    )


def refresh_dashboards(
    ctx: Context, *, quick: bool = False, commit: bool = False, health: Health | None = None
) -> str | None:
    """`quick` leaves the backlog of claims uncompared, and the dashboard of contradictions says so.

    Reports that Git tracks change only with `commit`, which does nothing without one, and returns the commit.
    """
    if not _keeps_dashboards(ctx):
        return None
    inputs, head = _inputs(ctx), ctx.repo.head() if ctx.repo.exists else None

    def basis() -> str:
        return ascii((inputs, verdicts_version(ctx), outlines_version(ctx)))

    shown = msgspec.json.decode(ctx.catalogue.recall(_STATE_KEY) or b"null", type=_Shown | None)
    since = shown.stamp if shown and shown.basis == basis() else None
    if shown and (since, shown.head) == (ctx.catalogue.stamp, head):
        return None

    from obsidian_bridge.reports.files import (
        commit_reports,
        tracks_a_report,
        warn_of_reports_left,
        write_reports,
    )
    from obsidian_bridge.reports.recent import recent_dashboard

    if commit and not tracks_a_report(ctx):
        return None
    facts = None
    if since and is_only_prose(ctx, changes := ctx.catalogue.changes_since(since)):
        blocks, read_at = recent_dashboard(ctx), changes.stamp
    else:
        from obsidian_bridge.reports.dashboards import all_dashboards
        from obsidian_bridge.reports.health import Health

        health = health or Health(ctx, quick=quick)
        blocks, facts = all_dashboards(ctx, health), health.facts
    written = write_reports(ctx, blocks)
    made = commit_reports(ctx, written) if commit and written.tracked else None
    warn_of_reports_left(ctx, written)
    if len(written.current) + len(written.own_notes) >= len(blocks):
        if facts:
            save_outlines(ctx, facts, written.changed)
        reached = _reached(ctx, facts.stamp if facts else read_at, written.changed)
        ctx.catalogue.remember(_STATE_KEY, msgspec.json.encode(_Shown(reached, head, basis())))
    return made


def may_write_reports(ctx: Context) -> bool:
    """The reports are the owner's, so a view with folders hidden must not replace them."""
    return not ctx.policy.hides_any and ctx.policy.may_write("reports/lint.md")


def _keeps_dashboards(ctx: Context) -> bool:
    return ctx.settings.dashboard.enabled and may_write_reports(ctx)


def _inputs(ctx: Context) -> str:
    """All that the dashboards depend on besides the files in the catalogue and the last commit."""
    rulings = crc32(ascii(sorted(dismissed_paths(ctx.vault) | record_paths(ctx.vault))).encode())
    settings = (ctx.settings.lint, ctx.settings.vault.render_mode)
    return ascii((ctx.today(), rulings, settings, code_checksum()))


def _reached(ctx: Context, read_at: Stamp | None, own_writes: list[str]) -> Stamp | None:
    """The catalogue's stamp, if nothing but our own reports has changed since the pages were read."""
    changes = ctx.catalogue.changes_since(read_at)
    is_level = not changes.from_scratch and not changes.removed and set(changes.changed) <= set(own_writes)
    return changes.stamp if is_level else None


def _html_file(ctx: Context, given: Path) -> Path:
    file = given.expanduser().resolve()
    if file.suffix.lower() not in (".html", ".htm") or file.is_dir():
        raise UsageError(
            "not-html", f"{given} is not the name of an HTML file.", "Give a name that ends in .html."
        )
    if file.is_relative_to(root := ctx.vault.root.resolve()):
        ctx.policy.check_write(file.relative_to(root).as_posix())
    return file
