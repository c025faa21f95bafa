"""Finds the page or claim that a caller names, in the vault of today or in its past."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain

from obsidian_bridge.errors import NotFoundError
from obsidian_bridge.git.lineage import last_commits, uncommitted_deletions
from obsidian_bridge.history.commits import Commit, trailer_pattern
from obsidian_bridge.history.edits import PageEdit
from obsidian_bridge.history.file_changes import File, FileChange, net_file_changes
from obsidian_bridge.history.log import growing_batches
from obsidian_bridge.history.reader import PAGES_AT_ONCE, HistoryReader
from obsidian_bridge.history.timelines import Place, claim_changes
from obsidian_bridge.index.tables import name_key, page_names
from obsidian_bridge.pages.claims.diff import pair_claims
from obsidian_bridge.pages.model import Claim, Page
from obsidian_bridge.pages.names import claim_anchor, derived_page_id, revision_of
from obsidian_bridge.pages.resolve import source_target
from obsidian_bridge.session.lookup import claims_named, find_claim, find_page, split_reference
from obsidian_bridge.vault.walk import is_listed_page

_CLAIM_LIKE = re.compile(r"c(laim)?[-.\d]\S*")
_DERIVED_ID = re.compile(r"c-[0-9a-z]{10}")


def locate(reader: HistoryReader, lookup: str) -> Place:
    """What has the name today comes first; then a page or a claim that had it."""
    ctx = reader.ctx
    if not reader.log.commits:
        raise NotFoundError("The vault has no commits yet.", "Run `sync`.")
    if ctx.catalogue.paths_named(lookup):
        return _present(reader, find_page(ctx, lookup))
    with suppress(NotFoundError):
        if claims_named(ctx, lookup)[0]:
            return _present(reader, *find_claim(ctx, lookup))
    page_name, claim_id = split_reference(lookup)
    if page_name:
        return _claim_on_page(reader, page_name, claim_id) or _page(reader, lookup)
    # Looking for a former page means comparing every commit, so what looks like a claim's id goes first.
    if _CLAIM_LIKE.fullmatch(claim_id):
        return _former_claim(reader, claim_id) or _page(reader, lookup)
    try:
        return _page(reader, lookup)
    except NotFoundError:
        if place := _former_claim(reader, claim_id):
            return place
        raise


def _page(reader: HistoryReader, lookup: str) -> Place:
    try:
        return _present(reader, find_page(reader.ctx, lookup))
    except NotFoundError as miss:
        if place := next(former_pages(reader, lookup), None):
            return place
        hint = miss.hint
    if "#" in lookup or _CLAIM_LIKE.fullmatch(lookup):
        try:
            find_claim(reader.ctx, lookup)
        except NotFoundError as miss:
            hint = miss.hint
    raise NotFoundError(f"No page or claim is, or ever was, named `{lookup[:200]}`.", hint)


def _claim_on_page(reader: HistoryReader, page_name: str, claim_id: str) -> Place | None:
    with suppress(NotFoundError):
        place = replace(_page(reader, page_name), claim_id=claim_id)
        if any(claim_changes(reader, place)):
            return place
    return None


def former_pages(reader: HistoryReader, lookup: str) -> Iterator[Place]:
    """The pages that had this name when they were moved or deleted, the latest first."""
    name = source_target(lookup) if lookup.lstrip().startswith("[[") else lookup.replace("\\", "/")
    name, head = name_key(name.strip().removeprefix("./")), reader.log.commits[0].id
    gone = [(head, file, file.path) for file in _uncommitted_gone(reader)]
    gone += [(each.commit, file, each.path) for each in reader.log.departures() for file in each.left]
    gone = [
        (commit, file, path)
        for commit, file, path in gone
        if is_listed_page(file.path) and not reader.privacy.hides(commit, file.path)
    ]
    for batch in growing_batches(gone, PAGES_AT_ONCE):
        reader.versions.fetch(file for _, file, _ in batch)
        for commit, file, moved_to in batch:
            text = reader.versions.data(file).decode(errors="replace")
            may_have_name = name in name_key(f"{file.path} {derived_page_id(file.path)} {text}")
            if may_have_name and name in page_names(page := reader.versions.written(file)):
                path = reader.log.path_at_head(reader.log[commit], moved_to)
                now = reader.file_at(head, path)
                yield Place(head, path, now.blob if now else None, page.id)


def _uncommitted_gone(reader: HistoryReader) -> list[File]:
    if not (paths := set(uncommitted_deletions(reader.ctx.repo))):
        return []
    return [
        each.after
        for each in net_file_changes(reader.ctx.repo, None, reader.log.commits[0].id)
        if each.path in paths and each.after
    ]


def _present(reader: HistoryReader, page: Page, claim: Claim | None = None) -> Place:
    repo, head = reader.ctx.repo, reader.log.commits[0].id
    file = reader.file_at(head, page.path)
    if file is None and (moved := last_commits(repo, [page]).get(page.path)):
        file = reader.file_at(head, moved.path)
    if file is None or reader.privacy.hides(head, file.path):
        return Place(head, page.path, None, page.id, claim.id if claim else None)
    if revision_of(reader.versions.data(file)) == page.revision and page.claims_block != "differs":
        return Place(head, file.path, file.blob, page.id, claim.id if claim else None)
    committed = reader.versions.believed(head, file)
    if claim:  # an edit that is not committed may have changed a derived id
        was = pair_claims(committed.claims, page.claims).get(page.claims.index(claim))
        claim = claim if was is None else committed.claims[was]
    return Place(head, file.path, file.blob, committed.id, claim.id if claim else None)


def _former_claim(reader: HistoryReader, claim_id: str) -> Place | None:
    """A claim that was retracted, or whose derived id has changed since."""
    place, tried = None, set()
    while claim_id not in tried and (found := _last_change(reader, claim_id)):
        tried.add(claim_id)
        file_change, edit = found
        claim_id = next((new for new, old in edit.earlier_ids.items() if old == claim_id), claim_id)
        place = Place.of(file_change, edit.page_id, claim_id)
        # From the last commit if the page is still there, so that no later change is missed.
        for page in reader.ctx.catalogue.pages(reader.ctx.catalogue.paths_with_id(edit.page_id)):
            place = replace(_present(reader, page), claim_id=claim_id)
            if any(claim.id == claim_id for claim in page.claims):
                return place
    return place


def _last_change(reader: HistoryReader, claim_id: str) -> tuple[FileChange, PageEdit] | None:
    anchor = claim_anchor(claim_id)
    marks = [name.encode(errors="replace") for name in (claim_id, anchor)]
    named = trailer_pattern("Claim", [claim_id]).search
    likely = (commit for commit in reader.log.commits if not commit.is_labelled or named(commit.message))
    file_changes = _file_changes_where(reader, likely, lambda data: any(mark in data for mark in marks))
    if _DERIVED_ID.fullmatch(claim_id):  # it may never have been written down
        file_changes = chain(file_changes, _file_changes_where(reader, reader.log.commits, _may_lack_ids))
    for file_change in file_changes:
        edit = reader.edit(file_change)
        ids = [claim.id for change in edit.claims for claim in (change.before, change.after) if claim]
        if anchor in map(claim_anchor, (*ids, *edit.earlier_ids.values())):
            return file_change, edit
    return None


def _file_changes_where(
    reader: HistoryReader, commits: Iterable[Commit], may_hold: Callable[[bytes], bool]
) -> Iterator[FileChange]:
    file_changes = (
        each
        for _, file_changes in reader.log.with_file_changes(commits)
        for each in file_changes
        if is_listed_page(each.path) and each.is_own_change and not reader.privacy.hides_part(each)
    )
    for file_change in reader.fetched(file_changes):
        if reader.knows(file_change) or any(
            may_hold(reader.versions.data(file)) for file in file_change.files
        ):
            yield file_change


def _may_lack_ids(data: bytes) -> bool:
    """Without parsing: fewer `id` keys than claims' texts, or a bullet of the block with no anchor."""
    entries, _, block = data.lower().partition(b"claims:")[2].partition(b"wiki:claims:start")
    texts = len(re.findall(rb"\s(?:claim|text):", entries))
    has_bare_bullet = re.search(rb"\n[-*+] (?!.*(?:\^|<!--))", block or entries)
    return bool(entries) and (
        not texts or len(re.findall(rb"\sid:", entries)) < texts or bool(has_bare_bullet)
    )
