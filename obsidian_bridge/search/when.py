"""The time that a search or a recall asks about."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date

from obsidian_bridge.errors import UsageError
from obsidian_bridge.index.records import PassageRecord
from obsidian_bridge.pages.claims.validity import meet
from obsidian_bridge.search.filters import read_days
from obsidian_bridge.session.context import Context
from obsidian_bridge.text.dates import Days, days_of, read_partial_date


@dataclass(frozen=True, slots=True)
class When:
    days: Days
    # Claims with no start of their own, whose forerunner still held: each by its path and place.
    not_begun: frozenset[tuple[str, int]]

    def admits(self, path: str, passage: PassageRecord) -> bool:
        """Prose has no period, so it always may answer."""
        if passage.role not in ("claim", "evidence"):
            return True
        return meet(passage.held, self.days) and (path, passage.start) not in self.not_begun


def read_when(ctx: Context, at: str | None) -> When | None:
    if at is None or not str(at).strip():
        return None
    days = _days(at, ctx.today())
    return When(days, frozenset(ctx.catalogue.successors_not_begun(days.last)))


def _days(at: str, today: date) -> Days:
    try:
        return days_of(read_partial_date(at))
    except UsageError:
        return read_days(at, today)  # such as `last year`
