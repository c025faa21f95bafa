"""Reads a time as people type it: `2026-04-01 14:30`, `March`, `yesterday`, `3 weeks ago`, `上周`."""

from __future__ import annotations

import re
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any, NamedTuple

from obsidian_bridge.errors import UsageError
from obsidian_bridge.text.dates import LONGEST, MONTHS, PARTS, WEEKDAYS, as_typed, read_calendar

if TYPE_CHECKING:
    from dateutil.relativedelta import relativedelta

_UNITS = {
    "years": ("year", "yr", "y", "年"),
    "months": ("month", "mo", "个月", "月"),
    "weeks": ("week", "wk", "w", "周", "个星期", "星期"),
    "days": ("day", "d", "天"),
    "hours": ("hour", "hr", "h", "小时", "个小时"),
    "minutes": ("minute", "min", "分钟"),
    "seconds": ("second", "sec"),
}
_UNIT = {word: unit for unit, words in _UNITS.items() for word in words}
_COUNTING = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_NUMBERS = {"a": 1, "an": 1, "两": 2} | {
    word: number for words in (_COUNTING, "一二三四五六七八九十") for number, word in enumerate(words, 1)
}
_AGO = re.compile(rf"(?:(?:last|past) )?(\d+|{'|'.join(_NUMBERS)})[ .]?({'|'.join(_UNIT)})s?([ .]ago|前)?")
# The unit, and how many of them back.
_NAMED = {
    name: (unit, back)
    for unit, rows in {
        "seconds": ["now|现在"],
        "days": ["today|今天", "yesterday|昨天", "前天"],
        "weeks": ["this week|本周|这周", "last week|上周"],
        "months": ["this month|本月|这个月", "last month|上个月|上月"],
        "years": ["this year|今年", "last year|去年"],
    }.items()
    for back, names in enumerate(rows)
    for name in names.split("|")
}
_FIRST = {"month": 1, "day": 1, "hour": 0, "minute": 0, "second": 0}


class Period(NamedTuple):
    """In seconds since 1970. `end` is the first second after it."""

    start: float
    end: float


def read_period(text: str, now: datetime) -> Period | None:
    """None if it is no time. One that names no zone is in this device's. An ambiguous one is refused."""
    typed = as_typed(text).strip("[]'\"")
    if len(typed) > LONGEST:
        return None
    now = now.replace(tzinfo=None)  # so that each day has the offset that it had then
    try:
        return _relative(typed.lower(), now) or _on_calendar(typed, now)
    except (ValueError, ArithmeticError, OSError):
        return None


def _relative(text: str, now: datetime) -> Period | None:
    if text in _NAMED:
        unit, back = _NAMED[text]
        return _whole(unit, now - _span(unit, back))
    if (found := _AGO.fullmatch(text)) and (found[3] or found[2] not in ("年", "月")):  # `3月` is March
        unit = _UNIT[found[2]]
        then = now - _span(unit, _NUMBERS.get(found[1]) or int(found[1]))
        return _whole("seconds" if unit in ("hours", "minutes", "seconds") else "days", then)
    name = text.removeprefix("last ")
    for number, weekday in enumerate(WEEKDAYS):
        if name in (weekday, weekday[:3]):
            back = (now.weekday() - number) % 7 or (0 if name == text else 7)
            return _whole("days", now - timedelta(days=back))
    return None


def _on_calendar(typed: str, now: datetime) -> Period | None:
    from dateutil.relativedelta import relativedelta

    text = re.sub(r"(?i)^(?:in|last) ", "", typed)
    day, _, rest = text.partition(" ")
    if rest and _NAMED.get(day.lower(), ("",))[0] == "days":  # `yesterday 14:30`
        text = f"{now - _span(*_NAMED[day.lower()]):%Y-%m-%d} {rest}"
    text = re.sub(r"(?<!\d)(1[0-2]|0?[1-9]) ?月份?", lambda found: f" {MONTHS[int(found[1]) - 1]} ", text)
    text = re.sub(r"[年日号]", " ", text).strip()
    if re.fullmatch(r"\w*\d\w*", text) and not re.fullmatch(r"\d{4}|\d{8}(T\d+Z?)?", text):
        return None  # a commit's id
    (moment, *others), given = read_calendar(text, tzinfos=_zone)
    if not given or ("year" in given and (moment.year < 1970 or str(moment.year) not in text)):
        return None
    if others:
        either = " or ".join(f"{each.day} {each:%B}" for each in (moment, *others))
        raise UsageError("invalid-date", f"The date `{typed}` could be {either}.", "Write it as YYYY-MM-DD.")
    if unsaid := PARTS[: PARTS.index(given[0])]:  # `March` is the last March that has begun
        moment += relativedelta(**{part: getattr(now, part) for part in unsaid})
        if moment.timestamp() > now.timestamp():
            moment -= _span(f"{unsaid[-1]}s", 1)
    return _whole("minutes" if given[-1] == "hour" else f"{given[-1]}s", moment)


def _zone(name: str | None, offset: int | None) -> Any:
    if name and offset is None:
        raise ValueError(f"{name} means several zones")
    return offset


def _span(unit: str, count: int) -> relativedelta:
    from dateutil.relativedelta import relativedelta

    amounts: dict[str, Any] = {unit: count}
    return relativedelta(**amounts)


def _whole(unit: str, moment: datetime) -> Period:
    """The year, month, week or the like that holds the moment."""
    smaller = PARTS[PARTS.index("day" if unit == "weeks" else unit[:-1]) + 1 :]
    firsts: dict[str, Any] = {part: _FIRST[part] for part in smaller}
    start = moment.replace(microsecond=0, **firsts) - timedelta(days=moment.weekday() * (unit == "weeks"))
    return Period(start.timestamp(), (start + _span(unit, 1)).timestamp())
