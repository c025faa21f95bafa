"""What an import reports."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from obsidian_bridge.results.base import Result, optional

Outcome = Literal["created", "updated", "unchanged"]


@dataclass(frozen=True)
class ImportedPage:
    id: str
    path: str
    title: str
    origin: str
    status: Outcome


@dataclass(frozen=True)
class Skipped:
    """An input that was not imported, with the error that says why."""

    origin: str
    code: str
    message: str
    hint: str


@dataclass(kw_only=True)
class ImportResult(Result):
    changed: bool  # on a dry run, whether it would
    pages: list[ImportedPage]
    skipped: list[Skipped]
    commit: str | None
    dry_run: bool
    diff: str | None = optional()
    pending: list[str] | None = optional()  # the proposals that wait for the owner instead


@dataclass(kw_only=True)
class BridgeResult(Result):
    changed: bool = False  # on a dry run, whether it would
    workspace: str | None = None  # its name
    pages: list[ImportedPage] = field(default_factory=list)  # those created or updated
    unchanged: int = 0
    unreachable: list[str] = field(default_factory=list)  # pages that stay, though their file is gone
    pruned: list[str] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    commit: str | None = None
    dry_run: bool = False
    pending: list[str] | None = optional()


@dataclass(kw_only=True)
class TranscriptsResult(Result):
    files: int = 0
    turns: int = 0  # those that are new
    left_out: int = 0  # tool output, and turns that are not the owner's or the agent's
    notes: list[str] = field(default_factory=list)  # those that changed, in the workspace
    skipped: list[str] = field(default_factory=list)  # files that could not be read
    dry_run: bool = False
