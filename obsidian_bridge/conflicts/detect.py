"""The conflicts among a vault's claims: all for lint, and the exact ones of new claims for a write."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from obsidian_bridge.conflicts.docket import Case, Entry, current_docket
from obsidian_bridge.conflicts.hearing import chosen_judge, hear
from obsidian_bridge.conflicts.neighbour_store import is_live
from obsidian_bridge.conflicts.neighbours import LiveClaim, Neighbour, nearest_to_each
from obsidian_bridge.conflicts.opinion import Budget, ConflictKind, Opinion
from obsidian_bridge.conflicts.screening import Side, screen
from obsidian_bridge.index.catalogue import PlacedClaim
from obsidian_bridge.pages.model import Claim, Page
from obsidian_bridge.session.context import Context
from obsidian_bridge.session.guards import require_safe_to_send
from obsidian_bridge.vault.policy import Policy

_MOST_FOR_A_CLAIM = 10


@dataclass(frozen=True)
class Conflict:
    kind: ConflictKind
    a: PlacedClaim
    b: PlacedClaim
    score: float
    reason: str


class VaultConflict(NamedTuple):
    kind: str
    a: Side
    b: Side
    score: float
    reason: str


class Findings(NamedTuple):
    conflicts: list[VaultConflict]  # contradictions, then duplicates; the surest first
    waiting: list[Case]  # for the judge


def conflicts_in_vault(
    ctx: Context, budget: Budget | None, is_settled: Callable[[Claim, Claim], bool]
) -> Findings:
    """Stale, superseded and hidden claims take no part, and the judge is spared what someone has settled.

    Without a budget, no model is loaded and no endpoint called: only the judge's earlier verdicts count.
    """
    docket = current_docket(ctx)
    found = [(case, opinion) for case, opinion in docket.exact if _is_visible(case, ctx.policy)]
    waiting: list[Case] = []
    if ctx.settings.lint.judge != "rules":
        waiting = [case for case in docket.for_judge if _is_visible(case, ctx.policy)]
        waiting = [case for case in waiting if not is_settled(case.a.claim, case.b.claim)]
        with ctx.optional("Only the exact rules ran"):
            judge = chosen_judge(ctx)
            if judge.is_remote and budget:
                require_safe_to_send(ctx)
            # Hidden folders are never sent to an endpoint, whoever runs the lint.
            policy = Policy(ctx.settings.agents if judge.is_remote else None)
            doubted = [case for case, said in found if judge.overrules and said.verdict == "contradiction"]
            asked = [(case, case.question) for case in (*doubted, *waiting) if _is_visible(case, policy)]
            verdicts = hear(ctx, judge, (question for _, question in asked), budget)
            found += [(case, verdicts[question]) for case, question in asked if question in verdicts]
            waiting = [case for case, question in asked if question not in verdicts]
    found += _equal_ids(entry for entry in docket.entries if not ctx.policy.hides(entry.side.path))
    last_words = {case.key: (case, opinion) for case, opinion in found}
    conflicts = [
        VaultConflict(opinion.verdict, case.a.side, case.b.side, opinion.score, opinion.reason)
        for case, opinion in last_words.values()
        if opinion.verdict != "compatible"
    ]
    return Findings(sorted(conflicts, key=lambda c: (c.kind, -c.score, c.a, c.b)), waiting)


def conflicts_with(ctx: Context, path: str, claim_ids: Sequence[str]) -> list[Conflict]:
    """What the exact rules hold against these claims of one page. `a` is always one of them."""
    page = ctx.catalogue.page(path, text=False)
    if page is None:
        return []
    return _conflicts_of(ctx, page, [c for c in page.claims if c.id in claim_ids and is_live(c)])


def conflicts_with_text(ctx: Context, page: Page, text: str) -> list[Conflict]:
    """What `conflicts_with` would say if `text` were a claim on the page, which need not be in the vault."""
    return _conflicts_of(ctx, page, [Claim(id="", text=text)])


def _conflicts_of(ctx: Context, page: Page, claims: list[Claim]) -> list[Conflict]:
    live = [LiveClaim(page.path, claim.id, page.title, claim.text) for claim in claims]
    others = [
        _opponents(ctx, *each)
        for each in zip(claims, nearest_to_each(ctx, live, _MOST_FOR_A_CLAIM), strict=True)
    ]
    pages = [page, *ctx.catalogue.pages({path for keys in others for path, _ in keys} - {page.path})]
    held = {(p.path, c.id): (p, c) for p in pages for c in p.claims if is_live(c) and p.is_knowledge}
    conflicts = []
    for claim, keys in zip(claims, others, strict=True):
        held.pop((page.path, claim.id), None)  # so that two new claims meet once
        for other in (held[key] for key in keys if key in held):
            said = _same_id(claim, other[1]) or screen(Side.of(page, claim), Side.of(*other))
            if isinstance(said, Opinion) and said.verdict != "compatible":
                sides = PlacedClaim.on(page, claim), PlacedClaim.on(*other)
                conflicts.append(Conflict(said.verdict, *sides, said.score, said.reason))
    return sorted(conflicts, key=lambda c: (c.kind, -c.score, c.a.claim.id, c.b.path, c.b.claim.id))


def _opponents(ctx: Context, claim: Claim, near: list[Neighbour]) -> list[tuple[str, str]]:
    namesakes = [(path, claim.id) for path in ctx.catalogue.paths_with_claim(claim.id)] if claim.id else []
    return list(dict.fromkeys([*((other.claim.path, other.claim.id) for other in near), *namesakes]))


def _is_visible(case: Case, policy: Policy) -> bool:
    return not (policy.hides(case.a.side.path) or policy.hides(case.b.side.path))


def _equal_ids(entries: Iterable[Entry]) -> Iterator[tuple[Case, Opinion]]:
    """Holds each claim against the first that has its id."""
    firsts: dict[str, Entry] = {}
    for entry in sorted(entries, key=lambda entry: entry.side.path):
        first = firsts.setdefault(entry.claim.id, entry)
        if first is not entry and (opinion := _same_id(first.claim, entry.claim)):
            yield Case(first, entry), opinion


def _same_id(a: Claim, b: Claim) -> Opinion | None:
    if a.id != b.id:
        return None
    if a.text.casefold().split() != b.text.casefold().split():
        return Opinion("contradiction", 1.0, "one id with two texts")
    if a.status != b.status:
        return Opinion("contradiction", 1.0, f"one id, {a.status} against {b.status}")
    return None
