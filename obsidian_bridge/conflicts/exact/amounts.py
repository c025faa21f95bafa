"""Readers of quantities, rates and ranks."""

from __future__ import annotations

from re import Match

from obsidian_bridge.conflicts.exact.lexicon import LEXICON, Unit, numbered
from obsidian_bridge.conflicts.exact.numerals import NUMBER, NUMBER_WORDS, any_of, read_number
from obsidian_bridge.conflicts.exact.times import word_before
from obsidian_bridge.conflicts.exact.values import Reader, Value

_ORDINALS = numbered(LEXICON.numbers["ordinals"])
_UNIT = any_of(LEXICON.units)
_TIME_UNITS = [word for word, unit in LEXICON.units.items() if unit.dimension == "time"]
_CODES = ("usd", "eur", "gbp", "chf", "rmb", "cny", "jpy")
_CURRENCY = rf"[$€£¥₹]|(?:{'|'.join(_CODES)}) ?"

FIRST_WORDS = {
    *(phrase.split()[0] for phrase in LEXICON.amounts),
    *NUMBER_WORDS,
    *_ORDINALS,
    *_CODES,
    *("each", "per", "between", "minus", "第", "每"),
}


def _unit(text: str) -> Unit:
    return LEXICON.units[text.replace("-", " ").strip()]


def _interval(match: Match[str]) -> Value:
    count = match.groupdict().get("count")
    unit = _unit(match["unit"])
    seconds = unit.size * (2 if count == "other" else read_number(count) if count else 1)
    return Value("interval", seconds, seconds, size=unit.size)


def _span_or_rate(match: Match[str]) -> Value:
    """`a month` is a length of time in `for a month`, and a rate in `$5 a month`."""
    value = _interval(match)
    if word_before(match) in LEXICON.calendar["before_spans"]:
        value.dimension = "time"
    return value


def _amount(match: Match[str]) -> Value:
    dimension, amount, _ = LEXICON.amounts[match[0].replace("-", " ")]
    return Value(dimension, amount, amount, size=amount if dimension in ("time", "interval") else 1)


def _ordinal(match: Match[str]) -> Value:
    number = _ORDINALS.get(match["number"]) or read_number(match["number"])
    return Value("ordinal", number, number)


def _quantity(match: Match[str]) -> Value | None:
    written = "%" if match["percent"] else match["currency"] or match["unit"]
    first = match["low"]
    if not written and not first[0].isascii() and (len(first) < 2 or not set(first) & set("十百千万亿")):
        return None  # 四川, 一般: a numeral inside a word
    unit = _unit(written) if written else Unit("number", 1)
    low = read_number(first) + (0.5 if match["half"] or match["and_half"] else 0)
    high = read_number(match["high"]) if match["high"] else low
    if match["currency"] and match["unit"] == "m":  # $2M
        low, high = (number if number >= 1e6 else number * 1e6 for number in (low, high))
    if match["minus"]:
        low, high = -low, high if match["high"] else -low
    low, high = sorted(number * unit.size + unit.offset for number in (low, high))
    rounded = first[0].isdigit() and not first[-1].isdigit()
    return Value(
        unit.dimension, low, high, size=unit.size, rounded=rounded, bound="above" if match["odd"] else ""
    )


READERS: list[Reader] = [
    (any_of(LEXICON.amounts), _amount),
    (
        rf"(?:(?:every|each|per) |每隔? ?|/ ?)"
        rf"(?:(?P<count>other|{NUMBER}) ?)?(?P<unit>{any_of(_TIME_UNITS)})",
        _interval,
    ),
    (rf"an? (?P<unit>{any_of(word for word in _TIME_UNITS if len(word) > 2)})(?! \d)", _span_or_rate),
    (rf"(?P<number>{any_of(_ORDINALS)}|\d{{1,4}}(?=st|nd|rd|th))(?:st|nd|rd|th)?(?![a-z])", _ordinal),
    (rf"第 ?(?P<number>{NUMBER})", _ordinal),
    (
        rf"(?P<percent>百分之)?(?P<minus>(?<![a-z0-9])[-−]|minus |零下 ?)?(?P<currency>{_CURRENCY})?"
        rf"(?:between (?={NUMBER} and \d))?(?P<low>{NUMBER})"
        rf"(?:(?: ?[-–~到至] ?| to |(?<=\d) and (?=\d{{1,9}} ?{_UNIT}))(?:{_CURRENCY})?(?P<high>{NUMBER}))?"
        rf"(?P<half>个半)?(?:[ -]?(?P<odd>[多余])?(?P<unit>{_UNIT})(?P<and_half>半)?)?(?![a-z])",
        _quantity,
    ),
]
