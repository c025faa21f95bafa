"""What a commit did to each file, read from Git's trees. No page is parsed unless it may have moved."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain

import msgspec

from obsidian_bridge.git.lineage import pair_moves
from obsidian_bridge.git.repo import Repo
from obsidian_bridge.git.trees import empty_tree
from obsidian_bridge.pages.model import Page
from obsidian_bridge.pages.parse import parse_page
from obsidian_bridge.vault.walk import is_listed_page

_DIFF = ("diff-tree", "-r", "-z", "--raw", "--no-abbrev", "--find-renames", "--relative")
_PAIRS_A_PROCESS = 200
_MOST_PROCESSES = 8


class File(msgspec.Struct, frozen=True, array_like=True, gc=False):
    path: str
    blob: str


class FileChange(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """One file in one commit. None stands for no file."""

    commit: str
    path: str  # where it is; if it was deleted, where it was
    blob: str | None
    parents: tuple[File | None, ...]  # the same file in each parent; a first commit has one None
    base: File | None = None  # for a merge, the file where the two sides parted
    redacted: bool = False  # its parents are left out, as the caller may not see them

    @property
    def after(self) -> File | None:
        return File(self.path, self.blob) if self.blob else None

    @property
    def before(self) -> File | None:
        return self.parents[0]

    @property
    def files(self) -> list[File]:
        return [file for file in (self.after, *self.parents, self.base) if file]

    @property
    def left(self) -> list[File]:
        """The earlier versions whose path it no longer has: it was moved or deleted."""
        return [file for file in self.parents if file and (file.path != self.path or not self.blob)]

    @property
    def is_own_change(self) -> bool:
        """False where a merge merely took the one side that had changed the file."""
        return len(self.parents) == 1 or set(self.parents) - {self.base} != {self.after}


# By path, a file's blob on the new side and its version on the old.
Difference = dict[str, tuple[str | None, File | None]]
_Raw = tuple[File | None, File | None]


def differences(repo: Repo, pairs: Sequence[tuple[str, str | None]]) -> list[Difference]:
    """For each commit and an earlier one, what differs. None is only for a commit that has no parent."""
    processes = min(os.cpu_count() or 1, _MOST_PROCESSES, len(pairs) // _PAIRS_A_PROCESS + 1)
    size = len(pairs) // processes + 1

    def compare(start: int) -> bytes:
        lines = "".join(f"{new} {old}\n" if old else f"{new}\n" for new, old in pairs[start : start + size])
        return repo.run(*_DIFF, "--stdin", "--always", "--root", stdin=lines.encode())

    with ThreadPoolExecutor(processes) as pool:
        outputs = pool.map(compare, range(0, len(pairs), size))
        return _with_moves(repo, list(chain.from_iterable(map(_read_raw, outputs))))


def net_file_changes(repo: Repo, old: str | None, new: str) -> list[FileChange]:
    """As if one commit had led from `old`, or from nothing, to `new`."""
    output = repo.run(*_DIFF, old or empty_tree(repo), new, "--")
    return file_changes_of(new, _with_moves(repo, _read_raw(new.encode() + b"\0" + output)))


def file_changes_of(
    commit: str, sides: Sequence[Difference], base: Difference | None = None
) -> list[FileChange]:
    """From the commit's difference to each of its parents and, for a merge, to their common ancestor."""
    file_changes = []
    for path, (blob, _) in sorted({path: pair for side in sides for path, pair in side.items()}.items()):
        same = (blob, File(path, blob) if blob else None)
        parents = tuple(side.get(path, same)[1] for side in sides)
        file_changes.append(
            FileChange(commit, path, blob, parents, None if base is None else base.get(path, same)[1])
        )
    return file_changes


def _read_raw(output: bytes) -> list[list[_Raw]]:
    """For each commit in the output, its files before and after."""
    commits: list[list[_Raw]] = []
    entries = iter(output.split(b"\0")[:-1])
    for entry in entries:
        if not entry.startswith(b":"):
            commits.append([])
            continue
        old_mode, new_mode, old_blob, new_blob, change = entry[1:].decode().split()
        old_name = next(entries)
        new_name = next(entries) if change[0] == "R" else old_name
        commits[-1].append((_file(old_name, old_mode, old_blob), _file(new_name, new_mode, new_blob)))
    return commits


def _file(name: bytes, mode: str, blob: str) -> File | None:
    """None also for a symlink, a submodule or a name that is not Unicode, none of which the vault reads."""
    try:
        return File(name.decode(), blob) if mode.startswith("100") else None
    except UnicodeDecodeError:
        return None


def _with_moves(repo: Repo, commits: list[list[_Raw]]) -> list[Difference]:
    """Git pairs a moved file by its bytes alone. A page is known better by its id and its claims."""
    doubtful = [_maybe_moved(raw) for raw in commits]
    files = [file for gone, new in doubtful for file in (*gone, *new)]
    blobs = dict(zip(files, repo.filters.read([(file.blob, file.path) for file in files]), strict=True))

    def pages(files: list[File]) -> list[Page]:
        return [parse_page(file.path, blobs[file] or b"") for file in files]

    found = []
    for raw, (gone, new) in zip(commits, doubtful, strict=True):
        origins = {
            after.path: before for before, after in raw if before and after and _is_same(before, after)
        }
        if gone:
            alike = {before.path: after.path for before, after in raw if before and after}
            by_path = {file.path: file for file in gone}
            moves = pair_moves(pages(gone), pages(new), alike)
            origins |= {file.path: by_path[moves[file.path].path] for file in new if file.path in moves}
        found.append(dict(_paired(raw, origins)))
    return found


def _is_same(before: File, after: File) -> bool:
    """Whether these are beyond doubt one file. Only pages are followed when they move."""
    return before.path == after.path or (
        before.blob == after.blob and is_listed_page(before.path) and is_listed_page(after.path)
    )


def _maybe_moved(raw: list[_Raw]) -> tuple[list[File], list[File]]:
    """The pages that went and those that came, if there are both."""
    apart = [(before, after) for before, after in raw if not (before and after and _is_same(before, after))]
    gone = [before for before, _ in apart if before and is_listed_page(before.path)]
    new = [after for _, after in apart if after and is_listed_page(after.path)]
    return (gone, new) if gone and new else ([], [])


def _paired(
    raw: list[_Raw], origins: dict[str, File]
) -> Iterator[tuple[str, tuple[str | None, File | None]]]:
    kept = set(origins.values())
    for before, after in raw:
        if before and before not in kept:
            yield before.path, (None, before)
        if after and origins.get(after.path) != after:  # else only its mode changed
            yield after.path, (after.blob, origins.get(after.path))
