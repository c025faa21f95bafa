"""Who changed what, when and why; and what changed in the vault's beliefs between two times."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import islice

from obsidian_bridge.errors import UsageError
from obsidian_bridge.history.commits import Commit
from obsidian_bridge.history.edits import changed_fields
from obsidian_bridge.history.find_commit import commit_at_end, commit_at_start, is_since
from obsidian_bridge.history.locate import locate
from obsidian_bridge.history.net_changes import NetChange, net_changes
from obsidian_bridge.history.reader import HistoryReader, ask
from obsidian_bridge.history.succession import chain_changes
from obsidian_bridge.history.timelines import Change, OtherFiles, page_changes, vault_changes
from obsidian_bridge.index.catalogue import PlacedClaim
from obsidian_bridge.index.tables import name_key
from obsidian_bridge.pages.claims.diff import ClaimChange
from obsidian_bridge.pages.model import Claim
from obsidian_bridge.results.history import (
    BeliefChange,
    BeliefChanges,
    Ending,
    Event,
    HistoryResult,
    Moment,
)
from obsidian_bridge.session.claim_info import claim_info
from obsidian_bridge.session.context import Context

_MOST_PATHS = 20


def history(
    ctx: Context, lookup: str | None, *, since: str | None, actor: str | None, limit: int, offset: int
) -> HistoryResult:
    if limit < 1 or offset < 0:
        raise UsageError("bad-argument", "The limit or the offset is too small.", "Ask for 1 event or more.")

    def question(reader: HistoryReader) -> HistoryResult:
        changes = islice(
            _changes(reader, lookup, _wanted(reader, since, actor)), min(offset + limit + 1, 2**31)
        )
        found = sorted(changes, key=lambda change: reader.log.position[_commit_of(reader, change).id])
        events = [_event(reader, change) for change in found[offset : offset + limit]]
        return HistoryResult(events=events, next_offset=offset + limit if found[offset + limit :] else None)

    return ask(ctx, question)


def belief_changes(
    ctx: Context, since: str, until: str | None, *, lookup: str | None, actor: str | None = None
) -> BeliefChanges:
    def question(reader: HistoryReader) -> BeliefChanges:
        old, new = commit_at_start(reader, since), commit_at_end(reader, until or "HEAD")
        if old and (new is None or reader.log.position[old.id] < reader.log.position[new.id]):
            raise UsageError("bad-range", f"`{since}` comes after `{until}`.", "Give the earlier one first.")
        place = locate(reader, lookup) if lookup else None
        found = net_changes(reader, old, new, place) if new else []
        if new and actor and actor.strip():
            found = _made_by(reader, actor, old, new, found)
        changes = [_belief_change(ctx, change) for change in found]
        first, last = (Moment(commit.id, commit.date) if commit else None for commit in (old, new))
        return BeliefChanges(since=first, until=last, changes=changes)

    return ask(ctx, question)


def _made_by(
    reader: HistoryReader, actor: str, old: Commit | None, new: Commit, changes: list[NetChange]
) -> list[NetChange]:
    """Those in which the actor had a part, whoever else changed the claim too."""
    between = reader.log.ancestors(new) - (reader.log.ancestors(old) if old else set())
    is_by = _is_by(reader, name_key(actor))
    touched = {
        (claim.id, mark)  # many pages may have a `c1`, and a claim may have moved since
        for change in vault_changes(reader, lambda commit: commit.id in between and is_by(commit))
        if isinstance(change, Change) and change.claim
        for claim in filter(None, (change.claim.before, change.claim.after))
        for mark in (change.edit.page_id, claim.text)
    }
    return [
        change
        for change in changes
        if any(
            (side.claim.id, mark) in touched
            for side in filter(None, (change.before, change.after))
            for mark in (side.page_id, side.claim.text)
        )
    ]


def _changes(
    reader: HistoryReader, lookup: str | None, wanted: Callable[[Commit], bool]
) -> Iterator[Change | OtherFiles]:
    if not lookup or not lookup.strip():
        return vault_changes(reader, wanted)
    place = locate(reader, lookup)
    if not reader.ctx.policy.hides(place.path) and reader.ctx.repo.dirty_paths([place.path]):
        reader.ctx.warn(f"{place.path} has edits that are not in its history yet. `sync` records them.")
    if place.claim_id is None:
        return page_changes(reader, place, wanted)
    return (
        change for change in chain_changes(reader, place) if wanted(reader.log[change.file_change.commit])
    )


def _wanted(reader: HistoryReader, since: str | None, actor: str | None) -> Callable[[Commit], bool]:
    tests = [is_since(reader, since)] if since and since.strip() else []
    if actor and (name := name_key(actor)):
        tests.append(_is_by(reader, name))
    return lambda commit: all(test(commit) for test in tests)


def _is_by(reader: HistoryReader, name: str) -> Callable[[Commit], bool]:
    """By the whole name or address. Where nobody has that, by part of the name."""
    writers = {(commit.actor, commit.email) for commit in reader.log.commits}
    meant = {writer for writer in writers if name in map(name_key, writer)}
    meant = meant or {writer for writer in writers if name in name_key(writer[0])}
    if not meant and not reader.ctx.policy.hides_any:
        known = ", ".join(sorted({actor for actor, _ in writers})[:10])
        reader.ctx.warn(f"Nobody named `{name[:80]}` has written here. Among the writers are: {known}.")
    return lambda commit: (commit.actor, commit.email) in meant


def _commit_of(reader: HistoryReader, change: Change | OtherFiles) -> Commit:
    return change.commit if isinstance(change, OtherFiles) else reader.log[change.file_change.commit]


def _event(reader: HistoryReader, change: Change | OtherFiles) -> Event:
    commit = _commit_of(reader, change)
    reason, summary = reader.privacy.words_of(commit)
    event = Event(
        commit=commit.id,
        date=commit.date,
        actor=commit.actor,
        op=commit.op,
        reason=reason,
        summary=summary,
        change="files",
    )
    if isinstance(change, OtherFiles):
        event.paths = change.paths[:_MOST_PATHS]
        return event
    event.page_id, event.page_path, event.page_title = (
        change.edit.page_id,
        change.file_change.path,
        change.edit.title,
    )
    if change.claim:
        _describe_claim(reader, change, change.claim, event)
    else:
        _describe_page(change, event)
    return event


def _describe_page(change: Change, event: Event) -> None:
    file_change, edit = change.file_change, change.edit
    if file_change.after is None:
        event.change = "deleted"
    elif not any(file_change.parents):
        event.change = "created"
    elif file_change.left and len(file_change.parents) == 1:
        event.change, event.renamed_from = "renamed", file_change.left[0].path
    else:
        event.change = "edited"
    event.fields, event.lines_added, event.lines_removed = edit.fields, edit.lines_added, edit.lines_removed


def _describe_claim(reader: HistoryReader, change: Change, claim: ClaimChange, event: Event) -> None:
    file_change, edit = change.file_change, change.edit
    old_path = (file_change.before or file_change).path
    before = PlacedClaim(old_path, edit.page_id, edit.title, claim.before) if claim.before else None
    after = PlacedClaim(file_change.path, edit.page_id, edit.title, claim.after) if claim.after else None
    if end := change.came_from or change.went_to:
        there = PlacedClaim(end.file_change.path, end.page_id, "", end.claim)
        before, after = before or there, after or there
    net = _belief_change(reader.ctx, NetChange(before, after, moved=end is not None))
    event.change, event.claim_id, event.fields = net.change, net.claim_id, net.fields
    event.before, event.after, event.ending = net.before, net.after, net.ending


def _belief_change(ctx: Context, change: NetChange) -> BeliefChange:
    old, new = change.before, change.after
    latest = new or old
    assert latest is not None
    return BeliefChange(
        "moved" if change.moved else "added" if old is None else "retracted" if new is None else "changed",
        latest.page_id,
        latest.path,
        latest.page_title,
        latest.claim.id,
        claim_info(ctx, old) if old else None,
        claim_info(ctx, new) if new else None,
        changed_fields(ClaimChange(old.claim if old else None, new.claim if new else None)),
        _ending(old.claim, new.claim) if old and new else None,
    )


def _ending(old: Claim, new: Claim) -> Ending | None:
    """A claim that was only marked stale does not say which it is."""
    if new.status != "stale" or (old.status, old.superseded_by) == (new.status, new.superseded_by):
        return None
    return "changed" if new.valid_until else "wrong" if new.superseded_by else None
