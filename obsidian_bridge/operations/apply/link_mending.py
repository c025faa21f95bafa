"""Keeps every link and source on the page that it named, when that page gets another path."""

from __future__ import annotations

import posixpath
from collections.abc import Container, Iterator, Mapping
from functools import cache, partial

from obsidian_bridge.changes.draft import Draft
from obsidian_bridge.errors import WikiError
from obsidian_bridge.pages.canvas import with_cards_changed
from obsidian_bridge.pages.edit import set_fields
from obsidian_bridge.pages.model import Page, is_canvas
from obsidian_bridge.pages.names import stem_of, without_extension
from obsidian_bridge.pages.parse import parse_page
from obsidian_bridge.pages.relink import in_markdown, retarget
from obsidian_bridge.pages.resolve import Resolver, link_name


def mend_links(draft: Draft, page: Page, new_path: str, *, skip: Container[str] = ()) -> None:
    """Call before moving `page`: what leads to it, outside the paths in `skip`, then leads to `new_path`."""
    move = Move(draft, page.path, new_path)
    others = [other for other in pages_that_may_link(draft, page, move) if other.path not in skip]
    mend_others(draft, move, others, skip)


def mend_others(draft: Draft, move: Move, others: list[Page], skip: Container[str] = ()) -> None:
    for other in others:
        if other.writable and (text := move.mend(other)) != other.text:
            draft.write(other.path, text)
        elif not other.writable and move.affects(other):
            draft.ctx.warn(f"The links in {other.path} were not mended: lint says why it cannot be edited.")
    _mend_canvases(draft, move, skip)


class Move:
    """One file's move, and how links resolve on either side of it."""

    def __init__(self, draft: Draft, old: str, new: str, ids: Mapping[str, str] | None = None) -> None:
        """`ids` gives the new id by the old, for a page that does not keep its own."""
        self.old, self.new = old, new
        self._ids = ids or {}
        self._draft = draft
        staged = staged_files(draft)
        self._before = _resolver(draft, staged)
        self._after = _resolver(draft, staged | {old: False} | {new: True})

    def fragments_used(self, pages: list[Page]) -> set[str]:
        return {
            link.fragment
            for page in pages
            for link in page.links
            if link.fragment and self._before.resolve(link.target, page.path) == self.old
        }

    def affects(self, page: Page) -> bool:
        if page.writable:
            return self.mend(page) != page.text
        return any(self._new_target(link.target, page.path) for link in page.links if link.target)

    def mend(self, page: Page, seen_from: str | None = None) -> str:
        """The page's text, with its links as they must be after the move, there or at `seen_from`."""
        text = retarget(page, lambda target: self._new_target(target, page.path, seen_from))
        # `sourceIds` should hold ids, which do not change, but people write bare paths there too.
        moved = {source: new for source in page.source_ids if (new := self._new_target(source, page.path))}
        if not moved:
            return text
        sources = parse_page(page.path, text.encode()).source_ids
        return set_fields(text, {"sourceIds": list(dict.fromkeys(moved.get(s, s) for s in sources))})

    def mend_canvas(self, path: str, text: str) -> str:
        """A file card names a note by its exact path; a text card holds links."""

        def new_place(target: str, fragment: str) -> tuple[str, str] | None:
            return (new, fragment) if target and (new := self._new_target(target, path)) else None

        return with_cards_changed(
            text,
            lambda file: self.new if file == self.old else file,
            lambda card: in_markdown(card, new_place),
        )

    def _new_target(self, target: str, from_path: str, seen_from: str | None = None) -> str | None:
        """The spelling closest to `target` that leads to the same page after the move; None to keep it."""
        meant = self._before.resolve(target, from_path)
        if meant is None:
            return self._ids.get(target)
        from_path = seen_from or from_path
        suffix = target[len(without_extension(target)) :]
        if meant == self.old:
            meant = self.new
            closest = posixpath.join(posixpath.dirname(target), stem_of(meant) + suffix)
        else:
            closest = target
        relative = posixpath.relpath(f"/{meant}", f"/{posixpath.dirname(from_path)}")
        full = relative if self._draft.style.render_mode == "plain" else meant
        spellings = (closest, without_extension(full) + suffix, f"./{relative}")
        chosen = next((s for s in spellings if self._after.resolve(s, from_path) == meant), meant)
        return None if chosen == target else chosen


def staged_files(draft: Draft) -> dict[str, bool]:
    """Whether each page that this draft has written or removed is there."""
    return {path: page is not None for path, page in draft.staged_pages.items()}


def staged_resolver(draft: Draft) -> Resolver:
    """Resolves as the vault will once the draft has landed."""
    return _resolver(draft, staged_files(draft))


def files_named(draft: Draft, staged: dict[str, bool], name: str) -> list[str]:
    stored = [path for path in draft.ctx.catalogue.files_named(name) if path not in staged]
    return stored + [path for path, there in staged.items() if there and link_name(path) == name]


def _resolver(draft: Draft, staged: dict[str, bool]) -> Resolver:
    def paths_with_id(page_id: str) -> list[str]:
        stored = [path for path in draft.ctx.catalogue.paths_with_id(page_id) if path not in staged]
        return stored + [path for path, page in draft.staged_pages.items() if page and page.id == page_id]

    return Resolver(cache(partial(files_named, draft, staged)), paths_with_id)


def pages_that_may_link(draft: Draft, page: Page, move: Move) -> Iterator[Page]:
    """Those that link to the page, or to a namesake of the new file, which the move could capture."""
    catalogue, policy = draft.ctx.catalogue, draft.ctx.policy
    targets = [page, *catalogue.pages(catalogue.files_named(link_name(move.new)), everything=True)]
    paths = {path for target in targets for path in catalogue.backlinks(target, everything=True)}
    paths |= {path for path in catalogue.file_paths() if path.startswith("_views/") and path.endswith(".md")}
    for path in sorted((paths | draft.staged_pages.keys()) - {page.path}):
        known = draft.staged_pages.get(path) or catalogue.page(path, everything=True)
        if known and policy.hides(path):
            if move.affects(known):
                message = "A page that agents may not write links to this one, so it cannot be moved."
                raise WikiError("forbidden", message, "Ask the vault's owner to do it.")
        elif is_canvas(path):
            continue
        elif known and not known.writable:
            yield known
        elif (data := draft.read(path)) is not None:
            yield parse_page(path, data)


def _mend_canvases(draft: Draft, move: Move, skip: Container[str]) -> None:
    for path in filter(is_canvas, draft.ctx.catalogue.file_paths()):
        if path not in skip and (data := draft.read(path)):
            try:
                mended = move.mend_canvas(path, data.decode()).encode()
            except ValueError:
                draft.ctx.warn(f"The links in {path} were not mended: it is not valid JSON.")
                continue
            if mended != data:
                draft.write(path, mended)
