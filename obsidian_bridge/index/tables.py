"""The catalogue's SQLite file: its schema, and the rows that a page becomes."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import msgspec

from obsidian_bridge.cache.database import Database
from obsidian_bridge.pages.claims.fields import FIELDS, FIRST_FIELDS
from obsidian_bridge.pages.claims.validity import days_held, last_day_of_review
from obsidian_bridge.pages.drive_copies import is_copy
from obsidian_bridge.pages.model import Claim, Page
from obsidian_bridge.pages.names import claim_anchor, without_extension
from obsidian_bridge.pages.resolve import is_url, link_name, source_target
from obsidian_bridge.results.base import camel_case
from obsidian_bridge.vault.walk import UNSETTLED

# Raise it when the tables, `Page`, or what the parser makes of a file changes.
_VERSION = 9
# A new claim field raises it by itself.
SCHEMA_VERSION = _VERSION + 1000 * (len(FIELDS) - len(FIRST_FIELDS))
_MOST_CHANGE_BYTES = 200_000
_JSON_NAMES = {name: camel_case(name) for name in FIELDS}

_SCHEMA = """
INSERT INTO meta VALUES ('epoch', lower(hex(randomblob(8)))), ('generation', 0);
CREATE TABLE files (path TEXT PRIMARY KEY, name TEXT, signature INTEGER) WITHOUT ROWID;
CREATE INDEX files_by_name ON files (name);
CREATE TABLE pages (
    path TEXT PRIMARY KEY, id TEXT, kind TEXT, title TEXT, revision TEXT, updated TEXT,
    generated INTEGER, generation INTEGER, unsettled INTEGER, unreadable INTEGER, conflict_copy INTEGER,
    aside TEXT, number INTEGER
) WITHOUT ROWID;
CREATE INDEX pages_by_id ON pages (id);
CREATE INDEX pages_by_generation ON pages (generation);
CREATE INDEX pages_generated ON pages (path) WHERE generated;
CREATE INDEX pages_unsettled ON pages (path) WHERE unsettled;
CREATE INDEX pages_unreadable ON pages (path) WHERE unreadable;
CREATE INDEX pages_copies ON pages (path) WHERE conflict_copy;
CREATE INDEX pages_aside ON pages (path, aside) WHERE aside != '';
CREATE TABLE parsed (number INTEGER PRIMARY KEY, page BLOB, text TEXT);
CREATE TABLE removed (path TEXT PRIMARY KEY, generation INTEGER) WITHOUT ROWID;
CREATE TABLE names (path TEXT, name TEXT, PRIMARY KEY (path, name)) WITHOUT ROWID;
CREATE INDEX names_by_name ON names (name);
CREATE TABLE origins (path TEXT, origin TEXT, PRIMARY KEY (path, origin)) WITHOUT ROWID;
CREATE INDEX origins_by_origin ON origins (origin);
CREATE TABLE links (
    path TEXT, target TEXT, is_source INTEGER, name TEXT, PRIMARY KEY (path, target, is_source)
) WITHOUT ROWID;
CREATE INDEX links_by_name ON links (name);
CREATE TABLE claims (
    path TEXT, id TEXT, anchor TEXT, status TEXT, updated TEXT, line BLOB,
    place INTEGER, valid_from TEXT, last_day INTEGER, successor TEXT, last_review INTEGER
);
CREATE INDEX claims_by_path ON claims (path);
CREATE INDEX claims_by_anchor ON claims (anchor);
CREATE INDEX claims_by_status ON claims (status, updated, path, last_review);
CREATE INDEX claims_by_successor ON claims (successor) WHERE successor IS NOT NULL;
CREATE INDEX claims_by_line ON claims (line);
CREATE TABLE claims_aside (path TEXT, anchor TEXT, PRIMARY KEY (path, anchor)) WITHOUT ROWID;
CREATE INDEX claims_aside_by_anchor ON claims_aside (anchor);
"""


def name_key(name: str) -> str:
    """The form in which ids, titles, aliases and file names are compared."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def page_names(page: Page) -> set[str]:
    paths = (page.path, page.path.rpartition("/")[2])
    names = (*paths, *map(without_extension, paths), page.id, page.title, *page.aliases)
    return set(map(name_key, names))


