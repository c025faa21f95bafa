"""The net difference in claims between two commits."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from obsidian_bridge.history.claim_moves import is_same_claim
from obsidian_bridge.history.commits import Commit
from obsidian_bridge.history.file_changes import File, net_file_changes
from obsidian_bridge.history.log import growing_batches
from obsidian_bridge.history.reader import PAGES_AT_ONCE, HistoryReader
from obsidian_bridge.history.timelines import Place, claim_changes, page_file_changes
from obsidian_bridge.index.catalogue import PlacedClaim
from obsidian_bridge.pages.claims.diff import diff_claims
from obsidian_bridge.pages.model import Page
from obsidian_bridge.vault.walk import is_listed_page

_MOST_NAMESAKES = 10  # an id that more pages have lost, such as `c1`, tells nothing


@dataclass(frozen=True)
class NetChange:
    before: PlacedClaim | None
    after: PlacedClaim | None
    moved: bool = False


def net_changes(
    reader: HistoryReader, old: Commit | None, new: Commit, place: Place | None
) -> list[NetChange]:
    """In the whole vault, on one page or of one claim. None for `old` stands for the empty vault."""
    if place is None or place.claim_id is None:
        return _with_moves(list(_on_each_page(reader, old, new, _paths(reader, place) if place else None)))
    ids, places = {place.claim_id}, [place]
    for change in claim_changes(reader, place):
        if change.claim:
            ids.update(claim.id for claim in (change.claim.before, change.claim.after) if claim)
        if end := change.came_from:
            ids.add(end.claim.id)
        if all(change.origin.page_id != known.page_id for known in places):
            places.append(change.origin)
    paths = {path for known in places for path in _paths(reader, known)}
    changes = _with_moves(list(_on_each_page(reader, old, new, paths)))
    return [c for c in changes if any(one and one.claim.id in ids for one in (c.before, c.after))]


def _paths(reader: HistoryReader, place: Place) -> set[str]:
    return {file.path for each in page_file_changes(reader, place) for file in each.files}


def _on_each_page(
    reader: HistoryReader, old: Commit | None, new: Commit, paths: set[str] | None
) -> Iterator[NetChange]:
    def believed(commit: Commit | None, file: File | None) -> Page | None:
        if commit is None or file is None or reader.privacy.hides(commit.id, file.path):
            return None
        # Most notes have no claims, and need not be parsed.
        return (
            reader.versions.believed(commit.id, file)
            if b"claims" in reader.versions.data(file).lower()
            else None
        )

    file_changes = [
        each
        for each in net_file_changes(reader.ctx.repo, old.id if old else None, new.id)
        if is_listed_page(each.path) and (paths is None or any(file.path in paths for file in each.files))
    ]
    for batch in growing_batches(file_changes, PAGES_AT_ONCE):
        reader.versions.fetch(file for each in batch for file in each.files)
        for file_change in batch:
            before, after = believed(old, file_change.before), believed(new, file_change.after)
            for change in diff_claims(before.claims if before else (), after.claims if after else ()):
                yield NetChange(
                    PlacedClaim.on(before, change.before) if before and change.before else None,
                    PlacedClaim.on(after, change.after) if after and change.after else None,
                )


def _with_moves(changes: list[NetChange]) -> list[NetChange]:
    """A claim that left one page and came to another is one change."""
    gone: defaultdict[str, list[tuple[int, PlacedClaim]]] = defaultdict(list)
    for number, change in enumerate(changes):
        if change.before and not change.after:
            for key in (change.before.claim.text, change.before.claim.id):
                gone[key].append((number, change.before))
    joined = dict(enumerate(changes))
    for number, change in enumerate(changes):
        if (new := change.after) and not change.before:
            for other, old in gone[new.claim.text] or gone[new.claim.id][:_MOST_NAMESAKES]:
                if other in joined and is_same_claim(old.claim, new.claim):
                    del joined[other]
                    joined[number] = NetChange(old, new, moved=True)
                    break
    return list(joined.values())
