"""What dreaming tells its callers."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from obsidian_bridge.results.base import Result, optional

Status = Literal[
    "ready",  # it is promoted, or would be
    "held",  # it passes the gates, but needs a person's look
    "waiting",  # it has yet to pass a gate
    "known",  # MEMORY.md says it already
    "excluded",  # it is no lasting fact
]


@dataclass(frozen=True, kw_only=True)
class CandidateInfo:
    id: str
    text: str
    sources: list[str]  # `PATH:FROM-TO` in the workspace; the first has this wording
    status: Status
    reason: str
    score: float
    recalls: int
    queries: int


@dataclass(frozen=True)
class Gate:
    name: str  # of its setting
    value: float
    needed: float
    passed: bool


@dataclass(frozen=True)
class Signal:
    name: str
    value: float  # 0 to 1
    weight: float


@dataclass(kw_only=True)
class DreamResult(Result):
    applied: bool  # False for a preview
    run: str | None = None  # None when nothing was written
    promoted: list[CandidateInfo] = field(default_factory=list)
    held: list[CandidateInfo] = field(default_factory=list)
    waiting: list[CandidateInfo] = field(default_factory=list)  # the best few
    dropped: list[str] = field(default_factory=list)  # earlier promotions that made room
    known: int = 0
    facts: int = 0
    recalls: int = 0
    commit: str | None = optional()


@dataclass(kw_only=True)
class ExplainResult(Result):
    candidate: CandidateInfo
    gates: list[Gate]
    signals: list[Signal]
    queries: list[str]


@dataclass(kw_only=True)
class UndoResult(Result):
    run: str
    removed: list[str]
    restored: list[str]
    commit: str | None = optional()
