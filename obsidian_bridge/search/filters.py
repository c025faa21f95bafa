"""Checks a search's filters, and applies them: to sections in Tantivy, then to each passage."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from datetime import date, datetime, time
from typing import get_args

from tantivy import FieldType, Occur, Query

from obsidian_bridge.errors import UsageError
from obsidian_bridge.index.keywords import SCHEMA
from obsidian_bridge.index.records import PassageRecord
from obsidian_bridge.index.tables import name_key
from obsidian_bridge.pages.model import FOLDERS, Kind
from obsidian_bridge.pages.values import read_confidence
from obsidian_bridge.results.search import SearchFilters
from obsidian_bridge.text.dates import Days
from obsidian_bridge.text.periods import read_period

_PLURALS = {"notes": "note", **{folder: kind for kind, folder in FOLDERS.items()}}


def labelled(labels: Iterable[str]) -> Query:
    """Sections that carry any of the labels."""
    return Query.term_set_query(SCHEMA, "label", list(labels))


def dated(period: Days) -> Query:
    return Query.range_query(SCHEMA, "day", FieldType.Integer, period.first, period.last)


class Filter:
    def __init__(self, filters: SearchFilters, today: date) -> None:
        self._statuses = set(_names(filters.statuses))
        if "stale" in self._statuses:
            self._statuses.add("superseded")
        self._confidence = None if filters.min_confidence is None else read_confidence(filters.min_confidence)
        self._period = _period(filters.since, filters.until, today)
        folders = [name.replace("\\", "/").removeprefix("./").strip("/") for name in _names(filters.folders)]
        groups = [
            [f"kind:{_kind(name)}" for name in _names(filters.kinds)],
            [] if {"", "."} & set(folders) else [f"folder:{folder}" for folder in folders],
            [f"status:{status}" for status in self._statuses],
            *([f"tag:{tag.strip('#/')}"] for tag in _names(filters.tags)),
        ]
        self.labels = [label for group in groups for label in group if label != "status:superseded"]
        self._groups = list(filter(None, groups))
        required = list(map(labelled, self._groups))
        if self._period:
            required.append(dated(self._period))
        if self._confidence is not None:
            required.append(Query.range_query(SCHEMA, "confidence", FieldType.Float, self._confidence, 1.0))
        self.sections = Query.boolean_query([(Occur.Must, query) for query in required]) if required else None

    def allowed(self, passages: list[PassageRecord]) -> Sequence[int]:
        """The places of those that pass."""
        if self.sections is None:
            return range(len(passages))
        return [place for place, passage in enumerate(passages) if self._allows(passage)]

    def allows_page(self, labels: list[str]) -> bool:
        """By its kind, folders and tags."""
        return all(any(label in labels for label in group) for group in self._groups)

    def _allows(self, passage: PassageRecord) -> bool:
        if self._statuses and passage.status not in self._statuses:
            return False
        if self._period and not self._period.first <= passage.day <= self._period.last:
            return False
        return self._confidence is None or (
            passage.confidence is not None and passage.confidence >= self._confidence
        )


def _names(values: Iterable[str]) -> list[str]:
    names = [values] if isinstance(values, str) else values
    return list(filter(None, (name_key(name.encode(errors="replace").decode()) for name in names)))


def _kind(name: str) -> str:
    kind = _PLURALS.get(name, name)
    if kind not in get_args(Kind):
        raise UsageError("bad-filter", f"`{name}` is no kind of page.", f"Use {', '.join(get_args(Kind))}.")
    return kind


def _period(since: str | None, until: str | None, today: date) -> Days | None:
    if not since and not until:
        return None
    first = read_days(since, today).first if since else 1
    last = read_days(until, today).last if until else date.max.toordinal()
    if first > last:
        raise UsageError("bad-filter", f"Nothing is both since {since} and until {until}.", "Swap the two.")
    return Days(first, last)


def read_days(given: str, today: date) -> Days:
    text = str(given).strip()
    if months := re.fullmatch(r"(\d{1,4}) ?m", text, re.IGNORECASE):  # minutes make no sense here
        text = f"{months[1]} months"
    if not (seconds := read_period(text, datetime.combine(today, time.max))):
        hint = "Write it like 2026-04-01, `March 2026`, `last week` or `30d`."
        raise UsageError("invalid-date", f"`{text[:80]}` is not a date.", hint)
    return Days(*(date.fromtimestamp(second).toordinal() for second in (seconds.start, seconds.end - 1)))
