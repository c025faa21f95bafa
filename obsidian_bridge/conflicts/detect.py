"""The conflicts among a vault's claims: all of them for lint, and those of new claims for a write."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from obsidian_bridge.conflicts.judge import THRESHOLD, ConflictKind, Verdict, judge
from obsidian_bridge.conflicts.nearby import ClaimTexts, pages_named_in
from obsidian_bridge.conflicts.reading import read_claim
from obsidian_bridge.conflicts.second_opinion import reconsidered
from obsidian_bridge.conflicts.subjects import Names, is_subject, name_table
from obsidian_bridge.conflicts.survey import Entry, Finding, Survey, current_survey, is_believed
from obsidian_bridge.index.catalogue import PlacedClaim
from obsidian_bridge.pages.model import Claim, Page
from obsidian_bridge.session.context import Context

_MOST_FOR_A_CLAIM = 10


@dataclass(frozen=True)
class Conflict:
    kind: ConflictKind
    a: PlacedClaim
    b: PlacedClaim
    score: float
    reason: str


class VaultConflict(NamedTuple):
    kind: ConflictKind
    a: Entry
    b: Entry
    score: float
    reason: str


def conflicts_in_vault(ctx: Context, *, ask: bool) -> list[VaultConflict]:
    """Contradictions, then duplicates; the surest first. Stale, superseded and hidden claims take no part.

    Without `ask`, no model is loaded and no endpoint called: only a stronger judge's earlier verdicts count.
    """
    survey = current_survey(ctx)
    findings = survey.findings if survey.judge == "rules" else reconsidered(ctx, survey, ask=ask)
    by_pair = {frozenset((f.a, f.b)): f for f in (*findings, *_equal_ids(ctx, survey))}
    conflicts = [
        VaultConflict(f.kind, survey.entries[f.a], survey.entries[f.b], f.score, f.reason)
        for f in by_pair.values()
    ]
    visible = (c for c in conflicts if not (ctx.policy.hides(c.a.path) or ctx.policy.hides(c.b.path)))
    return sorted(visible, key=lambda c: (c.kind, -c.score, c.a.path, c.a.id, c.b.path, c.b.id))


def conflicts_with(ctx: Context, path: str, claim_ids: Sequence[str]) -> list[Conflict]:
    """What the default judge holds against these claims of one page. `a` is always one of them."""
    page = ctx.catalogue.page(path, text=False)
    if page is None:
        return []
    conflicts: list[Conflict] = []
    checked: set[tuple[str, str]] = set()
    for claim in page.claims:
        if claim.id in claim_ids and is_believed(claim):
            checked.add((path, claim.id))
            conflicts += _ranked(_conflicts_of(ctx, page, claim, checked))[:_MOST_FOR_A_CLAIM]
    return _ranked(conflicts)


def conflicts_with_text(ctx: Context, page: Page, text: str) -> list[Conflict]:
    """What `conflicts_with` would say if `text` were a claim on the page, which need not be in the vault."""
    return _ranked(_conflicts_of(ctx, page, Claim(id="", text=text), set()))[:_MOST_FOR_A_CLAIM]


def _conflicts_of(
    ctx: Context, page: Page, claim: Claim, checked: set[tuple[str, str]]
) -> Iterator[Conflict]:
    subjects = [page, *filter(is_subject, pages_named_in(ctx, claim.text))]
    nearby = ctx.part(ClaimTexts).near(read_claim(claim.text, page.title, Names({})), subjects)
    nearby += [(path, claim.id) for path in ctx.catalogue.paths_with_claim(claim.id)] if claim.id else []
    pages = {found.path: found for found in (*ctx.catalogue.pages({path for path, _ in nearby}), *subjects)}
    names = Names(name_table((p.title, p.aliases) for p in pages.values() if is_subject(p)))
    held = _believed_claims(pages.values())
    new = read_claim(claim.text, page.title, names, about_page=is_subject(page))
    for key in dict.fromkeys(nearby):
        if key in checked or not (other := held.get(key)):
            continue
        verdict = _same_id_verdict(claim, other.claim) or judge(
            new,
            read_claim(other.claim.text, other.page_title, names, about_page=is_subject(pages[other.path])),
        )
        if verdict and verdict.score >= THRESHOLD:
            yield Conflict(verdict.kind, PlacedClaim.on(page, claim), other, verdict.score, verdict.reason)


def _believed_claims(pages: Iterable[Page]) -> dict[tuple[str, str], PlacedClaim]:
    return {
        (page.path, claim.id): PlacedClaim.on(page, claim)
        for page in pages
        for claim in page.claims
        if is_believed(claim) and not page.generated
    }


def _equal_ids(ctx: Context, survey: Survey) -> Iterator[Finding]:
    """Holds each claim against the first that has its id."""
    entries = survey.entries
    uses = Counter(entry.id for entry in entries.values())
    repeated = [n for n, entry in entries.items() if uses[entry.id] > 1 and not ctx.policy.hides(entry.path)]
    firsts: dict[str, int] = {}
    for number in sorted(repeated, key=lambda number: entries[number].path):
        first = firsts.setdefault(entries[number].id, number)
        if verdict := _same_id_verdict(entries[first], entries[number]):
            yield Finding(first, number, *verdict)


def _same_id_verdict(a: Claim | Entry, b: Claim | Entry) -> Verdict | None:
    if a.id != b.id:
        return None
    if a.text.casefold().split() != b.text.casefold().split():
        return Verdict("contradiction", 1.0, "one id with two texts")
    if a.status != b.status:
        return Verdict("contradiction", 1.0, f"one id, {a.status} against {b.status}")
    return None


def _ranked(conflicts: Iterable[Conflict]) -> list[Conflict]:
    return sorted(conflicts, key=lambda c: (c.kind, -c.score, c.a.path, c.a.claim.id, c.b.path, c.b.claim.id))
