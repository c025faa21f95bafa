"""Recognises a claim that left one page and came to another."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from obsidian_bridge.history.commits import Commit
from obsidian_bridge.history.file_changes import FileChange
from obsidian_bridge.history.reader import HistoryReader
from obsidian_bridge.pages.claims.diff import ClaimChange, pair_claims
from obsidian_bridge.pages.model import Claim
from obsidian_bridge.pages.names import claim_anchor
from obsidian_bridge.vault.walk import is_listed_page

# Each added claim is looked for in each page, so a larger commit is not searched.
_MOST_SEARCHED_PAGES = 1000
_WORD = re.compile(rb"[\w\x80-\xff]+")


@dataclass(frozen=True)
class OtherEnd:
    file_change: FileChange
    page_id: str
    claim: Claim


def is_same_claim(one: Claim, other: Claim) -> bool:
    """Across pages an id is not enough, as every page may have its `c1`."""
    if one.text == other.text:
        return True
    nameless = [replace(claim, id=str(number), id_written=False) for number, claim in enumerate((one, other))]
    return claim_anchor(one.id) == claim_anchor(other.id) and bool(pair_claims(nameless[:1], nameless[1:]))


def other_end(
    reader: HistoryReader, file_change: FileChange, change: ClaimChange, commits: Iterable[Commit]
) -> OtherEnd | None:
    """For an added claim, the page that lost it in one of `commits`; for a removed one, that which got it."""
    claim = change.after or change.before
    assert claim is not None
    arrived = change.after is not None
    marks = [claim_anchor(claim.id).encode(), claim.id.encode()]
    words = _WORD.findall(claim.text.encode(errors="replace"))

    def may_hold(data: bytes) -> bool:
        if any(mark in data for mark in marks):
            return True
        # YAML may have quoted or wrapped the text, so only its words are compared.
        return all(word in data for word in words) and b" ".join(words) in b" ".join(_WORD.findall(data))

    files = {
        other: file
        for _, file_changes in reader.log.with_file_changes(commits, _MOST_SEARCHED_PAGES + 1)
        if len(file_changes) <= _MOST_SEARCHED_PAGES
        for other in file_changes
        if (file := other.before if arrived else other.after)
        and other.path != file_change.path
        and len(other.parents) == 1
        and is_listed_page(other.path)
        and not reader.privacy.hides_part(other)
    }
    reader.versions.fetch(files.values())
    for other, file in files.items():
        if may_hold(reader.versions.data(file)):
            edit = reader.edit(other)
            for found in edit.claims:
                there, opposite = (found.before, found.after) if arrived else (found.after, found.before)
                if there and not opposite and is_same_claim(claim, there):
                    return OtherEnd(other, edit.page_id, there)
    return None
