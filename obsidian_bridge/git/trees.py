"""Compares and builds commits without touching the work tree. For a vault at its repository's root."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from obsidian_bridge.git.filters import Filters
from obsidian_bridge.git.repo import Identity, Repo, nul_joined, nul_split


@dataclass(frozen=True)
class Entry:
    mode: str
    blob: str
    path: str = field(compare=False)  # where it was found, which decides its filter

    @property
    def is_file(self) -> bool:
        """Not a symlink or a submodule."""
        return self.mode.startswith("100")


@dataclass(frozen=True)
class EntryChange:
    before: Entry | None
    after: Entry | None


def empty_tree(repo: Repo) -> str:
    return repo.run("hash-object", "-t", "tree", "--stdin").decode().strip()


def differences(repo: Repo, old: str, new: str) -> dict[str, EntryChange]:
    fields = nul_split(repo.run("diff-tree", "-r", "-z", "--no-renames", old, new))
    changes = {}
    for line, path in zip(fields[::2], fields[1::2], strict=True):
        old_mode, new_mode, old_blob, new_blob, _ = line[1:].split()
        changes[path] = EntryChange(_entry(old_mode, old_blob, path), _entry(new_mode, new_blob, path))
    return changes


def similar_moves(repo: Repo, old: str, new: str) -> dict[str, str]:
    """New path by old path, for the files that Git takes to be moved."""
    listing = ("diff-tree", "-r", "-z", "--find-renames", "--diff-filter=R", "--name-status")
    fields = nul_split(repo.run(*listing, old, new))
    return dict(zip(fields[1::3], fields[2::3], strict=True))


def commit_with(
    repo: Repo, parents: Sequence[str], entries: Mapping[str, Entry | None], message: str, author: Identity
) -> str:
    """A commit that is the first parent with these entries set or removed. No branch moves."""
    with _scratch_index(repo, parents[0]) as (_, env):
        repo.run("update-index", "-z", "--index-info", stdin=_index_info(entries, parents[0]), env=env)
        tree = repo.run("write-tree", env=env).decode().strip()
    command = ["commit-tree", tree, *(part for parent in parents for part in ("-p", parent))]
    if repo.attempt("config", "--bool", "commit.gpgSign").output.strip() == b"true":
        command.append("--gpg-sign")  # unlike `git commit`, it does not read the setting itself
    return (
        repo.run(*command, stdin=message.encode(errors="replace"), env=repo.identity_env(author))
        .decode()
        .strip()
    )


def entries_of(repo: Repo, commit: str) -> dict[str, Entry]:
    lines = (line.split("\t", 1) for line in nul_split(repo.run("ls-tree", "-r", "-z", commit)))
    return {path: Entry(about.split()[0], about.split()[2], path) for about, path in lines}


def stage(repo: Repo, entries: Mapping[str, Entry | None], head: str) -> None:
    repo.run("update-index", "-z", "--index-info", stdin=_index_info(entries, head), locks=True)


def checked_out(
    repo: Repo, commit: str, paths: Sequence[str], filters: Filters | None = None
) -> dict[str, bytes]:
    """The files as a checkout would write them: through the user's filters and line-end settings."""
    with _scratch_index(repo, commit) as (folder, env):
        (filters or repo.filters).check_out(paths, f"{folder.as_posix()}/files/", env)
        return {path: (folder / "files" / repo.prefix / path).read_bytes() for path in paths}


def _index_info(entries: Mapping[str, Entry | None], any_id: str) -> bytes:
    removed = Entry("0", "0" * len(any_id), "")
    ordered = sorted(entries.items(), key=lambda item: item[1] is not None)
    return nul_joined(
        f"{(entry or removed).mode} {(entry or removed).blob}\t{path}" for path, entry in ordered
    )


def _entry(mode: str, blob: str, path: str) -> Entry | None:
    return Entry(mode, blob, path) if int(mode) else None


@contextmanager
def _scratch_index(repo: Repo, commit: str) -> Iterator[tuple[Path, dict[str, str]]]:
    with tempfile.TemporaryDirectory() as folder:
        env = {"GIT_INDEX_FILE": os.fspath(Path(folder, "index"))}
        repo.run("read-tree", commit, env=env)
        yield Path(folder), env
