"""Commit messages quote claims, so where a filter encrypts the files it encrypts the message too."""

from __future__ import annotations

import re
from base64 import b64decode, b64encode
from collections.abc import Collection, Sequence
from contextlib import suppress
from urllib.parse import quote, unquote

from obsidian_bridge.git.filters import Filters
from obsidian_bridge.git.repo import Repo
from obsidian_bridge.git.runner import GitError

_SEALED = re.compile(r"\nWiki-Sealed: ([A-Za-z0-9+/=]+) (\S+)")
# Every trailer but the sources gives an id or a writer, which are as open as the files' names.
_OPEN_TRAILER = re.compile(r"^Wiki-(?!Source:)[\w-]+: .*\n", re.MULTILINE)
_SUBJECT = "Change encrypted files\n\n"
_AT_ONCE = 500


def seal(filters: Filters, message: str, paths: Collection[str]) -> str:
    """The message to commit these paths with. Raises if a filter that one of them needs is missing."""
    names = filters.names(paths)
    filters.require_installed(names)
    data = message.encode(errors="replace")
    samples = {name: path for path, name in sorted(names.items()) if name != "lfs"}.values()
    cleaned = {path: filters.cleaned(path, data) for path in samples}
    hiding = {path: blob for path, blob in cleaned.items() if data.partition(b"\n")[0] not in blob}
    if not hiding or _SEALED.search(message):
        return message
    trailers = "".join(_OPEN_TRAILER.findall(message.rpartition("\n\n")[2]))
    if len(hiding) == 1:  # with several keys, the holder of one must not read about the others' files
        ((path, blob),) = hiding.items()
        trailers += f"Wiki-Sealed: {b64encode(blob).decode()} {quote(path, errors='surrogateescape')}\n"
    return _SUBJECT + trailers


def unseal(repo: Repo, messages: Sequence[str]) -> list[str]:
    """The messages as they were written. One that this clone cannot decrypt stays as it is."""
    opened = list(messages)
    sealed = [(at, found) for at, message in enumerate(messages) if (found := _SEALED.search(message))]
    for start in range(0, len(sealed), _AT_ONCE):
        batch = sealed[start : start + _AT_ONCE]
        with suppress(GitError, ValueError):
            files = [(b64decode(found[1]), unquote(found[2], errors="surrogateescape")) for _, found in batch]
            for (at, _), data in zip(batch, repo.filters.smudged(files), strict=True):
                if b"\nWiki-Op: " in data:
                    opened[at] = data.decode(errors="replace")
    return opened
