"""Names a new page's file so that it takes no link from another, and gets those that wait for it."""

from __future__ import annotations

import posixpath
import re
import unicodedata
from functools import partial

from obsidian_bridge.changes.draft import Draft
from obsidian_bridge.changes.link_capture import is_linked, sparing_links
from obsidian_bridge.operations.apply.link_mending import files_named, staged_files
from obsidian_bridge.pages.model import Kind
from obsidian_bridge.pages.names import kind_of, portability_problem, stem_of
from obsidian_bridge.pages.resolve import link_name
from obsidian_bridge.session.lookup import pages_named

_LONGEST_STEM_BYTES = 120


def place_page(draft: Draft, kind: Kind, title: str) -> tuple[str, str]:
    """Its path and its id. Pages that already go by the name are named in a warning."""
    path, page_id = draft.free_place(kind, title)
    folder, stem, staged = posixpath.dirname(path), stem_of(path), staged_files(draft)
    named = pages_named(draft.ctx, title, draft.staged_pages)
    namesakes = [page.path for page in named if not page.generated and page.kind != "source"]
    rivals = files_named(draft, staged, link_name(stem))
    namesakes += [rival for rival in rivals if kind_of(rival) == "note" and not draft.ctx.policy.hides(rival)]
    if namesakes and kind != "source":
        draft.ctx.warn(
            f"`{title}` is also the name of {', '.join(list(dict.fromkeys(namesakes))[:5])}. "
            "If that is the same thing, merge the new page into it."
        )
    as_typed = unicodedata.normalize("NFC", title)
    is_awaited = link_name(as_typed) != link_name(stem) and is_linked(draft, as_typed)
    if is_awaited and fits_a_file(as_typed) and not files_named(draft, staged, link_name(as_typed)):
        return f"{folder}/{as_typed}.md", page_id
    return sparing_links(draft, path, kind, partial(files_named, draft, staged)), page_id


def fits_a_file(title: str) -> bool:
    unfit = portability_problem(title) or re.search(r"(?i)^\.|[/`]|^index$", title)
    return not unfit and len(title.encode(errors="replace")) <= _LONGEST_STEM_BYTES
