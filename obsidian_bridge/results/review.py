"""An agent's proposal, as `review` lists it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class ProposalInfo:
    id: str
    actor: str
    reason: str | None
    ops: list[dict[str, Any]]  # as `wiki_apply` takes them; none for an import or a dream
    date: str
    held_because: list[str]
    changes: list[str]  # what approving it does, in words
    paths: list[str]
    claims: list[str]  # those that it changes, as `PAGE#ID`