class Tables(Database):
    SCHEMA, VERSION = _SCHEMA, SCHEMA_VERSION
    # A first index of a large vault leaves a log as large as the file, and holds the write lock for minutes.
    PRAGMAS = ("cache_size = -32000", "journal_size_limit = 16000000")
    WAIT_SECONDS = 900

    @contextmanager
    def loading(self) -> Iterator[None]:
        """For the transaction that fills new tables. Their indexes are made at its end, by sorting.

        Row by row, an index that outgrows SQLite's cache would cost a read and a write for each entry.
        """
        indexes = re.findall(r"(CREATE INDEX (\w+) ON \w+ \((?!path).*);", _SCHEMA)  # pages come by path
        for _, name in indexes:
            self.db.execute(f"DROP INDEX IF EXISTS {name}")
        yield
        for definition, _ in indexes:
            self.db.execute(definition)

    def put_file(self, path: str, signature: int) -> None:
        self.db.execute("INSERT OR REPLACE INTO files VALUES (?, ?, ?)", (path, link_name(path), signature))

    def remove_file(self, path: str, generation: int) -> bool:
        """Whether it was there."""
        self._note_claim_changes(path, [], generation)
        if self._forget_page(path):
            self.db.execute("INSERT OR REPLACE INTO removed VALUES (?, ?)", (path, generation))
        return self.db.execute("DELETE FROM files WHERE path = ?", (path,)).rowcount > 0

    def put_page(self, page: Page, generation: int) -> None:
        path, run = page.path, self.db.execute
        claims = () if page.aside else page.claims
        lines = [_claim_line(page, claim) for claim in claims]
        self._note_claim_changes(path, lines, generation)
        if not self._forget_page(path):
            run("DELETE FROM removed WHERE path = ?", (path,))
        data = msgspec.json.encode(replace(page, text=""))
        number = run("INSERT INTO parsed VALUES (NULL, ?, ?)", (data, page.text)).lastrowid
        lacks_only_data = page.plugin and any(each.code == "page-too-large" for each in page.problems)
        unreadable = not (page.readable or is_copy(page) or page.aside or lacks_only_data)
        row = (path, page.id, page.kind, page.title, page.revision, page.updated, page.generated)
        run(
            f"INSERT INTO pages VALUES (?{', ?' * 12})",
            (*row, generation, page.out_of_step, unreadable, is_copy(page), page.aside, number),
        )

        self.db.executemany("INSERT INTO names VALUES (?, ?)", [(path, name) for name in page_names(page)])
        if isinstance(origin := page.value("sourcePath"), str):
            name = link_name(origin.replace("\\", "/"))
            origins = {origin, name, str(page.value("contentHash") or origin)}
            self.db.executemany("INSERT INTO origins VALUES (?, ?)", [(path, key) for key in origins])
        self.db.executemany(
            f"INSERT INTO claims VALUES (?{', ?' * 10})",
            [
                (path, c.id, claim_anchor(c.id), c.status, c.updated, line, place, *_time_columns(c))
                for place, (c, line) in enumerate(zip(claims, lines, strict=True))
            ],
        )
        if page.aside:  # these answer to their ids, and count nowhere
            anchors = [(path, claim_anchor(claim.id)) for claim in page.claims]
            self.db.executemany("INSERT OR IGNORE INTO claims_aside VALUES (?, ?)", anchors)
        if not page.generated:
            self.db.executemany("INSERT OR IGNORE INTO links VALUES (?, ?, ?, ?)", _link_rows(page))

    def set_aside(self) -> dict[str, str]:
        """Why each page that is not knowledge is not, by path. Hidden pages included."""
        return dict(self.db.execute("SELECT path, aside FROM pages WHERE aside != ''"))

    def mark_for_reading(self, paths: list[str]) -> None:
        """The next refresh parses these again, though their files are the same."""
        rows = [(path,) for path in paths]
        self.db.executemany("UPDATE pages SET revision = '' WHERE path = ?", rows)
        self.db.executemany(f"UPDATE files SET signature = {UNSETTLED} WHERE path = ?", rows)

    def _note_claim_changes(self, path: str, lines: list[bytes], generation: int) -> None:
        """Add to what `claims.jsonl` lacks, as in a diff. With no such record, it is written anew."""
        old, new = Counter(self.column("SELECT line FROM claims WHERE path = ?", path)), Counter(lines)
        if old == new:
            return
        self.remember("claims-generation", generation)
        if (changes := self.recall("claim-changes")) is None:
            return
        changes += b"".join(b"-%b\n" % line for line in (old - new).elements())
        changes += b"".join(b"+%b\n" % line for line in (new - old).elements())
        if len(changes) > _MOST_CHANGE_BYTES:
            self.db.execute("DELETE FROM meta WHERE key = 'claim-changes'")
        else:
            self.remember("claim-changes", changes)

    def _forget_page(self, path: str) -> bool:
        number = self.value("SELECT number FROM pages WHERE path = ?", path)
        if number is not None:
            self.db.execute("DELETE FROM parsed WHERE number = ?", (number,))
            for table in ("pages", "names", "origins", "links", "claims", "claims_aside"):
                self.db.execute(f"DELETE FROM {table} WHERE path = ?", (path,))
        return number is not None


def _claim_line(page: Page, claim: Claim) -> bytes:
    place = {"id": claim.id, "pageId": page.id, "pagePath": page.path, "pageTitle": page.title}
    values = {
        _JSON_NAMES[name]: value
        for name, value in claim.values().items()
        if value is not None or name in FIRST_FIELDS
    }
    return msgspec.json.encode(place | values)


def _time_columns(claim: Claim) -> tuple[str | None, int, str | None, int]:
    return claim.valid_from, days_held(claim).last, claim.superseded_by, last_day_of_review(claim)


def _link_rows(page: Page) -> Iterator[tuple[str, str, bool, str]]:
    for target in {link.target for link in page.links if link.target}:
        yield page.path, target, False, link_name(target)
    for source in {*page.source_ids, *(source for claim in page.claims for source in claim.sources)}:
        if not is_url(source):
            yield page.path, source, True, link_name(source_target(source))
