"""The repository that holds a vault. Paths are relative to the vault, also inside a larger repository."""

from __future__ import annotations

import getpass
import os
import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from obsidian_bridge.git.leftovers import RunningMarker
from obsidian_bridge.git.runner import GitError, Runner
from obsidian_bridge.vault.atomic import read_if_present, write_atomic
from obsidian_bridge.vault.folder import Vault

if TYPE_CHECKING:
    from obsidian_bridge.git.filters import Filters

# Git compares every pathspec with every file, so past this many it is asked about the whole vault.
MOST_PATHSPECS = 100

DETACHED = (
    "No branch is checked out, so new commits are not synced, and the next checkout leaves them behind."
)
DETACHED_HINT = "Keep them with `git branch rescued`, then switch to your branch and merge that one."

_ON_BRANCH = re.compile(rb"ref: (refs/heads/.+)\n")
_COMMIT_ID = re.compile(rb"([0-9a-f]{40,64})\n")
_MOST_KEPT_BYTES = 1_000_000
_UNFINISHED = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}


@dataclass(frozen=True)
class Identity:
    name: str
    email: str

    @classmethod
    def named(cls, name: str) -> Identity:
        """For an actor that has no address. Git drops some punctuation, and refuses an empty name."""
        name = " ".join(re.sub(r"[<>\x00-\x1f]", " ", name).split())[:100].strip(" .,:;\"'\\") or "unknown"
        mailbox = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-") or "actor"
        return cls(name, f"{mailbox}@obsidian-bridge.invalid")


@dataclass(frozen=True)
class OwnCommit:
    """One that this process made with no hook to alter it, so the next write need not ask Git about it."""

    id: str
    parent: str
    author: Identity
    committer: Identity
    message: str
    index_stamp: object  # as it left the index


@dataclass(frozen=True)
class _Place:
    git_dir: Path
    common_dir: Path
    prefix: str  # the vault's folder within the repository, ending in `/`; empty at its root


def literal(paths: Iterable[str]) -> list[str]:
    return [f":(literal){path}" for path in paths]


def nul_joined(paths: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(path) + b"\0" for path in paths)


def nul_split(output: bytes) -> list[str]:
    return [os.fsdecode(entry) for entry in output.split(b"\0") if entry]


