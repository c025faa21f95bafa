"""Pages with the claims that they mean, before a sync has recorded them."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from obsidian_bridge.errors import WikiError
from obsidian_bridge.pages.drive_copies import as_copy, is_copy_of, possible_originals
from obsidian_bridge.pages.model import Page
from obsidian_bridge.session.context import Context
from obsidian_bridge.text import limits
from obsidian_bridge.vault.walk import file_status


def as_believed(ctx: Context, pages: list[Page]) -> list[Page]:
    """Give pages the claims that the next sync will record, so an edited block shows at once."""
    pages = [as_copy(page) if _has_original(ctx, page) else page for page in pages]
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


def _has_original(ctx: Context, page: Page) -> bool:
    """From the disk, as the catalogue may not have reached the original yet."""
    for path in possible_originals(page.path) if page.claims or page.value("id") else ():
        if (status := file_status(ctx.vault.root, path)) and status.st_size <= limits.PAGE_BYTES:
            from obsidian_bridge.pages.parse import parse_page

            with suppress(OSError):
                if is_copy_of(page, parse_page(path, ctx.vault.read(path) or b"")):
                    return True
    return False
