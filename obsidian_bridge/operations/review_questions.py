"""What waits for the owner, as questions for `Review.md`, with what each answer does.

A question's key is a hash of what it asks about, so a tick lapses when that changes.
"""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from datetime import date

from obsidian_bridge import ops
from obsidian_bridge.index.catalogue import PlacedClaim
from obsidian_bridge.lint.dismissals import dismissal_path, dismissed_paths
from obsidian_bridge.pages.model import Claim
from obsidian_bridge.pages.names import claim_anchor
from obsidian_bridge.pages.resolve import format_link
from obsidian_bridge.pages.review_note import PATH, Item
from obsidian_bridge.reports.markdown import plain
from obsidian_bridge.results.claims import ClaimInfo
from obsidian_bridge.results.lint import DoubtedClaim, ReviewQueue
from obsidian_bridge.results.review import ProposalInfo
from obsidian_bridge.session.claim_info import claim_info
from obsidian_bridge.session.context import Context

_MOST_CHANGES_SHOWN = 12
_LINE_CHARS = 800


@dataclass(frozen=True)
class Answer:
    label: str
    operations: list[ops.Op]
    # What it means for each claim, by `PAGE#ID`. Two answers that differ on a claim contradict each other.
    verdicts: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Question:
    key: str  # its first letter gives the kind: proposal, dispute or claim
    title: str
    details: list[str]
    answers: dict[str, Answer]
    paths: list[str]

    @property
    def item(self) -> Item:
        return Item(self.key, self.title, self.details, {key: a.label for key, a in self.answers.items()})


def questions(ctx: Context, queue: ReviewQueue, listed: Collection[str]) -> dict[str, Question]:
    """By key. A `listed` dispute stays while its claims do: another device's judge may have found it."""
    pairs = {}
    for cluster in queue.disputes:
        claims = {_reference(claim): claim for claim in cluster.claims}
        for pair in cluster.contradictions:
            sides = sorted((claims[f"{pair.a_path}#{pair.a}"], claims[f"{pair.b_path}#{pair.b}"]), key=_hash)
            pairs[_dispute_key(*sides)] = sides
    if unknown := [key for key in listed if key.startswith("d-") and key not in pairs]:
        pairs |= {_dispute_key(*sides): sides for sides in _still_open(ctx, unknown)}
    disputed = Counter(_reference(claim) for sides in pairs.values() for claim in sides)
    asked = [
        *map(_on_proposal, queue.proposals),
        *(_on_dispute(ctx, a, b, disputed) for a, b in pairs.values()),
        *(_on_claim(ctx, each) for each in queue.claims if _reference(each.claim) not in disputed),
    ]
    return {question.key: question for question in asked}


def _on_proposal(proposal: ProposalInfo) -> Question:
    details = [plain(line, _LINE_CHARS) for line in proposal.changes[:_MOST_CHANGES_SHOWN]]
    if proposal.changes[_MOST_CHANGES_SHOWN:]:
        details.append("More, which `obsidian-bridge review` shows")
    details = [f"Change: {line}" for line in details]
    details += [f"Its reason: {plain(proposal.reason)}"] if proposal.reason else []
    details += [f"Why you are asked: {plain(why, _LINE_CHARS)}" for why in proposal.held_because[:1]]
    answers = {
        "approve": Answer("Approve", [ops.Approve(proposal.id)], dict.fromkeys(proposal.claims, proposal.id)),
        "reject": Answer("Reject", [ops.Reject(proposal.id)]),
    }
    title = f"Proposal {proposal.id} by {plain(proposal.actor, 60)}, {plain(proposal.date, 10)}"
    return Question(proposal.id, title, details, answers, proposal.paths)


