"""Renames a page, so that every link and source still names the file that it named before."""

from __future__ import annotations

import json
import posixpath
import re
import unicodedata
from collections.abc import Container, Iterator
from functools import cache, partial
from itertools import count

from obsidian_bridge.changes.draft import Draft, Target
from obsidian_bridge.errors import WikiError
from obsidian_bridge.index.tables import name_key
from obsidian_bridge.operations.apply.pages import clean_title
from obsidian_bridge.ops import RenamePage
from obsidian_bridge.pages.blocks import inert
from obsidian_bridge.pages.edit import set_fields
from obsidian_bridge.pages.model import Page
from obsidian_bridge.pages.names import file_stem, portability_problem, stem_of, without_extension
from obsidian_bridge.pages.parse import parse_page
from obsidian_bridge.pages.relink import retarget
from obsidian_bridge.pages.resolve import Resolver, has_fragment, link_name
from obsidian_bridge.session.lookup import pages_named

_LONGEST_STEM_BYTES = 120


def rename_page(draft: Draft, op: RenamePage) -> Target:
    page, title = draft.find(op.lookup), clean_title(op.new_title)
    move = _Move(draft, page.path, _new_path(draft, page, title))
    if move.new == page.path and title == page.title:
        return Target(page.path)
    others = list(_pages_that_may_link(draft, page, move))
    retitled = _retitled(page, title, move.fragments_used([page, *others]))
    if move.new == page.path:
        draft.write(page.path, retitled.text)
        return Target(page.path)

    draft.move(page.path, move.new, move.mend(retitled))
    _mend_others(draft, move, others)
    return Target(move.new, moved_from=page.path)


def mend_links(draft: Draft, page: Page, new_path: str, *, skip: Container[str] = ()) -> None:
    """Call before moving `page`: what leads to it, outside the paths in `skip`, then leads to `new_path`."""
    move = _Move(draft, page.path, new_path)
    others = [other for other in _pages_that_may_link(draft, page, move) if other.path not in skip]
    _mend_others(draft, move, others, skip)


def _mend_others(draft: Draft, move: _Move, others: list[Page], skip: Container[str] = ()) -> None:
    for other in others:
        if other.writable and (text := move.mend(other)) != other.text:
            draft.write(other.path, text)
        elif not other.writable and move.affects(other):
            draft.ctx.warn(f"The links in {other.path} were not mended: lint says why it cannot be edited.")
    _mend_canvases(draft, move, skip)


class _Move:
    """One file's move, and how links resolve on either side of it."""

    def __init__(self, draft: Draft, old: str, new: str) -> None:
        self.old, self.new = old, new
        self._draft = draft
        staged = _staged_files(draft)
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

    def mend(self, page: Page) -> str:
        """The page's text, with its links as they must be after the move."""
        text = retarget(page, lambda target: self._new_target(target, page.path))
        # `sourceIds` should hold ids, which do not change, but people write bare paths there too.
        moved = {source: new for source in page.source_ids if (new := self._new_target(source, page.path))}
        if not moved:
            return text
        sources = parse_page(page.path, text.encode()).source_ids
        return set_fields(text, {"sourceIds": [moved.get(source, source) for source in sources]})

    def _new_target(self, target: str, from_path: str) -> str | None:
        """The spelling closest to `target` that leads to the same page after the move; None to keep it."""
        meant = self._before.resolve(target, from_path)
        if meant is None:
            return None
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


def _staged_files(draft: Draft) -> dict[str, bool]:
    """Whether each page that this draft has written or removed is there."""
    return {path: page is not None for path, page in draft.staged_pages.items()}


def _files_named(draft: Draft, staged: dict[str, bool], name: str) -> list[str]:
    stored = [path for path in draft.ctx.catalogue.files_named(name) if path not in staged]
    return stored + [path for path, there in staged.items() if there and link_name(path) == name]


