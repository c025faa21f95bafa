"""Which blobs a file has been, read from trees alone. Moves are not followed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from obsidian_bridge.git.repo import MOST_PATHSPECS, Repo, literal, nul_split


@dataclass(frozen=True)
class Step:
    """What one commit did to one file. A merge has a step for each parent. None stands for no file."""

    commit: str
    before: str | None
    after: str | None


def steps_by_path(repo: Repo, *revisions: str, paths: Collection[str] | None = None) -> dict[str, list[Step]]:
    """Newest first, for the commits that `git rev-list` gives for these arguments."""
    commits = repo.run("rev-list", "--date-order", *revisions, "--")
    scope = literal(paths) if paths and len(paths) <= MOST_PATHSPECS else ["."]
    options = ("--stdin", "-r", "-m", "-z", "--root", "--no-renames", "--relative")
    entries = iter(nul_split(repo.run("diff-tree", *options, "--", *scope, stdin=commits)))
    steps: defaultdict[str, list[Step]] = defaultdict(list)
    commit = ""
    for entry in entries:
        if not entry.startswith(":"):
            commit = entry
            continue
        old_mode, new_mode, old, new, _ = entry[1:].split()
        path = next(entries)
        if paths is None or path in paths:
            steps[path].append(Step(commit, _file(old_mode, old), _file(new_mode, new)))
    return dict(steps)


def _file(mode: str, blob: str) -> str | None:
    return blob if mode.startswith("100") else None
