"""The files in `local/` that say who may call over HTTP. They hold hashes, and never a secret itself."""

from __future__ import annotations

import hashlib
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Generic, TypeVar

import msgspec

from obsidian_bridge.errors import WikiError
from obsidian_bridge.git.repo import Repo
from obsidian_bridge.vault.atomic import read_if_present, write_atomic
from obsidian_bridge.vault.folder import STATE_FOLDER, Vault
from obsidian_bridge.vault.lock import locked

T = TypeVar("T")

# `text/redact.py` knows this form too, which keeps a pasted secret out of Git.
SECRET_PATTERN = r"obwiki_[0-9a-f]{64}"


def new_secret() -> str:
    return f"obwiki_{secrets.token_hex(32)}"


def hashed(secret: str) -> str:
    """A secret of 256 random bits needs no salt and no slow hash, and its hash may be compared plainly."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class AccessFile(Generic[T]):
    """Read at each use, so that what another process changed holds at once."""

    def __init__(self, vault: Vault, name: str, shape: type[T]) -> None:
        self._vault = vault
        self._path = f"{STATE_FOLDER}/local/{name}"
        self._shape = shape
        self._empty: Callable[[], T] = shape
        self._last: tuple[bytes, T] | None = None

    def read(self) -> T:
        data = read_if_present(self._vault.own_file(self._path))
        if data is None:
            return self._empty()
        if not self._last or self._last[0] != data:
            self._last = data, self._parsed(data)
        return self._last[1]

    @contextmanager
    def editing(self) -> Iterator[T]:
        with locked(self._vault.local_dir / "access.lock"):
            self._last = None
            content = self.read()
            self._last = None  # the edit may not be saved
            yield content
            file, data = self._vault.own_file(self._path), msgspec.json.encode(content)
            write_atomic(file, data)
            file.chmod(0o600)
            self._last = data, content

    def _parsed(self, data: bytes) -> T:
        # Git can be forced to track it, and then whoever can push has chosen who gets in.
        if Repo(self._vault).tracks(self._path):
            message = f"{self._path} is tracked by Git, so it may have come from anyone."
            raise WikiError("bad-access-file", message, "Remove it with `git rm -f`, and commit.")
        try:
            return msgspec.json.decode(data, type=self._shape)
        except (msgspec.DecodeError, UnicodeDecodeError):
            hint = "Delete it. The clients that it let in must then be connected again."
            raise WikiError("bad-access-file", f"{self._path} is damaged.", hint) from None


@dataclass(frozen=True)
class Token:
    name: str
    read_only: bool
    created: str


@dataclass
class Tokens:
    by_hash: dict[str, Token] = field(default_factory=dict)


def token_file(vault: Vault) -> AccessFile[Tokens]:
    return AccessFile(vault, "tokens.json", Tokens)
