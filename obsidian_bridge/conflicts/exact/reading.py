"""Reads a claim once into what the rules compare: terms, values, negations and small words."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice, takewhile
from typing import NamedTuple

from obsidian_bridge.conflicts.exact.lexicon import LEXICON, Sense
from obsidian_bridge.conflicts.exact.tokens import Token, is_chinese_verb, normalise, tokenise
from obsidian_bridge.conflicts.exact.values import Value, version

WEAK = LEXICON.classes["weak"]
_NEGATIONS = {"not", "never", "without", "gone"}
_BOUNDS = {"at_most", "at_least", "below", "above", "about"}
_TRAILING_BOUNDS = {"or_more": "at_least", "or_less": "at_most"}
_DENIED_BOUNDS = {"below": "at_least", "above": "at_most"}
_UNBOUNDED = {"date", "weekday", "period", "interval", "ordinal", "label"}
_NUMBERING = {"number", "version", "ordinal"}
_LONGEST_DENIAL = 12
_TAG = re.compile(r"#(\d+)|[(\[]\D{0,12}(\d+)[)\]]")  # #12, (ref 12)
_PLAIN_NUMBER = re.compile(r"\d{1,4}(?:\.\d{1,3})?")


class Term(NamedTuple):
    """A word that carries meaning."""

    key: str
    text: str
    opposite: bool
    name: bool
    clause: int
    position: int


class Mark(NamedTuple):
    """A grammatical word that bears on the meaning, such as a negation."""

    role: str
    text: str
    clause: int
    position: int
    denied: frozenset[str] = frozenset()  # the keys that follow a negation, up to the next pause


@dataclass(slots=True)
class Reading:
    text: str
    terms: list[Term] = field(default_factory=list)
    values: list[Value] = field(default_factory=list)
    negations: list[Mark] = field(default_factory=list)
    roles: set[str] = field(default_factory=set)  # of its grammatical words
    keys: frozenset[str] = frozenset()


@lru_cache(maxsize=20_000)
def read_claim(text: str) -> Reading:
    """The reading is shared, and must not be changed."""
    reading = Reading(normalise(text))
    tokens = [token for token in _settle_capitals(tokenise(reading.text)) if token.sense.role != "filler"]
    _collect(reading, _settle_numbers(_settle_comparisons(tokens), reading.text))
    _apply_rates(reading)
    reading.keys = frozenset(term.key for term in reading.terms)
    return reading


def _settle_capitals(tokens: list[Token]) -> list[Token]:
    """The `A` of `Plan A` is a name, as `B` would be. The capital that opens a sentence makes none."""
    for at, token in enumerate(tokens):
        opens = at == 0 or tokens[at - 1].sense.role == "break"
        if token.text == "A" and not (opens and all(after.text.isascii() for after in tokens[at : at + 2])):
            tokens[at] = token._replace(sense=Sense(key="a"), name=True)
        elif opens and token.text.istitle() and token.text.isalpha():
            tokens[at] = token._replace(name=False)
    return tokens


def _settle_comparisons(tokens: list[Token]) -> list[Token]:
    """`more than` is a bound, like `over`."""
    settled: list[Token] = []
    for token in tokens:
        if token.sense.role == "than" and settled and settled[-1].text.lower() in ("more", "less", "fewer"):
            role = "above" if settled.pop().text.lower() == "more" else "below"
            token = token._replace(sense=Sense(role))
        settled.append(token)
    return settled


def _settle_numbers(tokens: list[Token], text: str) -> list[Token]:
    """Tells the numbers that name a thing (`Week 3`, `Helm 3`) or a version (`Python 3.11`) from amounts."""
    tags = {match[1] or match[2] for match in _TAG.finditer(text)}
    for at, token in enumerate(tokens):
        if not (value := token.value):
            continue
        before, after = tokens[max(at - 1, 0)], tokens[min(at + 1, len(tokens) - 1)]
        labelled = before.sense.key in LEXICON.classes["labels"] and token.text.isdigit()
        if value.dimension == "count" and value.text[0] == "一" and before.sense.role == "copula":
            tokens[at] = Token(token.text, Sense("link"))  # 是一名护士
        elif token.text in tags or (value.dimension in _NUMBERING and _numbers_the_subject(tokens, at)):
            value.dimension = "label"
        elif labelled or (value.dimension == "number" and after.text.startswith("号")):
            value.dimension = "label" if at <= 2 else "ordinal"  # `is in room 12` tells, and does not name
        elif value.dimension != "number":
            continue
        elif _PLAIN_NUMBER.fullmatch(value.text) and (
            (before.name and before.text.isascii()) or before.sense.key == "version"
        ):
            tokens[at] = token._replace(value=version(value.text))
    return tokens


def _numbers_the_subject(tokens: list[Token], at: int) -> bool:
    """`Invoice 7 is due`, `v2: …`: the number is in the opening words, and a statement follows."""
    if at > 2 or len(tokens) < at + 3 or not all(token.sense.key for token in tokens[:at]):
        return False
    if at == 2 and tokens[3].sense.key and not tokens[1].text.isascii() and is_chinese_verb(tokens[1].text):
        return False  # 服务监听 8080 端口
    counted = tokens[at + 1].text.endswith("s") and tokens[at + 1].sense.key and tokens[at].text.isdigit()
    verb = any(t.text.endswith(("s", "ed")) or t.sense.key in WEAK - {"version"} for t in tokens[:at])
    return not verb and (at > 0 or not counted)


def _collect(reading: Reading, tokens: list[Token]) -> None:
    bounds: list[Mark] = []
    clause = clause_start = 0
    for position, token in enumerate(tokens):
        role, key, opposite = token.sense
        if key:
            reading.terms.append(Term(key, token.text, opposite, token.name, clause, position))
        elif token.value:
            token.value.clause, token.value.position = clause, position
            reading.values.append(token.value)
        elif role == "break":
            # A short opening such as `In staging,` belongs to what follows.
            if position - clause_start > 2 or token.text not in ",:":
                clause, clause_start = clause + 1, position + 1
        elif role in _NEGATIONS:
            phrase = takewhile(lambda t: t.sense.role != "break" and t.text != "的", tokens[position:])
            denied = frozenset(t.sense.key for t in islice(phrase, _LONGEST_DENIAL) if t.sense.key)
            reading.negations.append(Mark(role, token.text, clause, position, denied))
        elif role in _BOUNDS or role in _TRAILING_BOUNDS:
            bounds.append(Mark(role, token.text, clause, position))
        else:
            reading.roles.add(role)
    for mark in bounds:
        _apply_bound(reading, mark)


def _apply_bound(reading: Reading, mark: Mark) -> None:
    """Gives a word such as `at most` to the nearest amount, and spends a negation on it."""
    values = [v for v in reading.values if v.clause == mark.clause and v.dimension not in _UNBOUNDED]
    before = [value for value in values if value.position < mark.position]
    after = [value for value in values if value.position > mark.position]
    bound = _TRAILING_BOUNDS.get(mark.role, mark.role)
    if mark.role in _TRAILING_BOUNDS:
        nearest = before[-1:]
    elif bound in ("at_most", "at_least"):
        nearest = after[:1] or before[-1:]
    else:
        nearest = [value for value in after + before if abs(value.position - mark.position) == 1]
    if not nearest:
        reading.roles.add(bound)
        return
    denials = [n for n in reading.negations if n.clause == mark.clause and n.position < mark.position]
    if denials and bound in _DENIED_BOUNDS:
        reading.negations.remove(denials[-1])
        bound = _DENIED_BOUNDS[bound]
    if nearest[0].bound in ("", "about"):
        nearest[0].bound = bound


def _apply_rates(reading: Reading) -> None:
    """Joins `twice` and `a day`, or `半年` and `一次`, into one interval."""
    times = [value for value in reading.values if value.dimension == "times" and value.low > 0]
    spans = [value for value in reading.values if value.dimension == "interval"]
    if times and not spans and not times[0].text.isascii():
        spans = [v for v in reading.values if v.dimension == "time" and v.position < times[0].position]
    if len(times) == len(spans) == 1:
        count, span = times[0], spans[0]
        span.dimension, span.bound = "interval", ""
        span.low, span.high = span.low / count.high, span.high / count.low
        span.text = " ".join(value.text for value in sorted((count, span), key=lambda value: value.position))
        reading.values.remove(count)
