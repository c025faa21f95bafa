"""The gate before every commit of the person's files: what looks like an accident is held back."""

from __future__ import annotations

import os
import stat
from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cached_property
from posixpath import basename, dirname

import msgspec

from obsidian_bridge.git import work_tree
from obsidian_bridge.git.lineage import committed_pages, pair_moves
from obsidian_bridge.results.sync import Held, HeldReason
from obsidian_bridge.session.context import Context
from obsidian_bridge.text.credentials import is_credential_file, live_credentials
from obsidian_bridge.vault.atomic import TEMPORARY_SUFFIX, write_atomic
from obsidian_bridge.vault.cloud_drives import is_evicted, stands_for
from obsidian_bridge.vault.folder import STATE_FOLDER
from obsidian_bridge.vault.walk import is_listed_page

# A mass deletion is this many files, or the smaller number where they make that share of the vault.
_MANY, _SEVERAL, _SHARE = 50, 10, 1 / 5

_MEMORY_FILE = f"{STATE_FOLDER}/local/held"


class _Memory(msgspec.Struct):
    # A mass deletion stays one while a drive brings the files back one by one.
    lost: set[str] = set()
    allowed_repositories: set[str] = set()


def is_within(path: str, places: Collection[str]) -> bool:
    """Whether it is one of the files or lies in one of the folders. The empty path is the vault."""
    while path and path not in places:
        path = dirname(path)
    return path in places


