"""The one way to stage an imported page.

The original's text stands in a block of its own. All else on the page is the person's, and so is whatever
they typed into that block: an update moves it to their notes. Each import thus commits the block exactly as
`textHash` describes it, which is how a later one finds the text to compare with.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from obsidian_bridge.changes.added_text import DISARMED
from obsidian_bridge.changes.draft import Draft
from obsidian_bridge.changes.link_capture import sparing_links
from obsidian_bridge.errors import WikiError
from obsidian_bridge.git.lineage import earlier_versions
from obsidian_bridge.imports.claims import claims_after_import
from obsidian_bridge.imports.openclaw_page import openclaw_content
from obsidian_bridge.imports.origins import Origins
from obsidian_bridge.imports.properties import last_properties, property_changes
from obsidian_bridge.imports.source import Source, hash_of
from obsidian_bridge.imports.text import opening_heading
from obsidian_bridge.imports.typed_text import typed_text, with_kept_text
from obsidian_bridge.pages.blocks import HUMAN, SOURCE, DamagedBlockError, inert, read_block, write_block
from obsidian_bridge.pages.claims.edit import set_claims
from obsidian_bridge.pages.edit import new_page, set_fields, touch
from obsidian_bridge.pages.markdown import newline_of, splice, with_newlines, without_code
from obsidian_bridge.pages.model import FOLDERS, Page
from obsidian_bridge.pages.names import file_stem, slug
from obsidian_bridge.pages.parse import parse_page
from obsidian_bridge.results.imports import ImportedPage, Outcome
from obsidian_bridge.text.runnable import disarm_all

_EMPTY_BLOCK = f"<!-- {SOURCE}:start -->\n<!-- {SOURCE}:end -->\n"
_CONFLICT = re.compile(r"^<{7} ", re.MULTILINE)
_KEPT = "Kept from the imported text when it was updated on {day}:"


class SourcePages:
    """The vault's imported pages. Make one for a draft, then `stage` each source."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._origins = Origins(draft.ctx.catalogue)
        self.paths: dict[tuple[str, str], str] = {}  # of the sources placed so far, by type and origin
        self._started: set[str] = set()
        self._namesakes = Counter[str]()
        catalogue = draft.ctx.catalogue
        self._unreadable = list(catalogue.pages(catalogue.unreadable_paths(), text=True))

    def place(self, source: Source) -> str:
        """The path of the source's page, so that others can link to it. `stage` must follow."""
        key = (source.type, source.origin)
        if key not in self.paths:
            self.paths[key] = self._origins.page_for(source) or self._start(self._inert(source))
        return self.paths[key]

    def find(self, source_type: str, origin: str) -> str | None:
        return self.paths.get((source_type, origin)) or self._origins.page_from(source_type, origin)

    def stage(self, source: Source) -> ImportedPage:
        """Create or update the source's page. On a WikiError, nothing of it is staged."""
        path = self.place(source)
        is_new = path in self._started
        self._started.discard(path)
        try:
            before = self._draft.page(path)
            text = self._updated(before, self._inert(source), is_new)
            if text != before.text:
                self._draft.write(path, text)
        except WikiError:
            if is_new:
                self._draft.delete(path)
                del self.paths[source.type, source.origin]
            raise
        page = self._draft.staged_pages.get(path) or before
        status: Outcome = "created" if is_new else "unchanged" if text == before.text else "updated"
        return ImportedPage(page.id, path, page.title, source.origin, status)

    def _inert(self, source: Source) -> Source:
        disarmed = disarm_all(source, but=("origin", "fields"))  # by those its page is found again
        if disarmed != source:
            self._draft.ctx.warn(DISARMED)
        return disarmed

    def _start(self, source: Source) -> str:
        name = source.name or source.title
        for page in self._unreadable:  # it cannot say where it came from, and may be this source's
            if page.path == f"{FOLDERS[source.kind]}/{file_stem(name)}.md" or source.origin in page.text:
                self._draft.page(page.path)
        # Numbered here, or each of a thousand `notes.md` would try the names of all before it.
        self._namesakes[slug(name)] += 1
        number = self._namesakes[slug(name)]
        path, page_id = self._draft.free_place(source.kind, name if number == 1 else f"{name} {number}")
        path = sparing_links(self._draft, path, source.kind, self._draft.ctx.catalogue.files_named)
        fields = {"pageType": source.kind, "id": source.page_id or page_id, "title": source.title}
        heading = "" if opening_heading(source.text) else f"# {inert(source.title)}\n\n"
        self._draft.write(path, write_block(new_page(fields, heading + _EMPTY_BLOCK), HUMAN, "", "Notes"))
        self._started.add(path)
        return path

    def _updated(self, page: Page, source: Source, is_new: bool) -> str:
        _require_whole_blocks(page)
        if source.as_of and source.as_of < str(page.value("sourceAsOf") or ""):
            return page.text
        content = as_block_text(source.text)
        record = {
            "sourceType": source.type,
            "sourcePath": source.origin,
            **source.fields,
            "contentHash": source.content_hash,
            "textHash": text_hash(content),
        }
        if source.retitle or (_follows_title(page) and page.value("contentHash") != source.content_hash):
            record["title"] = source.title
        changes = {**property_changes(page, source.properties), **record}
        changes = {key: value for key, value in changes.items() if page.value(key) != value}
        if not changes:
            return page.text

        text = page.text
        if "textHash" in changes:
            text = write_block(text if is_new else self._cleared(page, content), SOURCE, content, None)
        if source.adds_claims and (claims := claims_after_import(page, source.properties)) != list(
            page.claims
        ):
            text = set_claims(parse_page(page.path, text.encode()), claims, self._draft.style)
        text = set_fields(text, {key: changes[key] for key in record if key in changes} | changes)
        if source.as_of:
            text = set_fields(text, {"sourceAsOf": source.as_of})
        if "textHash" in changes or "contentHash" in changes:
            text = touch(text, source.updated or self._draft.ctx.now(), self._draft.style)
        return text

    def _cleared(self, page: Page, content: str) -> str:
        """The page with a block to write `content` to, and what was typed there moved to the notes."""
        text, current = page.text, read_block(page.text, SOURCE)
        if current is None:
            old = openclaw_content(text)
            block = with_newlines(_EMPTY_BLOCK, newline_of(text))
            text, current = text[: old.start] + block + text[old.end :], inert(old.text)
            imported = current if old.untouched else content
        else:
            # With no record of the last import, all that the new text lacks might be the person's.
            imported = next(self._as_imported(page), content)
        if typed := typed_text(imported, current, content):
            self._draft.ctx.warn(
                f"Text that was typed into the imported part of {page.path} is now in its Notes."
            )
            text = with_kept_text(text, _KEPT.format(day=self._draft.today), typed)
        return text

    def _as_imported(self, page: Page) -> Iterator[str]:
        for version in _with_history(self._draft, page):
            try:
                block = read_block(version.text, SOURCE)
            except DamagedBlockError:
                continue
            if block is not None and text_hash(block) == page.value("textHash"):
                yield block


