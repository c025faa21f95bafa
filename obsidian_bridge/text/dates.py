"""Reads a day, a month or a year as people write it, alone or within a text.

A date is kept as `2024-03-05`, `2024-03` or `2024`. `periods.py` adds the times that depend on now.
"""

from __future__ import annotations

import re
import reprlib
import unicodedata
from contextlib import suppress
from datetime import date, datetime
from functools import lru_cache
from typing import Any, NamedTuple

from obsidian_bridge.errors import UsageError

LONGEST = 80
PARTS = ("year", "month", "day", "hour", "minute", "second")

_MONTH_NAMES = "january february march april may june july august september october november december"
MONTHS = tuple(name[:3] for name in _MONTH_NAMES.split())
MONTH_NUMBERS = {name: MONTHS.index(name[:3]) + 1 for name in (*_MONTH_NAMES.split(), "sept", *MONTHS)}
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MONTH = rf"\b(?P<name>{'|'.join(MONTH_NUMBERS)})\.?"
_DAY = r"(?<!\d)(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?<!\d)(?P<year>(?:19|20)\d\d)(?!\d)"
# The spellings that are taken for a date within a text, the most exact first.
_WITHIN_TEXT = (
    rf"{_YEAR} ?[-/.年년] ?(?P<month>\d\d?) ?[-/.月월] ?{_DAY}(?!\d)",
    rf"{_DAY} ?(?:of )?{_MONTH},? ?{_YEAR}",
    rf"{_MONTH} ?{_DAY},? ?{_YEAR}",
    rf"{_YEAR} ?[-/年년] ?(?P<month>\d\d?)(?!\d)",
    rf"{_MONTH},? ?(?:of )?{_YEAR}",
    rf"(?:\bin|\bduring) {_YEAR}",
    rf"{_YEAR} ?[年년]",
)
# Nearly every stored date is spelled so, and needs no dateutil.
_YEAR_FIRST = re.compile(
    r"(?P<year>\d{4})(?: ?[年년]| ?[-/.年년] ?(?P<month>\d\d?)"
    r"(?: ?[月월]份?| ?[-/.月월] ?(?P<day>\d\d?) ?[日号일.]?"
    r"(?: ?(?:星期|周)[一二三四五六日天])?(?:[Tt ,_]{0,2}(?:[上下]午 ?)?\d\d?:\d\d[\d:.,+\- ]*)?[Zz]?)?)?"
)


class Days(NamedTuple):
    """Both ends are included, and are `date.toordinal()` days."""

    first: int
    last: int


def as_typed(value: object) -> str:
    """A short value as text, with full-width digits and odd spaces made ordinary."""
    return " ".join(unicodedata.normalize("NFKC", str(value)[: LONGEST + 1]).split())


def read_date(value: object) -> str:
    """A day. A time and its zone are dropped; an ambiguous spelling is refused."""
    return _read(value, 3, "a day of the calendar", "YYYY-MM-DD")


def read_partial_date(value: object) -> str:
    """A day, a month or a year, as exact as it was written."""
    return _read(value, 1, "a day, a month or a year", "YYYY-MM-DD, YYYY-MM or YYYY")


def days_of(stored: str) -> Days:
    """The days that a result of `read_partial_date` covers."""
    return _days(*map(int, stored.split("-")))


def day_number(day: str | None) -> int:
    """0 stands for no date."""
    return date.fromisoformat(day).toordinal() if day else 0


def days_named(text: str) -> Days | None:
    """The day, month or year that a title or a query names."""
    for spelling in _WITHIN_TEXT if re.search(_YEAR, text) else ():
        for found in re.finditer(spelling, text, re.IGNORECASE):
            with suppress(ValueError):  # such as 30 February
                return _days(*_numbers(found))
    return None


def read_calendar(text: str, **zone_options: Any) -> tuple[list[datetime], list[str]]:
    """The moments that the text can mean, and the `PARTS` that it gives. Raises ValueError if it is none."""
    from dateutil.parser import parse

    if re.fullmatch(r"\d{1,3}|\d{5,7}", text):
        raise ValueError("a bare number")

    def read(default: datetime, day_first: bool = False) -> datetime:
        moment: datetime = parse(text, default=default, dayfirst=day_first, **zone_options)
        return moment

    # What comes out alike under two defaults was typed.
    moment, other = read(datetime(2000, 1, 1)), read(datetime(2004, 3, 3, 3, 3, 3))
    given = [part for part in PARTS if getattr(moment, part) == getattr(other, part)]
    swapped = moment if text[:4].isdigit() else read(datetime(2000, 1, 1), day_first=True)
    return [moment] if swapped == moment else [moment, swapped], given


def _read(value: object, fewest_parts: int, wanted: str, form: str) -> str:
    readings = _stored_readings(as_typed(value), fewest_parts)
    if len(readings) == 1:
        return readings[0]
    cause = f"could be {' or '.join(readings)}" if readings else f"is not {wanted}"
    raise UsageError("invalid-date", f"The date {reprlib.repr(value)} {cause}.", f"Write it as {form}.")


@lru_cache(maxsize=4096)  # many claims share a day
def _stored_readings(text: str, fewest_parts: int) -> tuple[str, ...]:
    try:
        readings = _readings(text.strip("[]'"))  # a link to a daily note is a date too
        return tuple(sorted({_stored(*numbers) for numbers in readings if len(numbers) >= fewest_parts}))
    except (ValueError, ArithmeticError):
        return ()


def _readings(text: str) -> list[list[int]]:
    """The year, month and day of each reading, as far as they are given. The century must be."""
    if found := _YEAR_FIRST.fullmatch(text):
        return [_numbers(found)]
    if len(text) > LONGEST or not re.search(r"\d{4}", text):
        return []
    moments, given = read_calendar(text, ignoretz=True)
    parts = tuple(part for part in given if part in PARTS[:3])
    # dateutil makes a year of `2024?` and the like.
    if len(parts) < 2 or parts != PARTS[: len(parts)]:
        return []
    return [[getattr(moment, part) for part in parts] for moment in moments]


def _numbers(found: re.Match[str]) -> list[int]:
    parts = found.groupdict()
    if "name" in parts:
        parts["month"] = str(MONTHS.index(parts["name"][:3].lower()) + 1)
    return [int(parts[part]) for part in PARTS[:3] if parts.get(part)]


def _stored(*numbers: int) -> str:
    return date(*(*numbers, 1, 1)[:3]).isoformat()[: 1 + 3 * len(numbers)]


def _days(year: int, month: int | None = None, day: int | None = None) -> Days:
    first = date(year, 1 if month is None else month, 1 if day is None else day).toordinal()
    if day:
        return Days(first, first)
    if month in (None, 12):
        return Days(first, date(year, 12, 31).toordinal())
    return Days(first, date(year, (month or 0) + 1, 1).toordinal() - 1)
