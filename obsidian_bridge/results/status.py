"""What `status`, `doctor` and `model` report."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from obsidian_bridge.results.base import Result, optional
from obsidian_bridge.results.obsidian import ObsidianStatus
from obsidian_bridge.results.search import SearchStatus
from obsidian_bridge.results.sync import Held, SyncState


@dataclass(frozen=True)
class BridgeStatus:
    enabled: bool
    workspace: str | None = None  # its folder
    name: str | None = None
    reachable: bool | None = None
    pages: int = 0
    unreachable: int = 0  # pages whose file is gone


@dataclass(frozen=True)
class GitStatus:
    head: str | None = None
    uncommitted: int = 0


@dataclass(frozen=True)
class SkippedPage:
    path: str
    line: int
    reason: str


@dataclass(kw_only=True)
class StatusResult(Result):
    vault_path: str
    vault_exists: bool = True
    vault_mode: str
    vault_scope: str
    render_mode: str
    read_only: bool
    pages: int
    page_counts: dict[str, int]
    claims: int
    claim_counts: dict[str, int]
    disputes: int  # as `review` and the dashboards count them
    needs_review: int  # believed claims past the staleness threshold
    unjudged: int = 0  # pairs that wait for the judge, and claims that wait to be compared
    skipped: list[SkippedPage]
    git: GitStatus
    sync: SyncState
    search: SearchStatus
    bridge: BridgeStatus
    obsidian_cli: ObsidianStatus
    held: list[Held] = field(default_factory=list)
    proposals: int = 0  # agents' changes that wait for the owner


@dataclass(frozen=True)
class Check:
    name: str
    level: Literal["ok", "warning", "error"]  # a warning leaves the vault healthy
    message: str
    hint: str = ""


@dataclass(kw_only=True)
class DoctorResult(Result):
    healthy: bool
    checks: list[Check]
    fixed: list[str]


@dataclass(kw_only=True)
class ModelResult(Result):
    provider: str = "local"
    model: str | None  # None when vectors are turned off
    present: bool = True
    folder: Path | None
    embedded: float | None = optional()  # the share of the vault's pages
    problem: str | None = optional()