def _on_dispute(ctx: Context, a: ClaimInfo, b: ClaimInfo, disputed: Counter[str]) -> Question:
    answers = {}
    for name, winner, loser in (("first", a, b), ("second", b, a)):
        won, lost = _reference(winner), _reference(loser)
        verdicts = {won: "holds", lost: "ends"}
        text, changed = plain(winner.text), ops.Resolve(won, [lost], changed=True)
        answers[name] = Answer(
            f"Right, and the other was wrong: {text}", [ops.Resolve(won, [lost])], verdicts
        )
        answers[f"{name}-now"] = Answer(f"It changed, and now: {text}", [changed], verdicts)
    names = [_reference(a), _reference(b)]
    cleared = [_reference(c) for c in (a, b) if c.status == "contested" and disputed[_reference(c)] == 1]
    both: list[ops.Op] = [ops.Dismiss(names), *(ops.UpdateClaim(name, status="active") for name in cleared)]
    answers["both"] = Answer("No conflict: keep both", both)
    title = f"Dispute: {plain(a.text, 60)} ⟷ {plain(b.text, 60)}"
    details = [_described(ctx, a), _described(ctx, b)]
    return Question(_dispute_key(a, b), title, details, answers, [a.page_path, b.page_path])


def confirming(doubted: DoubtedClaim) -> ops.UpdateClaim:
    # A quote that its source has lost would bring the claim back at once.
    quote = "" if doubted.code == "quote-not-in-source" else None
    status = "active" if doubted.claim.status in ("contested", "stale") else None
    return ops.UpdateClaim(_reference(doubted.claim), confirm=True, status=status, quote=quote)


def ending(claim: ClaimInfo, today: date) -> ops.UpdateClaim:
    end = max(today.isoformat(), claim.valid_from or "")
    return ops.UpdateClaim(_reference(claim), confirm=True, status="stale", valid_until=end)


def _on_claim(ctx: Context, doubted: DoubtedClaim) -> Question:
    claim, name = doubted.claim, _reference(doubted.claim)
    answers = {
        "true": Answer("Still true", [confirming(doubted)], {name: "holds"}),
        "changed": Answer("It changed: no longer true", [ending(claim, ctx.today())], {name: "ends"}),
        "retract": Answer("It was wrong: retract it", [ops.RetractClaim(name)], {name: "ends"}),
    }
    key = f"c-{_hash(claim, claim.updated, claim.status)}"
    details = [_described(ctx, claim), f"Why you are asked: {doubted.reason}."]
    return Question(key, f"Claim: {plain(claim.text, 80)}", details, answers, [claim.page_path])


def _described(ctx: Context, claim: ClaimInfo) -> str:
    """With a date and no age, or the note would change every day."""
    mode, fragment = ctx.settings.vault.render_mode, f"^{claim_anchor(claim.id)}"
    about = [format_link(claim.page_path, PATH, mode, claim.page_path, fragment), claim.updated]
    about += [f"from {plain(source, 80)}" for source in claim.sources[:2]]
    return f"“{plain(claim.text, _LINE_CHARS)}” ({', '.join(filter(None, about))})"


def _still_open(ctx: Context, keys: list[str]) -> Iterator[list[ClaimInfo]]:
    wanted = {side for key in keys for side in key.split("-")[1:]}
    live: dict[str, tuple[ClaimInfo, Claim]] = {}
    for page in ctx.catalogue.pages():
        for claim in page.claims:
            if (
                claim.status != "stale"
                and _hash(info := claim_info(ctx, PlacedClaim.on(page, claim))) in wanted
            ):
                live[_hash(info)] = info, claim
    dismissed = dismissed_paths(ctx.vault)
    for key in keys:
        sides = [live[side] for side in key.split("-")[1:] if side in live]
        if len(sides) == 2 and dismissal_path(sides[0][1], sides[1][1]) not in dismissed:
            yield [info for info, _ in sides]


def _dispute_key(a: ClaimInfo, b: ClaimInfo) -> str:
    return f"d-{_hash(a)}-{_hash(b)}"


def _hash(claim: ClaimInfo, *more: object) -> str:
    about = (claim.page_path, claim.id, claim.text, claim.valid_from, claim.valid_until, *more)
    return hashlib.sha256(ascii(about).encode()).hexdigest()[:10]


def _reference(claim: ClaimInfo) -> str:
    return f"{claim.page_path}#{claim.id}"
