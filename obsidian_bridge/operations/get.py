"""Reads one page, with its claims and backlinks."""

from __future__ import annotations

from dataclasses import replace

from obsidian_bridge.config.settings import Corpus
from obsidian_bridge.errors import NotFoundError, UsageError, WikiError
from obsidian_bridge.index.catalogue import PlacedClaim
from obsidian_bridge.pages.claims.validity import days_held, is_current
from obsidian_bridge.pages.model import Claim, Page
from obsidian_bridge.results.pages import Backlink, PageResult
from obsidian_bridge.session.claim_info import claim_info
from obsidian_bridge.session.context import Context
from obsidian_bridge.session.lookup import claims_named, find_claim, find_page


def get(
    ctx: Context, lookup: str, *, from_line: int, lines: int | None, as_of: str | None, corpus: Corpus | None
) -> PageResult:
    corpus = corpus or ctx.settings.search.corpus
    if as_of is not None:
        from obsidian_bridge.history.as_of import page_as_of

        page, commit = page_as_of(ctx, lookup, as_of)
        return replace(_page_result(ctx, page, from_line, lines), as_of=commit)
    if corpus != "memory":
        try:
            return _from_wiki(ctx, lookup, from_line, lines)
        except NotFoundError:
            if corpus == "wiki" or (remembered := _in_memory(ctx, lookup)) is None:
                raise
    elif (remembered := _in_memory(ctx, lookup)) is None:
        raise NotFoundError(
            f"The agent's memory has no file `{lookup}`.", "Find its path with a memory search."
        )
    return replace(_page_result(ctx, remembered, from_line, lines), corpus="memory", kind="memory")


def _in_memory(ctx: Context, lookup: str) -> Page | None:
    from obsidian_bridge.memory.corpus import memory_page

    return memory_page(ctx, lookup)


def _from_wiki(ctx: Context, lookup: str, from_line: int, lines: int | None) -> PageResult:
    claim_id = None
    if ctx.catalogue.paths_named(lookup) or not _names_claim(ctx, lookup):
        found = find_page(ctx, lookup)
    else:
        found, claim = find_claim(ctx, lookup)
        claim_id = claim.id
    page = ctx.catalogue.page(found.path) or found
    result = _page_result(ctx, page, from_line, lines)
    result.matched_claim_id = claim_id
    rows = filter(None, map(ctx.catalogue.row, ctx.catalogue.backlinks(page)))
    result.backlinks = [Backlink(row.id, row.path, row.title) for row in rows]
    return result


def _page_result(ctx: Context, page: Page, from_line: int, lines: int | None) -> PageResult:
    if from_line < 1 or (lines is not None and lines < 1):
        raise UsageError("bad-argument", "Lines count from 1.", "Give a first line and a count of 1 or more.")
    if ctx.policy.hides_any:
        page = _without_overviews(page)
    for problem in page.problems:
        ctx.warn(f"{page.path}, line {problem.line}: {problem.message}")
    text = page.text.removeprefix("\ufeff").replace("\r\n", "\n").removesuffix("\n")
    body = text.split("\n")[page.body_line - 1 :] if text else []
    shown = body[from_line - 1 :][:lines]
    return PageResult(
        id=page.id,
        path=page.path,
        title=page.title,
        kind=page.kind,
        revision=page.revision,
        content="\n".join(shown),
        from_line=from_line,
        line_count=len(shown),
        total_lines=len(body),
        body_line=page.body_line,
        truncated=from_line - 1 + len(shown) < len(body),
        frontmatter=page.fields,
        claims=[claim_info(ctx, PlacedClaim.on(page, claim)) for claim in _current_first(ctx, page)],
    )


def _current_first(ctx: Context, page: Page) -> list[Claim]:
    """In the page's order; then the others, those that ended last first."""
    today = ctx.today()
    return sorted(page.claims, key=lambda c: (0, 0) if is_current(c, today) else (1, -days_held(c).last))


def _without_overviews(page: Page) -> Page:
    """Reports, indexes and OpenClaw's list of backlinks were made from every page, hidden ones too."""
    if page.generated:
        message = f"{page.path} is generated from the whole vault, of which you may see only a part."
        raise WikiError("forbidden", message, "Lint and search give the same for that part.")
    from obsidian_bridge.pages.blocks import RELATED, strip_blocks

    return replace(page, text=strip_blocks(page.text, [RELATED], keep_lines=True))


def _names_claim(ctx: Context, lookup: str) -> bool:
    try:
        return bool(claims_named(ctx, lookup)[0])
    except NotFoundError:
        return False
