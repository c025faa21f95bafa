"""What a write leaves unsupported: sources that are missing, quotes that they lack, links to what went."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache

from obsidian_bridge.changes.draft import Draft
from obsidian_bridge.lint.prose import holds_quote, quotable_words
from obsidian_bridge.operations.apply.link_mending import staged_resolver
from obsidian_bridge.pages.model import Claim, Page
from obsidian_bridge.pages.resolve import is_url, link_name
from obsidian_bridge.results.apply import Dangling
from obsidian_bridge.text.excerpts import excerpt


def check_citations(draft: Draft, claims: Iterable[tuple[Page, Claim | None, Claim]]) -> None:
    """Warns of what is new in each claim, given with its page and as it was before."""
    ctx, resolver = draft.ctx, staged_resolver(draft)

    @cache
    def words(path: str) -> str | None:
        page = draft.staged_pages.get(path) or ctx.catalogue.page(path)
        return quotable_words(page.text) if page and page.text else None

    for page, before, claim in claims:
        if before and (before.sources, before.quote) == (claim.sources, claim.quote):
            continue
        paths = []
        for source in (source for source in claim.sources if not is_url(source)):
            path = resolver.resolve_source(source, page.path)
            if path and not ctx.policy.hides(path):
                paths.append(path)
            elif not (before and source in before.sources):
                ctx.warn(f"The source `{source}` is not in the vault. Ingest it, or cite a URL.")
        # The quote may come from any one of the sources, so all of them must be there to be read.
        if claim.quote and paths and len(paths) == len(claim.sources):
            texts = map(words, paths)
            if not any(text is None or holds_quote(text, claim.quote) for text in texts):
                ctx.warn(
                    f'The quote "{excerpt(claim.quote)}" of {claim.id} is not in {", ".join(paths)}. '
                    "Give the source's own words with update_claim."
                )


def dangling(draft: Draft, path: str) -> Iterator[Dangling]:
    """What leads to a page that the draft deletes, on the pages that the caller may see."""
    catalogue, after = draft.ctx.catalogue, staged_resolver(draft)
    gone = catalogue.page(path, text=False)
    if gone is None:
        return
    before = catalogue.resolver
    stored = catalogue.pages(other for other in catalogue.backlinks(gone) if other not in draft.staged_pages)
    for page in (*stored, *filter(None, draft.staged_pages.values())):
        cited = [(source, claim.id) for claim in page.claims for source in claim.sources]
        for source, claim_id in (*cited, *((source, None) for source in page.source_ids)):
            if before.resolve_source(source, page.path) == path != after.resolve_source(source, page.path):
                yield Dangling("citation", page.path, claim_id=claim_id)
        first_claim = min((claim.line for claim in page.claims), default=page.body_line)
        for link in page.links:
            is_source = first_claim <= link.line < page.body_line and any(link.target in s for s, _ in cited)
            is_near = link_name(link.target) == link_name(path)
            if is_near and not is_source and before.resolve(link.target, page.path) == path:
                yield Dangling("link", page.path, line=link.line)