class Gate:
    """One look at what is uncommitted. `passed` may be committed, and `held` says why the rest may not."""

    def __init__(
        self, ctx: Context, allow: Collection[str] = (), among: Collection[str] | None = None
    ) -> None:
        """`allow` names files and folders to let through. `among` narrows the look, to spare time."""
        self._ctx, self._repo, self._root = ctx, ctx.repo, ctx.vault.root
        self._allow = set(allow)
        self._memory = self._recall()
        self._repositories: dict[str, str | None] = {"": None}
        self.held: dict[str, HeldReason] = {}
        self.lost: set[str] = set()  # committed files that are gone or emptied

        is_clean = among is not None and self._repo.is_committed_as_on_disk(list(among))
        changed = [] if is_clean else self._repo.dirty_paths(among, repositories=True)
        dirty = self._outside_repositories(changed)
        self._sizes = {path: self._size(path) for path in self._without_placeholders(dirty)}
        self._check_contents()
        self._check_losses()
        self.passed = {path for path in self._sizes if path not in self.held}

    def listed(self) -> list[Held]:
        return [
            Held(path, why) for path, why in sorted(self.held.items()) if not self._ctx.policy.hides(path)
        ]

    def reason(self, path: str) -> HeldReason | None:
        """Why this file may not be committed, whether or not it has changed. A submodule's never may."""
        if path in self.held:
            return self.held[path]
        return "nested-repository" if self.repository_of(path) else None

    def repository_of(self, path: str) -> str | None:
        """The outermost other repository that holds this path, unless the person has let it through."""
        folder = dirname(path)
        if folder not in self._repositories:
            is_one = os.path.lexists(self._root / folder / ".git") and not (self._root / folder).is_symlink()
            if not is_one and (self._root / ".gitmodules").exists():  # one that is not checked out
                is_one = folder in self.submodules
            is_one = is_one and folder not in self._memory.allowed_repositories
            self._repositories[folder] = self.repository_of(folder) or (folder if is_one else None)
        return self._repositories[folder]

    @cached_property
    def submodules(self) -> set[str]:
        return work_tree.submodules(self._repo)

    def remember(self) -> None:
        """After a look at the whole vault. Hold the vault's lock."""
        self._memory.lost = {path for path, why in self.held.items() if why == "mass-deletion"}
        if self._memory != self._recall():
            write_atomic(self._ctx.vault.own_file(_MEMORY_FILE), msgspec.msgpack.encode(self._memory))

    def _recall(self) -> _Memory:
        with suppress(OSError, msgspec.DecodeError):
            return msgspec.msgpack.decode(self._ctx.vault.own_file(_MEMORY_FILE).read_bytes(), type=_Memory)
        return _Memory()

    def _hold(self, path: str, reason: HeldReason) -> None:
        if not is_within(path, self._allow):
            self.held.setdefault(path, reason)

    def _size(self, path: str) -> int | None:
        """None where there is no file, and -1 for a symlink."""
        try:
            status = (self._root / path).lstat()
        except (FileNotFoundError, NotADirectoryError):
            return None
        return (
            status.st_size if stat.S_ISREG(status.st_mode) else None if stat.S_ISDIR(status.st_mode) else -1
        )

    def _outside_repositories(self, dirty: Iterable[str]) -> list[str]:
        """Git lists an untracked repository as `folder/`."""
        outside = []
        for path in dirty:
            folder = self.repository_of(path)
            if folder and folder in self.submodules:
                continue
            if folder and not is_within(folder, self._allow):
                self.held[folder] = "nested-repository"
                continue
            if folder:
                self._memory.allowed_repositories.add(folder)
                self._repositories = {"": None}
            if path.endswith("/"):
                # Its files pass the rest of the gate: letting the folder through allows no key in it.
                self._allow.discard(path[:-1])
                outside += self._outside_repositories(work_tree.nested_files(self._repo, path[:-1]))
            else:
                outside.append(path)
        return outside

    def _without_placeholders(self, dirty: Iterable[str]) -> Iterable[str]:
        for path in dirty:
            if evicted := stands_for(self._root, path):
                if not os.path.lexists(self._root / evicted):
                    self._hold(evicted, "evicted")
            elif not path.endswith(TEMPORARY_SUFFIX):
                yield path

    def _check_contents(self) -> None:
        limit = self._ctx.settings.sync.max_file_mb * 1_000_000
        files = {path: size for path, size in self._sizes.items() if size and size > 0}
        large = {path for path, size in files.items() if size > limit}
        for path in large - work_tree.taken_by_lfs(self._repo, large):
            if not self._is_only_moved(path):
                self._hold(path, "too-large")
        for path in files:
            if path in self.held:
                continue
            try:
                with (self._root / path).open("rb") as file:
                    data = file.read(8000)
                    data += b"" if b"\0" in data else file.read()
            except FileNotFoundError:
                continue
            if is_credential_file(path, data):
                if not self._is_only_moved(path):
                    self._hold(path, "secret")
            elif found := live_credentials(data):
                [committed] = self._repo.read_files("HEAD", [self._moves.get(path, path)])
                if found - live_credentials(committed or b""):
                    self._hold(path, "secret")

    def _check_losses(self) -> None:
        empty = [path for path, size in self._sizes.items() if not size]
        if not empty:
            return
        self.lost = {p for p in empty if p in self._committed and self._sizes[p] != self._committed[p]}
        for path in self.lost:
            if is_evicted(self._root, path):
                self._hold(path, "evicted")
        unexplained = self.lost.difference(self.held)
        if not (self.held or len(unexplained) >= _SEVERAL or self._memory.lost):
            return
        for path, old in self._moves.items():
            unexplained.discard(old)
            # Half a move would take the file from every other device.
            if reason := self.reason(path):
                self._hold(old, reason)
        notes = sum(not path.startswith((".", "_views/")) for path in self._committed)
        is_mass = len(unexplained) >= min(_MANY, max(_SEVERAL, notes * _SHARE))
        for path in unexplained if is_mass else unexplained & self._memory.lost:
            self._hold(path, "mass-deletion")

    @cached_property
    def _committed(self) -> dict[str, int]:
        return work_tree.committed_sizes(self._repo)

    def _is_only_moved(self, path: str) -> bool:
        return path in self._moves and self._renames.get(path, ("", False))[1]

    @cached_property
    def _new(self) -> list[str]:
        return [path for path, size in self._sizes.items() if size and path not in self._committed]

    @cached_property
    def _renames(self) -> dict[str, tuple[str, bool]]:
        return work_tree.renames(self._repo, self._new) if self._new else {}

    @cached_property
    def _moves(self) -> dict[str, str]:
        """Old path by new: for a file that Git finds alike, a page with the same ids, or the same name."""
        gone = {path for path, size in self._sizes.items() if size is None and path in self._committed}
        if not gone:
            return {}
        moves = {path: old for path, (old, _) in self._renames.items() if old in gone}
        gone -= set(moves.values())
        if new := [path for path in self._new if path not in moves]:
            old_pages = committed_pages(self._repo, sorted(filter(is_listed_page, gone)))
            pairs = pair_moves(old_pages.values(), self._ctx.catalogue.pages(new, everything=True))
            moves |= {path: old.path for path, old in pairs.items()}
        # What went behind a placeholder, or into another repository, can be known only by its name.
        repositories = {path for path, why in self.held.items() if why == "nested-repository"}
        unseen = [path for path, why in self.held.items() if why == "evicted" and path not in self._committed]
        unseen += (
            [p for p in self._ctx.catalogue.signatures() if is_within(p, repositories)]
            if repositories
            else []
        )
        by_name = defaultdict(list)
        for path in sorted(gone - set(moves.values())):
            by_name[basename(path)].append(path)
        for path in (*new, *unseen):
            if path not in moves and by_name[basename(path)]:
                moves[path] = by_name[basename(path)].pop()
        return moves
