"""After a merge of two devices' files: what one did to a claim follows where the other has moved it."""

from __future__ import annotations

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, replace

from obsidian_bridge.errors import WikiError
from obsidian_bridge.pages.claims.edit import set_claims
from obsidian_bridge.pages.claims.merge import merge_claim
from obsidian_bridge.pages.model import Claim, Page, Style
from obsidian_bridge.pages.parse import parse_page
from obsidian_bridge.pages.prose import loose_prose

Read = Callable[[str], Page | None]


@dataclass(frozen=True)
class Versions:
    """The pages that one side changed, as they were at the base and as that side has them."""

    paths: Collection[str]
    before: Read
    after: Read

    def arrivals(self) -> dict[str, tuple[str, Claim]]:
        """By text, the claims that are new on a page, with its path."""
        found: dict[str, tuple[str, Claim]] = {}
        for path in sorted(self.paths):
            if page := self.after(path):
                known = {claim.id for claim in old.claims} if (old := self.before(path)) else set()
                found |= {claim.text: (path, claim) for claim in page.claims if claim.id not in known}
        return found


def follow_moves(one: Versions, other: Versions, merged: Read, style: Style) -> dict[str, Page | None]:
    """The pages to put in place of the merged ones; None for one that goes."""
    result: dict[str, Page | None] = {}

    def now(path: str) -> Page | None:
        return result[path] if path in result else merged(path)

    for mover, editor in ((one, other), (other, one)):
        arrived = moved_too = None
        for path in sorted(set(mover.paths) & set(editor.paths)):
            base, left, edited = mover.before(path), mover.after(path), editor.after(path)
            stayed = {claim.id for claim in left.claims} if left else set()
            gone = [claim for claim in (base.claims if base else ()) if claim.id not in stayed]
            if not (base and gone and edited and _is_settled(edited)):
                continue
            if arrived is None or moved_too is None:
                arrived, moved_too = mover.arrivals(), editor.arrivals()
            moves = [(old, *arrived[old.text]) for old in gone if old.text in arrived]
            moves = [move for move in moves if move[1] != path and move[0].text not in moved_too]
            with suppress(WikiError):  # a page that cannot be edited keeps both versions
                result |= _followed(base, edited, moves, now, style, is_merged=left is None)
    return result


def _followed(
    base: Page,
    edited: Page,
    moves: list[tuple[Claim, str, Claim]],
    now: Read,
    style: Style,
    *,
    is_merged: bool,
) -> dict[str, Page | None]:
    home = now(base.path)
    pages = {path: page for _, path, _ in moves if (page := now(path)) and _is_settled(page)}
    if not (home and _is_settled(home) and pages):
        return {}
    claims = {path: {claim.id: [claim] for claim in page.claims} for path, page in pages.items()}
    theirs = {claim.id: claim for claim in edited.claims}
    remaining = {claim.id: claim for claim in home.claims}
    for old, path, moved in moves:
        if moved.id not in claims.get(path, ()):
            continue
        [there], changed = claims[path][moved.id], theirs.get(old.id)
        if changed and changed != old:
            claims[path][moved.id] = merge_claim(
                replace(old, id=there.id), there, replace(changed, id=there.id)
            )
        elif not changed and replace(there, id=old.id, updated=old.updated) == old:
            del claims[path][moved.id]  # retracted
        remaining.pop(old.id, None)
    result: dict[str, Page | None] = {
        path: _with_claims(pages[path], [claim for each in by_id.values() for claim in each], style)
        for path, by_id in claims.items()
    }
    # A page that was merged away stays only for what else the other device wrote on it.
    is_spent = is_merged and not remaining and _but_claims(edited, style) == _but_claims(base, style)
    return result | {base.path: None if is_spent else _with_claims(home, list(remaining.values()), style)}


def _is_settled(page: Page) -> bool:
    return page.writable and page.claims_block in ("agrees", "none")


def _with_claims(page: Page, claims: list[Claim], style: Style) -> Page:
    if tuple(claims) == page.claims:
        return page
    return parse_page(page.path, set_claims(page, claims, style).encode())


def _but_claims(page: Page, style: Style) -> tuple[object, str]:
    return page.fields, loose_prose(set_claims(page, [], style))
