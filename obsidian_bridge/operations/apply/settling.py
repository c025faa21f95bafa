"""Keeps `contested` true: a claim loses the mark when the last claim that opposed it has gone.

Two claims that turn out to speak of different times oppose each other no longer.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace
from datetime import timedelta

from obsidian_bridge.changes.draft import Draft
from obsidian_bridge.changes.transaction import apply_change
from obsidian_bridge.conflicts.neighbour_store import is_live
from obsidian_bridge.lint.dismissals import dismissal_path
from obsidian_bridge.lint.dispute_records import (
    FOLDER,
    Located,
    Party,
    Record,
    locator,
    read_records,
    record_paths,
)
from obsidian_bridge.operations.apply.claims import save_claims
from obsidian_bridge.pages.claims.validity import overlap, period_text
from obsidian_bridge.pages.merge.conflict_labels import RIVAL_KEY
from obsidian_bridge.pages.model import Claim, Page
from obsidian_bridge.results.claims import Status
from obsidian_bridge.session.context import Context

# How far a sync looks back for claims that the person struck through.
_RECENT = timedelta(days=7)
_MOST_LOSERS = 20

_Key = tuple[str, str]  # the page's path and the claim's id


def mark(draft: Draft, path: str, claim_id: str, status: Status) -> bool:
    """False if the page may not be written. The date stays: a dispute neither writes nor confirms a claim."""
    stored = draft.staged_pages.get(path) or draft.ctx.catalogue.page(path, text=False)
    if not (stored and stored.writable and draft.ctx.policy.may_write(path)):
        return False
    page = draft.page(path)
    claims = [replace(claim, status=status) if claim.id == claim_id else claim for claim in page.claims]
    if tuple(claims) != page.claims:
        save_claims(draft, page, claims)
    return True


def settle_records(draft: Draft, claim_ids: Collection[str] | None, *, gone_counts: bool = True) -> set[_Key]:
    """Closes the recorded disputes of these claims, or of all, that are over. Returns who is still in one.

    Without `gone_counts`, a claim that cannot be found may only be out of sight, and its dispute stays.
    """
    records, locate = staged_records(draft), locator(draft.ctx, draft.staged_pages)
    own = [r for r in records.values() if claim_ids is None or any(p.claim in claim_ids for p in r)]
    involved = {party.claim for record in own for party in record}
    disputed: set[_Key] = set()
    freed: dict[_Key, Status] = {}
    for path, record in records.items():
        if involved.isdisjoint(party.claim for party in record):
            continue
        sides = [side for party in record if (side := locate(party))]
        live = [(page, claim) for page, claim in sides if is_live(claim)]
        standing = [claim for _, claim in live]
        both_hold = len(live) == 2 and (not overlap(*standing) or _is_dismissed(draft, *standing))
        if (len(live) == 2 and not both_hold) or (len(sides) < 2 and not gone_counts):
            disputed |= {(page.path, claim.id) for page, claim in live}
        elif claim_ids is None or any(party.claim in claim_ids for party in record):
            draft.delete_unchecked(path)
            for page, claim in live:
                if claim.status == "contested" and not _has_rival(draft, page, claim):
                    freed[page.path, claim.id] = "active" if both_hold else "resolved"
    for key, status in freed.items():
        if key not in disputed:
            mark(draft, *key, status)
    return disputed


def keep_contested(draft: Draft, claim_ids: Collection[str]) -> None:
    """After a ruling on these claims: one that is in another dispute too has not yet won."""
    for path, claim_id in sorted(settle_records(draft, claim_ids, gone_counts=False)):
        if claim_id in claim_ids:
            mark(draft, path, claim_id, "contested")


def settle_after_change(draft: Draft) -> None:
    """Frees the opponents of the contested claims that the draft retracts, makes stale or dates anew."""
    losers, redated = [], set()
    for page in draft.ctx.catalogue.pages(draft.staged_pages):
        now = draft.staged_pages[page.path]
        live = {claim.id: claim for claim in (now.claims if now else ()) if is_live(claim)}
        for claim in (each for each in page.claims if each.status == "contested"):
            if claim.id not in live:
                losers.append((page, claim))
            elif period_text(live[claim.id]) != period_text(claim):
                redated.add(claim.id)
    if redated:
        settle_records(draft, redated, gone_counts=False)
    if losers:
        locate = locator(draft.ctx, draft.staged_pages)
        now_at = [locate(Party(claim.id, page.id)) for page, claim in losers]
        losers = [old for old, now in zip(losers, now_at, strict=True) if not (now and is_live(now[1]))]
        settle_records(draft, {claim.id for _, claim in losers})
        _settle_unrecorded(draft, losers[:_MOST_LOSERS])


def settle_after_edits(ctx: Context, *, edited: bool) -> str | None:
    """For `sync`: ends the disputes in which the person struck a claim through. Returns the commit."""

    def plan(draft: Draft) -> None:
        draft.subject = "Settle the disputes that are over"
        if record_paths(ctx.vault):
            # A claim on a page that is unreadable, hidden or held back has not been retracted.
            unsure = ctx.policy.hides_any or ctx.catalogue.unreadable_paths() or ctx.repo.dirty_paths()
            settle_records(draft, None, gone_counts=not unsure)
        if edited and ctx.catalogue.paths_with_status("contested"):
            since = (ctx.today() - _RECENT).isoformat()
            pages = ctx.catalogue.pages(ctx.catalogue.paths_with_status("stale", since))
            stale = [(p, c) for p in pages for c in p.claims if c.status == "stale" and not c.superseded_by]
            stale.sort(key=lambda side: side[1].updated or "", reverse=True)
            _settle_unrecorded(draft, stale[:_MOST_LOSERS], by_date=True)

    trial = Draft(ctx)
    plan(trial)
    return apply_change(ctx, "resolve", plan).commit if trial.changes() else None


def _settle_unrecorded(draft: Draft, losers: list[Located], *, by_date: bool = False) -> None:
    """The same for two versions that a merge kept, and for claims that conflict by an exact check."""
    for page, loser in losers:
        for on, claim in _opponents(draft, page, loser):
            marked_since = by_date and (claim.updated or "") > (loser.updated or "")
            if claim.status != "contested" or marked_since or any(_opponents(draft, on, claim)):
                continue
            if (on.path, claim.id) not in settle_records(draft, {claim.id}, gone_counts=False):
                mark(draft, on.path, claim.id, "resolved")


def _opponents(draft: Draft, page: Page, claim: Claim) -> Iterator[Located]:
    """Live ones, as the draft has them."""
    from obsidian_bridge.conflicts.detect import conflicts_with_text

    keys = [(page.path, other.id) for other in page.claims if _are_rivals(claim, other)]
    conflicts = conflicts_with_text(draft.ctx, page, claim.text)
    keys += [(found.b.path, found.b.claim.id) for found in conflicts if found.kind == "contradiction"]
    for path, claim_id in dict.fromkeys(keys):
        on = draft.staged_pages.get(path, draft.ctx.catalogue.page(path, text=False))
        for other in on.claims if on and (path, claim_id) != (page.path, claim.id) else ():
            if on and other.id == claim_id and is_live(other) and not _is_dismissed(draft, claim, other):
                yield on, other


def staged_records(draft: Draft) -> dict[str, Record]:
    staged = {change.path for change in draft.changes() if change.path.startswith(FOLDER)}
    return read_records(record_paths(draft.ctx.vault) | staged, draft.read)


def _has_rival(draft: Draft, page: Page, claim: Claim) -> bool:
    rivals = (other for other in page.claims if other.status == "contested" and _are_rivals(claim, other))
    return any(not _is_dismissed(draft, claim, other) for other in rivals)


def _are_rivals(a: Claim, b: Claim) -> bool:
    return a.extra.get(RIVAL_KEY) == b.id or b.extra.get(RIVAL_KEY) == a.id


def _is_dismissed(draft: Draft, a: Claim, b: Claim) -> bool:
    return draft.read(dismissal_path(a, b)) is not None
