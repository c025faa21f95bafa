"""The last commits, read from their messages alone: every sync asks, and comparing pages costs more."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import islice

from obsidian_bridge.git.sealed_messages import unseal
from obsidian_bridge.lint.facts import PageFacts
from obsidian_bridge.lint.store import VaultFacts
from obsidian_bridge.reports.files import COMMIT_OP
from obsidian_bridge.session.context import Context

_MOST_COMMITS = 30
_MOST_NAMED = 3


@dataclass(frozen=True)
class RecentChange:
    date: str
    actor: str
    subject: str
    places: list[tuple[PageFacts, str | None]]  # the first pages that are still there, each with a claim's id
    pages: int


def recent_changes(ctx: Context, facts: VaultFacts) -> list[RecentChange]:
    """Newest first. None for a caller from whom folders are hidden, since a subject may quote any page."""
    if ctx.policy.hides_any or not ctx.repo.exists:
        return []
    options = ("--no-merges", "--invert-grep", f"--grep=^Wiki-Op: {COMMIT_OP}$", f"-{_MOST_COMMITS}", "-z")
    scope = ["."] if ctx.repo.prefix else []
    log = ctx.repo.attempt("log", *options, "--format=%as%n%an%n%B", "--", *scope).output
    by_id = {page.id: page for page in facts.pages.values()}
    entries = [(entry + b"\n\n").split(b"\n", 2) for entry in log.split(b"\0") if entry]
    messages = unseal(ctx.repo, [message.decode(errors="replace") for _, _, message in entries])
    return [
        _change(b"\n".join([date, actor, message.encode()]), by_id)
        for (date, actor, _), message in zip(entries, messages, strict=True)
    ]


def _change(entry: bytes, by_id: dict[str, PageFacts]) -> RecentChange:
    date, actor, subject = (line.decode(errors="replace") for line in (entry + b"\n").split(b"\n", 3)[:3])
    claim_ids = _trailers(entry, b"Claim")
    places = []
    for page in filter(None, map(by_id.get, _trailers(entry, b"Page"))):
        places.append((page, next((claim.id for claim in page.claims if claim.id in claim_ids), None)))
    return RecentChange(date, actor, subject, places, entry.count(b"\nWiki-Page: "))


def _trailers(message: bytes, name: bytes) -> list[str]:
    """The first few: an import's commit has thousands."""
    found = islice(re.finditer(rb"\nWiki-%b: (.+)" % name, message), _MOST_NAMED)
    return [trailer[1].decode(errors="replace") for trailer in found]
