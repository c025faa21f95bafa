"""A claim and its fields. How each is written, read and merged is declared here and nowhere else."""

# `_declare` returns a `field`, which ruff cannot see.
# ruff: noqa: RUF009

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import Any

from obsidian_bridge.pages.values import read_confidence, read_status
from obsidian_bridge.results.base import camel_case
from obsidian_bridge.results.claims import Status
from obsidian_bridge.text.dates import read_date, read_partial_date

Sources = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class ClaimField:
    name: str  # on `Claim` and `ClaimInfo`; its camelCase is the JSON name
    default: Any
    # Its YAML keys, ours first and OpenClaw's last. The first also labels it in a bullet.
    keys: tuple[str, ...]
    # Makes the value of what was typed, or raises a UsageError. None for free text.
    read: Callable[[object], Any] | None = None
    # Joins two sides' changes, given the base, one and the other. With no result, they clash.
    join: Callable[[Any, Any, Any], Any] | None = None
    # Whether deleting it from a bullet clears it. If not, it is written again.
    clearable: bool = True


def _declare(default: Any = None, *keys: str, **rules: Any) -> Any:
    """Takes the rules of a `ClaimField`. With no keys, the key is the JSON name."""
    return field(default=default, metadata={"keys": keys, "rules": rules})


def _later(_base: str | None, one: str | None, other: str | None) -> str:
    """Any two edits on different days have two dates, so these never clash."""
    return max(filter(None, (one, other)))


def _both_additions(base: Sources, one: Sources, other: Sources) -> Sources | None:
    return tuple(dict.fromkeys([*one, *other])) if set(base) <= set(one) & set(other) else None


@dataclass(frozen=True, slots=True)
class Claim:
    id: str
    text: str = _declare("", "claim", "text", clearable=False)
    status: Status = _declare("active", read=read_status, clearable=False)
    confidence: float | None = _declare(read=read_confidence)
    # As written: a link, a path, a page id or a URL.
    sources: Sources = _declare((), "source", "sources", join=_both_additions)
    quote: str | None = _declare()
    updated: str | None = _declare(None, "updated", "updatedAt", read=read_date, join=_later, clearable=False)
    superseded_by: str | None = _declare()
    # When it holds in the world: a day, a month or a year. `validity.py` says what they mean.
    # An older version leaves them out when it rebuilds a block, so only an empty value clears them.
    valid_from: str | None = _declare(read=read_partial_date, clearable=False)
    valid_until: str | None = _declare(read=read_partial_date, clearable=False)
    # Other keys of the entry, such as `evidence` in full. Written when the claim is added to a page.
    extra: dict[str, Any] = field(default_factory=dict, compare=False)
    line: int = field(default=0, compare=False)
    id_written: bool = field(default=True, compare=False)
    date_unreadable: bool = field(default=False, compare=False)  # a date is written, such as `soon`

    def values(self) -> dict[str, Any]:
        """The declared fields, by name."""
        return {name: getattr(self, name) for name in FIELDS}


FIELDS = {
    each.name: ClaimField(
        each.name, each.default, each.metadata["keys"] or (camel_case(each.name),), **each.metadata["rules"]
    )
    for each in fields(Claim)
    if each.metadata
}
# The fields of the first release. Devices on every version must derive the same ids in a merge, and
# do so from these values in this order: never change it.
FIRST_FIELDS = ("text", "confidence", "sources", "quote", "updated", "status", "superseded_by")


def fields_led_by(*names: str) -> dict[str, ClaimField]:
    """All fields, with these first."""
    return {name: FIELDS[name] for name in names} | FIELDS


def differing(one: Claim, other: Claim) -> list[str]:
    return [name for name in FIELDS if getattr(one, name) != getattr(other, name)]
