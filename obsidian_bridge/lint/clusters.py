"""Disputes as replies show them."""

from __future__ import annotations

from collections.abc import Collection

from obsidian_bridge.index.catalogue import PlacedClaim
from obsidian_bridge.lint.disputes import ClaimKey, Dispute, Pair
from obsidian_bridge.results.claims import ClaimInfo
from obsidian_bridge.results.lint import ClaimPair, Cluster
from obsidian_bridge.session.claim_info import claim_info
from obsidian_bridge.session.context import Context


def clusters_of(ctx: Context, disputes: list[Dispute]) -> list[Cluster]:
    keys = [[side.key for side in dispute.sides] for dispute in disputes]
    claims = claims_in_full(ctx, {key for sides in keys for key in sides})
    return [
        Cluster([claims[key] for key in sides], list(map(claim_pair, dispute.pairs)))
        for dispute, sides in zip(disputes, keys, strict=True)
        if all(key in claims for key in sides)  # unless another process changed the page just now
    ]


def claim_pair(pair: Pair) -> ClaimPair:
    a, b = pair.a, pair.b
    return ClaimPair(a.claim.id, b.claim.id, a.page.path, b.page.path, pair.reason, pair.score)


def claims_in_full(ctx: Context, keys: Collection[ClaimKey]) -> dict[ClaimKey, ClaimInfo]:
    return {
        (page.path, claim.id): claim_info(ctx, PlacedClaim.on(page, claim))
        for page in ctx.catalogue.pages(sorted({path for path, _ in keys}))
        for claim in page.claims
        if (page.path, claim.id) in keys
    }
