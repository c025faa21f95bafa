"""The last commits, read from their messages alone: every sync asks, and comparing pages costs more."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import islice

from obsidian_bridge.git.sealed_messages import unseal
from obsidian_bridge.lint.facts import claim_fragment, is_anchored
from obsidian_bridge.pages.model import Page
from obsidian_bridge.reports.files import COMMIT_OP
from obsidian_bridge.reports.markdown import Links, fill, plain, table
from obsidian_bridge.session.context import Context

_MOST_COMMITS = 30
_MOST_NAMED = 3


@dataclass(frozen=True)
class RecentChange:
    date: str
    actor: str
    subject: str
    places: list[tuple[Page, str | None]]  # the first pages that are still there, each with a claim's id
    pages: int


def recent_changes(ctx: Context) -> list[RecentChange]:
    """Newest first. None for a caller from whom folders are hidden, since a subject may quote any page."""
    if ctx.policy.hides_any or not ctx.repo.exists:
        return []
    options = ("--no-merges", "--invert-grep", f"--grep=^Wiki-Op: {COMMIT_OP}$", f"-{_MOST_COMMITS}", "-z")
    scope = ["."] if ctx.repo.prefix else []
    log = ctx.repo.attempt("log", *options, "--format=%as%n%an%n%B", "--", *scope).output

    @cache
    def with_id(page_id: str) -> Page | None:
        pages = ctx.catalogue.pages(sorted(ctx.catalogue.paths_with_id(page_id), reverse=True))
        return next((page for page in pages if page.is_knowledge), None)

    entries = [(entry + b"\n\n").split(b"\n", 2) for entry in log.split(b"\0") if entry]
    messages = unseal(ctx.repo, [message.decode(errors="replace") for _, _, message in entries])
    return [
        _change(b"\n".join([date, actor, message.encode()]), with_id)
        for (date, actor, _), message in zip(entries, messages, strict=True)
    ]


def recent_dashboard(ctx: Context) -> dict[str, str]:
    """By stem, like `all_dashboards`."""
    links = Links({}, ctx.settings.vault.render_mode)

    def cells(change: RecentChange) -> tuple[str, ...]:
        places = ", ".join(
            links.file(page.path, page.title, claim_fragment(claim_id, is_anchored(page)))
            for page, claim_id in change.places
        )
        if 0 < len(change.places) < change.pages:
            places += f" and {change.pages - len(change.places):,} more"
        return change.date, plain(change.actor, 60), plain(change.subject), places

    changes = table(("Date", "Who", "Change", "Pages"), recent_changes(ctx), cells)
    return {"recent-changes": fill("recent-changes", changes=changes)}


def _change(entry: bytes, with_id: Callable[[str], Page | None]) -> RecentChange:
    date, actor, subject = (line.decode(errors="replace") for line in (entry + b"\n").split(b"\n", 3)[:3])
    claim_ids = _trailers(entry, b"Claim")
    places = []
    for page in filter(None, map(with_id, _trailers(entry, b"Page"))):
        named = (claim.id for claim in page.claims if claim.id in claim_ids and not claim.superseded_by)
        places.append((page, next(named, None)))
    return RecentChange(date, actor, subject, places, entry.count(b"\nWiki-Page: "))


def _trailers(message: bytes, name: bytes) -> list[str]:
    """The first few: an import's commit has thousands."""
    found = islice(re.finditer(rb"\nWiki-%b: (.+)" % name, message), _MOST_NAMED)
    return [trailer[1].decode(errors="replace") for trailer in found]
