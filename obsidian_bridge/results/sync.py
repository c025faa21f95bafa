"""What `init` and `sync` report."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from obsidian_bridge.results.base import Result
from obsidian_bridge.results.lint import ClaimPair

HeldReason = Literal["evicted", "mass-deletion", "secret", "too-large", "nested-repository"]


@dataclass(frozen=True)
class Held:
    """A file or folder whose state on disk was not committed, as it looks like an accident."""

    path: str
    reason: HeldReason


@dataclass(kw_only=True)
class InitResult(Result):
    vault_path: str
    created: bool  # False when it was a vault already
    changed: bool
    files: list[str]
    commit: str | None
    pages: int
    held: list[Held] = field(default_factory=list)


@dataclass(frozen=True)
class MergeConflict:
    path: str
    line: int
    message: str


@dataclass(frozen=True)
class Commit:
    commit: str
    subject: str


@dataclass(kw_only=True)
class SyncResult(Result):
    committed: bool = False
    pulled: bool = False
    pushed: bool = False
    conflicts: list[MergeConflict] = field(default_factory=list)
    commits: list[Commit] = field(default_factory=list)  # those made here, merges aside
    has_remote: bool = False
    pages: int = 0
    claims: int = 0
    held: list[Held] = field(default_factory=list)
    restored: list[str] = field(default_factory=list)
    contradictions: list[ClaimPair] = field(default_factory=list)  # found since the last sync


@dataclass(frozen=True)
class SyncState:
    last_sync: str | None = None  # the last one that succeeded
    last_error: str | None = None
    unpushed: int = 0