class Repo(Runner):
    def __init__(self, vault: Vault) -> None:
        super().__init__(vault.root, RunningMarker(vault))
        self.own_commit: OwnCommit | None = None  # the last
        self._found: _Place | None = None
        self._config: tuple[object, dict[str, str]] | None = None
        self._last_read: tuple[object, list[bytes | None]] = None, []

    # Where it is

    @property
    def exists(self) -> bool:
        return self._find() is not None

    @property
    def folder(self) -> Path:
        """The vault's."""
        return self._folder

    @property
    def git_dir(self) -> Path:
        return self._place.git_dir

    @property
    def common_dir(self) -> Path:
        """What all work trees of the repository share."""
        return self._place.common_dir

    @property
    def prefix(self) -> str:
        return self._place.prefix

    @property
    def top(self) -> Path:
        """The repository's own folder."""
        return self._folder.resolve().parents[self.prefix.count("/") - 1] if self.prefix else self._folder

    @property
    def config(self) -> dict[str, str]:
        """Git's settings for the user and for filters; read again when this clone's have changed."""
        file = self.common_dir / "config" if self.exists else None
        stamp = file and file.exists() and (file.stat().st_mtime_ns, file.stat().st_size)
        if self._config is None or self._config[0] != stamp:
            listed = self.attempt("config", "-z", "--get-regexp", r"^(user|filter)\.").output
            self._config = stamp, dict(entry.partition("\n")[::2] for entry in nul_split(listed))
        return self._config[1]

    @cached_property
    def filters(self) -> Filters:
        from obsidian_bridge.git.filters import Filters

        return Filters(self)

    def require(self) -> None:
        if not self.exists:
            raise GitError(
                "no-repository", "This vault has no Git history yet.", "Run `obsidian-bridge init`."
            )

    def create(self) -> None:
        branch = self.attempt("config", "init.defaultBranch").output.decode().strip() or "main"
        self.run("init", "--quiet", f"--initial-branch={branch}")
        self._found = None

    @property
    def _place(self) -> _Place:
        self.require()
        assert self._found is not None
        return self._found

    def _find(self) -> _Place | None:
        if self._found is None and any((f / ".git").exists() for f in (self._folder, *self._folder.parents)):
            query = ("rev-parse", "--absolute-git-dir", "--git-common-dir", "--show-prefix")
            has_own = (self._folder / ".git").exists()
            output = self.run(*query) if has_own else self.attempt(*query).output
            if output:
                git_dir, common_dir, prefix = os.fsdecode(output).split("\n")[:3]
                # A repository further up counts only if it tracks something here.
                if has_own or self.run("ls-files", "-z", "--", "."):
                    self._found = _Place(Path(git_dir), (self._folder / common_dir).resolve(), prefix)
        return self._found

    # What it holds

    def head(self) -> str | None:
        """From the branch's own file where it has one, which spares a process."""
        with suppress(OSError):
            on = self.exists and _ON_BRANCH.fullmatch((self.git_dir / "HEAD").read_bytes())
            if on and (found := _COMMIT_ID.fullmatch((self.common_dir / os.fsdecode(on[1])).read_bytes())):
                return found[1].decode()
        return self.attempt("rev-parse", "--quiet", "--verify", "HEAD").output.decode().strip() or None

    def tracks(self, path: str) -> bool:
        return self.exists and bool(self.run("ls-files", "--", f":(literal,icase){path}"))

    def committed(self, paths: Collection[str]) -> set[str]:
        """Those of the paths that the last commit has."""
        if not paths:
            return set()
        scope = literal(paths) if len(paths) <= MOST_PATHSPECS else ["."]
        listed = self.attempt("ls-tree", "-r", "--name-only", "-z", "HEAD", "--", *scope).output
        return set(nul_split(listed)).intersection(paths)

    def last_authors(self, paths: Collection[str]) -> dict[str, Identity]:
        """Who wrote the last commit that changed each path, merges aside."""
        scope = literal(paths) if len(paths) <= MOST_PATHSPECS else ["."]
        listing = ("log", "--format=%x01%an%x01%ae", "--name-only", "--no-renames", "--relative", "-z")
        authors: dict[str, Identity] = {}
        author = self.person
        for entry in nul_split(self.attempt(*listing, "--", *scope).output) if paths else ():
            if entry.startswith("\x01"):
                name, _, email = entry[1:].partition("\x01")
                author = Identity(name, email) if name and email else Identity.named(name)
            else:
                authors.setdefault(entry.removeprefix("\n"), author)
        return authors

    @property
    def is_detached(self) -> bool:
        if (self.common_dir / "reftable").exists():  # the file HEAD is then a dummy
            return self.attempt("symbolic-ref", "--quiet", "HEAD").status != 0
        return not (self.git_dir / "HEAD").read_bytes().startswith(b"ref:")

    def index_stamp(self) -> object:
        """Differs once any program has written the index."""
        with suppress(OSError):
            status = (self.git_dir / "index").stat()
            return status.st_ino, status.st_ctime_ns, status.st_mtime_ns
        return object()

    def unfinished(self) -> str | None:
        """The merge, rebase or the like that is under way."""
        return next((name for file, name in _UNFINISHED.items() if (self.git_dir / file).exists()), None)

    def dirty_paths(self, among: Collection[str] | None = None, *, repositories: bool = False) -> list[str]:
        """Files that differ from the last commit, new and deleted ones too. Ignored files are left out.

        `repositories` adds each untracked repository inside the vault, as `folder/`.
        """
        scope = literal(among) if among and len(among) <= MOST_PATHSPECS else ["."]
        options = ("--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules")
        entries = nul_split(self.run("status", *options, "--", *scope))
        paths = {
            entry[3 + len(self.prefix) :] for entry in entries if repositories or not entry.endswith("/")
        }
        return sorted(paths if among is None else paths.intersection(among))

    def is_committed_as_on_disk(self, paths: Sequence[str]) -> bool:
        """Byte for byte. For a few files this is cheaper than `dirty_paths`, which reads the whole index."""
        files = [self._folder / path for path in paths]
        if len(files) > MOST_PATHSPECS or any(os.path.lexists(f) and not f.is_file() for f in files):
            return False
        return self.read_objects([f"HEAD:./{path}" for path in paths]) == list(map(read_if_present, files))

    def ignored(self, paths: Iterable[str]) -> set[str]:
        def matching(paths: Iterable[str], *options: str) -> set[str]:
            # `./` keeps a name that starts with `:` from being read as pathspec magic.
            listing = nul_joined(f"./{path}" for path in paths)
            outcome = self.attempt("check-ignore", "-z", "--stdin", *options, stdin=listing)
            return {path.removeprefix("./") for path in nul_split(outcome.output)}

        # A tracked file is never ignored, but only a match is worth reading the index for.
        matched = matching(paths, "--no-index")
        return matching(matched) if matched else matched

    def read_objects(self, names: Sequence[str]) -> list[bytes | None]:
        """Each blob as stored, perhaps encrypted; None where there is none. `filters.read` gives files."""
        if not names:
            return []
        # The owner's check and the gate ask for the same pages in turn.
        asked = (self.head(), *names) if all(name.startswith("HEAD:") for name in names) else None
        if asked and asked == self._last_read[0]:
            return list(self._last_read[1])
        requests = b"".join(os.fsencode(name.replace("\n", "?")) + b"\n" for name in names)
        output = self.run("cat-file", "--batch", stdin=requests)
        blobs: list[bytes | None] = []
        position = 0
        for _ in names:
            end = output.index(b"\n", position)
            header = re.fullmatch(rb"[0-9a-f]+ (\w+) (\d+)", output[position:end])
            position = end + 1 + (int(header[2]) + 1 if header else 0)
            blobs.append(output[end + 1 : position - 1] if header and header[1] == b"blob" else None)
        if asked and None not in blobs and len(output) < _MOST_KEPT_BYTES:
            self._last_read = asked, list(blobs)
        return blobs

    def object_sizes(self, ids: Sequence[str]) -> list[int]:
        """In bytes, as stored; 0 for one that is missing."""
        if not ids:
            return []
        listing = self.run("cat-file", "--batch-check=%(objectsize)", stdin="\n".join([*ids, ""]).encode())
        return [int(line) if line.isdigit() else 0 for line in listing.splitlines()]

    def read_files(self, commit: str, paths: Sequence[str]) -> list[bytes | None]:
        """As a checkout would give them."""
        return self.filters.read([(f"{commit}:./{path}", path) for path in paths])

    # Changing it

    @cached_property
    def person(self) -> Identity:
        """The user's Git identity, or their login name where Git has none."""
        config = self.config
        name = os.environ.get("GIT_AUTHOR_NAME") or config.get("user.name") or _login_name()
        email = os.environ.get("GIT_AUTHOR_EMAIL") or config.get("user.email")
        return Identity(name, email) if email else Identity.named(name)

    def identity_env(self, author: Identity) -> dict[str, str]:
        return {
            "GIT_AUTHOR_NAME": author.name,
            "GIT_AUTHOR_EMAIL": author.email,
            "GIT_COMMITTER_NAME": os.environ.get("GIT_COMMITTER_NAME") or self.person.name,
            "GIT_COMMITTER_EMAIL": os.environ.get("GIT_COMMITTER_EMAIL") or self.person.email,
        }

    def unstage(self, paths: Collection[str]) -> None:
        staged = set(
            nul_split(self.run("diff", "--cached", "--name-only", "--no-renames", "--relative", "-z"))
        )
        if ours := staged.intersection(paths):
            command = ("reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul")
            self.run(*command, stdin=nul_joined(literal(ours)), locks=True)

    def move_branch(self, old: str | None, new: str) -> None:
        """Point the index and the branch at a commit whose files are already on disk."""
        self.run("read-tree", "--reset", new, locks=True)
        self.attempt("update-index", "-q", "--refresh", locks=True)
        self.set_head(old, new)

    def set_head(self, old: str | None, new: str) -> None:
        env = self.identity_env(self.person)
        self.run("update-ref", "-m", "obsidian-bridge sync", "HEAD", new, old or "", env=env, locks=True)

    def exclude(self, paths: Iterable[str]) -> None:
        """Have this clone ignore exactly these generated pages."""
        names = (f"/{self.prefix}{path}" for path in sorted(paths) if "\n" not in path)
        self.set_info_section(
            "exclude", "generated pages", [re.sub(r"[\\*?\[ ]", r"\\\g<0>", n) for n in names]
        )

    def set_info_section(self, file_name: str, title: str, lines: list[str]) -> None:
        """Replace our own part of a file in `.git/info/`, which is this clone's and never tracked."""
        file = self.common_dir / "info" / file_name
        start, end = (f"# obsidian-bridge: {title} in /{self.prefix} ({edge})\n" for edge in ("start", "end"))
        old = os.fsdecode(read_if_present(file) or b"")
        before, _, rest = old.partition(start)
        gap = "\n" if before and not before.endswith("\n") else ""
        new = before + gap + start + "".join(f"{line}\n" for line in lines) + end + rest.partition(end)[2]
        if new != old:
            write_atomic(file, os.fsencode(new))

    def git_dirs(self) -> set[Path]:
        return {self.git_dir, self.common_dir}

    def clear_leftovers(self) -> None:
        """Remove the locks that a killed obsidian-bridge left. Call under the vault's lock."""
        self._marker.clear_leftovers(self.git_dirs)


def _login_name() -> str:
    with suppress(OSError, KeyError):  # a container may run as a user id that has no name
        return getpass.getuser()
    return "owner"
