"""Finds the page or claim that a caller names. A near miss is an error with suggestions, never a guess."""

from __future__ import annotations

import difflib
from collections.abc import Iterable, Mapping

from obsidian_bridge.errors import NotFoundError, WikiError
from obsidian_bridge.index.tables import name_key, page_names
from obsidian_bridge.pages.model import Claim, Page
from obsidian_bridge.pages.names import claim_anchor, stem_of, without_extension
from obsidian_bridge.pages.resolve import source_target
from obsidian_bridge.session.context import Context

# Pages that a change has written but not landed; None for one that it removed.
Staged = Mapping[str, Page | None]

_NOTHING_STAGED: Staged = {}
_MOST_COMPARED = 2000


def find_page(ctx: Context, lookup: str, staged: Staged = _NOTHING_STAGED) -> Page:
    """By path, id, title, file name or alias, in that order. The page comes without its text."""
    name = source_target(lookup) if lookup.lstrip().startswith("[[") else lookup.strip()
    pages = pages_named(ctx, name, staged) or pages_named(
        ctx, name.replace("\\", "/").removeprefix("./"), staged
    )
    if not pages:
        known = (known for row in ctx.catalogue.rows() for known in (row.id, row.title))
        raise NotFoundError(
            f"No page is named `{lookup[:200]}`.", _suggest(name, known, "Search for it first.")
        )
    best = min(_closeness(page, name) for page in pages)
    pages = [page for page in pages if _closeness(page, name) == best]
    if len(pages) > 1:
        paths = ", ".join(page.path for page in pages[:10])
        raise WikiError(
            "ambiguous", f"`{lookup}` names {len(pages)} pages.", f"Give one by its path: {paths}."
        )
    return pages[0]


def pages_named(ctx: Context, name: str, staged: Staged = _NOTHING_STAGED) -> list[Page]:
    stored = ctx.catalogue.pages(path for path in ctx.catalogue.paths_named(name) if path not in staged)
    return [*stored, *(page for page in staged.values() if page and name_key(name) in page_names(page))]


def find_claim(ctx: Context, reference: str, staged: Staged = _NOTHING_STAGED) -> tuple[Page, Claim]:
    """By `ID`, or by `PAGE#ID` where several pages have the id."""
    found, searched = claims_named(ctx, reference, staged)
    if not found:
        known = [claim.id for page in searched for claim in page.claims] or ctx.catalogue.claim_ids()
        hint = _suggest(reference.rpartition("#")[2], known, "There are no claims yet.", cutoff=0)
        raise NotFoundError(f"No claim has the id `{reference[:200]}`.", hint)
    if len(found) > 1:
        choices = ", ".join(f"{page.path}#{claim.id}" for page, claim in found[:10])
        raise WikiError(
            "ambiguous", f"{len(found)} claims have the id `{reference}`.", f"Give one of: {choices}."
        )
    return found[0]


def claims_named(
    ctx: Context, reference: str, staged: Staged = _NOTHING_STAGED
) -> tuple[list[tuple[Page, Claim]], list[Page]]:
    """The claims that the reference fits, and the pages that were searched."""
    page_name, claim_id = split_reference(reference)
    if page_name:
        pages = [find_page(ctx, page_name, staged)]
    else:
        paths = (path for path in ctx.catalogue.paths_with_claim(claim_id) if path not in staged)
        pages = [*ctx.catalogue.pages(paths), *filter(None, staged.values())]
    claims = [(page, claim) for page in pages for claim in page.claims]
    exact = [(page, claim) for page, claim in claims if claim.id == claim_id]
    return exact or [(page, claim) for page, claim in claims if claim_anchor(claim.id) == claim_id], pages


def split_reference(reference: str) -> tuple[str, str]:
    """The page's name, if one is given, and the claim's id."""
    reference = reference.strip().removeprefix("claim:").removeprefix("[[").removesuffix("]]")
    page_name, _, claim_id = reference.rpartition("#")
    return page_name, claim_id.removeprefix("^")


def _closeness(page: Page, name: str) -> tuple[bool, bool, int]:
    """A template or an excluded note gives way to its namesake, unless it is named by its path."""
    names = [page.path, without_extension(page.path), page.id, page.title, stem_of(page.path)]
    forms = [*names, *map(name_key, names)]
    matches = [
        rank for rank, form in enumerate(forms) if form == (name if rank < len(names) else name_key(name))
    ]
    closest = min(matches, default=len(forms))
    return page.generated, bool(page.aside) and closest > 1, closest


def _suggest(name: str, known: Iterable[str], otherwise: str, cutoff: float = 0.5) -> str:
    wanted = name.lower()[:200]
    pairs = {wanted[i : i + 2] for i in range(len(wanted))}
    # Counting shared letter pairs is a cheap first cut: difflib is too slow for a whole large vault.
    likely = sorted(set(known), key=lambda other: (-sum(map(other.lower().__contains__, pairs)), other))
    by_lower = {other.lower(): other for other in likely[:_MOST_COMPARED]}
    close = difflib.get_close_matches(wanted, by_lower, n=3, cutoff=cutoff)
    return f"Did you mean {', '.join(f'`{by_lower[other]}`' for other in close)}?" if close else otherwise
