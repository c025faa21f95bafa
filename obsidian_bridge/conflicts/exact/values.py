"""A quantity, date, time, version or address, and whether two of them agree."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from dataclasses import dataclass

# Rounding that a change of unit explains: 1 GB is 1,000 MB or 1,024, and a month is about 30 days.
UNIT_TOLERANCE = 0.03
ABOUT_TOLERANCE = 0.1


@dataclass(slots=True)
class Value:
    """A range from `low` to `high` in the base unit of its dimension. For a date, a range of years."""

    dimension: str
    low: float = 0.0
    high: float = 0.0
    parts: tuple[object, ...] = ()  # must be equal where both sides give one: month and day, or an address
    size: float = 1.0  # of the unit as written
    rounded: bool = False  # as `1.2 million` is
    text: str = ""
    bound: str = ""  # a role: at_most, at_least, below, above or about
    clause: int = 0
    position: int = 0


def agree(a: Value, b: Value) -> bool:
    """Whether both values can describe one thing. Two limits on the same side must be the same limit."""
    if any(x and y and x != y for x, y in zip(a.parts, b.parts, strict=False)):
        return False
    if a.dimension == "clock" and a.size != b.size:  # only one says which half of the day
        return a.low % 720 == b.low % 720
    slack = 0.0
    if a.dimension not in ("date", "version"):
        converted = a.size != b.size or a.rounded != b.rounded
        tolerance = ABOUT_TOLERANCE if "about" in (a.bound, b.bound) else UNIT_TOLERANCE * converted
        slack = (tolerance + 1e-9) * max(abs(a.high), abs(b.high))
    if a.bound == b.bound and a.bound in ("at_most", "at_least"):
        return a.low <= b.high + slack and b.low <= a.high + slack
    (a_low, a_high), (b_low, b_high) = _span(a), _span(b)
    return a_low <= b_high + slack and b_low <= a_high + slack


def _span(value: Value) -> tuple[float, float]:
    step = max(abs(value.high), 1) * 1e-8
    return {
        "at_most": (-math.inf, value.high),
        "below": (-math.inf, value.low - step),
        "at_least": (value.low, math.inf),
        "above": (value.high + step, math.inf),
    }.get(value.bound, (value.low, value.high))


def version(text: str) -> Value:
    """`3.10` spans every 3.10.x, so it agrees with `3.10.4` and not with `3.1`."""
    numbers = [int(number) for number in re.findall(r"\d+", text)[:3]]
    low = sum(number * 1000 ** (2 - place) for place, number in enumerate(numbers))
    return Value("version", low, low + 1000 ** (3 - len(numbers)) - 1, text=text)


# A pattern for lower-case text, and what makes a value of its match. None: the words are no value after all.
Reader = tuple[str, Callable[[re.Match[str]], Value | None]]