def as_block_text(markdown: str) -> str:
    """The text as a block holds it: it forges no marker and no conflict, and leaves no fence open."""
    text = markdown.encode(errors="replace").decode().strip("\r\n")
    if "<<<<<<< " in text:
        text = splice(text, ((at.start(), at.start(), "\\") for at in _CONFLICT.finditer(without_code(text))))
    return read_block(write_block(_EMPTY_BLOCK, SOURCE, text, None), SOURCE) or ""


def _with_history(draft: Draft, page: Page) -> Iterator[Page]:
    yield page
    yield from earlier_versions(draft.ctx.repo, page)


def text_hash(content: str) -> str:
    return hash_of(content)[: len("sha256:") + 16]


def _follows_title(page: Page) -> bool:
    """Whether the page still has the title that its original gave it."""
    return page.title in (
        last_properties(page).get("title"),
        opening_heading(read_block(page.text, SOURCE) or ""),
    )


def _require_whole_blocks(page: Page) -> None:
    try:
        read_block(page.text, HUMAN)
        if read_block(page.text, SOURCE) is None and page.value("textHash"):
            raise DamagedBlockError(SOURCE, "has lost both its markers", page.body_line)
    except DamagedBlockError as error:
        message = f"{page.path}, line {error.line}: {error.message} The page was left as it is."
        raise WikiError(error.code, message, error.hint) from None
