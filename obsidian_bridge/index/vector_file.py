"""The SQLite file that holds one model's vectors, and how far it has followed the catalogue.

Nothing here needs numpy or the model, so asking whether there is work costs next to nothing.
"""

from __future__ import annotations

import os

from obsidian_bridge.cache.database import Database
from obsidian_bridge.errors import WikiError
from obsidian_bridge.index.catalogue import Stamp
from obsidian_bridge.index.index import Index
from obsidian_bridge.index.sections import FORMAT, hash_of

_SCHEMA = """
CREATE TABLE pending (path TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE sections (number INTEGER PRIMARY KEY AUTOINCREMENT, key INTEGER UNIQUE, path TEXT, signs BLOB);
CREATE INDEX sections_by_path ON sections (path);
CREATE TABLE vectors (number INTEGER PRIMARY KEY, hashes BLOB, vectors BLOB);
CREATE TABLE tokens (number INTEGER PRIMARY KEY, ends BLOB, tokens BLOB);
CREATE TRIGGER vectors_follow AFTER DELETE ON sections BEGIN
    DELETE FROM vectors WHERE number = old.number;
    DELETE FROM tokens WHERE number = old.number;
END;
CREATE TABLE IF NOT EXISTS bought (hash INTEGER PRIMARY KEY, vector BLOB);
"""


class VectorFile(Database):
    """Each model has a file of its own, so the vectors of two never meet."""

    SCHEMA, VERSION = _SCHEMA, 2
    KEPT = ("bought",)  # what a hosted provider was paid for
    PRAGMAS = ("page_size = 16384", "cache_size = -16000")  # the default cache would hold only 128 such pages

    def __init__(self, index: Index, identity: str, scope: str) -> None:
        """`scope` names the pages that are left out; when it changes, every page is looked at again."""
        self._index = index
        self._name = f"vectors-{hash_of(identity) % 16**12:012x}.sqlite"
        self._scope = f"{FORMAT} {scope}"
        super().__init__(lambda: index.cache_dir / self._name)

    def note_changes(self) -> None:
        """Drop the vectors of pages that changed, and list those pages as pending."""
        catalogue = self._index.catalogue
        if self._stamp() == catalogue.stamp:
            return
        with self.transaction():
            changes = catalogue.changes_since(self._stamp())
            if changes.from_scratch:
                self.db.execute("DELETE FROM sections")
                self.db.execute("DELETE FROM pending")
                self.remember("build", os.urandom(8).hex())
            left_out = {*catalogue.generated_paths(), *catalogue.set_aside()}
            gone = [(path,) for path in (*changes.changed, *changes.removed)]
            self.db.executemany("DELETE FROM sections WHERE path = ?", gone)
            self.db.executemany("DELETE FROM pending WHERE path = ?", gone)
            self.db.executemany(
                "INSERT INTO pending VALUES (?)", [(p,) for p in changes.changed if p not in left_out]
            )
            self.remember("scope", self._scope)
            self.remember("epoch", changes.stamp.epoch)
            self.remember("generation", changes.stamp.generation)

    def check_width(self, width: int) -> None:
        """A server can put another model behind the same name, which shows only in the vectors' length."""
        known = self.recall("width")
        if known is None:
            self.remember("width", width)
        elif known != width:
            raise WikiError(
                "model-changed",
                f"The provider now gives vectors of {width} numbers, where it gave {known}.",
                f"Delete {self._index.cache_dir / self._name} to embed the pages again.",
            )

    def has_pending(self) -> bool:
        return self.value("SELECT 1 FROM pending") is not None

    def pending(self) -> list[str]:
        return self.column("SELECT path FROM pending")

    def _stamp(self) -> Stamp | None:
        if self.recall("scope") != self._scope:
            return None
        return Stamp(self.recall("epoch"), self.recall("generation"))
