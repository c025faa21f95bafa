"""Merges one page into another. All that the first says arrives, and what led to it follows."""

from __future__ import annotations

import json
import re
from itertools import count
from typing import Any

from obsidian_bridge.changes.draft import Draft, Target
from obsidian_bridge.errors import UsageError, WikiError
from obsidian_bridge.operations.apply.link_mending import Move, mend_others, pages_that_may_link
from obsidian_bridge.operations.apply.moving_claims import move_claims
from obsidian_bridge.ops import MergePages
from obsidian_bridge.pages.edit import set_fields
from obsidian_bridge.pages.markdown import find_headings, splice, with_newlines, without_code
from obsidian_bridge.pages.model import Page, fold_key
from obsidian_bridge.pages.parse import parse_page
from obsidian_bridge.pages.prose import append_prose, loose_prose
from obsidian_bridge.pages.resolve import has_fragment
from obsidian_bridge.text.excerpts import excerpt

# What names and dates the page that goes.
_DROPPED = {"id", "title", "pagetype", "updated", "updatedat", "aliases", "alias"}
_LISTS = {"tags", "tag", "sourceids", "questions", "contradictions"}
# A verdict on one page is none on the other.
_NOT_INHERITED = {"status", "confidence", "publish"}
_HASHES = re.compile(r" *+#++(?=[ \t])")
_FOOTNOTE = re.compile(r"\[\^([^\]\s]++)\]")


def merge_pages(draft: Draft, op: MergePages) -> Target:
    page, into = draft.find(op.lookup), draft.find(op.into)
    if page.path == into.path:
        raise UsageError("bad-argument", f"Both names are of {page.path}.", "Give two different pages.")
    if page.plugin:
        message = f"{page.path} is a plugin's file, whose data would be lost. Nothing was changed."
        raise WikiError("not-prose", message, "Link to it, or move its claims with move_claim.")
    for problem in page.problems:
        if problem.code == "invalid-claim":  # it would go with the page
            message = f"{page.path}, line {problem.line}: {problem.message} Nothing was changed."
            raise WikiError(problem.code, message, "Mend the page in an editor, then try again.")
    draft.subject = f"Merge {excerpt(page.title, 40)} into {excerpt(into.title, 40)}"
    if page.claims:
        move_claims(draft, page, into, page.claims)
    move = Move(draft, page.path, into.path, {page.id: into.id})
    others = list(pages_that_may_link(draft, page, move))
    for name in sorted(move.fragments_used(others)):
        if not name.startswith("^") and has_fragment(page, name) and has_fragment(into, name):
            draft.ctx.warn(f"Both pages have the heading `{name}`. Links to it now open that of {into.path}.")
    mend_others(draft, move, others)
    rest = parse_page(page.path, move.mend(draft.page(page.path), into.path).encode())
    fields, left_over = _joined_fields(rest, draft.page(into.path))
    draft.write(into.path, set_fields(draft.page(into.path).text, fields))
    if prose := _prose(rest, draft.page(into.path), left_over):
        draft.write(into.path, append_prose(draft.page(into.path), prose))
    draft.delete(page.path)
    return Target(into.path, moved_from=page.path)


def _joined_fields(page: Page, into: Page) -> tuple[dict[str, Any], dict[str, Any]]:
    """The properties to set on `into`, and those that cannot be set there."""
    fields: dict[str, Any] = {}
    left_over: dict[str, Any] = {}
    known = {name.casefold() for name in (into.title, *into.aliases)}
    if names := [name for name in dict.fromkeys((page.title, *page.aliases)) if name.casefold() not in known]:
        fields["alias" if into.value("alias") else "aliases"] = [*into.aliases, *names]
    for key, value in page.fields.items():
        name, present = fold_key(key), into.value(key)
        if name in _DROPPED or value in (None, "", [], present):
            continue
        if name in _LISTS or (isinstance(value, list) and isinstance(present, list)):
            if added := [item for item in _as_list(value) if item not in _as_list(present)]:
                fields[key] = [*_as_list(present), *added]
        # A source's properties say where its text came from, and the next import goes by them.
        elif present is None and name not in _NOT_INHERITED and page.kind != "source":
            fields[key] = value
        else:
            left_over[key] = value
    return fields, left_over


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _prose(page: Page, into: Page, properties: dict[str, Any]) -> str:
    """Under the page's title as a heading, so that the reader sees what came from where."""
    title = " ".join(page.title.split())
    first, _, rest = (prose := loose_prose(page.text)).partition("\n")
    prose = rest.strip("\n") if first.strip() == f"# {title}" else prose
    prose = "" if f"\n{prose}\n" in with_newlines(f"\n{into.text}\n", "\n") else _as_subsections(prose)
    listed = (
        f"- {key}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for key, value in properties.items()
    )
    parts = [part for part in (_with_own_footnotes(prose, into.text), "\n".join(listed)) if part.strip()]
    return "\n\n".join([f"## {title}", *parts]) if parts else ""


def _as_subsections(prose: str) -> str:
    """Deepens the `#` headings until they stand under the `##` of the old title, not beside it."""
    marks = [
        (level, found.end())
        for level, _, at in find_headings(prose, without_code(prose))
        if (found := _HASHES.match(prose, at))
    ]
    deeper = max(0, 3 - min((level for level, _ in marks), default=3))
    return splice(prose, ((at, at, "#" * min(deeper, 6 - level)) for level, at in marks))


def _with_own_footnotes(prose: str, other: str) -> str:
    taken = set(_FOOTNOTE.findall(other))
    used = taken | set(_FOOTNOTE.findall(prose))
    names = {
        name: next(new for number in count(2) if (new := f"{name}-{number}") not in used)
        for name in taken
        if f"[^{name}]:" in prose
    }
    return _FOOTNOTE.sub(lambda found: f"[^{names.get(found[1], found[1])}]", prose)
