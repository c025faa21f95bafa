"""Git's clean and smudge filters, such as git-crypt's: what lies between a blob and the file on disk."""

from __future__ import annotations

import os
import secrets
import tempfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath

from obsidian_bridge.git.repo import Repo, nul_joined, nul_split
from obsidian_bridge.git.runner import GitError

_ATTRIBUTES = ".gitattributes"

# Its blobs are pointers to a server, which nothing but a page is worth asking.
_LFS = "lfs"
_NO_FILTER = ("unspecified", "unset", "set")


class Filters:
    """Paths are the vault's. In a vault with no filter, nothing here runs Git more than a plain read does."""

    def __init__(self, repo: Repo, work_tree: Path | None = None) -> None:
        """`work_tree` is another folder, whose attributes then count."""
        self._repo = repo
        self._root = work_tree or repo.top
        self._env = {"GIT_DIR": os.fspath(repo.git_dir), "GIT_WORK_TREE": "."} if work_tree else {}
        self._runner = repo.in_folder(self._root)

    def installed(self) -> list[str]:
        """The filters that this clone can run."""
        keys = (key.removeprefix("filter.") for key in self._repo.config if key.startswith("filter."))
        return sorted({key.rpartition(".")[0] for key in keys if key.endswith((".clean", ".process"))})

    def names(self, paths: Collection[str]) -> dict[str, str]:
        """The filter of each path that has one, whether or not it is installed."""
        if not paths or not self._may_apply(paths):
            return {}
        asked = {self._repo.prefix + path: path for path in paths}
        fields = self._git("check-attr", "-z", "--stdin", "filter", stdin=nul_joined(asked)).split(b"\0")
        found = zip(map(os.fsdecode, fields[::3]), map(os.fsdecode, fields[2::3]), strict=False)
        return {
            asked[path]: name
            for path, name in found
            if name not in _NO_FILTER and (name != _LFS or path.lower().endswith(".md"))
        }

    def require_installed(self, names: Mapping[str, str]) -> None:
        """Git passes over a filter that it does not know, and would commit in the clear."""
        installed = {*self.installed(), _LFS}
        for path, name in names.items():
            if name not in installed and (path.lower().endswith(".md") or "crypt" in name):
                raise GitError(
                    "filter-missing",
                    f"{path} needs the Git filter `{name}`, which this clone lacks. Nothing was committed.",
                    "Set the filter up, as with `git-crypt unlock`, and try again.",
                )

    def read(self, blobs: Sequence[tuple[str, str]]) -> list[bytes | None]:
        """For each object's name and its path, the file that a checkout would give; None if there is none."""
        found = self._repo.read_objects([name for name, _ in blobs])
        filtered = self.names({path for _, path in blobs})
        places = [at for at, (_, path) in enumerate(blobs) if path in filtered and found[at]]
        if places:
            ids = self._ids([blobs[at][0] for at in places])
            shown = self._smudge([(blob, blobs[at][1]) for blob, at in zip(ids, places, strict=True)])
            for at, data in zip(places, shown, strict=True):
                found[at] = data
        return found

    def has_filter(self, path: str) -> bool:
        return bool(self.names([path]))

    def store(self, path: str, data: bytes) -> str:
        """The id of a new blob for this file."""
        names = self.names([path])
        self.require_installed(names)
        return self._store(data, path if names else None)

    def cleaned(self, path: str, data: bytes) -> bytes:
        """What Git would keep of this file. Nothing is stored."""
        with self._scratch_objects() as (_, env):
            return self._git("cat-file", "blob", self._store(data, path, env), env=env)

    def smudged(self, files: Sequence[tuple[bytes, str]]) -> list[bytes]:
        """The reverse of `cleaned`, for each blob's bytes and its path."""
        with self._scratch_objects() as (folder, env):
            names = [folder / f"blob-{number}" for number in range(len(files))]
            for name, (data, _) in zip(names, files, strict=True):
                name.write_bytes(data)
            listing = b"".join(os.fsencode(name.as_posix()) + b"\n" for name in names)
            ids = self._git("hash-object", "-w", "--no-filters", "--stdin-paths", stdin=listing, env=env)
            return self._smudge(list(zip(ids.decode().split(), (p for _, p in files), strict=True)), env)

    def check_out(self, paths: Sequence[str], prefix: str, env: Mapping[str, str]) -> None:
        """Write files of the index that `env` names under another folder."""
        listing = nul_joined(self._repo.prefix + path for path in paths)
        self._git("checkout-index", f"--prefix={prefix}", "-z", "--stdin", stdin=listing, env=env)

    def _may_apply(self, paths: Collection[str]) -> bool:
        """Told from the files, since asking Git costs a process."""
        if set(self.installed()) - {_LFS}:
            return True
        parents = {(self._repo.prefix + path).rpartition("/")[0] for path in paths}
        folders = {folder for parent in parents for folder in PurePosixPath(parent, _ATTRIBUTES).parents}
        for folder in folders:
            with suppress(OSError):
                if b"filter" in (self._root / folder / _ATTRIBUTES).read_bytes():
                    return True
        return False

    def _ids(self, names: Sequence[str]) -> list[str]:
        """A name such as `HEAD:./a b.md` cannot stand before a path in one line."""
        if not any(":" in name for name in names):
            return list(names)
        listing = b"".join(os.fsencode(name) + b"\n" for name in names)
        return self._repo.run("cat-file", "--batch-check=%(objectname)", stdin=listing).decode().split()

    def _smudge(self, blobs: Sequence[tuple[str, str]], env: Mapping[str, str] | None = None) -> list[bytes]:
        # The size in Git's usual header is that of the unfiltered blob, so a token parts the files.
        token = secrets.token_hex(16)
        lines = (f"{blob} {self._repo.prefix}{path}".replace("\n", "?") for blob, path in blobs)
        listing = b"".join(os.fsencode(line) + b"\n" for line in lines)
        output = self._git("cat-file", f"--batch={token}%(rest)", "--filters", stdin=listing, env=env)
        return [part.partition(b"\n")[2][:-1] for part in output.split(token.encode())[1:]]

    def _store(self, data: bytes, path: str | None, env: Mapping[str, str] | None = None) -> str:
        how = f"--path={self._repo.prefix}{path}" if path else "--no-filters"
        return self._git("hash-object", "-w", "--stdin", how, stdin=data, env=env).decode().strip()

    @contextmanager
    def _scratch_objects(self) -> Iterator[tuple[Path, dict[str, str]]]:
        with tempfile.TemporaryDirectory() as folder:
            yield Path(folder), {"GIT_OBJECT_DIRECTORY": folder}

    def _git(self, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> bytes:
        return self._runner.run(*arguments, stdin=stdin, env={**self._env, **(env or {})})


@contextmanager
def filters_at(repo: Repo, commit: str, changed: Collection[str]) -> Iterator[Filters]:
    """The filters as a commit assigns them. `changed` are the paths in which it differs from the disk."""
    if not any(map(_is_attributes, changed)):
        yield repo.filters
        return
    listed = nul_split(repo.run("ls-tree", "-r", "-z", "--name-only", commit))
    paths = [path for path in listed if _is_attributes(path) and ".." not in path.split("/")]
    with tempfile.TemporaryDirectory() as folder:
        for path, data in zip(paths, repo.read_objects([f"{commit}:{path}" for path in paths]), strict=True):
            Path(folder, path).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, path).write_bytes(data or b"")
        yield Filters(repo, Path(folder))


def _is_attributes(path: str) -> bool:
    return path.rpartition("/")[2] == _ATTRIBUTES