def _resolver(draft: Draft, staged: dict[str, bool]) -> Resolver:
    return Resolver(cache(partial(_files_named, draft, staged)), draft.ctx.catalogue.paths_with_id)


def _new_path(draft: Draft, page: Page, title: str) -> str:
    """In the page's folder. A taken name is refused, unless a different title merely has the same slug."""
    stem, folder, staged = _stem_for(page, title), posixpath.dirname(page.path), _staged_files(draft)
    for other in pages_named(draft.ctx, title, draft.staged_pages):
        beside = other.path != page.path and posixpath.dirname(other.path) == folder
        if beside and title != page.title and title in (other.title, stem_of(other.path)):
            raise WikiError("exists", f"`{title}` already exists, as {other.path}.", "Choose another title.")
    for number in count(1):
        path = posixpath.join(folder, f"{stem}{f'-{number}' if number > 1 else ''}.md")
        rivals = _files_named(draft, staged, link_name(path))
        if all(rival == page.path or name_key(rival) != name_key(path) for rival in rivals):
            break
    return path


def _stem_for(page: Page, title: str) -> str:
    """A file that a person named takes the title as it is, as in Obsidian. Our own take its slug."""
    stem, title = stem_of(page.path), unicodedata.normalize("NFC", title)
    named_by_person = page.kind == "note" or stem != file_stem(stem)
    unfit = portability_problem(title) or re.search(r"^\.|[/`]|^index$", title)
    fits = not unfit and len(title.encode(errors="replace")) <= _LONGEST_STEM_BYTES
    return title if named_by_person and fits else file_stem(title)


def _pages_that_may_link(draft: Draft, page: Page, move: _Move) -> Iterator[Page]:
    """Those that link to the page, or to a namesake of the new file, which the move could capture."""
    catalogue, policy = draft.ctx.catalogue, draft.ctx.policy
    targets = [page, *catalogue.pages(catalogue.files_named(link_name(move.new)), everything=True)]
    paths = {path for target in targets for path in catalogue.backlinks(target, everything=True)}
    paths |= {path for path in catalogue.file_paths() if path.startswith("_views/") and path.endswith(".md")}
    for path in sorted((paths | draft.staged_pages.keys()) - {page.path}):
        known = draft.staged_pages.get(path) or catalogue.page(path, everything=True)
        if known and policy.hides(path):
            if move.affects(known):
                message = "A page that agents may not write links to this one, so it cannot be renamed."
                raise WikiError("forbidden", message, "Ask the vault's owner to rename it.")
        elif known and not known.writable:
            yield known
        elif (data := draft.read(path)) is not None:
            yield parse_page(path, data)


def _retitled(page: Page, title: str, fragments: set[str]) -> Page:
    """With its id written down, and the new title in its first heading too unless a link needs the old."""
    fields = {"title": title} if page.value("id") == page.id else {"id": page.id, "title": title}
    heading = next((h for h in page.headings[:1] if h.level == 1 and h.text == page.title), None)
    lines = page.text.split("\n")
    if heading:
        lines[heading.line - 1] = lines[heading.line - 1].replace(heading.text, inert(title), 1)
    retitled = parse_page(page.path, set_fields("\n".join(lines), fields).encode())
    if all(has_fragment(retitled, fragment) for fragment in fragments if has_fragment(page, fragment)):
        return retitled
    return parse_page(page.path, set_fields(page.text, fields).encode())


def _mend_canvases(draft: Draft, move: _Move, skip: Container[str]) -> None:
    """A canvas names a note by its exact path, in JSON."""
    old, new = (json.dumps(path, ensure_ascii=False).encode() for path in (move.old, move.new))
    card = re.compile(rb'("file"\s*:\s*)' + re.escape(old))
    for path in draft.ctx.catalogue.file_paths():
        if path.endswith(".canvas") and path not in skip and (data := draft.read(path)) and card.search(data):
            draft.write(path, card.sub(lambda found: found[1] + new, data))
