"""Moves claims to another page, with all that refers to them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from obsidian_bridge.changes.draft import Draft, Target
from obsidian_bridge.errors import WikiError
from obsidian_bridge.lint.dismissals import dismissal_path, dismissal_text, dismissed_with
from obsidian_bridge.lint.dispute_records import Party, record_file
from obsidian_bridge.operations.apply.claims import save_claims
from obsidian_bridge.operations.apply.link_mending import Move, staged_resolver
from obsidian_bridge.operations.apply.settling import staged_records
from obsidian_bridge.ops import MoveClaim
from obsidian_bridge.pages.claims.entries import IdPool
from obsidian_bridge.pages.model import Claim, Page
from obsidian_bridge.pages.names import claim_anchor
from obsidian_bridge.pages.parse import parse_page
from obsidian_bridge.pages.relink import repoint
from obsidian_bridge.pages.resolve import link_target
from obsidian_bridge.session.lookup import claims_named, split_reference
from obsidian_bridge.text.excerpts import excerpt


def move_claim(draft: Draft, op: MoveClaim) -> Target:
    (page, claim), into = draft.find_claim(op.claim_id), draft.find(op.into)
    if page.path == into.path:
        return Target(page.path, claim.id)
    draft.subject = f"Move claim from {excerpt(page.title, 25)} to {excerpt(into.title, 25)}: {claim.text}"
    [moved] = move_claims(draft, page, into, [claim])
    return Target(into.path, moved.id, moved_from=page.path)


def move_claims(draft: Draft, page: Page, into: Page, claims: Sequence[Claim]) -> list[Claim]:
    """Returns them as they are on `into`. Only one whose id is taken there gets another."""
    ids = {claim.id for claim in claims}
    _require_readable(page, ids)
    staged = [other for other in draft.staged_pages.values() if other and other.path != page.path]
    shared = ids & {claim.id for other in staged for claim in other.claims}
    shared |= {each for each in ids if set(draft.ctx.catalogue.paths_with_claim(each)) - {page.path}}
    # An undated claim is as old as its first commit on its page, which the move would make today's.
    stored = draft.ctx.catalogue.page(page.path, text=False)
    dates = {claim.id: claim.updated for claim in (stored.claims if stored else ())}
    as_seen_there = parse_page(page.path, Move(draft, page.path, page.path).mend(page, into.path).encode())
    there = {claim_anchor(claim.id): claim for claim in into.claims}
    free_ids = IdPool(into.id, (claim.id for claim in (*into.claims, *claims)))
    moved: dict[str, Claim] = {}
    for old, claim in zip(page.claims, as_seen_there.claims, strict=True):
        if old.id not in ids:
            continue
        claim = replace(claim, id=old.id, updated=old.updated or dates.get(old.id))
        rival = there.get(claim_anchor(old.id))
        if rival and replace(claim, sources=rival.sources, updated=rival.updated) == rival:
            claim = replace(rival, sources=tuple(dict.fromkeys((*rival.sources, *claim.sources))))
        elif rival:
            claim = replace(claim, id=free_ids.new(claim.text))
            draft.ctx.warn(f"{into.path} has a claim {old.id} already, so the moved one is now {claim.id}.")
        moved[old.id] = there[claim_anchor(claim.id)] = claim
    for old_id, claim in moved.items():
        if successor := moved.get(claim.superseded_by or ""):
            moved[old_id] = there[claim_anchor(claim.id)] = replace(claim, superseded_by=successor.id)
    _carry_dismissals(draft, claims, moved)
    save_claims(draft, page, [claim for claim in page.claims if claim.id not in ids])
    save_claims(draft, into, list(there.values()))
    if shared:  # a bare id finds its claim anywhere, but these are named by their page
        _carry_disputes(draft, page, into, {old_id: moved[old_id] for old_id in shared})
        _mend_successors(draft, page, into, {old_id: moved[old_id] for old_id in shared})
    _mend_block_links(draft, page, into, moved)
    words = {claim.text: claim.id for claim in into.claims}
    for claim in moved.values():
        if words.get(claim.text, claim.id) != claim.id:
            draft.ctx.warn(f"{claim.id} says the same as {words[claim.text]}. Retract one of them.")
    return list(moved.values())


def _require_readable(page: Page, ids: set[str]) -> None:
    """A value that we cannot read would not be written again."""
    ends = [*(claim.line for claim in page.claims[1:]), page.body_line]
    spans = [range(claim.line, end) for claim, end in zip(page.claims, ends, strict=False) if claim.id in ids]
    for problem in page.problems:
        is_within = problem.code != "duplicate-claim-id" and any(problem.line in span for span in spans)
        if is_within or problem.code == "damaged-block":
            message = f"{page.path}, line {problem.line}: {problem.message} Nothing was changed."
            raise WikiError(problem.code, message, "Mend the page in an editor, then try again.")


def _is_shared(draft: Draft, claim_id: str) -> bool:
    return len(claims_named(draft.ctx, claim_id, draft.staged_pages)[0]) > 1


def _carry_dismissals(draft: Draft, claims: Sequence[Claim], moved: Mapping[str, Claim]) -> None:
    """A dismissal is named after ids and texts, so it needs a new name only if one of those changed."""
    for old in claims:
        new = moved[old.id]
        if (old.id, old.text) == (new.id, new.text):
            continue
        for other_id in dismissed_with(draft.ctx.vault, old.id):
            for _, other in claims_named(draft.ctx, other_id, draft.staged_pages)[0]:
                if draft.read(dismissal_path(old, other)) is not None:
                    other = moved[other.id] if other in claims else other
                    draft.write_unchecked(dismissal_path(new, other), dismissal_text(new, other))


def _carry_disputes(draft: Draft, page: Page, into: Page, moved: Mapping[str, Claim]) -> None:
    def now(party: Party) -> Party:
        claim = moved.get(party.claim) if party.page == page.id else None
        return Party(claim.id, into.id, _is_shared(draft, claim.id)) if claim else party

    for path, (a, b) in staged_records(draft).items():
        if (now(a), now(b)) != (a, b):
            draft.delete_unchecked(path)
            if now(a) != now(b):
                draft.write_unchecked(*record_file(now(a), now(b)))


def _mend_successors(draft: Draft, page: Page, into: Page, moved: Mapping[str, Claim]) -> None:
    def mended(claim: Claim, on: str) -> Claim:
        home, old_id = split_reference(claim.superseded_by or "")
        if old_id not in moved or (home or on) != page.path:
            return claim
        new_id = moved[old_id].id
        return replace(claim, superseded_by=f"{into.path}#{new_id}" if _is_shared(draft, new_id) else new_id)

    for other in _editable(draft, draft.ctx.catalogue.paths_with_status("stale")):
        if (claims := tuple(mended(claim, other.path) for claim in other.claims)) != other.claims:
            save_claims(draft, other, claims)


def _mend_block_links(draft: Draft, page: Page, into: Page, moved: Mapping[str, Claim]) -> None:
    """`[[page#^id]]` follows its claim, on the pages that the caller may write."""
    anchors = {f"^{claim_anchor(old_id)}": f"^{claim_anchor(claim.id)}" for old_id, claim in moved.items()}
    resolver = staged_resolver(draft)
    for other in _editable(draft, draft.ctx.catalogue.backlinks(page)):

        def new_place(target: str, fragment: str, at: str = other.path) -> tuple[str, str] | None:
            if fragment.lower() not in anchors or resolver.resolve(target, at) != page.path:
                return None
            return link_target(into.path, at, draft.style.render_mode), anchors[fragment.lower()]

        if any(new_place(link.target, link.fragment) for link in other.links):
            draft.write(other.path, repoint(other, new_place))


def _editable(draft: Draft, paths: Sequence[str]) -> list[Page]:
    """Those of these pages, and of the staged ones, that the caller may change."""
    stored = draft.ctx.catalogue.pages(path for path in paths if path not in draft.staged_pages)
    pages = [*stored, *filter(None, draft.staged_pages.values())]
    may_write = draft.ctx.policy.may_write
    return [draft.page(p.path) for p in pages if p.writable and not p.generated and may_write(p.path)]
