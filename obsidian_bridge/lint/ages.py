"""How old claims are."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

from obsidian_bridge.results.claims import Freshness
from obsidian_bridge.session.claim_info import age_in_days, freshness
from obsidian_bridge.session.context import Context


def age_reader(ctx: Context) -> Callable[[str | None], tuple[int | None, Freshness]]:
    """Gives a date's age in days and its freshness. Many claims share a date, so it remembers."""
    today, threshold = ctx.today(), ctx.settings.lint.staleness_threshold_days

    @cache
    def age_of(updated: str | None) -> tuple[int | None, Freshness]:
        days = age_in_days(updated, today)
        return days, freshness(days, threshold)

    return age_of
