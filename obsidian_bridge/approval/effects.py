"""What a draft would change, net of what it only moves, and the same in words for the owner."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from obsidian_bridge.approval.prose import prose_lines
from obsidian_bridge.changes.draft import Draft
from obsidian_bridge.changes.message import PageChange, page_changes
from obsidian_bridge.history.edits import is_date_key
from obsidian_bridge.pages.claims.diff import ClaimChange
from obsidian_bridge.pages.claims.fields import differing
from obsidian_bridge.pages.model import Claim, Page
from obsidian_bridge.pages.parse import parse_page
from obsidian_bridge.results.base import camel_case
from obsidian_bridge.text.excerpts import excerpt
from obsidian_bridge.vault.walk import is_listed_page

_QUOTED_CHARS = 300


def quoted(text: str, length: int = _QUOTED_CHARS) -> str:
    return f"“{excerpt(text, length)}”"


class Effects:
    def __init__(self, draft: Draft, since: dict[str, bytes | None] | None = None) -> None:
        """`since` has the files as earlier operations of the draft left them, to leave their work out."""
        self.draft = draft
        files = (replace(f, before=(since or {}).get(f.path, f.before)) for f in draft.changes())
        self.files = [file for file in files if file.before != file.after]
        pages = [file for file in self.files if is_listed_page(file.path)]
        self.paths = [file.path for file in pages]
        self.before = {f.path: parse_page(f.path, f.before) for f in pages if f.before is not None}
        self.after = {path: page for path in self.paths if (page := draft.staged_pages.get(path))}
        self.moves_pages = bool(self.before.keys() - self.after.keys())

    @cached_property
    def pages(self) -> list[PageChange]:
        return page_changes(self.before, self.after)

    @cached_property
    def claims(self) -> list[tuple[Page, ClaimChange]]:
        """Each with the page that had the claim, or else that gets it. One that moves is one change."""
        changes = [(page, change) for page in self.pages for change in page.claims]
        arrived = {
            change.after.text: change.after for _, change in changes if change.after and not change.before
        }
        net = []
        for page, change in changes:
            if page.before and change.before:
                moved = None if change.after else arrived.pop(change.before.text, None)
                net.append((page.before, ClaimChange(change.before, change.after or moved)))
        added = ((page.page, change) for page, change in changes if not change.before)
        return net + [
            (page, change) for page, change in added if change.after and change.after.text in arrived
        ]

    def has_moved(self, source: str) -> bool:
        """Whether a claim's source names a page that leaves its place, or is relative to one."""
        resolver = self.draft.ctx.catalogue.resolver
        return any(
            resolver.resolve_source(source, path) == path or ("](" in source and "://" not in source)
            for path in self.before.keys() - self.after.keys()
        )

    def in_words(self, length: int = _QUOTED_CHARS) -> list[str]:
        lines = [line for page in self.pages for line in _page_in_words(page, length)]
        others = (file for file in self.files if file.path not in self.paths)
        return lines + [f"{'Delete' if file.after is None else 'Write'} {file.path}" for file in others]

    def fingerprint(self) -> str:
        """The same for as long as the change does the same to the same claims and lines.

        A claim that was only confirmed or disputed meanwhile is still the one that was meant.
        """
        targets = [_standing(change.before) for _, change in self.claims if change.before]
        return hashlib.sha256(ascii((targets, self.in_words(10**9))).encode()).hexdigest()[:16]


def _standing(claim: Claim) -> list[tuple[str, object]]:
    values = claim.values() | {"updated": None, "status": claim.status == "stale"}
    return sorted((name, value) for name, value in values.items() if value is not None)


def _page_in_words(change: PageChange, length: int) -> Iterator[str]:
    old, new, path = change.before, change.after, change.page.path
    if old is None or new is None:
        yield f"{'Create' if new else 'Delete'} {path}"
    elif old.path != path:
        yield f"Move {old.path} to {path}"
    for claim in change.claims:
        yield f"{path}: {_claim_in_words(claim, length)}"
    before, after = prose_lines(old), prose_lines(new)
    yield from (f"{path}: remove the text {quoted(line, length)}" for line in before - after)
    yield from (f"{path}: write {quoted(line, length)}" for line in after - before)
    olds, news = (old.fields, new.fields) if old and new else ({}, {})
    for key in olds | news:
        if not is_date_key(key) and olds.get(key) != news.get(key):
            was, now = _shown(olds.get(key), length), _shown(news.get(key), length)
            yield f"{path}: change {key} from {was} to {now}"


def _claim_in_words(change: ClaimChange, length: int) -> str:
    old, new = change.before, change.after
    if new is None:
        assert old is not None
        return f"remove the claim {quoted(old.text, length)}"
    names = [name for name in differing(old or Claim(new.id), new) if name not in ("text", "updated")]
    values = ", ".join(f"{camel_case(name)} {_shown(getattr(new, name), length)}" for name in names)
    if old and old.text == new.text:
        return (
            f"give {quoted(new.text, length)} {values}" if values else f"confirm {quoted(new.text, length)}"
        )
    what = f"change {quoted(old.text, length)} to" if old else "add the claim"
    return f"{what} {quoted(new.text, length)}" + (f", with {values}" if values else "")


def _shown(value: object, length: int) -> str:
    if value in (None, (), []):
        return "none"
    return quoted(", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value), length)[1:-1]
