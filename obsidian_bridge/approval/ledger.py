"""A cache of what the person's commits did to claims, so that an agent's write need not read the history.

It takes in only the commits made since its last use. It holds each wording that the person withdrew,
each change that they rejected, and the ids of the claims that they may have ruled on; the history has
the last word on those.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass
from typing import Any

from obsidian_bridge.approval.resemblance import wording
from obsidian_bridge.approval.rulings import ask_in_full, is_persons
from obsidian_bridge.cache.database import Database
from obsidian_bridge.history.commits import Commit, read_commits
from obsidian_bridge.history.log import growing_batches
from obsidian_bridge.history.reader import PAGES_AT_ONCE, HistoryReader
from obsidian_bridge.history.store import shallow_commits
from obsidian_bridge.pages.blocks import CLAIMS
from obsidian_bridge.pages.claims.bullets import read_line
from obsidian_bridge.pages.claims.diff import ClaimChange, diff_claims
from obsidian_bridge.pages.model import Claim
from obsidian_bridge.pages.names import claim_anchor
from obsidian_bridge.session.context import Context
from obsidian_bridge.vault.walk import is_listed_page

_CLAIM_TRAILER = re.compile(r"\nWiki-Claim: (.+)")
_REJECTED_TRAILER = re.compile(r"\nWiki-Rejected: (.+)")
# Where a page can have claims: its frontmatter, and its block.
_CLAIM_PARTS = re.compile(rb"\A\W*?---.*?\n---|wiki:claims:start.*wiki:claims:end", re.S | re.I)
_START, _END = (f"<!-- {CLAIMS}:{edge} -->".encode() for edge in ("start", "end"))
_MOST_CANDIDATES = 50


@dataclass(frozen=True)
class Withdrawn:
    """A wording that the person took out of the wiki's beliefs."""

    text: str
    claim_id: str
    path: str
    how: str  # `removed`, `reworded` or `retired`
    day: str


def withdrawals(changes: Iterable[ClaimChange], path: str, day: str) -> Iterator[Withdrawn]:
    for change in changes:
        old, new = change.before, change.after
        if old and not new:
            yield Withdrawn(old.text, old.id, path, "removed", day)
        elif old and new and old.text != new.text:
            yield Withdrawn(old.text, new.id, path, "reworded", day)
        elif old and new and new.status == "stale" != old.status:
            yield Withdrawn(old.text, new.id, path, "retired", day)


class Ledger(Database):
    VERSION = 2
    SCHEMA = """
    CREATE TABLE touched (anchor TEXT PRIMARY KEY) WITHOUT ROWID;
    CREATE TABLE rejected (fingerprint TEXT, day TEXT, PRIMARY KEY (fingerprint, day)) WITHOUT ROWID;
    CREATE TABLE withdrawn (text TEXT, claim_id TEXT, path TEXT, how TEXT, day TEXT, size INTEGER);
    CREATE TABLE words (word TEXT, withdrawn INTEGER, PRIMARY KEY (word, withdrawn)) WITHOUT ROWID;
    """

    def __init__(self, ctx: Context) -> None:
        super().__init__(lambda: ctx.index.cache_dir / "rulings.sqlite")
        self._ctx = ctx

    def catch_up(self) -> None:
        self.close_if_replaced()
        self.healing(self._catch_up)

    def may_have_ruling(self, claim_id: str) -> bool:
        return bool(self._rows("SELECT 1 FROM touched WHERE anchor = ?", [claim_anchor(claim_id)]))

    def rejected_on(self, fingerprint: str) -> str | None:
        """The last day on which the person rejected a proposal with these effects."""
        rows = self._rows("SELECT day FROM rejected WHERE fingerprint = ?", [fingerprint])
        return max((day for (day,) in rows), default=None)

    def withdrawn_like(self, text: str) -> list[Withdrawn]:
        """Those that have the most words in common with the text, and of equals the latest first."""
        words = _words(text)
        rows = self._rows(
            "SELECT text, claim_id, path, how, day FROM withdrawn JOIN ("
            " SELECT withdrawn AS number, count(*) AS shared FROM words"
            f" WHERE word IN ({','.join('?' * len(words))})"
            " GROUP BY withdrawn) ON withdrawn.rowid = number WHERE 4 * shared >= size + ?"
            " ORDER BY 1.0 * shared / (size + ?) DESC, day DESC LIMIT ?",
            (*words, len(words), len(words), _MOST_CANDIDATES),
        )
        return [Withdrawn(*row) for row in rows]

    def _rows(self, query: str, arguments: Sequence[object]) -> list[Any]:
        def rows() -> list[Any]:
            if self.recall("head") is None:  # it was damaged, and is new
                self._catch_up()
            return self.db.execute(query, arguments).fetchall()

        return self.healing(rows)

    def _passes_own_commit(self, known: str | None) -> bool:
        """Take in an agent's last write, if that is all that is new. It holds no ruling."""
        repo = self._ctx.repo
        if not (own := repo.own_commit) or (own.parent, own.id) != (known, repo.head()):
            return False
        author, committer = own.author, f"{own.committer.name} <{own.committer.email}>"
        if is_persons(Commit(own.id, [own.parent], 0, "", author.name, author.email, committer, own.message)):
            return False
        self.remember("head", own.id)
        return True

    def _catch_up(self) -> None:
        ctx = self._ctx
        # Fetching a shallow clone's past, or unlocking an encrypted one, shows more of the same commits.
        view = ascii((shallow_commits(ctx), ctx.repo.filters.installed()))
        known = self.recall("head") if self.recall("view") == view else None
        if known == ctx.repo.head() or self._passes_own_commit(known):
            return
        commits = read_commits(ctx.repo, "HEAD", known)
        if known and not any(known in commit.parents for commit in commits):  # the branch was reset
            known, commits = None, read_commits(ctx.repo, "HEAD", None)
        if not commits:
            return
        persons = list(filter(is_persons, commits))
        touched = {found for commit in persons for found in _CLAIM_TRAILER.findall(commit.message)}
        rejected = [(found, c.date[:10]) for c in persons for found in _REJECTED_TRAILER.findall(c.message)]
        withdrawn: list[Withdrawn] = []
        if unread := [c for c in persons if c.op == "git" or _CLAIM_TRAILER.search(c.message)]:
            for commit, path, changes in ask_in_full(
                ctx, lambda reader: list(_claim_changes(reader, unread))
            ):
                touched.update(change.after.id for change in changes if change.after)
                withdrawn += withdrawals(changes, path, commit.date[:10])
        with self.transaction():
            for table in () if known else ("touched", "rejected", "withdrawn", "words"):
                self.db.execute(f"DELETE FROM {table}")
            self.db.executemany("INSERT OR IGNORE INTO touched VALUES (?)", zip(map(claim_anchor, touched)))
            self.db.executemany("INSERT OR IGNORE INTO rejected VALUES (?, ?)", rejected)
            for each in withdrawn:
                words = _words(each.text)
                row = self.db.execute(
                    "INSERT INTO withdrawn VALUES (?,?,?,?,?,?)", (*astuple(each), len(words))
                )
                self.db.executemany("INSERT INTO words VALUES (?, ?)", ((w, row.lastrowid) for w in words))
            self.remember("head", commits[0].id)
            self.remember("view", view)


