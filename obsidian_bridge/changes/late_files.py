"""Files that are behind the last commit because `.git` reached this device before they did.

To Git they look edited or deleted. They are told by the commit that this device's files last matched.
"""

from __future__ import annotations

import os
import platform
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from obsidian_bridge.git import trees
from obsidian_bridge.session.context import Context
from obsidian_bridge.vault.atomic import read_if_present, swap, write_atomic
from obsidian_bridge.vault.folder import CONFIG_FILE, is_device_file
from obsidian_bridge.vault.walk import is_listed_page

_MARK = "on-disk-"


class Arrival(NamedTuple):
    head: str | None
    is_foreign: bool = False  # `.git` was written on another device
    restored: int = 0


def mark_level(ctx: Context, commit: str | None) -> None:
    """Note that the files on this device have caught up with the commit."""
    if commit and _marked(_mark_file(ctx)) != commit:
        with suppress(OSError):  # on a full disk, the commit has landed all the same
            write_atomic(_own_mark_file(ctx), commit.encode(), durable=False)


def advance_mark(ctx: Context, old: str | None, new: str | None) -> None:
    """After a commit of some files, which says nothing of the others."""
    if _marked(_mark_file(ctx)) in (old, None):
        mark_level(ctx, new)


def index_may_be_foreign(ctx: Context) -> bool:
    """Git's index notes each file's inode, which differs from device to device."""
    return bool(ctx.repo.run("diff-files", "--name-only", "--", CONFIG_FILE))


def restore_late_files(ctx: Context) -> Arrival:
    """Write them from Git. Hold the vault's lock."""
    repo, mark = ctx.repo, _mark_file(ctx)
    level, head = _marked(mark), repo.head()
    if not level or not head or level == head:
        return Arrival(head)
    if repo.attempt("merge-base", "--is-ancestor", "--", level, head).status != 0:
        return Arrival(head)
    is_foreign = index_may_be_foreign(ctx) and not repo.dirty_paths([CONFIG_FILE])
    by_hand = repo.run("rev-list", "-1", "--invert-grep", "--grep=^Wiki-Op: ", f"{level}..{head}", "--")
    if by_hand and not is_foreign:  # `git rm --cached`, for one, also commits what is not on disk
        return Arrival(head)

    changes = {
        path.removeprefix(repo.prefix): change
        for path, change in trees.differences(repo, level, head).items()
        if path.startswith(repo.prefix) and all(e is None or e.is_file for e in (change.before, change.after))
    }
    since = mark.stat().st_mtime_ns
    paths = [
        path
        for path in (repo.dirty_paths(changes) if changes else ())
        if not is_device_file(path)
        and (changes[path].after or is_listed_page(path))
        and (is_foreign or _last_touched(ctx.vault.root / path) <= since)
    ]
    olds = trees.checked_out(repo, level, [path for path in paths if changes[path].before])
    late = [path for path in paths if _holds(ctx.vault.root / path, olds.get(path))]
    news = trees.checked_out(repo, head, [path for path in late if changes[path].after])
    for path in sorted(late, key=lambda path: path in news):
        swap(ctx.vault.tracked_file(path), olds.get(path), news.get(path))
    if late:
        ctx.refresh()
        ctx.warn(
            f"Git's history arrived before {len(late)} of its files, which were brought up to date. "
            "Keep `.git` out of file sync."
        )
    return Arrival(head, is_foreign, len(late))


def _holds(file: Path, data: bytes | None) -> bool:
    if data is None:
        return not os.path.lexists(file)
    return not file.is_symlink() and file.is_file() and file.read_bytes() == data


def _last_touched(file: Path) -> int:
    """Deleting a file touches its folder."""
    return next(place for place in (file, *file.parents) if place.exists()).stat().st_mtime_ns


def _marked(file: Path) -> str | None:
    return (read_if_present(file) or b"").decode(errors="replace") or None


def _own_mark_file(ctx: Context) -> Path:
    """What carries `.git` may carry this folder too, so each device has a name of its own."""
    device = crc32(os.fsencode(f"{platform.node()} {ctx.vault.root}"))
    return ctx.vault.local_dir / f"{_MARK}{device:08x}"


def _mark_file(ctx: Context) -> Path:
    """In a vault that was moved or copied, the mark that came with it."""
    own = _own_mark_file(ctx)
    others = () if own.exists() else own.parent.glob(f"{_MARK}*")
    return max(others, key=lambda file: file.stat().st_mtime_ns, default=own)
