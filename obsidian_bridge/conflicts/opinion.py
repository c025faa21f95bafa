"""What a judge is asked, what it answers, and how much of that a call may wait for."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple, Protocol

ConflictKind = Literal["contradiction", "duplicate"]


class Question(NamedTuple):
    """Two claims, each after the title of its page."""

    a_page: str
    a: str
    b_page: str
    b: str


class Opinion(NamedTuple):
    verdict: Literal["contradiction", "duplicate", "compatible"]
    score: float
    reason: str


COMPATIBLE = Opinion("compatible", 0, "")


class Budget(NamedTuple):
    seconds: float = math.inf
    pairs: float = math.inf
    claims: float = math.inf  # of the backlog, to compare first
    may_download: bool = True
    retry_after: float = 3600  # seconds, for a download that failed


class Judge(Protocol):
    identity: str  # verdicts are cached under it
    batch_size: int  # at most
    overrules: bool  # it also reads what the exact rules found
    is_remote: bool

    def ready_for(self, questions: Sequence[Question], budget: Budget) -> list[Question]:
        """Those that it can answer. It warns of what it lacks for the others."""

    def ask(self, questions: Sequence[Question]) -> list[Opinion | None]: ...

    def close(self) -> None: ...
