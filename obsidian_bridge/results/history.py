"""What the audit trail reports."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal

from obsidian_bridge.results.base import Result, optional
from obsidian_bridge.results.claims import ClaimInfo


@dataclass(frozen=True)
class FieldChange:
    """None stands for no value."""

    name: str
    before: Any
    after: Any


ClaimVerb = Literal["added", "changed", "moved", "retracted"]


# Why a claim was given up: it was true until its `validUntil`, or it never was.
Ending = Literal["changed", "wrong"]


PageVerb = Literal["created", "edited", "renamed", "deleted"]


@dataclass(kw_only=True)
class Event:
    """One change to a claim, or to the rest of a page; or `files`, for a commit that changed no page."""

    commit: str
    date: str
    actor: str
    op: str
    reason: str | None
    summary: str | None
    change: ClaimVerb | PageVerb | Literal["files"]
    page_id: str | None = None
    page_path: str | None = None
    page_title: str | None = None
    claim_id: str | None = None
    before: ClaimInfo | None = None
    after: ClaimInfo | None = None
    fields: list[FieldChange] = field(default_factory=list)
    ending: Ending | None = optional()
    renamed_from: str | None = optional()
    lines_added: int | None = optional()
    lines_removed: int | None = optional()
    paths: list[str] | None = optional()


@dataclass(kw_only=True)
class HistoryResult(Result):
    events: list[Event]
    next_offset: int | None = optional()  # given when there are older events


@dataclass(frozen=True)
class Moment:
    commit: str
    date: str


@dataclass(frozen=True)
class BeliefChange:
    change: ClaimVerb
    page_id: str
    page_path: str
    page_title: str
    claim_id: str
    before: ClaimInfo | None
    after: ClaimInfo | None
    fields: list[FieldChange]
    ending: Ending | None = optional()


@dataclass(kw_only=True)
class BeliefChanges(Result):
    """`since` or `until` is None for a time before the first commit."""

    since: Moment | None
    until: Moment | None
    changes: list[BeliefChange]
