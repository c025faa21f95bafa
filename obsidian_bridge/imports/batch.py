"""The sources of one import: gathered before the vault is locked, then staged together."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from obsidian_bridge.changes.draft import Draft
from obsidian_bridge.errors import WikiError, as_wiki_error
from obsidian_bridge.imports import links
from obsidian_bridge.imports.attachments import MEDIA_SUFFIXES, Attachments, is_copy_of
from obsidian_bridge.imports.files import Files, read_file
from obsidian_bridge.imports.neighbours import Neighbours
from obsidian_bridge.imports.source import Source
from obsidian_bridge.imports.source_page import SourcePages
from obsidian_bridge.pages.names import without_extension
from obsidian_bridge.pages.resolve import format_link, link_name
from obsidian_bridge.results.imports import ImportedPage, Skipped
from obsidian_bridge.results.progress import track


@dataclass(frozen=True)
class Item:
    source: Source
    file: Path | None = None  # where its relative links start from
    folder: Path | None = None  # the one that was imported, if any
    original: tuple[str, bytes] | None = None  # a name and bytes to keep among the attachments
    remarks: tuple[str, ...] = ()
    relationship: str | None = None  # the kind under which its links are also listed in `relationships`


@dataclass
class Batch:
    items: list[Item] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    first_error: WikiError | None = None

    def skip(self, origin: str, error: WikiError) -> None:
        self.first_error = self.first_error or error
        origin, message = (text.encode(errors="replace").decode() for text in (origin, error.message))
        self.skipped.append(Skipped(origin, error.code, message, error.hint))

    @contextmanager
    def skipping(self, origin: str) -> Iterator[None]:
        """One bad input is recorded, and stops nothing."""
        try:
            yield
        except (WikiError, OSError) as error:
            self.skip(origin, as_wiki_error(error))


def stage_batch(draft: Draft, gathered: Batch) -> tuple[list[ImportedPage], Batch]:
    """The pages, and a batch of the items that became one, with all that was skipped."""
    batch = Batch([], list(gathered.skipped), gathered.first_error)
    stager = _Stager(draft)
    placed = []
    for item in gathered.items:  # every page has its path before any links to it
        with batch.skipping(item.source.origin):
            stager.pages.place(item.source)
            placed.append(item)
    pages = []
    for item in track(placed, "Writing pages", draft.ctx.progress):
        with batch.skipping(item.source.origin):
            pages.append(stager.stage(item))
            batch.items.append(item)
    return pages, batch


class _Stager:
    def __init__(self, draft: Draft) -> None:
        self.pages = SourcePages(draft)
        self._draft = draft
        self._attachments = Attachments(draft)
        self._neighbours = Neighbours(Files(draft.ctx))

    def stage(self, item: Item) -> ImportedPage:
        self._attachments.discard()
        path, linked, missing = self.pages.place(item.source), list[str](), list[str]()

        def locate(target: str, is_embedded: bool) -> str | None:
            found = self._in_vault(item, target, is_embedded)
            if found and found.endswith(".md"):
                linked.append(found)
            elif not found and is_embedded:
                missing.append(target)
            return found

        source = item.source
        if item.file:
            text = links.with_vault_links(source.text, path, locate)
            properties = links.in_properties(dict(source.properties), path, locate)
            source = replace(source, text=text, properties=properties)
        source = replace(source, text=self._with_files(item, source.text, path))
        if item.relationship:
            listed = self._relationships(path, item.relationship, linked)
            source = replace(source, fields={**source.fields, "relationships": listed or None})
        page = self.pages.stage(source)
        self._attachments.stage()
        if missing and page.status != "unchanged":
            self._draft.ctx.warn(
                f"{source.origin} embeds files that were not copied: {', '.join(missing[:5])}."
            )
        return page

    def _in_vault(self, item: Item, target: str, is_embedded: bool) -> str | None:
        assert item.file is not None
        file = self._neighbours.find(target, item.file, item.folder)
        if file is None:
            return None if item.folder else self._imported_before(item, target)
        page = self.pages.find(item.source.type, str(file))
        if file.suffix.lower() not in MEDIA_SUFFIXES or (page and not is_embedded):
            return page
        try:
            return self._attachments.add(file.name, read_file(file))
        except (WikiError, OSError) as error:
            self._draft.ctx.warn(f"An attachment was not copied. {as_wiki_error(error)}")
            return None

    def _imported_before(self, item: Item, target: str) -> str | None:
        """A note of a folder may be updated alone. Its links by name then keep the files that they had."""
        catalogue = self._draft.ctx.catalogue
        page = catalogue.page(self.pages.place(item.source), text=False)
        pages = {without_extension(path): path for path in catalogue.paths_imported_from(link_name(target))}
        for link in page.links if page else ():
            if is_copy_of(link.target, target):
                return link.target
            if link.target in pages:
                return pages[link.target]
        return None

    def _with_files(self, item: Item, text: str, path: str) -> str:
        """The text with its inline images saved, and with a link to its original."""
        add, stem = self._attachments.add, Path(path).stem
        text = links.with_images_saved(text, path, lambda suffix, data: add(stem + suffix, data))
        if item.original and (copy := self._attachments.add(*item.original)):
            link = format_link(copy, path, self._draft.style.render_mode, item.original[0])
            return f"{text}\n\nOriginal: {link}"
        return text

    def _relationships(self, path: str, kind: str, linked: list[str]) -> list[object]:
        """The page's links as OpenClaw lists them, after the entries of other kinds that it has."""
        draft = self._draft
        page = draft.staged_pages.get(path) or draft.ctx.catalogue.page(path, text=False)
        listed = page.value("relationships") if page else None
        listed = listed if isinstance(listed, list) else [listed] if listed else []
        kept = [entry for entry in listed if not (isinstance(entry, dict) and entry.get("kind") == kind)]
        targets = (draft.staged_pages.get(p) or draft.ctx.catalogue.page(p) for p in dict.fromkeys(linked))
        return kept + [{"targetId": to.id, "targetPath": to.path, "kind": kind} for to in targets if to]
