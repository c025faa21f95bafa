"""What reading a page, a memory file or the digest gives."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from obsidian_bridge.results.base import Result, optional
from obsidian_bridge.results.claims import ClaimInfo


@dataclass(frozen=True)
class Backlink:
    id: str
    path: str
    title: str


@dataclass(kw_only=True)
class PageResult(Result):
    found: bool = True
    corpus: str = "wiki"
    id: str
    path: str
    title: str
    kind: str
    revision: str
    content: str  # the body; its lines count from 1, and the first is line `body_line` of the file
    from_line: int
    line_count: int
    total_lines: int
    body_line: int
    truncated: bool
    frontmatter: dict[str, Any] = field(default_factory=dict)  # but `claims`
    claims: list[ClaimInfo] = field(default_factory=list)
    backlinks: list[Backlink] = field(default_factory=list)
    matched_claim_id: str | None = optional()
    as_of: str | None = optional()  # the commit that was read


@dataclass(kw_only=True)
class MemoryText(Result):
    corpus: str = "memory"
    path: str
    text: str
    from_line: int  # from the top of the file
    line_count: int
    total_lines: int
    truncated: bool


@dataclass(kw_only=True)
class DigestResult(Result):
    text: str  # Markdown; empty when there is nothing to say
    truncated: bool
    shown: list[str] = field(default_factory=list)  # the ids of the undisputed claims that it gives whole
