"""Pages with the claims that they mean, before a sync has recorded them."""

from __future__ import annotations

from dataclasses import replace

from obsidian_bridge.errors import WikiError
from obsidian_bridge.pages.model import Page
from obsidian_bridge.session.context import Context


def as_believed(ctx: Context, pages: list[Page]) -> list[Page]:
    """Give pages the claims that the next sync will record, so an edited block shows at once."""
    style, today = ctx.settings.style, ctx.today().isoformat()
    edited = [p for p in pages if p.claims_block == "differs" and p.writable and style.claims_block]
    if not edited and all(claim.updated for page in pages for claim in page.claims):
        return pages

    from obsidian_bridge.git.lineage import agreed_bases, with_git_dates
    from obsidian_bridge.pages.claims.reconcile import reconcile
    from obsidian_bridge.pages.parse import parse_page

    try:
        bases = agreed_bases(ctx.repo, edited)
        texts = {page.path: reconcile(page, bases.get(page.path), today, style) for page in edited}
        believed = [
            replace(page, claims=parse_page(page.path, texts[page.path].encode()).claims)
            if page.path in texts
            else page
            for page in pages
        ]
        return with_git_dates(ctx.repo, believed, today)
    except WikiError as error:
        ctx.warn(f"Claims are shown as the frontmatter has them. {error}")
        return pages
