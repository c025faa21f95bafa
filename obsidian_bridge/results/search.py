"""What a search takes and returns. It imports no index and no model."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from obsidian_bridge.results.base import Result, optional
from obsidian_bridge.results.claims import ClaimInfo

Mode = Literal["auto", "find-person", "route-question", "source-evidence", "raw-claim"]


@dataclass(frozen=True, kw_only=True)
class SearchFilters:
    """All that are given must hold. The last four look at the matching claim, else at the page."""

    kinds: tuple[str, ...] = ()  # any of these
    tags: tuple[str, ...] = ()  # all of these; a tag includes those nested under it
    folders: tuple[str, ...] = ()  # any of these
    statuses: tuple[str, ...] = ()  # any of these
    since: str | None = None  # a date, a month, a year, or a span such as `30d`
    until: str | None = None
    min_confidence: float | None = None


@dataclass(frozen=True, kw_only=True)
class SearchHit:
    id: str
    path: str
    title: str
    kind: str
    corpus: str  # `wiki`, `memory`, or `external` for a file that a backend found outside the vault
    score: float  # 0 to 1, comparable between corpora and queries
    snippet: str
    highlights: list[tuple[int, int]]  # start and end of the matching words in `snippet`
    start_line: int  # of the matching passage in the file
    end_line: int
    updated: str | None = optional()
    heading: str | None = optional()
    claim: ClaimInfo | None = optional()
    explain: dict[str, float] | None = optional()


@dataclass(kw_only=True)
class SearchResults(Result):
    query: str
    results: list[SearchHit]
    backend: str  # the one that answered
    semantic: bool  # whether vectors took part
    next_offset: int | None = optional()  # present when there are more results
    corrected: dict[str, str] | None = optional()  # misspelt words, and the words found in their place


@dataclass(frozen=True, kw_only=True)
class SearchStatus:
    backend: str
    provider: str
    model: str | None  # None when vectors are turned off
    model_present: bool
    embedded: float  # of the pages, 0 to 1
    problem: str | None = optional()  # why search is by keyword alone, and the mend
