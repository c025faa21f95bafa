"""Holds two statements about one subject against each other. It speaks only when they share their words."""

from __future__ import annotations

from dataclasses import replace

from obsidian_bridge.conflicts.exact.frames import is_past
from obsidian_bridge.conflicts.exact.lexicon import LEXICON
from obsidian_bridge.conflicts.exact.reading import WEAK, Reading
from obsidian_bridge.conflicts.exact.values import Value, agree
from obsidian_bridge.conflicts.opinion import Opinion

_MOST_VALUES = 20  # a pasted table is not one statement
_SURE = 0.9
_MUST_MATCH = {"former", "hedge", "condition", "than", "from", "or", "below", "above"}
_MAY_NOT_REPEAT = {"able", "only", "at_most", "at_least"}
_NAMING = ("label", "ordinal", "period")  # these say which thing or time is meant


def compare(a: Reading, b: Reading) -> Opinion | None:
    if a.text.casefold().rstrip(".。") == b.text.casefold().rstrip(".。"):
        return Opinion("duplicate", 1.0, "the same words")
    if not _share_their_words(a, b) or max(len(a.values), len(b.values)) > _MOST_VALUES:
        return None
    ours, theirs, agreed = _unmatched(a.values, b.values)
    if not all(are_equal(x, y) for x, y in agreed):
        return None  # a price for over 5, and one for over 50
    denial = _denial(a, b)
    if not (ours or theirs):
        if denial and a.keys & b.keys:
            return Opinion("contradiction", _SURE, denial)
        return None if denial else _restatement(a, b, agreed)
    if denial or a.negations:
        return None  # `not on Monday` and `not on Friday` can both hold
    if len(ours) == len(theirs) == 1 and _clash(ours[0], theirs[0], a, b):
        return Opinion(
            "contradiction", _SURE, f"{_worded(ours[0], theirs[0])} against {_worded(theirs[0], ours[0])}"
        )
    return None


def _share_their_words(a: Reading, b: Reading) -> bool:
    """But for weak words, unless each claim has its own: `has a size of 3`, `has a price of 4`."""
    ours, theirs = a.keys - b.keys, b.keys - a.keys
    if not (ours | theirs) <= WEAK or (a.roles ^ b.roles) & _MUST_MATCH or roles_swap(a, b):
        return False
    return not (ours and theirs) or len(a.keys & b.keys - WEAK) > 1


def roles_swap(a: Reading, b: Reading) -> bool:
    """Two words trade places around a third: `Ann pays Bob`, `Bob pays Ann`, but not `Bob is paid by Ann`."""
    first, second = ({t.key: t for t in each.terms if t.key in a.keys & b.keys} for each in (a, b))
    moved = [x for x, y in zip(first, second, strict=True) if x != y]
    if len(moved) != 2 or "by" in a.roles ^ b.roles:
        return False
    sides = [(side[moved[0]], side[moved[1]]) for side in (first, second)]
    if len({x.clause == y.clause for x, y in sides}) == 2:
        return False  # a modifier has become a clause of its own: `不加糖的茶` and `茶，不加糖`
    return all(abs(x.position - y.position) > 1 for x, y in sides)


def _unmatched(a: list[Value], b: list[Value]) -> tuple[list[Value], list[Value], list[tuple[Value, Value]]]:
    """The values that only the first has, those that only the second has, and the pairs that agree."""
    ours, theirs, agreed = [], list(b), []
    for value in a:
        if match := next((v for v in theirs if _comparable(value, v) and agree(value, v)), None):
            theirs.remove(match)
            agreed.append((value, match))
        else:
            ours.append(value)
    return ours, theirs, agreed


def _comparable(a: Value, b: Value) -> bool:
    return a.dimension == b.dimension or {a.dimension, b.dimension} == {"number", "count"}


def _clash(ours: Value, theirs: Value, a: Reading, b: Reading) -> bool:
    if not _comparable(ours, theirs) or ours.dimension in _NAMING:
        return False
    if ours.dimension == "version":
        return "only" in a.roles | b.roles or (a.keys | b.keys).isdisjoint(LEXICON.classes["versions"])
    if ours.dimension in ("date", "weekday") and is_past(a) and is_past(b):
        return not a.keys.isdisjoint(LEXICON.classes["once"])
    return not (ours.dimension == "weekday" and ours.text.endswith("s"))  # on Mondays, and on Fridays too


def _denial(a: Reading, b: Reading) -> str | None:
    """Why one denies the other, if it does. Two negations cancel: `not unfriendly`."""
    ours, theirs = (
        [*(n.text for n in each.negations), *(t.text for t in each.terms if t.opposite)] for each in (a, b)
    )
    if (len(ours) + len(theirs)) % 2 == 0:
        return None
    senses = {term.key: term for term in b.terms}
    for term in a.terms:
        if (other := senses.get(term.key)) and other.opposite != term.opposite:
            return f"“{term.text}” against “{other.text}”"
    return f"one denies what the other states (“{max(ours, theirs, key=len)[0]}”)"


def _restatement(a: Reading, b: Reading, agreed: list[tuple[Value, Value]]) -> Opinion | None:
    if not (a.keys & b.keys or agreed) or (a.roles ^ b.roles) & _MAY_NOT_REPEAT:
        return None
    if a.keys - b.keys and b.keys - a.keys:
        return None
    if a.negations and b.negations:
        ours, theirs = a.negations[0].denied, b.negations[0].denied
        if not (ours <= theirs or theirs <= ours):
            return None
    equal = [f"{x.text} is {y.text}" for x, y in agreed if x.text != y.text]
    return Opinion("duplicate", 0.8, equal[0] if equal else "the same statement in other words")


def are_equal(a: Value, b: Value) -> bool:
    """`3.11` agrees with `3.11.4`, and `over 5` with `over 6`, but neither repeats the other."""
    if a.bound != b.bound or a.parts != b.parts:
        return False
    if a.dimension in ("version", "date"):
        return (a.low, a.high) == (b.low, b.high)
    return agree(replace(a, bound=""), replace(b, bound=""))


def _worded(value: Value, other: Value) -> str:
    bound = "" if value.bound == other.bound else value.bound.replace("_", " ")
    return f"{bound} {value.text}".strip()
