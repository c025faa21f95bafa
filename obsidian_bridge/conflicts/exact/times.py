"""Readers of dates, weekdays, periods and times of day."""

from __future__ import annotations

from re import Match

from obsidian_bridge.conflicts.exact.lexicon import LEXICON, numbered
from obsidian_bridge.conflicts.exact.numerals import HAN_NUMBER, NUMBER, any_of, read_number
from obsidian_bridge.conflicts.exact.values import Reader, Value
from obsidian_bridge.text.dates import MONTH_NUMBERS, WEEKDAYS

_WORDS = LEXICON.calendar
_WEEKDAYS = numbered(_WORDS["weekdays"]) | {name: number for number, name in enumerate(WEEKDAYS, 1)}
_MINUTES = numbered(_WORDS["minutes"])
_MONTH = rf"(?P<month>{any_of(MONTH_NUMBERS)})"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?(?![\d:a-z])"
_YEAR = r"(?P<year>[12]\d{3})(?!\d)"
_HAN_YEAR = r"(?P<year>[12]\d{3}|[一二][〇零一二三四五六七八九]{3}) ?(?:年|财年)"
_SMALL = rf"(?:\d{{1,2}}|{HAN_NUMBER})"
_HALF_DAY = any_of([*_WORDS["early"], *_WORDS["late"], "中午"])

FIRST_WORDS = {
    *(phrase.split()[0] for name in ("relative", "early", "late") for phrase in _WORDS[name]),
    *(day + ending for day in _WEEKDAYS for ending in ("", "s")),
    *MONTH_NUMBERS,
    *(phrase.split()[0] for phrase in _MINUTES),
    "中午",
} - {"in", "at", "am", "pm"}


def word_before(match: Match[str]) -> str:
    return match.string[max(0, match.start() - 16) : match.start()].rstrip(" -").rpartition(" ")[2]


def _date(match: Match[str]) -> Value | None:
    found = match.groupdict()
    year, month, day = (
        MONTH_NUMBERS.get(text) or read_number(text) if (text := found.get(part)) else 0
        for part in ("year", "month", "day")
    )
    if month > 12 or day > 31:
        return None
    return Value("date", year, year or 9999, (month, day))


def _slashed_date(match: Match[str]) -> Value:
    """`03/04/2026` reads both ways, so only its year counts."""
    month, day = sorted((int(match["first"]), int(match["second"])))
    year = int(match["year"])
    return Value("date", year, year, (month, day) if day > 12 else ())


def _clock(match: Match[str]) -> Value | None:
    found = match.groupdict()
    hour = read_number(found["hour"])
    written = (found["minute"] or "0").replace("-", " ")
    minute = _MINUTES.get(written) or read_number(written)
    half = found["half"] or ""
    if hour > 24 or minute > 59 or match[0] == "一点":  # alone, it means "a little"
        return None
    if half.replace("-", " ") in _WORDS["late"] or (half == "中午" and hour < 3):
        hour = hour % 12 + 12
    elif half and half != "中午":
        hour %= 12
    certain = bool(half) or hour > 12 or found["hour"].startswith("0")
    minutes = hour % 24 * 60 + minute
    return Value("clock", minutes, minutes, size=1 if certain else 0)


def _month_first(match: Match[str]) -> Value | None:
    """Alone, `May`, `march` and `April` can be other words."""
    alone = not (match["day"] or match["year"])
    return None if alone and word_before(match) not in _WORDS["before_dates"] else _date(match)


def _bare_year(match: Match[str]) -> Value | None:
    """`in 2000`, but not `2000 users` or `port 2049`."""
    before = word_before(match)
    if before in ("in", "since", "during") or not match["plural"]:
        return _date(match) if before in _WORDS["before_dates"] or before in ("", "(") else None
    return None


def _decade(match: Match[str]) -> Value:
    """`The 1700s` may be a century."""
    year = int(match[1])
    return Value("date", year, year + (9 if year % 100 else 99))


def _weekday(match: Match[str]) -> Value:
    return Value("weekday", _WEEKDAYS[match["name"]], _WEEKDAYS[match["name"]])


def _period(match: Match[str]) -> Value:
    return Value("period", parts=(match[0],))


_PLAIN_WEEKDAYS = any_of([*_WEEKDAYS]).rpartition("(?!")[0]

READERS: list[Reader] = [
    (rf"{_YEAR}[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?!\d)(?:t\d\d:[\d:.]{{2,12}}z?)?", _date),
    (rf"{_YEAR}-(?P<month>0\d|1[0-2])(?!\d)", _date),
    (rf"(?P<first>\d\d?)[/.](?P<second>\d\d?)[/.]{_YEAR}", _slashed_date),
    (rf"{_DAY}(?: of)? {_MONTH}(?:,? {_YEAR})?", _date),
    (rf"{_MONTH}(?:\.? (?:the )?{_DAY})?(?:(?:[.,]| of)? {_YEAR})?", _month_first),
    (rf"(?:{_HAN_YEAR} ?)?(?P<month>{_SMALL}) ?月[份初底]?(?: ?(?P<day>{_SMALL}) ?[日号])?", _date),
    (r"([12]\d\d0)(?:'?s\b| ?年代)", _decade),
    (_HAN_YEAR, _date),
    (rf"(?P<day>{_SMALL}) ?号(?![\u4e00-\u9fff]?[线楼门位机房床柜箱块])", _date),
    # 每周三次 is three times a week, not each Wednesday.
    (rf"(?:(?:every|each) |每个?)?(?P<name>{_PLAIN_WEEKDAYS})s?(?![a-z次天节个趟]|小时)", _weekday),
    (any_of(_WORDS["relative"]), _period),
    (r"[qh][1-4](?![a-z0-9])", _period),
    (rf"(?P<minute>{any_of(_MINUTES)}) (?P<hour>{NUMBER})(?: ?(?P<half>{_HALF_DAY}))?", _clock),
    (rf"(?P<hour>{NUMBER})(?:[:.](?P<minute>\d\d))? ?(?:o'clock ?)?(?P<half>(?=[a-z]){_HALF_DAY})", _clock),
    (rf"(?:(?P<half>{_HALF_DAY}) ?)?(?P<hour>\d\d?):(?P<minute>\d\d)(?::\d\d)?(?!\d)", _clock),
    (
        rf"(?:(?P<half>{_HALF_DAY}) ?)?(?P<hour>{NUMBER}) ?"
        r"(?:o'clock|点(?![一二三四五六七八九](?![十刻]))钟?)"
        rf"(?: ?(?P<minute>[一三]刻|{_SMALL}) ?分?)?",
        _clock,
    ),
    (
        rf"(?P<year>1[5-9]\d\d|20\d\d)(?![.,]?\d|[a-z]| ?{any_of(LEXICON.units)})(?=(?P<plural> [a-z]+s\b)?)",
        _bare_year,
    ),
]
