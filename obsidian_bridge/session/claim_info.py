"""A claim as every reply shows it."""

from __future__ import annotations

from datetime import date

from obsidian_bridge.index.catalogue import PlacedClaim
from obsidian_bridge.pages.claims.validity import last_day_of_review
from obsidian_bridge.results.claims import ClaimInfo, Freshness
from obsidian_bridge.session.context import Context


def age_in_days(updated: str | None, today: date) -> int | None:
    return max(0, (today - date.fromisoformat(updated)).days) if updated else None


def freshness(age_days: int | None, threshold_days: int) -> Freshness:
    """`stale` past the threshold, when a claim needs review; `aging` past half of it."""
    if age_days is None:
        return "unknown"
    return "stale" if age_days > threshold_days else "aging" if 2 * age_days > threshold_days else "fresh"


def claim_info(ctx: Context, placed: PlacedClaim) -> ClaimInfo:
    claim = placed.claim
    age = age_in_days(claim.updated, ctx.today())
    level = freshness(age, ctx.settings.lint.staleness_threshold_days)
    if level != "fresh" and last_day_of_review(claim) < ctx.today().toordinal():
        level = "fresh"
    values = claim.values()
    values["sources"] = list(claim.sources)
    return ClaimInfo(
        id=claim.id,
        page_id=placed.page_id,
        page_path=placed.path,
        freshness=level,
        age_days=age,
        **values,
    )
