"""The changes to the vault, to a page or to a claim, newest first. Each is read only when it is asked for."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from obsidian_bridge.history.claim_moves import OtherEnd, other_end
from obsidian_bridge.history.commits import Commit
from obsidian_bridge.history.edits import PageEdit
from obsidian_bridge.history.file_changes import FileChange
from obsidian_bridge.history.reader import HistoryReader
from obsidian_bridge.pages.claims.diff import ClaimChange
from obsidian_bridge.pages.merge.conflict_labels import RIVAL_KEY
from obsidian_bridge.pages.names import claim_anchor
from obsidian_bridge.vault.walk import is_listed_page

# A cut and its paste may fall into different commits, up to this many apart.
_NEARBY_COMMITS = 10


@dataclass(frozen=True)
class Place:
    """A page, or a claim on it, in the commit from which it is followed back."""

    commit: str
    path: str
    blob: str | None
    page_id: str
    claim_id: str | None = None

    @classmethod
    def of(cls, file_change: FileChange, page_id: str, claim_id: str | None = None) -> Place:
        return cls(file_change.commit, file_change.path, file_change.blob, page_id, claim_id)


@dataclass(frozen=True)
class Change:
    """To the page itself, unless `claim` is given."""

    file_change: FileChange
    edit: PageEdit
    claim: ClaimChange | None = None
    came_from: OtherEnd | None = None
    went_to: OtherEnd | None = None

    @property
    def origin(self) -> Place:
        """The page that had the claim before this change."""
        if self.came_from:
            return Place.of(self.came_from.file_change, self.came_from.page_id)
        return Place.of(self.file_change, self.edit.page_id)


@dataclass(frozen=True)
class OtherFiles:
    """A commit that changed no page."""

    commit: Commit
    paths: list[str] = field(default_factory=list)


def vault_changes(reader: HistoryReader, wanted: Callable[[Commit], bool]) -> Iterator[Change | OtherFiles]:
    others: dict[str, list[str]] = {}

    def shown_file_changes() -> Iterator[FileChange]:
        for commit, file_changes in reader.log.with_file_changes(filter(wanted, reader.log.commits)):
            own = [each for each in _own(reader, file_changes) if not each.path.startswith(".obsidian/")]
            if pages := [each for each in own if is_listed_page(each.path)]:
                yield from pages
            elif own:
                others[commit.id] = [each.path for each in own]
                yield FileChange(commit.id, "", None, (None,))  # keeps the commit's place in the order

    for file_change in reader.fetched(shown_file_changes()):
        if file_change.path:
            # A move is told once, where the claim arrived.
            yield from (change for change in _changes_in(reader, file_change) if not change.went_to)
        else:
            yield OtherFiles(reader.log[file_change.commit], others.pop(file_change.commit))


def page_changes(reader: HistoryReader, place: Place, wanted: Callable[[Commit], bool]) -> Iterator[Change]:
    own = (each for each in page_file_changes(reader, place) if each.is_own_change)
    for file_change in reader.fetched(each for each in own if wanted(reader.log[each.commit])):
        yield from _changes_in(reader, file_change)


def page_file_changes(reader: HistoryReader, place: Place) -> Iterator[FileChange]:
    file_changes = reader.log.timeline(place.commit, place.path, place.blob, place.page_id)
    return filter(None, map(reader.privacy.visible, file_changes))


def claim_changes(reader: HistoryReader, place: Place) -> Iterator[Change]:
    """Through the pages that it was on before."""
    seen: set[FileChange] = set()
    while True:
        oldest, passed = None, set()
        for change in _on_one_page(reader, place):
            if change.file_change not in seen:
                oldest = change
                yield change
            passed.add(change.file_change)
        end = oldest and (oldest.came_from or _left_nearby(reader, oldest))
        if not oldest or not end:
            return
        # A move within one commit is told once, and a claim may have come back to a page.
        seen |= passed | ({end.file_change} if oldest.came_from else set())
        place = Place.of(end.file_change, end.page_id, end.claim.id)


def _on_one_page(reader: HistoryReader, place: Place) -> Iterator[Change]:
    ids = {place.claim_id or ""}
    claim_filter = reader.claim_filter(ids)
    dropped: list[FileChange] = []
    file_changes = (each for each in page_file_changes(reader, place) if each.is_own_change)
    for file_change in reader.fetched(file_changes, unless=claim_filter.has_dropped):
        if claim_filter.has_dropped(file_change) or (
            not reader.knows(file_change) and claim_filter.drops(file_change)
        ):
            dropped.append(file_change)
            continue
        known = len(ids)
        # What was typed while the page was broken takes effect with the file change that mends it.
        for shown in [*dropped, file_change] if reader.edit(file_change).obscured else [file_change]:
            yield from _of_claim(reader, shown, ids)
        dropped = []
        if len(ids) > known:
            claim_filter = reader.claim_filter(ids)


def _of_claim(reader: HistoryReader, file_change: FileChange, ids: set[str]) -> list[Change]:
    """Also adds to `ids` those that the claim had before this file change."""
    edit, anchors = reader.edit(file_change), set(map(claim_anchor, ids))
    ids.update(old for new, old in edit.earlier_ids.items() if claim_anchor(new) in anchors)
    changes = []
    for change in edit.claims:
        claim = change.after or change.before
        if claim and claim_anchor(claim.id) in anchors:
            changes.append(_claim_change(reader, file_change, edit, change))
            # The second version that a merge kept shares its past with the first.
            if change.before is None and (rival := claim.extra.get(RIVAL_KEY)):
                ids.add(str(rival))
    return changes


def _own(reader: HistoryReader, file_changes: Iterable[FileChange]) -> Iterator[FileChange]:
    return filter(None, (reader.privacy.visible(each) for each in file_changes if each.is_own_change))


def _changes_in(reader: HistoryReader, file_change: FileChange) -> Iterator[Change]:
    edit = reader.edit(file_change)
    if edit.generated:
        return
    came_or_went = len(file_change.parents) == 1 and (file_change.before is None or file_change.left)
    if came_or_went or edit.fields or edit.lines_added or edit.lines_removed:
        yield Change(file_change, edit)
    for change in edit.claims:
        yield _claim_change(reader, file_change, edit, change)


def _claim_change(
    reader: HistoryReader, file_change: FileChange, edit: PageEdit, change: ClaimChange
) -> Change:
    if (change.before and change.after) or len(file_change.parents) > 1:
        return Change(file_change, edit, change)
    end = other_end(reader, file_change, change, [reader.log[file_change.commit]])
    return Change(file_change, edit, change, *((end, None) if change.after else (None, end)))


def _left_nearby(reader: HistoryReader, added: Change) -> OtherEnd | None:
    if added.claim is None or added.claim.before or added.claim.after is None:
        return None
    commits, at = reader.log.commits, reader.log.position[added.file_change.commit]
    nearby = [*commits[at + 1 : at + 1 + _NEARBY_COMMITS], *commits[max(0, at - _NEARBY_COMMITS) : at]]
    return other_end(reader, added.file_change, added.claim, nearby)
