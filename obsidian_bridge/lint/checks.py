"""All findings: those kept with each page, and those that depend on today or on the whole vault."""

from __future__ import annotations

import unicodedata
from collections import defaultdict
from collections.abc import Iterator

from obsidian_bridge.lint.ages import age_reader, aging_since
from obsidian_bridge.lint.disputes import ClaimKey, OpenConflicts, Pair
from obsidian_bridge.lint.drift import drift_issues
from obsidian_bridge.lint.examine import key_line
from obsidian_bridge.lint.facts import Held
from obsidian_bridge.lint.issues import in_order, issue
from obsidian_bridge.lint.store import VaultFacts
from obsidian_bridge.pages.names import portability_problem
from obsidian_bridge.results.lint import Issue
from obsidian_bridge.session.context import Context
from obsidian_bridge.text.excerpts import excerpt
from obsidian_bridge.vault.conflict_copies import is_conflict_copy


def all_issues(ctx: Context, facts: VaultFacts, conflicts: OpenConflicts) -> list[Issue]:
    kept = (
        issue(found.code, page.path, found.line, found.message, found.claim_id)
        for page in facts.pages.values()
        for found in page.findings
    )
    return in_order(
        [
            *kept,
            *_duplicate_ids(ctx, facts),
            *_file_names(facts.files),
            *_conflict_issues(facts, conflicts),
            *drift_issues(ctx, facts),
            *_stale_claims(ctx, facts),
            *_stale_pages(ctx, facts),
        ]
    )


def _stale_claims(ctx: Context, facts: VaultFacts) -> Iterator[Issue]:
    age_of, since = age_reader(ctx), aging_since(ctx)
    for page in facts.pages.values():
        for claim in page.claims:
            days, level = age_of(since(claim))
            if level == "stale":
                state = "" if claim.believed else ", and marked stale with nothing in its place"
                message = f'Last updated {claim.updated}, {days} days ago{state}: "{excerpt(claim.text)}"'
                yield issue("stale-claim", page.path, claim.line, message, claim.id)


def _stale_pages(ctx: Context, facts: VaultFacts) -> Iterator[Issue]:
    today = ctx.today().isoformat()
    for page in facts.pages.values():
        if page.stale_after and page.stale_after[0] <= today:
            day, line = page.stale_after
            yield issue(
                "stale-page", page.path, line, f"By its `stale_after`, it has been stale since {day}."
            )


def _duplicate_ids(ctx: Context, facts: VaultFacts) -> Iterator[Issue]:
    """Ids derived from paths may coincide, as for `C.md` and `C++.md`; nobody chose those."""
    holders = defaultdict(list)
    for page in facts.pages.values():
        holders[page.id].append(page.path)
    for page_id, paths in holders.items():
        if len(paths) > 1:
            for written in ctx.catalogue.pages((p for p in paths if facts.pages[p].id_written), text=True):
                message = f"The id {page_id} is also that of {_others(paths, written.path)}. Change one."
                yield issue("duplicate-id", written.path, key_line(written, "id"), message)


def _file_names(paths: list[str]) -> Iterator[Issue]:
    spellings = defaultdict(list)
    for path in paths:
        spellings[unicodedata.normalize("NFC", path).lower()].append(path)
        if is_conflict_copy(path):
            message = "A merge kept this second version of a file. Keep one of the two, under the first name."
            yield issue("merge-conflict", path, 1, message)
        if cause := portability_problem(path):
            yield issue("unportable-name", path, 1, f"Rename the file: {cause}.")
    for same in spellings.values():
        for path in same if len(same) > 1 else ():
            message = f"On macOS and Windows this is the same file as {_others(same, path)}. Rename one."
            yield issue("case-collision", path, 1, message)


def _others(paths: list[str], own: str) -> str:
    """The first few that are not `own`, without a pass over a list that may be long."""
    first = [path for path in paths[:4] if path != own][:3]
    more = len(paths) - 1 - len(first)
    return ", ".join(first) + (f" and {more:,} more" if more else "")


def _conflict_issues(facts: VaultFacts, conflicts: OpenConflicts) -> Iterator[Issue]:
    """One finding a claim, however many it conflicts with."""
    against: dict[ClaimKey, list[tuple[Held, Held, Pair]]] = defaultdict(list)
    for pair in conflicts.contradictions:
        against[pair.a.key].append((pair.a, pair.b, pair))
        against[pair.b.key].append((pair.b, pair.a, pair))
    for (own, other, pair), *rest in against.values():
        more = f", and {len(rest):,} more" if rest else ""
        message = f"{_quoted(own)} seems to contradict {_quoted(other)} {_place(other)}: {pair.reason}{more}."
        yield issue("claim-conflict", own.page.path, own.claim.line, message, own.claim.id)
    for pair in {pair.b.key: pair for pair in reversed(conflicts.duplicates)}.values():
        message = f"{_quoted(pair.b)} repeats {_quoted(pair.a)} {_place(pair.a)}."
        yield issue("duplicate-claim", pair.b.page.path, pair.b.claim.line, message, pair.b.claim.id)
    for held in conflicts.unopposed(facts):
        message = f"Marked contested: {_quoted(held)}"
        yield issue("claim-contested", held.page.path, held.claim.line, message, held.claim.id)


def _quoted(held: Held) -> str:
    return f'"{excerpt(held.claim.text)}"'


def _place(held: Held) -> str:
    return f"({held.page.path}#{held.claim.id})"
