"""Lands a change whole or not at all: journal it, write the files, commit them."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec

from obsidian_bridge.changes.late_files import advance_mark, index_may_be_foreign
from obsidian_bridge.errors import WikiError
from obsidian_bridge.git.committing import commit_paths
from obsidian_bridge.git.repo import DETACHED, DETACHED_HINT, Identity
from obsidian_bridge.git.sealed_messages import seal
from obsidian_bridge.results.progress import track
from obsidian_bridge.session.context import Context
from obsidian_bridge.vault.atomic import (
    TEMPORARY_SUFFIX,
    FileChangedError,
    read_if_present,
    swap,
    write_atomic,
)
from obsidian_bridge.vault.folder import CONFIG_FILE, STATE_FOLDER
from obsidian_bridge.vault.walk import is_listed_page

# The journal's name says which way recovery goes, since a rename works even on a full disk.
_TO_FINISH = "journal"
_TO_UNDO = "journal-undo"

_MANY_FILES, _FILES_AT_ONCE = 100, 8


@dataclass(frozen=True)
class FileChange:
    """None stands for no file."""

    path: str
    before: bytes | None
    after: bytes | None


@dataclass(frozen=True)
class _Entry:
    files: list[FileChange]
    paths: list[str]  # what to commit
    message: str
    author: Identity
    head: str | None
    target: str | None = None  # a commit to move to, in place of making one


def land(
    ctx: Context, files: Sequence[FileChange], message: str, author: Identity, also: Collection[str] = ()
) -> str | None:
    """Write `files`, and commit them with the paths in `also` as those stand. Hold the vault's lock.

    Returns the commit, or None when Git had nothing to record. On any failure the files are as before.
    """
    paths = {*also, *(file.path for file in files)}
    ignored = ctx.repo.ignored(paths)
    for file in files:
        if file.path in ignored:
            ctx.warn(f"{file.path} is ignored by Git, so the change to it has no history.")
    if ctx.repo.is_detached:
        ctx.warn(f"{DETACHED} {DETACHED_HINT}")
    message = seal(ctx.repo.filters, message, _spoken_of(ctx, paths - ignored))
    entry = _Entry(_removals_first(files), sorted(paths - ignored), message, author, ctx.repo.head())
    # The other device can tell our commits from its own only if the index that it gets back is ours.
    is_as_left = (own := ctx.repo.own_commit) and own.index_stamp == ctx.repo.index_stamp()
    refresh = bool(also) or (not is_as_left and index_may_be_foreign(ctx))
    with _journalled(ctx, entry, _TO_FINISH):
        commit = _commit(ctx, entry, entry.paths, refresh=refresh)
    advance_mark(ctx, entry.head, commit)
    return commit


def _spoken_of(ctx: Context, paths: set[str]) -> set[str]:
    """The reason for one of our records, such as a dismissal, may quote any page."""
    if any(path.startswith(f"{STATE_FOLDER}/") and path != CONFIG_FILE for path in paths):
        return paths.union(filter(is_listed_page, ctx.catalogue.signatures()))
    return paths


def land_commit(ctx: Context, files: Sequence[FileChange], target: str) -> None:
    """Write `files`, and move the branch to the existing commit that holds them. Hold the vault's lock."""
    paths = [file.path for file in files]
    entry = _Entry(_removals_first(files), paths, "", ctx.repo.person, ctx.repo.head(), target)
    # A crash undoes it: the next sync merges afresh, taking in what the person has typed meanwhile.
    with _journalled(ctx, entry, _TO_UNDO):
        ctx.repo.move_branch(entry.head, target)
    advance_mark(ctx, entry.head, target)


def _removals_first(files: Sequence[FileChange]) -> list[FileChange]:
    """Where case is ignored, a page's old and new name can be one file."""
    return sorted(files, key=lambda file: file.after is not None)


