"""How old claims are."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

from obsidian_bridge.lint.facts import ClaimFacts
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


def aging_since(ctx: Context) -> Callable[[ClaimFacts], str | None]:
    """Gives the day from which a claim's age counts. For an ended claim or a past event that is today."""
    today, written = ctx.today().toordinal(), ctx.today().isoformat()
    return lambda claim: written if claim.last_review < today else claim.updated
