"""A page as it was at a date or a commit."""

from __future__ import annotations

from collections.abc import Iterator

from obsidian_bridge.errors import NotFoundError
from obsidian_bridge.history.commits import Commit
from obsidian_bridge.history.file_changes import File
from obsidian_bridge.history.find_commit import commit_at_end
from obsidian_bridge.history.locate import former_pages, locate
from obsidian_bridge.history.reader import HistoryReader, ask
from obsidian_bridge.history.timelines import Place, claim_changes, page_file_changes
from obsidian_bridge.pages.model import Page
from obsidian_bridge.pages.review_note import is_review_note
from obsidian_bridge.session.context import Context


def page_as_of(ctx: Context, lookup: str, when: str) -> tuple[Page, str]:
    """The page, by a name that it has or had or by one of its claims, and the commit that was read."""

    def question(reader: HistoryReader) -> tuple[Page, str]:
        commit = commit_at_end(reader, when)
        if commit is None:
            began = (
                f"It begins on {reader.log.commits[-1].date[:10]}." if reader.log.commits else "Run `sync`."
            )
            raise NotFoundError(f"The vault's history does not reach back to {when}.", began)
        for place in _candidates(reader, lookup, commit):
            if file := _file_in(reader, place, commit):
                page = reader.versions.written(file)
                if ctx.policy.is_agent and is_review_note(page.path, page.text):
                    continue
                return reader.versions.believed(commit.id, file) if page.writable else page, commit.id
        raise NotFoundError(
            f"`{lookup[:200]}` was not in the vault as of {when}.", "`history` tells when it was."
        )

    return ask(ctx, question)


def _candidates(reader: HistoryReader, lookup: str, commit: Commit) -> Iterator[Place]:
    place = locate(reader, lookup)
    if place.claim_id is None:
        yield place
        yield from former_pages(reader, lookup)  # the name may have been another page's then
        return
    earlier = reader.log.ancestors(commit)
    for change in claim_changes(reader, place):
        if change.file_change.commit in earlier:
            break
        place = change.origin
    yield place


def _file_in(reader: HistoryReader, place: Place, commit: Commit) -> File | None:
    earlier = reader.log.ancestors(commit)
    file_change = next((each for each in page_file_changes(reader, place) if each.commit in earlier), None)
    if file_change is None or file_change.blob is None or reader.privacy.hides(commit.id, file_change.path):
        return None
    return reader.file_at(commit.id, file_change.path)
