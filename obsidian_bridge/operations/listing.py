"""Lists the pages, or those that still wait for a claim or a link."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice

from obsidian_bridge.errors import UsageError
from obsidian_bridge.index.records import labels_of
from obsidian_bridge.pages.model import Page
from obsidian_bridge.results.listing import ListedPage, PageList
from obsidian_bridge.results.search import SearchFilters
from obsidian_bridge.search.filters import Filter
from obsidian_bridge.session.context import Context


def list_pages(
    ctx: Context,
    kinds: Sequence[str],
    tags: Sequence[str],
    folders: Sequence[str],
    *,
    uncited: bool,
    orphans: bool,
    cursor: str | None,
    limit: int,
) -> PageList:
    """The cursor is the last path given, so a queue that shrinks while it is worked skips no page."""
    if limit < 1:
        raise UsageError("bad-range", "The number of pages must be 1 or more.", "Try 100.")
    if cursor and not cursor.lower().endswith((".md", ".canvas")):
        raise UsageError(
            "bad-argument", f"`{cursor[:80]}` is no cursor.", "Give the last reply's `nextCursor`."
        )
    filters = SearchFilters(kinds=_names(kinds), tags=_names(tags), folders=_names(folders))
    catalogue, wanted = ctx.catalogue, Filter(filters, ctx.today())
    aside = catalogue.set_aside()
    rows = [
        r for r in catalogue.rows() if not r.generated and r.path not in aside and r.path > (cursor or "")
    ]
    paths = sorted(row.path for row in rows if row.kind == "source" or not uncited)

    def matching() -> Iterator[Page]:
        for page in catalogue.pages(paths):
            if not wanted.allows_page(labels_of(page)) or (uncited and _is_cited(ctx, page)):
                continue
            if not (orphans and catalogue.backlinks(page)):
                yield page

    pages = list(islice(matching(), limit + 1))
    ctx.warn_of_unreadable_pages()
    return PageList(
        pages=list(map(_listed, pages[:limit])), next_cursor=pages[limit - 1].path if pages[limit:] else None
    )


def _names(given: Sequence[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)


def _is_cited(ctx: Context, source: Page) -> bool:
    """By a claim, not by a mere link. A claim on the source's own page cites it unless it names another."""
    catalogue = ctx.catalogue
    if any(not claim.sources for claim in source.claims):
        return True
    return any(
        catalogue.resolver.resolve_source(cited, page.path) == source.path
        for page in catalogue.pages([source.path, *catalogue.backlinks(source)])
        for cited in {cited for claim in page.claims for cited in claim.sources}
    )


def _listed(page: Page) -> ListedPage:
    days = [page.updated, *(claim.updated for claim in page.claims)]
    return ListedPage(
        id=page.id,
        path=page.path,
        title=page.title[:300],
        kind=page.kind,
        updated=max(filter(None, days), default=None),
        claim_count=len(page.claims),
    )
