"""Creates pages and syntheses, and changes a page's metadata."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from obsidian_bridge.changes.draft import Draft, Target
from obsidian_bridge.errors import UsageError, WikiError
from obsidian_bridge.operations.apply.claims import replace_all_claims
from obsidian_bridge.operations.apply.placing import place_page
from obsidian_bridge.operations.apply.summary import with_typed_text_in_notes
from obsidian_bridge.ops import CreatePage, CreateSynthesis, PageFields, UpdateMetadata
from obsidian_bridge.pages.blocks import GENERATED, HUMAN, inert, write_block
from obsidian_bridge.pages.edit import new_page, set_fields, touch
from obsidian_bridge.pages.model import FOLDERS, Kind, Page
from obsidian_bridge.pages.values import read_confidence
from obsidian_bridge.session.lookup import pages_named

_TITLE_CHARS = 500
_KINDS: dict[str, Kind] = {name: kind for kind, folder in FOLDERS.items() for name in (kind, folder)}


def create_page(draft: Draft, op: CreatePage) -> Target:
    kind = _KINDS.get(op.kind.strip().lower())
    if kind is None:
        raise UsageError(
            "bad-kind", f"`{op.kind}` is not a kind of page.", f"Use one of: {', '.join(FOLDERS)}."
        )
    title = clean_title(op.title)
    if existing := _titled(draft, kind, title):
        message = f"The {kind} `{title}` already exists, as {existing.path}."
        raise WikiError("exists", message, "Add to that page, or choose another title.")
    path = _start_page(draft, kind, title, inert(op.body).strip("\r\n"))
    _set_fields(draft, path, op)
    return _stamped(draft, path, None)


def create_synthesis(draft: Draft, op: CreateSynthesis) -> Target:
    title = clean_title(op.title)
    if not op.body.strip():
        raise UsageError("empty-body", "A synthesis needs a body.", "Give the summary as its body.")
    existing = _titled(draft, "synthesis", title)
    before = draft.page(existing.path) if existing else None
    if not (op.source_ids or (before and before.source_ids)):
        draft.ctx.warn("The synthesis names no source. Give source ids, so that it can be checked.")
    path = before.path if before else _start_page(draft, "synthesis", title, "")
    if before:
        text = with_typed_text_in_notes(draft, before, op.body)
    else:
        text = write_block(draft.page(path).text, HUMAN, "", "Notes")
    draft.write(path, write_block(text, GENERATED, op.body.strip("\r\n"), "Summary"))
    _set_fields(draft, path, op)
    return _stamped(draft, path, before)


def update_metadata(draft: Draft, op: UpdateMetadata) -> Target:
    if op == UpdateMetadata(op.lookup):
        hint = "Give source ids, claims, questions, contradictions, tags, aliases, a confidence or a status."
        raise UsageError("nothing-to-change", "The update names nothing to change.", hint)
    if op.clear_confidence and op.confidence is not None:
        raise UsageError("bad-argument", "The confidence is both given and cleared.", "Choose one.")
    before = draft.find(op.lookup)
    if op.clear_confidence:
        draft.write(before.path, set_fields(before.text, {"confidence": None}))
    _set_fields(draft, before.path, op)
    return _stamped(draft, before.path, before)


def clean_title(title: str) -> str:
    title = " ".join(title.split())
    if not 0 < len(title) <= _TITLE_CHARS:
        raise UsageError("bad-title", f"A title has 1 to {_TITLE_CHARS} characters.", "Give a short title.")
    return title


def _titled(draft: Draft, kind: Kind, title: str) -> Page | None:
    pages = pages_named(draft.ctx, title, draft.staged_pages)
    return next((p for p in pages if p.kind == kind and p.title == title and not p.generated), None)


def _start_page(draft: Draft, kind: Kind, title: str, body: str) -> str:
    path, page_id = place_page(draft, kind, title)
    heading = "" if body.startswith("# ") else f"# {inert(title)}"
    text = "\n\n".join(filter(None, (heading, body))) + "\n"
    draft.write(path, new_page({"pageType": kind, "id": page_id, "title": title}, text))
    return path


def _set_fields(draft: Draft, path: str, given: PageFields) -> None:
    lists = {
        "aliases": given.aliases,
        "tags": given.tags and [tag.strip().removeprefix("#") for tag in given.tags],
        "sourceIds": given.source_ids,
        "questions": given.questions,
        "contradictions": given.contradictions,
    }
    values: dict[str, Any] = {key: _items(items) or None for key, items in lists.items() if items is not None}
    if given.confidence is not None:
        values["confidence"] = read_confidence(given.confidence)
    if given.status is not None:
        values["status"] = given.status.strip() or None
    if values:
        draft.write(path, set_fields(draft.page(path).text, values))
    if given.claims is not None:
        replace_all_claims(draft, draft.page(path), given.claims)


def _items(items: Sequence[str]) -> list[str]:
    listed = [items] if isinstance(items, str) else items
    return list(dict.fromkeys(item.strip() for item in listed if item.strip()))


def _stamped(draft: Draft, path: str, before: Page | None) -> Target:
    text = draft.page(path).text
    if before is None or text != before.text:
        draft.write(path, touch(text, draft.ctx.now(), draft.style))
    return Target(path)
