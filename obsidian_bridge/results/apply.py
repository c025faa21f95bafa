"""What a write reports."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from obsidian_bridge.results.base import Result, optional
from obsidian_bridge.results.claims import ClaimInfo


@dataclass(frozen=True)
class WriteConflict:
    """The written claim `a` seems to contradict or repeat `b`, which `claim` gives in full."""

    kind: str
    a: str
    b: str
    reason: str
    score: float
    claim: ClaimInfo


@dataclass(frozen=True, kw_only=True)
class RelatedClaim(ClaimInfo):
    """A live claim that is near to a written one. Whether the two conflict is for the reader to say."""

    to: str  # the written claim's id


@dataclass(frozen=True)
class Dangling:
    """A link or a citation, on the page at `path`, that led to a deleted page."""

    kind: Literal["link", "citation"]
    path: str
    line: int | None = optional()
    claim_id: str | None = optional()


@dataclass(frozen=True)
class Step:
    operation: str
    page_id: str | None
    page_path: str | None
    claim_id: str | None = optional()


@dataclass(kw_only=True)
class ApplyResult(Result):
    """For a batch, the page and the claim are those of its first operation."""

    changed: bool
    operation: str
    page_id: str | None
    page_path: str | None
    claim_id: str | None = optional()
    commit: str | None
    revision: str | None
    dry_run: bool
    conflicts: list[WriteConflict] = field(default_factory=list)
    related: list[RelatedClaim] = field(default_factory=list)  # for each written claim, the nearest first
    advice: str | None = optional()  # what to do about `related`
    removed_claims: list[ClaimInfo] = field(default_factory=list)
    dangling: list[Dangling] | None = optional()  # given when a page is deleted
    steps: list[Step] | None = optional()
    diff: str | None = optional()
    pending: list[str] | None = optional()  # the proposals that wait for the owner instead; none on a dry run
    unpushed: int | None = optional()  # given while the last sync stands failed
