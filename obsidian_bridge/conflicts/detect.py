"""The conflicts among a vault's claims: all for lint, and the exact ones of new claims for a write."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from obsidian_bridge.conflicts.cases import Cases, PairName
from obsidian_bridge.conflicts.hearing import chosen_judge, hear
from obsidian_bridge.conflicts.neighbour_store import NeighbourStore, is_live
from obsidian_bridge.conflicts.neighbours import LiveClaim, Neighbour, nearest_to_each, with_store
from obsidian_bridge.conflicts.opinion import Budget, ConflictKind, Opinion
from obsidian_bridge.conflicts.screening import Side, screen
from obsidian_bridge.index.catalogue import PlacedClaim
from obsidian_bridge.pages.model import Claim, Page
from obsidian_bridge.session.context import Context
from obsidian_bridge.session.guards import require_safe_to_send
from obsidian_bridge.vault.policy import Policy

_MOST_FOR_A_CLAIM = 10
_OFFERED = 20  # times the pairs of a budget: some are listed twice, or are in a language that lacks its model


@dataclass(frozen=True)
class Conflict:
    kind: ConflictKind
    a: PlacedClaim
    b: PlacedClaim
    score: float
    reason: str


class VaultConflict(NamedTuple):
    kind: str
    a: LiveClaim
    b: LiveClaim
    score: float
    reason: str


class Findings(NamedTuple):
    conflicts: list[VaultConflict]  # contradictions, then duplicates; the surest first
    waiting: int  # pairs, for the judge


def conflicts_in_vault(
    ctx: Context, budget: Budget | None, settled: Collection[str], name_of: PairName
) -> Findings:
    """Among the claims that have been compared, but for hidden ones. The judge is spared the `settled` pairs.

    Without a budget, no model is loaded and no endpoint called: only the judge's earlier verdicts count.
    """

    def read(store: NeighbourStore, _: object) -> Findings:
        cases, judged = Cases(ctx, store), ctx.settings.lint.judge != "rules"
        waiting = _judge(ctx, cases, budget, settled, name_of) if judged else 0
        last_words = {
            (min(a, b), max(a, b)): said for a, b, said in (*cases.found(judged=judged), *_equal_ids(ctx))
        }
        conflicts = [
            VaultConflict(said.verdict, a, b, said.score, said.reason)
            for (a, b), said in last_words.items()
            if said.verdict != "compatible" and not (ctx.policy.hides(a.path) or ctx.policy.hides(b.path))
        ]
        return Findings(sorted(conflicts, key=lambda c: (c.kind, -c.score, c.a, c.b)), waiting)

    return with_store(ctx, read)


def _judge(
    ctx: Context, cases: Cases, budget: Budget | None, settled: Collection[str], name_of: PairName
) -> int:
    """Returns how many pairs are left."""
    judge = None
    with ctx.optional("Only the exact rules ran"):
        judge = chosen_judge(ctx)
    cases.follow(judge, name_of)
    # Hidden folders are never sent to an endpoint, whoever runs the lint.
    policy = Policy(ctx.settings.agents) if judge and judge.is_remote else ctx.policy
    if judge and budget:
        with ctx.optional("Only the exact rules ran"):
            if judge.is_remote:
                require_safe_to_send(ctx)
            if questions := cases.questions(policy, settled, _OFFERED * budget.pairs):
                hear(ctx, judge, questions, budget)
        cases.follow(judge, name_of)
    return cases.count_waiting(policy, settled)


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


def _equal_ids(ctx: Context) -> Iterator[tuple[LiveClaim, LiveClaim, Opinion]]:
    """Holds each claim against the first that has its id."""
    firsts: dict[str, tuple[LiveClaim, Claim]] = {}
    for page in ctx.catalogue.pages(ctx.catalogue.paths_sharing_claim_ids()):
        for claim in filter(is_live, page.claims if page.is_knowledge else ()):
            live = LiveClaim(page.path, claim.id, page.title, claim.text)
            first, held = firsts.setdefault(claim.id, (live, claim))
            if opinion := _same_id(held, claim):
                yield first, live, opinion


def _same_id(a: Claim, b: Claim) -> Opinion | None:
    if a.id != b.id:
        return None
    if a.text.casefold().split() != b.text.casefold().split():
        return Opinion("contradiction", 1.0, "one id with two texts")
    if a.status != b.status:
        return Opinion("contradiction", 1.0, f"one id, {a.status} against {b.status}")
    return None
