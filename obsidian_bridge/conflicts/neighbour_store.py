"""The SQLite file in which live claims are looked up by their words, and how it follows the catalogue.

It also holds the queue, so that a claim and all that was found about it come and go together.
"""

from __future__ import annotations

import os
import re
import sqlite3
import time
from array import array
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import msgspec

from obsidian_bridge.cache.database import Database
from obsidian_bridge.conflicts.subjects import names_of
from obsidian_bridge.index.catalogue import Catalogue, Stamp
from obsidian_bridge.index.sections import FORMAT
from obsidian_bridge.models.embeddings.local import LocalModel
from obsidian_bridge.pages.model import Claim, Page
from obsidian_bridge.results.progress import Progress, track
from obsidian_bridge.text.terms import terms_of

_SCHEMA = """
CREATE TABLE pending (path TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE claims (
    number INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT, id TEXT, title TEXT, text TEXT,
    words BLOB, tokens BLOB, vector BLOB, latin INTEGER, frame BLOB, updated TEXT, generation INTEGER
);
CREATE INDEX claims_by_path ON claims (path);
CREATE TABLE uses (key INTEGER PRIMARY KEY, claims INTEGER);
CREATE VIRTUAL TABLE filed USING fts5(keys, content='', detail=none, columnsize=0);

-- Urgency 2: the claim is new; 1: it has lost a neighbour, or the rules have changed; 0: the backlog.
CREATE TABLE waiting (number INTEGER PRIMARY KEY, urgency INTEGER);
CREATE INDEX waiting_urgent ON waiting (urgency) WHERE urgency > 0;
CREATE TABLE nearest (
    number INTEGER, other INTEGER, nearness REAL, rank INTEGER, PRIMARY KEY (number, other)
) WITHOUT ROWID;
CREATE INDEX nearest_by_other ON nearest (other);
CREATE TABLE cases (
    number INTEGER, other INTEGER, exact TEXT, score REAL, reason TEXT, question TEXT, name TEXT, heard TEXT,
    PRIMARY KEY (number, other)
) WITHOUT ROWID;
CREATE INDEX cases_by_question ON cases (question);
CREATE INDEX cases_found ON cases (number) WHERE exact IS NOT NULL OR heard != 'compatible';
CREATE INDEX cases_unheard ON cases (name, question, heard) WHERE heard IS NULL AND question != '';
CREATE TABLE verdicts (question TEXT PRIMARY KEY, verdict TEXT, score REAL, reason TEXT) WITHOUT ROWID;
"""
_BATCH = 2000  # claims to a transaction, so that a build resumes
_READ_CHARACTERS = 600  # of a longer claim, the rest says little about its topic
_LATIN_LETTER, _OTHER_LETTER = re.compile(r"[a-zA-Z]"), re.compile(r"[^\W\d\x00-\u024f\u1e00-\u1eff]")
_NUMBER = re.compile(r"\d+")
_SIDES = (("<=", "DESC"), (">", "ASC"))
_ALL_CLAIMS = -1 << 40  # the key in `uses` that every claim has


class LiveClaim(NamedTuple):
    path: str
    id: str
    title: str  # its page's
    text: str


# What else the exact rules read of a claim: the names of its page, and the two ends of its period.
Frame = tuple[tuple[str, ...], str | None, str | None]


class _Filing(NamedTuple):
    claim: LiveClaim
    frame: bytes


class Profile(NamedTuple):
    """What nearness is computed from. The page's title counts as a part of the claim."""

    claim: LiveClaim
    words: Sequence[int]  # hashed terms
    tokens: Sequence[int]  # the model's; none if there is no model, or it cannot read this script
    vector: bytes  # a byte a dimension; empty without tokens
    latin: bool


def is_live(claim: Claim) -> bool:
    return claim.status != "stale" and not claim.superseded_by


def profiles_of(claims: Sequence[LiveClaim], model: LocalModel | None) -> list[Profile]:
    texts = [f"{claim.title[:100]}: {claim.text[:_READ_CHARACTERS]}" for claim in claims]
    latin = [_is_latin(claim.text) for claim in claims]
    meanings: list[tuple[Sequence[int], bytes]] = [((), b"")] * len(claims)
    if model and claims:
        from obsidian_bridge.conflicts.nearness import meanings_of

        meanings = meanings_of(texts, latin, model)
    return [
        Profile(claim, sorted(set(map(_hash, terms_of(text).split()))), *meaning, is_latin)
        for claim, text, meaning, is_latin in zip(claims, texts, meanings, latin, strict=True)
    ]


def wording_key(claim: LiveClaim) -> int:
    """Shared by claims that differ only in numbers, so that they meet however common their words are."""
    return _hash(_NUMBER.sub("", f"={claim.title} {claim.text}".casefold()))


def token_key(token: int) -> int:
    """Words and tokens are counted in one table."""
    return -1 - token


