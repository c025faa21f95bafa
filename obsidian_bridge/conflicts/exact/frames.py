"""Whether two claims say outright that they speak of different things, places or times."""

from __future__ import annotations

import re

from obsidian_bridge.conflicts.exact.lexicon import LEXICON
from obsidian_bridge.conflicts.exact.reading import Reading
from obsidian_bridge.conflicts.exact.values import Value, agree

_OPENING = 3  # words before a date that frames the whole claim: `Under the 2023 plan, …`
_AND_NOW = re.compile(r"\b(?:now|but|no longer)\b|现在|如今|但|改", re.IGNORECASE)
_RELEASE = re.compile(r"v?\d+\.\d[\d.x]*|v\d+", re.IGNORECASE)


def differ_in_frame(a: Reading, b: Reading) -> bool:
    if (_labels(a) - _labels(b) and _labels(b) - _labels(a)) or _other_scopes(a, b):
        return True
    if _is_history(a) and _is_history(b) and _releases(a) and _releases(b) and _releases(a) != _releases(b):
        return True
    if not (a.keys & b.keys).isdisjoint(LEXICON.classes["once"]):
        return False
    if is_past(a) and is_past(b) and _disagree(_values(a, "date"), _values(b, "date")):
        return True
    never = any(mark.role == "never" for mark in (*a.negations, *b.negations))
    return _looks_back(a) != _looks_back(b) and not never


def is_past(reading: Reading) -> bool:
    if "copula" in reading.roles:
        return False
    return "past" in reading.roles or any(term.text.endswith("ed") for term in reading.terms)


def _values(reading: Reading, dimension: str) -> list[Value]:
    return [value for value in reading.values if value.dimension == dimension]


def _labels(reading: Reading) -> set[object]:
    return {tuple(re.findall(r"\d+", value.text)) or value.low for value in _values(reading, "label")}


def _disagree(ours: list[Value], theirs: list[Value]) -> bool:
    """Each claim has a value that the other lacks."""
    return all(
        any(not any(agree(x, y) for y in other) for x in own)
        for own, other in ((ours, theirs), (theirs, ours))
    )


def _other_scopes(a: Reading, b: Reading) -> bool:
    ours, theirs = ({key for key in each.keys if key in LEXICON.scopes} for each in (a, b))
    return not ours & theirs and any(LEXICON.scopes[x] == LEXICON.scopes[y] for x in ours for y in theirs)


def _is_history(reading: Reading) -> bool:
    gone = any(mark.role == "gone" for mark in reading.negations)
    return gone or is_past(reading) or not reading.keys.isdisjoint(LEXICON.classes["versions"])


def _releases(reading: Reading) -> set[str]:
    return {
        v.text.lstrip("vV") for v in reading.values if v.dimension == "version" or _RELEASE.fullmatch(v.text)
    }


def _looks_back(reading: Reading) -> bool:
    """`Used to…`, or `During 2021…`, but not `Since 2021…` or `Used to…, but now…`."""
    if _AND_NOW.search(reading.text):
        return False
    if "former" in reading.roles:
        return True
    years = [value for value in _values(reading, "date") if value.low and not any(value.parts)]
    told_as_past = is_past(reading) or not reading.text.isascii()  # Chinese has no tense to go by
    return bool(years) and years[0].position <= _OPENING and told_as_past and "start" not in reading.keys