@contextmanager
def _journalled(ctx: Context, entry: _Entry, name: str) -> Iterator[None]:
    """Write the entry's files, and keep them only if the block that records them in Git succeeds."""
    journal = ctx.vault.local_dir / name
    write_atomic(journal, msgspec.msgpack.encode(entry))
    try:
        _write(ctx, entry.files)
        yield
    except BaseException:
        # If this fails too, the journal stays and the next command undoes the change.
        with suppress(OSError, WikiError):
            _undo(ctx, entry, journal)
        raise
    journal.unlink()


def _write(ctx: Context, files: list[FileChange]) -> None:
    """Each file waits for the disk, so many edits wait together. Names come and go in their order."""

    def write(file: FileChange) -> None:
        swap(ctx.vault.tracked_file(file.path), file.before, file.after)

    is_mass_edit = len(files) > _MANY_FILES and all(file.before and file.after for file in files)
    if not is_mass_edit:
        for file in track(files, "Writing pages", ctx.progress):
            write(file)
        return
    pool = ThreadPoolExecutor(_FILES_AT_ONCE)
    try:
        for written in track([pool.submit(write, file) for file in files], "Writing pages", ctx.progress):
            written.result()
    finally:
        pool.shutdown(cancel_futures=True)  # none is still being written when an undo starts


def recover(ctx: Context) -> None:
    """Finish or undo the change of a process that died. Hold the vault's lock."""
    ctx.repo.clear_leftovers()
    for journal in (ctx.vault.local_dir / name for name in (_TO_UNDO, _TO_FINISH)):
        if not journal.exists():
            continue
        try:
            entry = msgspec.msgpack.decode(journal.read_bytes(), type=_Entry)
        except msgspec.DecodeError:
            journal.unlink()  # it is written whole before any page is, so no crash of ours made this
            continue
        for folder in {ctx.vault.tracked_file(file.path).parent for file in entry.files}:
            for stray in folder.glob(f".*{TEMPORARY_SUFFIX}"):
                stray.unlink(missing_ok=True)
        if journal.name == _TO_UNDO:
            _undo(ctx, entry, journal)
            continue
        subject = entry.message.partition("\n")[0]
        try:
            _finish(ctx, entry)
        except (OSError, WikiError) as error:
            _undo(ctx, entry, journal)
            ctx.warn(f"An interrupted change was undone ({subject}): {error}")
        else:
            journal.unlink()
            ctx.warn(f"An interrupted change was finished: {subject}")


def _finish(ctx: Context, entry: _Entry) -> None:
    if _has_landed(ctx, entry):
        return
    edited_since = set()
    for file in entry.files:
        if read_if_present(ctx.vault.tracked_file(file.path)) != file.after:
            try:
                swap(ctx.vault.tracked_file(file.path), file.before, file.after)
            except FileChangedError:
                edited_since.add(file.path)  # the person's version stands, and the next sync commits it
    _commit(ctx, entry, [path for path in entry.paths if path not in edited_since])


def _undo(ctx: Context, entry: _Entry, journal: Path) -> None:
    journal = journal.replace(journal.with_name(_TO_UNDO))
    if not _has_landed(ctx, entry):
        for file in reversed(entry.files):
            if read_if_present(ctx.vault.tracked_file(file.path)) == file.after:
                with suppress(FileChangedError):
                    swap(ctx.vault.tracked_file(file.path), file.after, file.before)
        ctx.repo.unstage(entry.paths)
    journal.unlink()


def _commit(ctx: Context, entry: _Entry, paths: list[str], *, refresh: bool = True) -> str | None:
    written = {file.path: file.after for file in entry.files}
    return commit_paths(ctx.repo, paths, entry.message, entry.author, written, refresh=refresh)


def _has_landed(ctx: Context, entry: _Entry) -> bool:
    if entry.target:
        return ctx.repo.attempt("merge-base", "--is-ancestor", "--", entry.target, "HEAD").status == 0
    since = f"{entry.head}..HEAD" if entry.head else "HEAD"
    subjects = ctx.repo.attempt("log", "--format=%s", "--end-of-options", since, "--").output
    return entry.message.partition("\n")[0].encode(errors="replace") in subjects
