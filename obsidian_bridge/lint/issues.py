"""A finding, and every code with its severity and category. Where OpenClaw has a code, it is used."""

from __future__ import annotations

from collections.abc import Iterable

from obsidian_bridge.results.lint import Category, Issue, Severity

# In the order in which findings are listed.
CODES: dict[str, tuple[Severity, Category]] = {
    "unreadable-page": ("error", "structure"),
    "not-utf8": ("error", "structure"),
    "git-conflict": ("error", "structure"),
    "invalid-frontmatter": ("error", "structure"),
    "invalid-claim": ("error", "structure"),
    "invalid-confidence": ("error", "structure"),
    "invalid-status": ("error", "structure"),
    "damaged-block": ("error", "structure"),
    "duplicate-id": ("error", "structure"),
    "duplicate-claim-id": ("error", "structure"),
    "case-collision": ("error", "structure"),
    "merge-conflict": ("warning", "structure"),
    "conflict-copy": ("warning", "structure"),
    "page-too-large": ("warning", "structure"),
    "invalid-date": ("warning", "structure"),
    "page-type-mismatch": ("warning", "structure"),
    "unportable-name": ("warning", "structure"),
    "claim-conflict": ("warning", "contradictions"),
    "claim-contested": ("warning", "contradictions"),
    "contradiction-present": ("warning", "contradictions"),
    "quote-not-in-source": ("warning", "provenance"),
    "source-changed": ("warning", "provenance"),
    "source-not-found": ("warning", "provenance"),
    "claim-missing-evidence": ("warning", "provenance"),
    "missing-source-ids": ("warning", "provenance"),
    "broken-wikilink": ("warning", "links"),
    "missing-heading": ("warning", "links"),
    "missing-block": ("warning", "links"),
    "ambiguous-link": ("warning", "links"),
    "open-question": ("warning", "open-questions"),
    "stale-claim": ("warning", "quality"),
    "stale-page": ("warning", "quality"),
    "claim-low-confidence": ("warning", "quality"),
    "low-confidence": ("warning", "quality"),
    "duplicate-claim": ("warning", "quality"),
}
# The findings on a single claim that `review` asks about, with the reason that it gives.
REVIEWED_CODES = {
    "claim-contested": "it is marked contested",
    "quote-not-in-source": "its quote is not in its source",
    "source-changed": "its source has changed since",
    "stale-claim": "it has not been updated for a long time",
}
_RANKS = {code: rank for rank, code in enumerate(CODES)}


def issue(code: str, path: str, line: int, message: str, claim_id: str | None = None) -> Issue:
    """A code that is not listed is one of the parser's, about something that it could not read."""
    severity, category = CODES.get(code, ("error", "structure"))
    return Issue(severity, category, code, path, line, message, claim_id)


def in_order(issues: Iterable[Issue]) -> list[Issue]:
    return sorted(issues, key=lambda found: (_RANKS.get(found.code, -1), found.path, found.line))


def by_code(issues: Iterable[Issue]) -> dict[str, list[Issue]]:
    groups: dict[str, list[Issue]] = {}
    for found in issues:
        groups.setdefault(found.code, []).append(found)
    return groups
