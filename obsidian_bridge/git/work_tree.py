"""Questions about files that are not committed yet. Asking them stores nothing in Git."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Collection
from pathlib import Path

from obsidian_bridge.git.repo import Repo, literal, nul_joined, nul_split


def committed_sizes(repo: Repo, commit: str = "HEAD") -> dict[str, int]:
    """Bytes by path, for every file of the commit."""
    entries = (entry.split("\t", 1) for entry in nul_split(repo.attempt("ls-tree", "-rlz", commit).output))
    return {path: int(about.split()[3]) for about, path in entries if " blob " in about}


def ever_larger_than(repo: Repo, size: int) -> list[str]:
    """The paths under which this branch's history has a larger file."""
    listing = (
        "rev-list",
        "--objects",
        "--quiet",
        f"--filter=blob:limit={size + 1}",
        "--filter-print-omitted",
    )
    paths: set[str] = set()
    for blob in repo.attempt(*listing, "HEAD").output.decode().split():
        found = ("log", "--format=", "--name-only", "--relative", "-z", f"--find-object={blob.lstrip('~')}")
        paths.update(path.strip("\n") for path in nul_split(repo.run(*found)))
    return sorted(paths - {""})


def submodules(repo: Repo) -> set[str]:
    entries = nul_split(repo.run("ls-files", "--stage", "-z"))
    return {entry.split("\t", 1)[1] for entry in entries if entry.startswith("160000")}


def nested_files(repo: Repo, folder: str) -> list[str]:
    """The files of a repository inside the vault, without those that either repository ignores."""
    listed = nul_split(repo.run("-C", folder, "ls-files", "-z", "--cached", "--others", "--exclude-standard"))
    paths = {f"{folder}/{path}" for path in listed}
    return sorted(paths - repo.ignored(paths))


def taken_by_lfs(repo: Repo, paths: Collection[str]) -> set[str]:
    """An attribute alone is not enough: without the filter installed, Git stores the whole file."""
    if not paths or repo.attempt("config", "--get-regexp", r"^filter\.lfs\.(clean|process)$").status != 0:
        return set()
    fields = nul_split(repo.run("check-attr", "-z", "--stdin", "filter", stdin=nul_joined(paths)))
    return {path for path, value in zip(fields[::3], fields[2::3], strict=True) if value == "lfs"}


def renames(repo: Repo, new: Collection[str]) -> dict[str, tuple[str, bool]]:
    """For each of the `new` files that Git takes to be moved: its old path, and whether it is unchanged."""
    with tempfile.TemporaryDirectory() as folder:
        env = {"GIT_INDEX_FILE": os.fspath(Path(folder, "index"))}
        repo.run("read-tree", "HEAD", env=env)
        announce = ("add", "--intent-to-add", "--force", "--pathspec-from-file=-", "--pathspec-file-nul")
        repo.attempt(*announce, stdin=nul_joined(literal(new)), env=env)
        listing = ("diff-index", "--find-renames", "--diff-filter=R", "--name-status", "--relative", "-z")
        fields = nul_split(repo.run(*listing, "HEAD", env=env))
    moves = zip(fields[::3], fields[1::3], fields[2::3], strict=True)
    return {path: (old, score == "R100") for score, old, path in moves}
