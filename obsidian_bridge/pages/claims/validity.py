"""When a claim holds in the world.

Both ends of a period count in full: `validUntil: 2024` includes all of 2024. Only a claim that was
replaced ends as its `validUntil` begins, since that is when its successor starts. A stale claim that has
an end held until then; one that has none was wrong, and never held.
"""

from __future__ import annotations

from datetime import date
from typing import Protocol

from obsidian_bridge.errors import UsageError
from obsidian_bridge.pages.claims.fields import Claim
from obsidian_bridge.text.dates import Days, days_of
from obsidian_bridge.text.past_events import states_past_event

ALWAYS = Days(1, date.max.toordinal())
NEVER = Days(ALWAYS.last + 1, 0)


class Dated(Protocol):
    """A claim in any of its forms."""

    @property
    def valid_from(self) -> str | None: ...
    @property
    def valid_until(self) -> str | None: ...
    @property
    def superseded_by(self) -> str | None: ...


def period_of(claim: Dated) -> Days:
    """The days that its dates name, whatever its status."""
    first = days_of(claim.valid_from).first if claim.valid_from else ALWAYS.first
    if not claim.valid_until:
        return Days(first, ALWAYS.last)
    end = days_of(claim.valid_until)
    return Days(first, end.first - 1 if claim.superseded_by and end.first > first else end.last)


def days_held(claim: Claim) -> Days:
    """The days on which it was true, by what is known today."""
    is_given_up = claim.status == "stale" or claim.superseded_by
    return NEVER if is_given_up and not claim.valid_until else period_of(claim)


def meet(one: Days, other: Days) -> bool:
    return max(one.first, other.first) <= min(one.last, other.last)


def has_ended(claim: Dated, today: date) -> bool:
    return period_of(claim).last < today.toordinal()


def last_day_of_review(claim: Claim) -> int:
    """After this day its age no longer matters: it has ended, or it states a past event."""
    if claim.status != "stale" and states_past_event(claim.text):
        return 0
    return period_of(claim).last


def is_current(claim: Claim, today: date) -> bool:
    """Believed, and true today. So is one whose replacement has yet to start."""
    first, last = days_held(claim)
    return first <= today.toordinal() <= last and (claim.status != "stale" or bool(claim.superseded_by))


def overlap(one: Dated, other: Dated) -> bool:
    """Whether they speak of one time. "Until 2024" and "from 2024" only touch."""
    return meet(period_of(one), period_of(other)) and not (_leads_to(one, other) or _leads_to(other, one))


def _leads_to(earlier: Dated, later: Dated) -> bool:
    return earlier.valid_from != earlier.valid_until == later.valid_from is not None


def period_text(claim: Dated) -> str:
    """Empty for a claim with neither date."""
    ends = ("from", claim.valid_from), ("until", claim.valid_until)
    return " ".join(f"{word} {day}" for word, day in ends if day)


def check_period(claim: Claim) -> None:
    start, end = claim.valid_from, claim.valid_until
    if start and end and days_of(end).last < days_of(start).first:
        raise UsageError(
            "invalid-date",
            f"The period of {claim.id or 'this claim'} ends ({end}) before it starts ({start}).",
            "Correct its validFrom or its validUntil.",
        )