class NeighbourStore(Database):
    """Hidden pages included. A claim keeps its number while its `LiveClaim` and its `Frame` stay the same."""

    SCHEMA = _SCHEMA
    VERSION = 2  # raise it when the tables, a `Profile` or the meaning of nearness changes

    def __init__(self, folder: Path, model: LocalModel | None) -> None:
        """Each model has a file of its own, so the vectors of two never meet."""
        name = _hash(f"{self.VERSION} {FORMAT} {model and model.identity}")
        super().__init__(lambda: folder / f"neighbours-{name:08x}.sqlite")

    def catch_up(
        self,
        catalogue: Catalogue,
        model: LocalModel | None,
        progress: Progress,
        *,
        first: Collection[str] = (),
        deadline: float | None = None,
    ) -> bool:
        """False if a `time.monotonic` deadline cut it short. The pages named `first` are always done."""
        self._note_changes(catalogue)
        pending = sorted(self.column("SELECT path FROM pending"), key=lambda path: path not in first)
        paths = track(pending, "Filing claims", progress) if pending else iter(())
        while self._take_pages(paths, catalogue, model):
            if deadline is not None and time.monotonic() > deadline:
                return False
        return True

    # Looking up

    def size(self) -> int:
        return self.uses([_ALL_CLAIMS]).get(_ALL_CLAIMS, 0)

    def uses(self, keys: Iterable[int]) -> dict[int, int]:
        """How many claims have each word or token."""
        return dict(self._among("SELECT key, claims FROM uses WHERE key", keys))

    def holding(self, keys: Iterable[int], around: int, limit: int) -> list[int]:
        """Claims filed under all the keys. If there are too many, those filed nearest to a number."""
        query = "SELECT rowid FROM filed WHERE filed MATCH ? AND rowid {} ? ORDER BY rowid {} LIMIT ?"
        return self._around(query, " ".join(map(str, keys)), around, limit)

    def on_page(self, path: str, around: int, limit: int) -> list[int]:
        query = "SELECT number FROM claims WHERE path = ? AND number {} ? ORDER BY number {} LIMIT ?"
        return self._around(query, path, around, limit)

    def vectors(self, around: int, limit: int) -> list[tuple[int, bytes, bool]]:
        """Number, vector and script of up to `limit` claims on each side of a number."""
        query = "SELECT number, vector, latin FROM claims WHERE number {} ? ORDER BY number {} LIMIT ?"
        sides = (self.db.execute(query.format(*side), (around, limit)) for side in _SIDES)
        return [row for row in chain(*sides) if row[1]]

    def profiles(self, numbers: Iterable[int]) -> dict[int, Profile]:
        return {
            row[0]: Profile(LiveClaim(*row[1:5]), array("I", row[5]), array("i", row[6]), row[7], row[8])
            for row in self._among("SELECT * FROM claims WHERE number", numbers)
        }

    def number_of(self, claim: LiveClaim) -> int | None:
        query = "SELECT number FROM claims WHERE path = ? AND id = ? AND title = ? AND text = ?"
        return next(iter(self.column(query, *claim)), None)

    def last_number(self) -> int:
        return int(self.column("SELECT coalesce(max(number), 0) FROM claims")[0])

    def claims(self) -> dict[int, LiveClaim]:
        rows = self.db.execute("SELECT number, path, id, title, text FROM claims")
        return {row[0]: LiveClaim(*row[1:]) for row in rows}

    def framed(self, numbers: Iterable[int]) -> Iterator[tuple[int, LiveClaim, Frame]]:
        for row in self._among(
            "SELECT number, path, id, title, text, frame FROM claims WHERE number", numbers
        ):
            yield row[0], LiveClaim(*row[1:5]), msgspec.json.decode(row[5], type=Frame)

    def still_filed(self, numbers: Iterable[int]) -> set[int]:
        return {number for (number,) in self._among("SELECT number FROM claims WHERE number", numbers)}

    # The queue

    def revision(self) -> bytes | None:
        revision: bytes | None = self.recall("revision")
        return revision

    def revise(self) -> None:
        """No counter, which a new file would repeat."""
        self.remember("revision", os.urandom(8))

    def follow_rules(self, checksum: int) -> None:
        """Under other rules every claim waits again. Its findings stand until its turn."""
        if self.recall("rules") != checksum:
            with self.transaction():
                self.db.execute("INSERT OR IGNORE INTO waiting SELECT DISTINCT number, 1 FROM nearest")
                self.remember("rules", checksum)

    # Following the catalogue

    def _note_changes(self, catalogue: Catalogue) -> None:
        if self._stamp() == catalogue.stamp:
            return
        with self.transaction():
            changes = catalogue.changes_since(self._stamp())
            gone = self.column("SELECT path FROM claims") if changes.from_scratch else changes.removed
            if changes.from_scratch:  # its generations start again
                self.db.execute("UPDATE claims SET generation = 0")
            paths = [(path,) for path in (*changes.changed, *gone)]
            self.db.executemany("INSERT OR IGNORE INTO pending VALUES (?)", paths)
            self.remember("epoch", changes.stamp.epoch)
            self.remember("generation", changes.stamp.generation)

    def _stamp(self) -> Stamp:
        return Stamp(self.recall("epoch"), self.recall("generation"))

    def _take_pages(self, paths: Iterator[str], catalogue: Catalogue, model: LocalModel | None) -> bool:
        """Files a batch. Pages are read under the lock, so a slower process cannot store an older reading."""
        new: dict[_Filing, tuple[str, int]] = {}  # each with its date and its page's generation
        gone: list[int] = []
        with self.transaction():
            for path in paths:
                if not self.db.execute("DELETE FROM pending WHERE path = ?", (path,)).rowcount:
                    continue
                page = catalogue.page(path, text=False, everything=True)
                now = _filings(page) if page and page.is_knowledge else {}
                query = "SELECT number, id, title, text, frame FROM claims WHERE path = ?"
                rows = self.db.execute(query, (path,))
                before = {_Filing(LiveClaim(path, *row[1:4]), row[4]): row[0] for row in rows}
                generation = catalogue.generation_of(path) if now else 0
                new |= {filing: (day, generation) for filing, day in now.items() if filing not in before}
                gone += [number for filing, number in before.items() if filing not in now]
                if len(new) >= _BATCH:
                    break
            if new or gone:
                self._remove(self.profiles(gone))
                self._add(new, model)
                self.revise()
        return len(new) >= _BATCH

    def _add(self, new: dict[_Filing, tuple[str, int]], model: LocalModel | None) -> None:
        profiles, filed = profiles_of([filing.claim for filing in new], model), []
        for profile, (filing, when) in zip(profiles, new.items(), strict=True):
            blobs = array("I", profile.words), array("i", profile.tokens), profile.vector
            row = (*profile.claim, *blobs, profile.latin, filing.frame, *when)
            number = self.db.execute(f"INSERT INTO claims VALUES (NULL{', ?' * 11})", row).lastrowid
            filed.append((number, _filing_keys(profile)))
        self.db.executemany("INSERT INTO filed (rowid, keys) VALUES (?, ?)", filed)
        self.db.executemany("INSERT INTO waiting VALUES (?, 2)", [(number,) for number, _ in filed])
        self._count(profiles, 1)

    def _remove(self, profiles: dict[int, Profile]) -> None:
        filed = [(number, _filing_keys(profile)) for number, profile in profiles.items()]
        self.db.executemany("INSERT INTO filed (filed, rowid, keys) VALUES ('delete', ?, ?)", filed)
        for statement in (
            "INSERT OR IGNORE INTO waiting SELECT number, 1 FROM nearest WHERE other = ?1",
            "DELETE FROM cases WHERE other = ?1 AND number IN (SELECT number FROM nearest WHERE other = ?1)",
            "DELETE FROM nearest WHERE other = ?1",
            *(
                f"DELETE FROM {table} WHERE number = ?1"
                for table in ("claims", "nearest", "cases", "waiting")
            ),
        ):
            self.db.executemany(statement, [(number,) for number in profiles])
        self._count(profiles.values(), -1)

    def _count(self, profiles: Collection[Profile], sign: int) -> None:
        counts = Counter(chain.from_iterable(profile.words for profile in profiles))
        tokens = Counter(chain.from_iterable(profile.tokens for profile in profiles))
        counts.update({token_key(token): count for token, count in tokens.items()})
        counts[_ALL_CLAIMS] = len(profiles)
        self.db.executemany(
            "INSERT INTO uses VALUES (?, ?) ON CONFLICT DO UPDATE SET claims = claims + excluded.claims",
            sorted((key, sign * count) for key, count in counts.items() if count),
        )

    def _around(self, query: str, match: str, around: int, limit: int) -> list[int]:
        found = [n for side in _SIDES for n in self.column(query.format(*side), match, around, limit)]
        return sorted(found, key=lambda number: abs(number - around))[:limit]

    def _among(self, query: str, values: Iterable[int]) -> sqlite3.Cursor:
        return self.db.execute(f"{query} IN (SELECT value FROM json_each(?))", (str(list(values)),))


def _filings(page: Page) -> dict[_Filing, str]:
    """Its live claims, each with its date."""
    names, filings = names_of(page) if page.claims else (), {}
    for claim in filter(is_live, page.claims):
        frame = msgspec.json.encode((names, claim.valid_from, claim.valid_until))
        filings[_Filing(LiveClaim(page.path, claim.id, page.title, claim.text), frame)] = claim.updated or ""
    return filings


def _filing_keys(profile: Profile) -> str:
    return " ".join(map(str, (*profile.words, wording_key(profile.claim))))


def _hash(text: str) -> int:
    return crc32(text.encode(errors="replace"))


def _is_latin(text: str) -> bool:
    """A Chinese character says as much as several letters, and Chinese text borrows English words."""
    return text.isascii() or len(_LATIN_LETTER.findall(text)) > 6 * len(_OTHER_LETTER.findall(text))
