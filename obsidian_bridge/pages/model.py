"""What a parsed page holds. Plain data that imports no parser, so reading the catalogue stays cheap.

Lines count from 1, from the top of the file. Dates are `YYYY-MM-DD`. Paths are relative to the
vault, with `/`.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal

from obsidian_bridge.pages.claims.fields import Claim as Claim

Kind = Literal["source", "entity", "concept", "synthesis", "report", "note"]
RenderMode = Literal["obsidian", "plain"]
ClaimShape = Literal["brief", "openclaw"]

FOLDERS: dict[Kind, str] = {
    "source": "sources",
    "entity": "entities",
    "concept": "concepts",
    "synthesis": "syntheses",
    "report": "reports",
}

BlockState = Literal[
    "none",  # no claims block
    "agrees",  # the block says what the frontmatter says, and every claim has its id written
    "differs",  # one of the two was edited; the page needs reconciling
    "damaged",  # a marker is missing or doubled; the block is not read
]


@lru_cache(maxsize=4096)
def fold_key(key: str) -> str:
    """A frontmatter key in the form in which `updatedAt`, `UpdatedAt` and `updated_at` are one."""
    return key.lower().replace("_", "").replace("-", "").replace(" ", "")


@dataclass(frozen=True, slots=True)
class Style:
    """How this vault writes pages."""

    render_mode: RenderMode = "obsidian"
    claim_shape: ClaimShape = "brief"
    claims_block: bool = True


@dataclass(frozen=True, slots=True)
class Link:
    """An internal link in the body or the frontmatter."""

    target: str  # decoded and NFC, without the fragment; empty for a link within the page
    line: int
    fragment: str = ""  # after the first `#`: `Heading#Sub` or `^block`
    embed: bool = False


@dataclass(frozen=True, slots=True)
class Heading:
    level: int
    text: str
    line: int


@dataclass(frozen=True, slots=True)
class Note:
    """An entry of `questions` or `contradictions`."""

    text: str
    line: int


@dataclass(frozen=True, slots=True)
class Problem:
    """Something on the page that could not be read as meant."""

    code: str
    line: int
    message: str
    blocks_writes: bool = False  # an edit could destroy something, so the page is read-only


@dataclass(frozen=True, slots=True)
class Page:
    path: str
    id: str
    kind: Kind
    title: str
    revision: str  # a hash of the file's bytes
    text: str = ""  # the whole file, decoded, with its BOM and line ends
    body_line: int = 1  # the first line after the frontmatter
    fields: dict[str, Any] = field(default_factory=dict)  # the frontmatter but `claims`, as JSON values
    aliases: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()  # without `#`, from the frontmatter and the body
    source_ids: tuple[str, ...] = ()
    confidence: float | None = None
    updated: str | None = None  # the page's own date: `updated`, `updatedAt`, `date`, or a dated file name
    claims: tuple[Claim, ...] = ()
    questions: tuple[Note, ...] = ()
    contradictions: tuple[Note, ...] = ()
    links: tuple[Link, ...] = ()
    headings: tuple[Heading, ...] = ()
    block_ids: tuple[str, ...] = ()  # lower case, without `^`
    # First and last line of each part of the body that is not prose: the claims block and OpenClaw's
    # related block with their headings, and lone markers. Search and snippets skip them.
    machine_lines: tuple[tuple[int, int], ...] = ()
    claims_block: BlockState = "none"
    generated: bool = False  # a report or index page that carries a generated marker
    problems: tuple[Problem, ...] = ()

    @property
    def writable(self) -> bool:
        return not any(problem.blocks_writes for problem in self.problems)

    def value(self, key: str) -> Any:
        """A value of `fields`, in whatever letter case its key is written; None if absent."""
        if key in self.fields:
            return self.fields[key]
        return next((value for name, value in self.fields.items() if fold_key(name) == fold_key(key)), None)