def current_ledger(ctx: Context) -> Ledger:
    ledger = ctx.part(Ledger)
    ledger.catch_up()
    return ledger


def _words(text: str) -> set[str]:
    return set(wording(text).words[:500]) or {" ".join(text.split())}


def _claim_changes(
    reader: HistoryReader, commits: list[Commit]
) -> Iterator[tuple[Commit, str, list[ClaimChange]]]:
    versions = reader.versions
    file_changes = (
        each
        for commit, listed in reader.log.with_file_changes(c for c in commits if c.id in reader.log.position)
        for each in listed
        # A new page withdraws nothing, and our own commits name its claims.
        if is_listed_page(each.path) and (each.before or commit.op == "git")
    )
    for batch in growing_batches(file_changes, PAGES_AT_ONCE):
        versions.fetch(file for each in batch for file in each.files)
        for each in batch:
            commit = reader.log[each.commit]
            old, new = (versions.data(file) if file else b"" for file in (each.before, each.after))
            if not _may_change_claims(old, new):
                continue
            if not (changes := _changed_bullets(old, new)):
                before = versions.believed(commit.parents[0], each.before).claims if each.before else ()
                changes = diff_claims(
                    before, versions.believed(commit.id, each.after).claims if each.after else ()
                )
            yield commit, each.path, changes


def _may_change_claims(old: bytes, new: bytes) -> bool:
    """From the bytes, since most of what a person commits is prose."""
    if b"claims" not in old.lower() and b"wiki:claims" not in new.lower():
        return False
    return _CLAIM_PARTS.findall(old) != _CLAIM_PARTS.findall(new)


def _changed_bullets(old: bytes, new: bytes) -> list[ClaimChange] | None:
    """The usual edit, read from the lines that differ at a tenth of a parse's cost. None for any other."""
    blocks = [data.partition(_START)[2].partition(_END) for data in (old, new)]
    if not all(end for _, end, _ in blocks):
        return None
    olds, news = (set(block.decode(errors="replace").splitlines()) for block, _, _ in blocks)
    versions: tuple[list[Claim], list[Claim]] = [], []
    for claims, lines in zip(versions, (olds - news, news - olds), strict=True):
        for text in sorted(lines):
            line = read_line(text[2:], ()) if text.startswith("- ") else None
            if not (line and line.anchor and line.has_fields and "text" in line.values):
                return None
            claims.append(line.applied_to(Claim(line.anchor, "")))
    return diff_claims(*versions)
