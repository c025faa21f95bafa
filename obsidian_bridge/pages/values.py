"""A confidence, a status or a date, in the spellings that people and other tools use."""

from __future__ import annotations

import re
import reprlib
import unicodedata
from datetime import date, datetime

from obsidian_bridge.errors import UsageError
from obsidian_bridge.results.claims import Status

_STATUSES: dict[str, Status] = {
    "active": "active",
    "supported": "active",
    "contested": "contested",
    "contradicted": "contested",
    "disputed": "contested",
    "refuted": "contested",
    "resolved": "resolved",
    "stale": "stale",
    "superseded": "stale",
}
_NUMBER = re.compile(r"\+?((?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e-\d+)?) ?(%?)")
_YEAR_FIRST = re.compile(
    r"(\d{4}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?) ?[日号.]?"
    r"(?: ?(?:星期|周)[一二三四五六日天])?(?:[Tt ,_]{0,2}(?:[上下]午 ?)?\d\d?:\d\d[\d:.,+\- ]*)?[Zz]?"
)
_LONGEST_VALUE = 80


def _typed(value: object) -> str:
    """The value as text, with full-width digits and odd spaces made ordinary."""
    return " ".join(unicodedata.normalize("NFKC", str(value)[: _LONGEST_VALUE + 1]).split())


def read_confidence(value: object) -> float:
    """A number from 0 to 1, also from `85%` or `0,85`."""
    if found := _NUMBER.fullmatch(_typed(value)):
        number = float(found[1].replace(",", "."))
        number = round(number / 100, 12) if found[2] else number
        if number <= 1:
            return number
    raise UsageError(
        "invalid-confidence",
        f"The confidence {reprlib.repr(value)} is not a number from 0 to 1.",
        "Write it like 0.85 or 85%.",
    )


def read_status(value: object) -> Status:
    """One of the four statuses, also from OpenClaw's words for them."""
    if status := _STATUSES.get(_typed(value).lower()):
        return status
    raise UsageError(
        "invalid-status",
        f"The status {reprlib.repr(value)} is unknown.",
        "Use active, contested, resolved or stale.",
    )


def read_date(value: object) -> str:
    """The day as `YYYY-MM-DD`. A time and its zone are dropped; an ambiguous spelling is refused."""
    text = _typed(value).strip("[]'")  # a link to a daily note is a date too
    try:
        found = _YEAR_FIRST.fullmatch(text)
        readings = {date(*map(int, found.groups()))} if found else _readings(text)
    except (ValueError, ArithmeticError):
        readings = set()
    days = sorted(day.isoformat() for day in readings)
    if len(days) == 1:
        return days[0]
    cause = f"could be {' or '.join(days)}" if days else "is not a day of the calendar"
    raise UsageError("invalid-date", f"The date {reprlib.repr(value)} {cause}.", "Write it as YYYY-MM-DD.")


def _readings(text: str) -> set[date]:
    """Each day that the text can mean; none if it leaves out the day, the month or the century."""
    if len(text) > _LONGEST_VALUE or not re.search(r"\d{4}", text) or re.fullmatch(r"\d{5,7}", text):
        return set()
    from dateutil.parser import parse

    def read(default: datetime, day_first: bool = False) -> date:
        return parse(text, default=default, dayfirst=day_first, ignoretz=True).date()

    default, other_default = datetime(2000, 1, 1), datetime(2004, 3, 3)
    day = read(default)
    if day != read(other_default):
        return set()
    return {day} if text[:4].isdigit() else {day, read(default, day_first=True)}
