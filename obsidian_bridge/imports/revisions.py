"""Finds the page that a text revises. Unlike a file, a text has no path to say so: only its title."""

from __future__ import annotations

from dataclasses import replace

from obsidian_bridge.imports.batch import Item
from obsidian_bridge.imports.comparison import words_of
from obsidian_bridge.imports.source import Source
from obsidian_bridge.index.catalogue import Catalogue
from obsidian_bridge.pages.blocks import SOURCE, DamagedBlockError, read_block
from obsidian_bridge.pages.model import Page

_ALIKE = 0.4


def text_item(catalogue: Catalogue, source: Source, remarks: tuple[str, ...]) -> Item:
    """Other text under a title that is taken replaces nothing, as claims may cite what is there."""
    named = catalogue.pages(catalogue.paths_named(source.title), text=True)
    namesakes = [page for page in named if page.value("sourceType") == source.type]
    if not namesakes:
        return Item(source, remarks=remarks)
    words = set(words_of(source.text))
    page = max(namesakes, key=lambda p: (p.value("contentHash") == source.content_hash, _likeness(p, words)))
    if page.value("contentHash") == source.content_hash or _likeness(page, words) >= _ALIKE:
        source = replace(source, page_id=page.id)
        remark = (
            f"was taken for a revision of {page.path}, and replaced its imported text. If it is another "
            "source, revert this commit and send it under another title."
        )
    else:
        remark = (
            f"has the title of {page.path} but other text, so it is a page of its own. Was it meant to "
            f"replace that one? Then move what cites {page.path} to the new page, and delete the old."
        )
    return Item(source, remarks=(*remarks, remark))


def _likeness(page: Page, words: set[str]) -> float:
    """The share of words in common. A text that only grew is a revision, however much it grew."""
    try:
        old = set(words_of(read_block(page.text, SOURCE) or ""))
    except DamagedBlockError:
        return 1  # the import then names the damage
    return 1 if old and old <= words else 2 * len(old & words) / (len(old) + len(words) or 1)
