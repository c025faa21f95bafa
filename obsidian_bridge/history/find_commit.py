"""Finds the commit that an id, a name or a time stands for."""

from __future__ import annotations

import re
from collections.abc import Callable

from obsidian_bridge.errors import NotFoundError, UsageError
from obsidian_bridge.history.commits import Commit
from obsidian_bridge.history.reader import HistoryReader
from obsidian_bridge.text.periods import Period, read_period

# Less than Git reads: `:/words` would search the messages of commits that an agent may not see.
_REVISION = re.compile(r"[\w@][\w./~^-]{0,200}")
_ID = re.compile(r"[0-9a-fA-F]{7,64}")


def find_commit(reader: HistoryReader, name: str) -> Commit:
    if commit := _named(reader, name.strip()):
        return commit
    raise _no_commit(name)


def commit_at_end(reader: HistoryReader, when: str) -> Commit | None:
    """The commit itself, or the last one by the end of that time. None if there was none yet."""
    moment = _read(reader, when)
    return _last_before(reader, moment.end) if isinstance(moment, Period) else moment


def commit_at_start(reader: HistoryReader, when: str) -> Commit | None:
    """The commit itself, or the last one before that time began."""
    moment = _read(reader, when)
    return _last_before(reader, moment.start) if isinstance(moment, Period) else moment


def is_since(reader: HistoryReader, when: str) -> Callable[[Commit], bool]:
    """A test for the commits from the start of that time on, or after that commit."""
    moment = _read(reader, when)
    if isinstance(moment, Period):
        return lambda commit: commit.time >= moment.start
    earlier = reader.log.ancestors(moment)
    return lambda commit: commit.id not in earlier


def _read(reader: HistoryReader, when: str) -> Commit | Period:
    when = when.strip()
    if _ID.fullmatch(when) and (commit := _named(reader, when)):
        return commit
    if moment := read_period(when, reader.ctx.now()) or _named(reader, when):
        return moment
    if _ID.fullmatch(when):
        raise _no_commit(when)
    raise UsageError(
        "invalid-date",
        f"`{when[:80]}` is neither a date nor a commit.",
        "Write it like 2026-04-01, `March 2026`, `yesterday` or `2 weeks ago`, or give a commit's id.",
    )


def _named(reader: HistoryReader, name: str) -> Commit | None:
    if not _REVISION.fullmatch(name):
        return None
    found = reader.ctx.repo.attempt("rev-parse", "--verify", f"{name}^{{commit}}")
    if "is ambiguous" in found.errors and found.status:
        raise UsageError("ambiguous", f"Several commits begin with `{name}`.", "Give more of its id.")
    commit = found.output.decode().strip()
    if found.status == 0 and commit not in reader.log.position:
        raise NotFoundError(
            f"The commit `{name}` is not part of this branch.", "Run `sync`, or merge it first."
        )
    return reader.log[commit] if found.status == 0 else None


def _last_before(reader: HistoryReader, time: float) -> Commit | None:
    return next((commit for commit in reader.log.commits if commit.time < time), None)


def _no_commit(name: str) -> NotFoundError:
    return NotFoundError(f"There is no commit `{name[:80]}`.", "`history` lists the commits.")
