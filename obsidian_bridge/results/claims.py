"""A claim as every reply shows it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from obsidian_bridge.results.base import optional

Status = Literal["active", "contested", "resolved", "stale"]


Freshness = Literal["fresh", "aging", "stale", "unknown"]


@dataclass(frozen=True)
class ClaimInfo:
    id: str
    page_id: str
    page_path: str
    text: str
    status: Status
    confidence: float | None
    sources: list[str]
    updated: str | None
    freshness: Freshness
    age_days: int | None
    quote: str | None = optional()
    superseded_by: str | None = optional()
    valid_from: str | None = optional()
    valid_until: str | None = optional()
