"""What search needs from an outside search engine.

A backend only proposes pages. Checking them against the catalogue, filters, freshness, confidence,
snippets and claims come after it, so every backend gives the same kind of reply.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Protocol

from obsidian_bridge.session.context import Context


@dataclass(frozen=True, slots=True)
class Candidate:
    path: str  # as in the catalogue; with `external`, the file's own path or address
    score: float  # 0 to 1, higher is better
    line: int | None = None  # where in the file the match is, if known
    text: str = ""  # the matching words, if known; shown only with `external`
    external: bool = False  # a file outside the vault, such as one in QMD's extra folders
    title: str = ""  # shown only with `external`
    parts: dict[str, float] = field(default_factory=dict)  # what made the score, for `--explain`


class SearchBackend(Protocol):
    """Serves the vault. Each method raises `WikiError` on failure, and builtin search takes over."""

    def update(self, *, patient: bool = False) -> None:
        """Catch up with the catalogue. Called before each search, so cheap when nothing changed.

        Unless `patient`, it gives up after some seconds and keeps its progress.
        """

    def candidates(self, query: str, limit: int) -> list[Candidate]:
        """The best matches, best first. A page may come more than once; its best entry counts."""

    def close(self) -> None: ...


def open_backend(ctx: Context, name: str) -> SearchBackend:
    if name == "qmd":
        from obsidian_bridge.search.backends.qmd import QmdBackend

        return QmdBackend(ctx)

    from obsidian_bridge.search.backends.honcho import HonchoBackend

    return HonchoBackend(ctx)
