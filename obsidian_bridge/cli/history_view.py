"""History, laid out for a person."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from itertools import groupby
from typing import TYPE_CHECKING, Any

from rich.text import Text

from obsidian_bridge.pages.claims.validity import period_text
from obsidian_bridge.text.excerpts import excerpt

if TYPE_CHECKING:
    from rich.console import Console

    from obsidian_bridge.results.history import (
        BeliefChange,
        BeliefChanges,
        Event,
        FieldChange,
        HistoryResult,
        Moment,
    )

_SIGNS = {
    "added": Text("+", "green"),
    "changed": Text("~", "yellow"),
    "moved": Text("→", "cyan"),
    "retracted": Text("-", "red"),
}
_NO_SIGN = Text(" ")
_LONGEST_VALUE = 200

_Row = tuple[Text, Text]


def render_history(out: Console, result: HistoryResult) -> None:
    if not result.events:
        out.print("No changes are recorded.")
    for number, (_, grouped) in enumerate(groupby(result.events, lambda event: event.commit)):
        events = list(grouped)
        first = events[0]
        if number:
            out.print()
        heading = ((first.commit[:7], "yellow"), f"  {_local(first.date)}  ", (first.actor, "bold"))
        out.print(Text.assemble(*heading, (f"  {first.op.replace('_', ' ')}", "dim")), soft_wrap=True)
        _print_rows(out, _commit_rows(events), 2)
        for path, on_page in groupby(events, lambda event: event.page_path):
            if path:
                _print_page(out, list(on_page))
    if result.next_offset:
        out.print(f"\n… go on with --offset {result.next_offset}", style="dim")


def render_belief_changes(out: Console, result: BeliefChanges) -> None:
    out.print(f"From {_moment(result.since)} to {_moment(result.until)}", style="dim", soft_wrap=True)
    for _, grouped in groupby(result.changes, lambda change: change.page_path):
        changes = list(grouped)
        out.print()
        out.print(_page_name(changes[0]), soft_wrap=True)
        _print_rows(out, [row for change in changes for row in _claim_rows(change)], 2)
    tally: Counter[str] = Counter(change.change for change in result.changes)
    counts = ", ".join(f"{tally[verb]} {verb}" for verb in _SIGNS if verb in tally)
    out.print(f"\nClaims: {counts}." if counts else "No claim changed.")


def _commit_rows(events: list[Event]) -> list[_Row]:
    """The subject is shown where the changes alone would not tell the story."""
    first, lines = events[0], []
    if first.summary and first.op != "git" and (first.paths or first.op in ("revert", "merge")):
        lines.append(Text(first.summary))
    if first.reason and not (lines and first.reason == first.summary):
        lines.append(Text(f"“{first.reason}”", "italic"))
    if first.paths and first.op in ("git", "edit", "merge"):
        lines.append(Text(", ".join(first.paths), "dim"))
    return [(Text(), line) for line in lines]


def _print_page(out: Console, events: list[Event]) -> None:
    name = _page_name(events[0])
    rows: list[_Row] = []
    for event in events:
        if event.claim_id:
            rows += _claim_rows(event)
            continue
        name.append(
            f"  renamed from {event.renamed_from}" if event.renamed_from else f"  {event.change}", "cyan"
        )
        if event.change in ("edited", "renamed") and (event.lines_added or event.lines_removed):
            name.append(f"  +{event.lines_added} -{event.lines_removed} lines", "dim")
        rows += [(_NO_SIGN, _shift(field)) for field in event.fields]
    _print_rows(out, [(Text(), name)], 2)
    _print_rows(out, rows, 4)


def _page_name(change: Event | BeliefChange) -> Text:
    return Text.assemble((change.page_title or "", "bold"), (f"  {change.page_path}", "dim"))


def _claim_rows(change: Event | BeliefChange) -> Iterator[_Row]:
    old, new = change.before, change.after
    claim = new or old
    assert claim is not None
    yield _SIGNS[change.change], Text.assemble(claim.text, (f"  {claim.id}", "dim"))
    if old is None or new is None:
        confidence = [] if claim.confidence is None else [_value("confidence", claim.confidence)]
        facts = [
            claim.status,
            *confidence,
            *filter(None, [period_text(claim)]),
            ", ".join(claim.sources) or "no source",
        ]
        yield _NO_SIGN, Text(" · ".join(facts) if new else "retracted", "dim")
    elif change.change == "moved":
        yield _NO_SIGN, Text(f"moved from {old.page_path} to {new.page_path}", "cyan")
    if change.ending:
        yield _NO_SIGN, Text("it changed" if change.ending == "changed" else "it was wrong", "cyan")
    for field in change.fields:
        if field.name == "text":
            yield _NO_SIGN, Text.assemble(("was ", "dim"), (field.before, "red"))
        elif field.name != "updated" or len(change.fields) == 1:  # every edit sets the date
            yield _NO_SIGN, _shift(field)


def _shift(field: FieldChange) -> Text:
    old, new = (_value(field.name, value) for value in (field.before, field.after))
    return Text.assemble((f"{field.name} ", "dim"), (old, "red"), " → ", (new, "green"))


def _value(name: str, value: Any) -> str:
    if name == "confidence" and isinstance(value, float) and value <= 1:
        return f"{value * 100:g}%"
    items = value if isinstance(value, list) else [] if value is None else [value]
    text = ", ".join(
        item if isinstance(item, str) else json.dumps(item, ensure_ascii=False) for item in items
    )
    return excerpt(text, _LONGEST_VALUE) or "none"


def _print_rows(out: Console, rows: list[_Row], indent: int) -> None:
    """Each text wraps under itself, right of its sign."""
    for sign, text in rows:
        lead = Text(" " * indent) + sign + (" " if sign else "")
        for line in text.wrap(out, max(20, out.width - len(lead))):
            line.rstrip()
            out.print(lead + line, soft_wrap=True)
            lead = Text(" " * len(lead))


def _moment(moment: Moment | None) -> str:
    return f"{moment.commit[:7]} ({_local(moment.date)})" if moment else "the empty vault"


def _local(date: str) -> str:
    try:
        return f"{datetime.fromisoformat(date).astimezone():%Y-%m-%d %H:%M}"
    except (ValueError, OverflowError, OSError):  # Git stores whatever a broken clock said
        return date
