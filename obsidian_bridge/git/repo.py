"""The repository that holds a vault. Paths are relative to the vault, also inside a larger repository."""

from __future__ import annotations

import getpass
import os
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from obsidian_bridge.git.leftovers import RunningMarker
from obsidian_bridge.git.runner import GitError, Runner
from obsidian_bridge.vault.atomic import read_if_present, write_atomic
from obsidian_bridge.vault.folder import Vault
from obsidian_bridge.vault.spelling import Spellings

if TYPE_CHECKING:
    from obsidian_bridge.git.filters import Filters

# Git compares every pathspec with every file, so past this many it is asked about the whole vault.
MOST_PATHSPECS = 100

DETACHED = (
    "No branch is checked out, so new commits are not synced, and the next checkout leaves them behind."
)
DETACHED_HINT = "Keep them with `git branch rescued`, then switch to your branch and merge that one."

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
        self._found: _Place | None = None
        self._config: tuple[object, dict[str, str]] | None = None

    # Where it is

    @property
    def exists(self) -> bool:
        return self._find() is not None

    @property
    def git_dir(self) -> Path:
        return self._place.git_dir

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
        file = self._place.common_dir / "config" if self.exists else None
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
        if (self._place.common_dir / "reftable").exists():  # the file HEAD is then a dummy
            return self.attempt("symbolic-ref", "--quiet", "HEAD").status != 0
        return not (self.git_dir / "HEAD").read_bytes().startswith(b"ref:")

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

    def ignored(self, paths: Iterable[str]) -> set[str]:
        # `./` keeps a name that starts with `:` from being read as pathspec magic.
        outcome = self.attempt("check-ignore", "-z", "--stdin", stdin=nul_joined(f"./{p}" for p in paths))
        return {path.removeprefix("./") for path in nul_split(outcome.output)}

    def read_objects(self, names: Sequence[str]) -> list[bytes | None]:
        """Each blob as stored, perhaps encrypted; None where there is none. `filters.read` gives files."""
        if not names:
            return []
        requests = b"".join(os.fsencode(name.replace("\n", "?")) + b"\n" for name in names)
        output = self.run("cat-file", "--batch", stdin=requests)
        blobs: list[bytes | None] = []
        position = 0
        for _ in names:
            end = output.index(b"\n", position)
            header = re.fullmatch(rb"[0-9a-f]+ (\w+) (\d+)", output[position:end])
            position = end + 1 + (int(header[2]) + 1 if header else 0)
            blobs.append(output[end + 1 : position - 1] if header and header[1] == b"blob" else None)
        return blobs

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

    def commit(
        self, paths: Collection[str], message: str, author: Identity, written: Mapping[str, bytes | None]
    ) -> str | None:
        """Commit just these paths, with the user's hooks, filters and signing.

        `written` has the author's version of those that were just written; the rest are as on disk.
        None when they already match the last commit. What the user staged elsewhere stays staged.
        """
        stage = ("update-index", "--add", "--remove", "--replace", "-z", "--stdin")
        # A folder may have become a symlink. Git refuses its old files by name; `--replace` drops them.
        links = tuple(f"{path}/" for path in paths if (self._folder / path).is_symlink())
        # Where case is ignored, the old name of a renamed file still opens it.
        spellings = Spellings(self._folder)
        if removed := {p for p in paths if written.get(p, b"") is None and spellings.of(p) != p}:
            self.run("update-index", "--force-remove", "-z", "--stdin", stdin=nul_joined(removed), locks=True)
        present = (path for path in paths if not path.startswith(links) and path not in removed)
        self.run(*stage, stdin=nul_joined(present), locks=True)
        for path in paths:
            # What an editor has saved since is the person's, and waits for a commit of its own.
            if (data := written.get(path)) and read_if_present(self._folder / path) != data:
                blob = self.run("hash-object", "-w", "--stdin", f"--path={path}", stdin=data).decode().strip()
                self.run(
                    "update-index", "--add", "--cacheinfo", "100644", blob, self.prefix + path, locks=True
                )
        listing = ("diff", "--cached", "--name-only", "--no-renames", "--no-relative", "-z")
        staged = set(nul_split(self.run(*listing)))
        ours = [path for path in paths if self.prefix + path in staged]
        if not ours:
            return None
        message_file = self.git_dir / "WIKI_COMMIT_MSG"
        message_file.write_bytes(message.encode(errors="replace"))
        command = ["commit", "--quiet", "--cleanup=whitespace", f"--file={message_file}"]
        selection = b""
        if len(ours) < len(staged):  # `--only` is slower, and only then needed
            command += ["--only", "--pathspec-from-file=-", "--pathspec-file-nul"]
            selection = nul_joined(literal(ours))
        self.run(*command, stdin=selection, env=self.identity_env(author), locks=True)
        return self.head()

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
        file = self._place.common_dir / "info" / file_name
        start, end = (f"# obsidian-bridge: {title} in /{self.prefix} ({edge})\n" for edge in ("start", "end"))
        old = os.fsdecode(read_if_present(file) or b"")
        before, _, rest = old.partition(start)
        gap = "\n" if before and not before.endswith("\n") else ""
        new = before + gap + start + "".join(f"{line}\n" for line in lines) + end + rest.partition(end)[2]
        if new != old:
            write_atomic(file, os.fsencode(new))

    def git_dirs(self) -> set[Path]:
        return {self.git_dir, self._place.common_dir}

    def clear_leftovers(self) -> None:
        """Remove the locks that a killed obsidian-bridge left. Call under the vault's lock."""
        self._marker.clear_leftovers(self.git_dirs)


def _login_name() -> str:
    with suppress(OSError, KeyError):  # a container may run as a user id that has no name
        return getpass.getuser()
    return "owner"
