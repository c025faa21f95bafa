"""Renames a page, so that every link and source still names the file that it named before."""

from __future__ import annotations

import posixpath
import unicodedata
from itertools import count

from obsidian_bridge.changes.draft import Draft, Target
from obsidian_bridge.errors import WikiError
from obsidian_bridge.index.tables import name_key
from obsidian_bridge.operations.apply.link_mending import (
    Move,
    files_named,
    mend_others,
    pages_that_may_link,
    staged_files,
)
from obsidian_bridge.operations.apply.pages import clean_title
from obsidian_bridge.operations.apply.placing import fits_a_file
from obsidian_bridge.ops import RenamePage
from obsidian_bridge.pages.blocks import inert
from obsidian_bridge.pages.edit import set_fields
from obsidian_bridge.pages.model import Page
from obsidian_bridge.pages.names import file_stem, stem_of
from obsidian_bridge.pages.parse import parse_page
from obsidian_bridge.pages.plugin_files import DRAWING_SUFFIX
from obsidian_bridge.pages.resolve import has_fragment, link_name
from obsidian_bridge.session.lookup import pages_named


def rename_page(draft: Draft, op: RenamePage) -> Target:
    page, title = draft.find(op.lookup), clean_title(op.new_title)
    move = Move(draft, page.path, _new_path(draft, page, title))
    if move.new == page.path and title == page.title:
        return Target(page.path)
    others = list(pages_that_may_link(draft, page, move))
    retitled = _retitled(page, title, move.fragments_used([page, *others]))
    if move.new == page.path:
        draft.write(page.path, retitled.text)
        return Target(page.path)

    draft.move(page.path, move.new, move.mend(retitled))
    mend_others(draft, move, others)
    return Target(move.new, moved_from=page.path)


def _new_path(draft: Draft, page: Page, title: str) -> str:
    """In the page's folder. A taken name is refused, unless a different title merely has the same slug."""
    stem, folder, staged = _stem_for(page, title), posixpath.dirname(page.path), staged_files(draft)
    suffix = DRAWING_SUFFIX if page.path.lower().endswith(DRAWING_SUFFIX) else ".md"
    stem = stem.removesuffix(suffix.removesuffix(".md"))
    for other in pages_named(draft.ctx, title, draft.staged_pages):
        beside = other.path != page.path and posixpath.dirname(other.path) == folder
        if beside and title != page.title and title in (other.title, stem_of(other.path)):
            raise WikiError("exists", f"`{title}` already exists, as {other.path}.", "Choose another title.")
    for number in count(1):
        path = posixpath.join(folder, f"{stem}{f'-{number}' if number > 1 else ''}{suffix}")
        rivals = files_named(draft, staged, link_name(path))
        if all(rival == page.path or name_key(rival) != name_key(path) for rival in rivals):
            break
    return path


def _stem_for(page: Page, title: str) -> str:
    """A file that a person named takes the title as it is, as in Obsidian. Our own take its slug."""
    stem, title = stem_of(page.path), unicodedata.normalize("NFC", title)
    named_by_person = page.kind == "note" or stem != file_stem(stem)
    return title if named_by_person and fits_a_file(title) else file_stem(title)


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
