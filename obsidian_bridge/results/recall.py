"""What `recall` gives."""

from __future__ import annotations

from dataclasses import dataclass, field

from obsidian_bridge.results.base import Result, optional
from obsidian_bridge.results.claims import ClaimInfo


@dataclass(frozen=True, kw_only=True)
class RecalledClaim(ClaimInfo):
    conflicts_with: list[str] | None = optional()  # ids of claims that it is known to contradict or replace
    newer_than: list[str] | None = optional()  # ids of older answers in much the same words, not yet judged


@dataclass(frozen=True, kw_only=True)
class RecalledPassage:
    id: str  # stays the same while its words do
    page_id: str
    page_path: str
    text: str
    start_line: int
    end_line: int
    updated: str | None = optional()
    outdated: list[str] | None = optional()  # ids of claims that rest on it and no longer hold
    contested: list[str] | None = optional()  # ids of claims that rest on it and are in dispute


@dataclass(kw_only=True)
class RecallResult(Result):
    claims: list[RecalledClaim] = field(default_factory=list)  # best first
    passages: list[RecalledPassage] = field(default_factory=list)
    text: str = ""  # as many of the two as fit, as cited Markdown; empty when nothing bears on the question
    shown: list[str] = field(default_factory=list)  # the ids of those in `text`
