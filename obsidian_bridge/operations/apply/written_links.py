"""Obsidian follows only a file's name. This makes links of the titles and ids that writers use instead."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

from obsidian_bridge.changes.draft import Draft
from obsidian_bridge.errors import WikiError
from obsidian_bridge.operations.apply.link_mending import staged_resolver
from obsidian_bridge.ops import Op
from obsidian_bridge.pages.claims.entries import claim_nodes, shape_of
from obsidian_bridge.pages.frontmatter import read_frontmatter
from obsidian_bridge.pages.links import find_links, whole_link, write_target
from obsidian_bridge.pages.markdown import BLANK, splice, without_code
from obsidian_bridge.pages.model import Claim, Page
from obsidian_bridge.pages.resolve import format_link, is_url, link_target, source_target
from obsidian_bridge.session.lookup import find_claim, find_page, pages_named

_MARKDOWN_FIELDS = ("text", "body", "append", "new")
_NEW_PAGE = "concepts/new.md"  # relative links are the same from every folder of pages
_TABLE_ROW = re.compile(r"[ \t>]*+\|")


def with_links(draft: Draft, op: Op) -> Op:
    """What leads somewhere already, or names no one page, stays as it was written."""
    if not any(getattr(op, name, None) for name in (*_MARKDOWN_FIELDS, "source", "source_ids", "claims")):
        return op
    page = None
    with suppress(WikiError):  # the operation itself reports it
        if lookup := getattr(op, "lookup", None):
            page = find_page(draft.ctx, lookup, draft.staged_pages)
        elif claim_id := getattr(op, "claim_id", None):
            page = find_claim(draft.ctx, claim_id, draft.staged_pages)[0]
    linked: Op = _Linker(draft, page, getattr(op, "old", None) or "").in_fields(op)
    return linked


class _Linker:
    def __init__(self, draft: Draft, page: Page | None, replaced: str) -> None:
        self._draft, self._page = draft, page
        self._path = page.path if page else _NEW_PAGE
        self._resolver = staged_resolver(draft)
        self._kept = {link.target for link in find_links(replaced)}  # an edit only repeats these
        claims = page.claims if page else ()
        self._claims = {claim.text: claim for claim in claims} | {claim.id: claim for claim in claims}

    def in_fields(self, given: Any) -> Any:
        """Of an operation or an entry of its `claims`. What repeats a stored claim must still match it."""
        same = self._same_claim(given)
        new: dict[str, Any] = {}
        for name in _MARKDOWN_FIELDS:
            if (text := getattr(given, name, None)) and not (same and text.strip() == same.text):
                new[name] = self._in_markdown(text)
        if sources := getattr(given, "source", None):
            stored = {self._file(source) or source: source for source in (same.sources if same else ())}
            cited = (s if s in stored.values() else self._source(s) for s in _as_list(sources))
            new["source"] = [s if "#" in s else stored.get(self._file(s) or s, s) for s in cited]
        if source_ids := getattr(given, "source_ids", None):
            new["source_ids"] = [self._source_id(source) for source in _as_list(source_ids)]
        if entries := getattr(given, "claims", None):
            new["claims"] = [self.in_fields(entry) for entry in entries]
        return replace(given, **new)

    def _same_claim(self, given: Any) -> Claim | None:
        claim_id = (getattr(given, "claim_id", None) or getattr(given, "id", None) or "").rpartition("#")[2]
        return self._claims.get(claim_id) or self._claims.get((getattr(given, "text", None) or "").strip())

    def _in_markdown(self, text: str) -> str:
        edits = []
        for link in find_links(without_code(text)) if "[[" in text or "](" in text else ():
            if BLANK in link.target or link.target in self._kept:
                continue
            if self._resolver.resolve(link.target, self._path) or not (page := self._named(link.target)):
                continue
            target = link_target(page.path, self._path, "obsidian" if link.wiki else "plain")
            if link.wiki and re.search(r"[#^|\[\]]", target):
                continue
            edits.append((link.start, link.end, write_target(target, link.wiki)))
            end = text.find("]]", link.end)
            if link.wiki and not link.embed and "|" not in text[link.end : end]:
                bar = "\\|" if _TABLE_ROW.match(text, text.rfind("\n", 0, link.start) + 1) else "|"
                shown = page.title if link.target == page.id else link.target
                edits.append((end, end, bar + re.sub(r"[\[\]|`<%\\\s]+", " ", shown).strip()))
        return splice(text, edits)

    def _source(self, source: str) -> str:
        name, link = source_target(source), whole_link(source.strip())
        if is_url(source) or not name:
            return source
        path = self._resolver.resolve(name, self._path)
        if path and (link or "/" in name or path.lower().endswith(name.lower())):
            return source
        whole = None if link else self._named(source.strip(), cited=True)  # a title may hold a `#`
        if not (page := whole or self._named(name, cited=True)):
            return source
        if self._cites_by_id():
            return page.id
        fragment = link.fragment if link else "" if whole else source.partition("#")[2].strip()
        return format_link(page.path, self._path, self._draft.style.render_mode, fragment=fragment)

    def _source_id(self, source: str) -> str:
        page = (
            None if is_url(source) or self._file(source) else self._named(source_target(source), cited=True)
        )
        return page.id if page else source

    def _file(self, source: str) -> str | None:
        return self._resolver.resolve_source(source, self._path)

    def _named(self, name: str, *, cited: bool = False) -> Page | None:
        """Of namesakes, a source page is the one that a citation means."""
        ctx, staged = self._draft.ctx, self._draft.staged_pages
        pages = [page for page in pages_named(ctx, name, staged) if not page.generated]
        pages = [page for page in pages if page.id == name] or pages
        pages = [page for page in pages if cited and page.kind == "source"] or pages
        if len(pages) > 1:
            paths = ", ".join(page.path for page in pages[:5])
            ctx.warn(f"`{name[:100]}` names several pages, so it was not made a link. Give one of: {paths}.")
        return pages[0] if len(pages) == 1 else None

    def _cites_by_id(self) -> bool:
        """OpenClaw reads an id in its own shape of claim, and no link."""
        stored = self._page and self._page.claims and self._draft.page(self._page.path)
        nodes = claim_nodes(read_frontmatter(stored.text)) if stored else ()
        shape = next(filter(None, (shape_of(node.value) for node in nodes or ())), None)
        return (shape or self._draft.style.claim_shape) == "openclaw"


def _as_list(given: Any) -> list[str]:
    return [given] if isinstance(given, str) else list(given)
