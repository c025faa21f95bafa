"""What lint, review and the dashboards report."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from obsidian_bridge.results.base import Result, optional
from obsidian_bridge.results.claims import ClaimInfo
from obsidian_bridge.results.review import ProposalInfo

Severity = Literal["error", "warning"]


Category = Literal["structure", "contradictions", "provenance", "links", "open-questions", "quality"]


@dataclass(slots=True)
class Issue:
    severity: Severity
    category: Category
    code: str
    path: str
    line: int
    message: str
    claim_id: str | None = optional()


@dataclass(frozen=True)
class ClaimPair:
    """`a` and `b` are claim ids. The paths tell apart two claims that have one id."""

    a: str
    b: str
    a_path: str
    b_path: str
    reason: str
    score: float


@dataclass(frozen=True)
class Cluster:
    claims: list[ClaimInfo]
    contradictions: list[ClaimPair]


@dataclass(frozen=True)
class Counts:
    errors: int
    warnings: int


@dataclass(kw_only=True)
class LintResult(Result):
    counts: Counts
    by_code: dict[str, int] = field(
        default_factory=dict
    )  # like `counts`, of all findings whatever the filter
    issues: list[Issue]  # errors first
    contradictions: list[ClaimPair]  # the surest first
    duplicates: list[ClaimPair]
    clusters: list[Cluster]  # empty with `lint.contradictionClustering` off
    report_path: str | None
    unjudged: int = 0  # as in `status`; these may hold more contradictions


@dataclass(frozen=True)
class PairedClaim:
    id: str  # `PAGE#ID` where several pages have the id, so an op can take it as it is
    page_title: str
    text: str
    updated: str | None


@dataclass(frozen=True)
class UnjudgedPair:
    a: PairedClaim
    b: PairedClaim
    cursor: str  # goes on after this pair


@dataclass(kw_only=True)
class UnjudgedPairs(Result):
    pairs: list[UnjudgedPair]  # the nearest first
    remaining: int  # after these
    next_cursor: str | None = optional()


@dataclass(frozen=True)
class DoubtedClaim:
    code: str  # lint's
    reason: str
    claim: ClaimInfo


@dataclass(kw_only=True)
class ReviewQueue(Result):
    disputes: list[Cluster]  # the surest first
    claims: list[DoubtedClaim]  # in the order of `REVIEWED_CODES`, then the oldest first
    proposals: list[ProposalInfo] = field(default_factory=list)  # the oldest first
    note: str | None = optional()  # its path, where it was asked for

    @property
    def dispute_count(self) -> int:
        """As `status` gives it: a claim that is marked contested, with no known opponent, is one too."""
        return len(self.disputes) + sum(doubted.code == "claim-contested" for doubted in self.claims)


@dataclass(frozen=True)
class Area:
    """A tag, the folder of pages that have no tag, or one page."""

    name: str
    claims: int
    to_review: int  # stale, disputed or both
    stale: int
    disputed: int


@dataclass(frozen=True)
class AgeBand:
    label: str  # in days, such as `31-90`
    claims: int
    stale: bool


@dataclass(kw_only=True)
class DashboardResult(Result):
    """Superseded claims are not counted."""

    pages: int
    claims: int
    statuses: dict[str, int]
    freshness: dict[str, int]
    staleness_threshold_days: int
    ages: list[AgeBand]
    areas: list[Area]  # those that most need review
    disputes: int
    open_questions: int
    low_confidence: int
    provenance: dict[str, int]
    reports: list[str]
    html_path: str | None


@dataclass(kw_only=True)
class CompileResult(Result):
    pages: int
    claims: int
    claims_file: str
