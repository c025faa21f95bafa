"""The commits that lead to HEAD, and a page's timeline through them.

Comparing trees is what costs, so a commit is compared with its parents only when a question needs it.
A timeline passes over the commits whose trailers list other pages. It does not rest on their word: each
version that it finds must be the one from which the next began, or `MislabelledError` is raised.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, pairwise
from typing import TypeVar

from msgspec.structs import replace

from obsidian_bridge.git.repo import Repo
from obsidian_bridge.history.clocks import corrected_times
from obsidian_bridge.history.commits import Commit, newest_first, read_commits, trailer_pattern
from obsidian_bridge.history.file_changes import FileChange, differences, file_changes_of
from obsidian_bridge.history.store import Store
from obsidian_bridge.pages.names import derived_page_id

T = TypeVar("T")

_FIRST_BATCH = 64
_LARGEST_BATCH = 16_384


class MislabelledError(Exception):
    """A commit changed a page that its trailers do not list, as after `git commit --amend`."""


def growing_batches(items: Iterable[T], largest: int) -> Iterator[list[T]]:
    """Small at first, since most questions are answered by the first few items."""
    rest, size = iter(items), _FIRST_BATCH
    while batch := list(islice(rest, size)):
        yield batch
        size = min(size * 4, largest)


class Log:
    def __init__(self, repo: Repo, store: Store, now: int, earlier: list[Commit]) -> None:
        """`earlier` are the commits of an earlier log in which none was misdated, if there was one."""
        self._repo = repo
        self._store = store
        self.misdated: list[Commit] = []  # by a wrong clock. In `commits` their `time` is corrected.
        self.commits = self._read_commits(now, earlier)  # newest first
        self.position = {commit.id: number for number, commit in enumerate(self.commits)}
        self._compared = store.compared()
        self._file_changes_at: dict[str, dict[str, FileChange]] = {}
        self._moves_since: dict[str, dict[str, str]] = {}

    def __getitem__(self, commit: str) -> Commit:
        return self.commits[self.position[commit]]

    def ancestors(self, commit: Commit) -> set[str]:
        """With the commit itself."""
        found = {commit.id}
        for older in self.commits[self.position[commit.id] :]:
            if older.id in found:
                found.update(older.parents)
        return found

    def merge_base(self, merge: Commit) -> Commit | None:
        """The newest commit that its first two parents share."""
        first, second = ({parent} for parent in merge.parents[:2])
        for commit in self._from(merge.id):
            if commit.id in first and commit.id in second:
                return commit
            for side in (first, second):
                if commit.id in side:
                    side.update(commit.parents)
        return None

    def file_changes(self, commit: Commit) -> list[FileChange]:
        self.compare([commit])
        return self._store.file_changes_in(commit.id)

    def with_file_changes(
        self, commits: Iterable[Commit], limit: int = -1
    ) -> Iterator[tuple[Commit, list[FileChange]]]:
        """Of each commit the first `limit`, if that is given."""
        for batch in growing_batches(commits, _LARGEST_BATCH):
            self.compare(batch)
            yield from ((commit, self._store.file_changes_in(commit.id, limit)) for commit in batch)

    def departures(self, after: Commit | None = None) -> list[FileChange]:
        """The file changes that moved or deleted a file, newest first."""
        end = self.position[after.id] if after else len(self.commits)
        self.compare(self.commits[:end])
        file_changes = (
            each for each in self._store.departures() if self.position.get(each.commit, end) < end
        )
        return sorted(file_changes, key=lambda each: (self.position[each.commit], each.path))

    def path_at_head(self, commit: Commit, path: str) -> str:
        """Where later commits have moved the page that is at `path` in this one."""
        if commit.id not in self._moves_since:
            moves = self._moves_since[commit.id] = {}
            for file_change in self.departures(commit):  # newest first, so where it went from there is known
                moves |= {
                    file.path: moves.get(file_change.path, file_change.path)
                    for file in file_change.left
                    if file_change.blob
                }
        return self._moves_since[commit.id].get(path, path)

    def timeline(self, start: str, path: str, blob: str | None, page_id: str) -> Iterator[FileChange]:
        """The file changes of the page that is `blob` at `path` in the commit `start`, newest first.

        It follows moves and both sides of merges, and goes on past a time when the page was deleted.
        """
        ids = {page_id, derived_page_id(path)}
        expected: dict[str, dict[str, str | None]] = {start: {path: blob}}  # by commit, blobs by path
        ready, batch_size = 0, _FIRST_BATCH  # up to `ready`, what may have changed the page is compared
        for commit in self._from(start):
            files = expected.pop(commit.id, None)
            if not files:
                continue
            if self.position[commit.id] >= ready and commit.id not in self._compared:
                ready = self._compare_those_about(ids, commit, batch_size)
                batch_size = min(batch_size * 4, _LARGEST_BATCH)
            if len(files) == len(commit.parents) == 1 and commit.parents[0] not in expected:
                (path,) = files
                if self._file_change(commit.id, path) is None:  # as in nearly all commits
                    expected[commit.parents[0]] = files
                    continue
            for path, blob in files.items():
                file_change = self._file_change(commit.id, path)
                if file_change is None:
                    if blob and not commit.parents:
                        raise MislabelledError
                    for parent in commit.parents:
                        _expect(expected, parent, path, blob)
                elif file_change.blob == blob:
                    yield file_change
                    if new_ids := {derived_page_id(file.path) for file in file_change.left} - ids:
                        ids, ready = ids | new_ids, 0
                    for parent, file in zip(commit.parents, file_change.parents, strict=False):
                        _expect(expected, parent, file.path if file else path, file.blob if file else None)
                elif blob:
                    raise MislabelledError
                # Otherwise it is another page, which had this path before it moved away.

    def compare(self, commits: Sequence[Commit]) -> None:
        """See to it that the file changes of these commits are stored."""
        new = [commit for commit in commits if commit.id not in self._compared]
        for start in range(0, len(new), _LARGEST_BATCH):
            self._compare(new[start : start + _LARGEST_BATCH])

    def _compare_those_about(self, page_ids: set[str], start: Commit, count: int) -> int:
        """Compares the next commits that may have changed the page. Returns the position that it reached."""
        named = trailer_pattern("Page", page_ids).search
        about = (commit for commit in self._from(start.id) if not commit.is_labelled or named(commit.message))
        batch = list(islice(about, count))
        self.compare(batch)
        return self.position[batch[-1].id] + 1 if len(batch) == count else len(self.commits)

    def _compare(self, commits: list[Commit]) -> None:
        bases = {c.id: base.id for c in commits if len(c.parents) > 1 and (base := self.merge_base(c))}
        pairs: list[tuple[str, str | None]] = []
        for commit in commits:
            pairs += [(commit.id, parent) for parent in commit.parents] or [(commit.id, None)]
            if commit.id in bases:
                pairs.append((commit.id, bases[commit.id]))
        found = iter(differences(self._repo, pairs))
        file_changes = []
        for commit in commits:
            sides = list(islice(found, len(commit.parents) or 1))
            file_changes += file_changes_of(commit.id, sides, next(found) if commit.id in bases else None)
        self._store.add_file_changes((commit.id for commit in commits), file_changes)
        self._compared.update(commit.id for commit in commits)
        self._file_changes_at.clear()

    def _file_change(self, commit: str, path: str) -> FileChange | None:
        if path not in self._file_changes_at:
            self._file_changes_at[path] = {each.commit: each for each in self._store.file_changes_at(path)}
        return self._file_changes_at[path].get(commit)

    def _from(self, commit: str) -> Iterator[Commit]:
        return map(self.commits.__getitem__, range(self.position[commit], len(self.commits)))

    def _read_commits(self, now: int, earlier: list[Commit]) -> list[Commit]:
        head = self._repo.head()
        if head is None:
            return []
        if earlier and (continued := self._continued(earlier, head, now)):
            return continued
        known, known_head = self._store.commits()
        if head not in known:
            new = read_commits(self._repo, head, known_head)
            self._store.add_commits(head, new)
            known |= {commit.id: commit for commit in new}
        commits = newest_first(known, head)
        if times := corrected_times(commits, now):
            self.misdated = [commit for commit in commits if commit.id in times and commit.op != "init"]
            known |= {commit: replace(known[commit], time=time) for commit, time in times.items()}
            commits = newest_first(known, head)
        return commits

    def _continued(self, earlier: list[Commit], head: str, now: int) -> list[Commit] | None:
        """If the commits since form one line, with sound dates, the rest need not be ordered again."""
        if head == earlier[0].id:
            return earlier
        new = read_commits(self._repo, head, earlier[0].id)
        line = [*new, replace(earlier[0], parents=[])]
        is_line = new and all(child.parents == [parent.id] for child, parent in pairwise(line))
        in_order = is_line and all(c.time <= now for c in new) and not corrected_times(line, now)
        return new + earlier if in_order else None


def _expect(expected: dict[str, dict[str, str | None]], commit: str, path: str, blob: str | None) -> None:
    files = expected.setdefault(commit, {})
    if blob and files.get(path) not in (None, blob):  # two branches disagree on where they began
        raise MislabelledError
    files[path] = blob or files.get(path)
