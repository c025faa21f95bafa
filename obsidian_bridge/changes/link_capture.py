"""Keeps a new file from taking the links that lead to another of its name."""

from __future__ import annotations

import posixpath
from collections.abc import Callable
from itertools import chain, count

from obsidian_bridge.changes.draft import Draft
from obsidian_bridge.pages.model import Kind
from obsidian_bridge.pages.names import kind_of, stem_of
from obsidian_bridge.pages.resolve import link_name


def sparing_links(draft: Draft, path: str, kind: Kind, files_named: Callable[[str], list[str]]) -> str:
    """`path`, with the kind added if a person's note or a linked page has its name."""
    folder, stem = posixpath.dirname(path), stem_of(path)
    rivals = files_named(link_name(stem))
    if not (rivals and ("note" in map(kind_of, rivals) or is_linked(draft, stem, hidden=True))):
        return path
    paths = (f"{folder}/{stem}-{kind}{end}.md" for end in chain([""], (f"-{n}" for n in count(2))))
    return next(free for free in paths if not (files_named(link_name(free)) or draft.staged_pages.get(free)))


def is_linked(draft: Draft, name: str, *, hidden: bool = False) -> bool:
    """Whether some link gives this name and no folder."""
    key = link_name(name)
    links = draft.ctx.catalogue.links_named(key)
    links += [(page.path, link.target) for page in draft.staged_pages.values() if page for link in page.links]
    return any(
        target.lower() in (key, f"{key}.md")
        for path, target in links
        if hidden or not draft.ctx.policy.hides(path)
    )
