"""Finds the claims that rest on a passage. A source goes on saying what the wiki has since given up."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from obsidian_bridge.lint.prose import holds_quote, quotable_words
from obsidian_bridge.operations.recall.standing import Standing
from obsidian_bridge.pages.claims.validity import NEVER, days_held
from obsidian_bridge.pages.model import Claim
from obsidian_bridge.results.recall import RecalledClaim, RecalledPassage
from obsidian_bridge.search.query import is_stop_word
from obsidian_bridge.session.context import Context
from obsidian_bridge.text.dates import Days
from obsidian_bridge.text.terms import terms_of


def with_doubts(ctx: Context, passage: RecalledPassage, time: Days) -> RecalledPassage:
    """Names the claims on it that are contested, or were given up by the time that is asked about."""
    claims = list(_resting_on(ctx, passage, ctx.part(Standing).paths_in_doubt()))
    outdated = [c.id for c in claims if days_held(c) == NEVER or days_held(c).last < time.first]
    contested = [c.id for c in claims if c.status == "contested"]
    return replace(passage, outdated=outdated or None, contested=contested or None)


def may_lead(ctx: Context, passage: RecalledPassage, claims: list[RecalledClaim]) -> bool:
    """Not if that would put an old answer above the new one, or one side of a dispute above both."""
    if passage.outdated or passage.contested:
        return False
    older = {
        other for claim in claims for other in (*(claim.newer_than or ()), *(claim.conflicts_with or ()))
    }
    paths = {claim.page_path for claim in claims if claim.id in older}
    return not any(claim.id in older for claim in _resting_on(ctx, passage, paths))


def _resting_on(ctx: Context, passage: RecalledPassage, paths: set[str]) -> Iterator[Claim]:
    """Of the claims on these pages, those that cite the passage's page or stand on it, and say the same."""
    catalogue = ctx.catalogue
    source = catalogue.page(passage.page_path, text=False) if paths else None
    if source is None:
        return
    words, terms = quotable_words(passage.text), set(terms_of(passage.text).split())
    for page in catalogue.pages(sorted(paths & {source.path, *catalogue.backlinks(source)})):
        for claim in page.claims:
            cited = (catalogue.resolver.resolve_source(each, page.path) for each in claim.sources)
            if page.path != source.path and source.path not in cited:
                continue
            told = terms_of(" ".join(word for word in claim.text.split() if not is_stop_word(word))).split()
            if (claim.quote and holds_quote(words, claim.quote)) or (told and terms.issuperset(told)):
                yield claim
