"""The facts of every page, kept in the cache and worked out again only where a change reaches."""

from __future__ import annotations

import msgspec

from obsidian_bridge.index.catalogue import Changes, Stamp
from obsidian_bridge.lint.cache import CacheFile
from obsidian_bridge.lint.examine import examine
from obsidian_bridge.lint.facts import Held, PageFacts
from obsidian_bridge.lint.vault_view import VaultView, lookup_key
from obsidian_bridge.results.progress import track
from obsidian_bridge.session.context import Context

_EXAMINING_COST = 500  # examining one page takes about as long as saving this many


class _Stamped(msgspec.Struct):
    stamp: Stamp | None = None


class VaultFacts(_Stamped):
    files: list[str] = []  # attachments too
    pages: dict[str, PageFacts] = {}  # by path, in order; only those that are knowledge

    def contested(self) -> list[Held]:
        return [Held(page, c) for page in self.pages.values() for c in page.claims if c.status == "contested"]


def current_facts(ctx: Context) -> VaultFacts:
    """Of the pages that the caller may see."""
    file = CacheFile(ctx, "lint", VaultFacts)
    facts = file.load() or VaultFacts()
    changes = ctx.catalogue.changes_since(facts.stamp)
    if changes.from_scratch:
        facts = VaultFacts()
    if changes.stamp != facts.stamp and _catch_up(ctx, facts, changes):
        file.save(facts)
    return facts


def pages_behind(ctx: Context) -> int:
    """How many pages `current_facts` would examine, at least. It takes far less memory than that does."""
    saved = CacheFile(ctx, "lint", _Stamped).load() or _Stamped()
    return len(ctx.catalogue.changes_since(saved.stamp).changed)


def _catch_up(ctx: Context, facts: VaultFacts, changes: Changes) -> bool:
    """Whether it is worth saving: a few pages are examined again faster than a large vault is written."""
    around = VaultView(ctx)
    touched = {*changes.changed, *changes.removed}
    before = {path: facts.pages.pop(path) for path in touched if path in facts.pages}
    after = _examine_all(ctx, changes.changed, around)

    files = ctx.catalogue.file_paths()
    renamed = set() if files == facts.files else set(map(lookup_key, set(files) ^ set(facts.files)))
    for path in touched if facts.pages else ():
        renamed.update(lookup_key(name) for _, name in _names(before.get(path)) ^ _names(after.get(path)))
    reached = [
        page.path
        for page in facts.pages.values()
        if not (renamed.isdisjoint(page.names) and touched.isdisjoint(page.reads))
    ]
    after |= _examine_all(ctx, reached, around)

    facts.pages = dict(sorted((facts.pages | after).items()))
    facts.stamp, facts.files = changes.stamp, files
    return bool(renamed) or max(len(before), len(after)) * _EXAMINING_COST > len(facts.pages)


def _examine_all(ctx: Context, paths: list[str], around: VaultView) -> dict[str, PageFacts]:
    pages = ctx.catalogue.pages(track(paths, "Checking pages", ctx.progress), text=True)
    return {page.path: examine(page, around) for page in pages if page.is_knowledge}


def _names(page: PageFacts | None) -> set[tuple[str, str]]:
    """An id resolves a source, while a title or an alias only suggests a mend."""
    return {("id", page.id), *(("name", name) for name in (page.title, *page.aliases))} if page else set()
