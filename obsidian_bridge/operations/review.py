"""What waits for a person's decision."""

from __future__ import annotations

from obsidian_bridge.approval.proposals import listed_proposals
from obsidian_bridge.lint.checks import all_issues
from obsidian_bridge.lint.clusters import claims_in_full, clusters_of
from obsidian_bridge.lint.demand import demand_reader
from obsidian_bridge.lint.disputes import ClaimKey, disputes, open_conflicts
from obsidian_bridge.lint.issues import REVIEWED_CODES
from obsidian_bridge.lint.store import current_facts
from obsidian_bridge.lint.verdicts import current_verdicts
from obsidian_bridge.pages.claims.validity import has_ended
from obsidian_bridge.results.lint import DoubtedClaim, Issue, ReviewQueue
from obsidian_bridge.session.context import Context


def review_queue(ctx: Context, *, quick: bool = False) -> ReviewQueue:
    """`quick` leaves the backlog of claims uncompared."""
    facts = current_facts(ctx)
    conflicts = open_conflicts(ctx, facts, current_verdicts(ctx, "changes" if quick else "all"))
    doubts: dict[ClaimKey, Issue] = {}
    for found in all_issues(ctx, facts, conflicts):
        if found.claim_id and found.code in REVIEWED_CODES:
            doubts.setdefault((found.path, found.claim_id), found)
    claims = [
        DoubtedClaim(doubts[key].code, REVIEWED_CODES[doubts[key].code], claim)
        for key, claim in claims_in_full(ctx, doubts).items()
        if claim.status == "contested" or not has_ended(claim, ctx.today())
    ]
    ranks = {code: rank for rank, code in enumerate(REVIEWED_CODES)}
    demand = demand_reader(ctx)
    claims.sort(
        key=lambda doubted: (-demand(doubted.claim), ranks[doubted.code], doubted.claim.updated or "")
    )
    return ReviewQueue(
        disputes=clusters_of(ctx, disputes(ctx, conflicts.contradictions)),
        claims=claims,
        proposals=listed_proposals(ctx),
    )
