"""The vault's history, open for one question."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import TypeVar

import msgspec

from obsidian_bridge.history.claim_filter import ClaimFilter
from obsidian_bridge.history.commits import Commit
from obsidian_bridge.history.edits import PageEdit, edit_between, read_edit
from obsidian_bridge.history.file_changes import File, FileChange
from obsidian_bridge.history.log import Log, MislabelledError, growing_batches
from obsidian_bridge.history.privacy import Privacy
from obsidian_bridge.history.store import Store, shallow_commits, store_file
from obsidian_bridge.history.versions import Versions
from obsidian_bridge.session.context import Context

T = TypeVar("T")

PAGES_AT_ONCE = 512
_decode_edit = msgspec.json.Decoder(PageEdit).decode


def ask(ctx: Context, question: Callable[[HistoryReader], T]) -> T:
    """`question` may be run again, so it must change nothing until it has read all that it needs."""
    ctx.repo.require()
    if shallow_commits(ctx):
        ctx.warn("This clone is shallow, so its history is cut short. `git fetch --unshallow` gets the rest.")
    file = store_file(ctx)
    with closing(Store(lambda: file)) as store:
        return store.healing(lambda: HistoryReader(ctx, store, file).answer(question), msgspec.DecodeError)


def _last_commits(ctx: Context) -> dict[Path, list[Commit]]:
    """Those of the last question, under the store's file, whose name says what else they depend on."""
    return {}


class HistoryReader:
    def __init__(self, ctx: Context, store: Store, file: Path) -> None:
        self.ctx = ctx
        last = ctx.part(_last_commits)
        self.log = Log(ctx.repo, store, int(ctx.now().timestamp()), last.pop(file, []))
        last.clear()
        if wrong := self.log.misdated:
            more = f", like {len(wrong) - 1} more" if wrong[1:] else ""
            ctx.warn(
                f"Commit {wrong[0].short} is dated {wrong[0].date[:10]}, which its place in the history "
                f"rules out{more}. Check each device's clock. Times are estimated from the order of commits."
            )
        else:
            last[file] = self.log.commits
        self.versions = Versions(ctx.repo, self.log, ctx.settings.style, ctx.vault.root)
        self.privacy = Privacy(ctx, self.log)
        self._store = store
        self._unsaved: dict[FileChange, bytes] = {}
        self._claim_filters: list[ClaimFilter] = []

    def answer(self, question: Callable[[HistoryReader], T]) -> T:
        try:
            return question(self)
        except MislabelledError:
            self.log.compare(self.log.commits)
            return question(self)
        finally:
            self._save()
            for claim_filter in self._claim_filters:
                claim_filter.save()

    def file_at(self, commit: str, path: str) -> File | None:
        found = self.ctx.repo.attempt("rev-parse", "--quiet", "--verify", f"{commit}:./{path}")
        return File(path, found.output.decode().strip()) if found.status == 0 else None

    def claim_filter(self, claim_ids: Iterable[str]) -> ClaimFilter:
        self._claim_filters.append(ClaimFilter(self.versions, self._store, claim_ids))
        return self._claim_filters[-1]

    def fetched(
        self, file_changes: Iterable[FileChange], unless: Callable[[FileChange], bool] = lambda each: False
    ) -> Iterator[FileChange]:
        """The file changes, with the page versions that `edit` will need for them read in bulk."""
        for batch in growing_batches(file_changes, PAGES_AT_ONCE):
            self._save()
            unknown = (each for each in batch if not unless(each) and not self.knows(each))
            self.versions.fetch(file for each in unknown for file in each.files)
            yield from batch

    def knows(self, file_change: FileChange) -> bool:
        """Whether `edit` has its answer without reading a page."""
        return self._stored(file_change) is not None

    def edit(self, file_change: FileChange) -> PageEdit:
        """What the file change did, or as much of that as the caller may see."""
        if file_change.redacted and file_change.blob:  # never cached: the cache is shared with the owner
            return edit_between(
                None, self.versions.believed(file_change.commit, File(file_change.path, file_change.blob))
            )
        if data := self._stored(file_change):
            return _decode_edit(data)
        edit = read_edit(self.log, self.versions, file_change)
        self._unsaved[file_change] = msgspec.json.encode(edit)
        return edit

    def _stored(self, file_change: FileChange) -> bytes | None:
        return self._unsaved.get(file_change) or self._store.edit(file_change)

    def _save(self) -> None:
        if self._unsaved:
            self._store.add_edits(self._unsaved)
            self._unsaved = {}
