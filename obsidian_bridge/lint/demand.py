"""How much a claim is in use, so that the review asks first about those that would mislead most."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable
from functools import cache

from obsidian_bridge.pages.names import claim_anchor
from obsidian_bridge.results.claims import ClaimInfo
from obsidian_bridge.session.claim_uses import count_uses, use_key
from obsidian_bridge.session.context import Context

_PAGE_LINK = 0.5  # a link to its page says less of a claim than a link to the claim


def demand_reader(ctx: Context) -> Callable[[ClaimInfo], float]:
    catalogue, uses = ctx.catalogue, count_uses(ctx)

    @cache
    def blocks_linked_from(path: str) -> set[str]:
        page = catalogue.page(path, text=False)
        return {link.fragment[1:] for link in page.links if link.fragment[:1] == "^"} if page else set()

    @cache
    def links_to(path: str) -> tuple[int, Counter[str]]:
        page = catalogue.page(path, text=False)
        linking = catalogue.backlinks(page) if page else []
        return len(linking), Counter(anchor for other in linking for anchor in blocks_linked_from(other))

    def demand(claim: ClaimInfo) -> float:
        pages, anchors = links_to(claim.page_path)
        links = _PAGE_LINK * math.log1p(pages) + math.log1p(anchors[claim_anchor(claim.id)])
        return math.log1p(uses[use_key(claim)]) + links

    return demand
