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
Aside = Literal["", "template", "excluded"]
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


def is_canvas(path: str) -> bool:
    return path[-7:].lower() == ".canvas"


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
    plugin: str = ""  # the property by which a plugin knows the file as its own
    aside: Aside = ""  # why the page is not knowledge, though Git tracks it and links lead to it

    @property
    def readable(self) -> bool:
        return not any(problem.blocks_writes for problem in self.problems)

    @property
    def writable(self) -> bool:
        """A canvas's `text` is its words, not its file."""
        return self.readable and not is_canvas(self.path)

    @property
    def is_knowledge(self) -> bool:
        """Whether search, lint and the judge take it in."""
        return not self.generated and not self.aside

    @property
    def takes_claims_block(self) -> bool:
        """A plugin would lose its data or our markers to one, and a template would copy its ids."""
        return not self.plugin and self.aside != "template"

    @property
    def out_of_step(self) -> bool:
        """Whether its claims block is missing, or differs from the frontmatter."""
        lacks_block = self.claims_block == "none" and bool(self.claims) and self.takes_claims_block
        return self.claims_block == "differs" or lacks_block

    @property
    def needs_history(self) -> bool:
        """Whether only its earlier versions tell what its claims are, or how old."""
        return self.claims_block == "differs" or not all(claim.updated for claim in self.claims)

    def value(self, key: str) -> Any:
        """A value of `fields`, in whatever letter case its key is written; None if absent."""
        if key in self.fields:
            return self.fields[key]
        return next((value for name, value in self.fields.items() if fold_key(name) == fold_key(key)), None)
