"""The SQLite catalogue: every page as last parsed, so that no command parses an unchanged file.

Each batch of changes raises the generation. Other stores remember the `Stamp` that they have
reached and ask for `changes_since` it. Queries leave out the pages that the policy hides, unless
they are asked for `everything`, as a store shared with the owner must.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

import msgspec

from obsidian_bridge.index import haste
from obsidian_bridge.index.tables import Tables, name_key
from obsidian_bridge.pages.model import Claim, Kind, Page
from obsidian_bridge.pages.names import claim_anchor
from obsidian_bridge.pages.resolve import Resolver, link_name

_ROW = "SELECT path, id, kind, title, revision, updated, generated FROM pages"
_decode_page = msgspec.json.Decoder(Page).decode


@dataclass(frozen=True, slots=True)
class Stamp:
    epoch: str  # new with every rebuild, after which generations cannot be compared
    generation: int


@dataclass(frozen=True, slots=True)
class Changes:
    stamp: Stamp
    from_scratch: bool  # drop everything first; `changed` is then every page
    changed: list[str]
    removed: list[str]


@dataclass(frozen=True, slots=True)
class PageRow:
    path: str
    id: str
    kind: Kind
    title: str
    revision: str
    updated: str | None
    generated: bool


@dataclass(frozen=True, slots=True)
class PlacedClaim:
    path: str
    page_id: str
    page_title: str
    claim: Claim

    @classmethod
    def on(cls, page: Page, claim: Claim) -> PlacedClaim:
        return cls(page.path, page.id, page.title, claim)


class Catalogue(Tables):
    def __init__(
        self, locate: Callable[[], Path], hides: Callable[[str], bool], hides_any: Callable[[], bool]
    ) -> None:
        super().__init__(locate)
        self._hides = hides
        self._hides_any = hides_any
        self.resolver = Resolver(self.files_named, self.paths_with_id)

    def impatient(self) -> AbstractContextManager[None]:
        return haste.impatient(self.db)

    # Following the catalogue

    @property
    def stamp(self) -> Stamp:
        return Stamp(self.recall("epoch"), self.recall("generation"))

    @property
    def claims_stamp(self) -> Stamp:
        """That of the last change to any claim."""
        return Stamp(self.recall("epoch"), self.recall("claims-generation") or 0)

    def changes_since(self, reached: Stamp | None) -> Changes:
        """Hidden and generated pages included. The stamp is read first, so a change is never missed."""
        now = self.stamp
        if reached == now:
            return Changes(now, False, [], [])
        if reached is None or reached.epoch != now.epoch or reached.generation > now.generation:
            return Changes(now, True, self.column("SELECT path FROM pages"), [])
        changed = self.column("SELECT path FROM pages WHERE generation > ?", reached.generation)
        removed = self.column("SELECT path FROM removed WHERE generation > ?", reached.generation)
        return Changes(now, False, changed, removed)

    # Pages

    def page(self, path: str, *, text: bool = True, everything: bool = False) -> Page | None:
        return next(self.pages([path], text=text, everything=everything), None)

    def pages(
        self, paths: Iterable[str] | None = None, *, text: bool = False, everything: bool = False
    ) -> Iterator[Page]:
        """Those of `paths` that exist, or all pages by path. `Page.text` is empty unless asked for."""
        query = (
            f"SELECT page, {'text' if text else 'NULL'} FROM pages JOIN parsed USING (number) WHERE path = ?"
        )
        for path in self.column("SELECT path FROM pages") if paths is None else paths:
            if (everything or not self._hides(path)) and (row := self.db.execute(query, (path,)).fetchone()):
                page = _decode_page(row[0])
                if text:  # nobody has seen the page yet, and `replace` would cost half as much as decoding it
                    object.__setattr__(page, "text", row[1])
                yield page

    def row(self, path: str) -> PageRow | None:
        return next(iter(self._rows(f"{_ROW} WHERE path = ?", path)), None)

    def rows(self) -> list[PageRow]:
        return self._rows(_ROW)

    def revision(self, path: str) -> str | None:
        revision: str | None = self.value("SELECT revision FROM pages WHERE path = ?", path)
        return revision

    def generation_of(self, path: str) -> int:
        """In which the page last changed; 0 if there is none."""
        return int(self.value("SELECT generation FROM pages WHERE path = ?", path) or 0)

    def page_counts(self) -> dict[str, int]:
        """Pages by kind, of those that are knowledge."""
        return self._tally("kind", "pages WHERE NOT generated AND aside = ''")

    def paths_with_id(self, page_id: str) -> list[str]:
        return self.column("SELECT path FROM pages WHERE id = ?", page_id)

    def paths_named(self, name: str) -> list[str]:
        """Pages whose id, title, alias, path or file name is `name`, ignoring case."""
        return self._visible("SELECT path FROM names WHERE name = ?", name_key(name))

    def paths_imported_from(self, origin: str) -> list[str]:
        """`origin` is a page's `sourcePath`, the `link_name` of that, or its `contentHash`."""
        return self._visible("SELECT path FROM origins WHERE origin = ?", origin)

    def generated_paths(self) -> list[str]:
        return self.column("SELECT path FROM pages WHERE generated")

    def unreadable_paths(self) -> list[str]:
        return self._visible("SELECT path FROM pages WHERE unreadable")

    def conflict_copies(self) -> list[str]:
        return self._visible("SELECT path FROM pages WHERE conflict_copy AND aside = ''")

    def paths_extending(self, stem: str) -> list[str]:
        """Pages whose path goes on from `stem` with a space, a dash or another mark that sorts before `.`."""
        return self.column("SELECT path FROM pages WHERE path > ? AND path < ?", stem, f"{stem}.")

    def unsettled_paths(self) -> list[str]:
        """Pages whose claims block is missing or differs from the frontmatter."""
        return self.column("SELECT path FROM pages WHERE unsettled")

    def latest_unsettled_paths(self, most: int) -> list[str]:
        """So that pages which only lack their block do not crowd out one that was just edited."""
        query = (
            "SELECT path FROM pages INDEXED BY pages_unsettled WHERE unsettled ORDER BY generation DESC, path"
        )
        return self.column(f"{query} LIMIT ?", most)

    # Claims

    def claims(self) -> Iterator[PlacedClaim]:
        for page in self.pages(self.column("SELECT DISTINCT path FROM claims")):
            yield from (PlacedClaim.on(page, claim) for claim in page.claims)

    def paths_with_claim(self, claim_id: str) -> list[str]:
        """By the claim's id or its block anchor. An archived copy gives way to the claim itself."""
        anchor = claim_anchor(claim_id)
        paths = self._visible("SELECT DISTINCT path FROM claims WHERE anchor = ?", anchor)
        return paths or self._visible("SELECT path FROM claims_aside WHERE anchor = ?", anchor)

    def paths_sharing_claim_ids(self) -> list[str]:
        shared = "SELECT anchor FROM claims GROUP BY 1 HAVING count(*) > 1"
        return self._visible(f"SELECT DISTINCT path FROM claims WHERE anchor IN ({shared}) ORDER BY 1")

    def paths_with_status(self, status: str, since: str = "") -> list[str]:
        """Pages that have a claim of this status; with `since`, one dated that day or later."""
        if not since:
            return self._visible("SELECT DISTINCT path FROM claims WHERE status = ?", status)
        return self._visible(
            "SELECT DISTINCT path FROM claims WHERE status = ? AND updated >= ?", status, since
        )

    def claim_ids(self) -> list[str]:
        return [id_ for path, id_ in self.db.execute("SELECT path, id FROM claims") if not self._hides(path)]

    def claim_counts(self) -> dict[str, int]:
        """Claims by status."""
        return self._tally("status", "claims")

    def count_due(self, dated_before: str, today: int) -> int:
        """The believed claims that are older than that, but for ended ones and past events."""
        due = "claims WHERE status != 'stale' AND updated < ? AND last_review >= ?"
        return sum(self._tally("status", due, dated_before, today).values())

    def forerunners(self, path: str, claim_id: str) -> list[tuple[str, str]]:
        """The path and id of each claim that this one replaced."""
        query = "SELECT path, id FROM claims WHERE successor IN (?, ?) ORDER BY path, place"
        return [
            row for row in self.db.execute(query, (claim_id, f"{path}#{claim_id}")) if not self._hides(row[0])
        ]

    def successors_not_begun(self, day: int) -> list[tuple[str, int]]:
        """The path and place of each claim with no start, whose forerunner held until that day or later."""
        query = """
            WITH waiting AS (SELECT successor FROM claims WHERE status = 'stale' AND last_day >= ?)
            SELECT path, place FROM claims
            WHERE valid_from IS NULL AND (id IN waiting OR path || '#' || id IN waiting)"""
        return self.db.execute(query, (day,)).fetchall()

    def claim_lines(self) -> Iterator[bytes]:
        """Every claim as a line of JSON, sorted."""
        return (line + b"\n" for (line,) in self.db.execute("SELECT line FROM claims ORDER BY line"))

    # Files and links

    def files_named(self, name: str) -> list[str]:
        return self.column("SELECT path FROM files WHERE name = ?", name)

    def file_paths(self) -> list[str]:
        """Pages and attachments."""
        return self._visible("SELECT path FROM files")

    def has_folder(self, path: str) -> bool:
        return bool(self.value("SELECT 1 FROM files WHERE path > ? AND path < ?", f"{path}/", f"{path}0"))

    def signatures(self) -> dict[str, int]:
        return dict(self.db.execute("SELECT path, signature FROM files"))

    def links_named(self, name: str) -> list[tuple[str, str]]:
        """The page and the target of each link with this `link_name`, on hidden pages too."""
        return list(
            self.db.execute("SELECT path, target FROM links WHERE name = ? AND NOT is_source", (name,))
        )

    def backlinks(self, page: Page, *, everything: bool = False) -> list[str]:
        """The other pages that link to this one or cite it."""
        rows = self.db.execute(
            "SELECT path, target, is_source FROM links WHERE name IN (?, ?)",
            (link_name(page.path), link_name(page.id)),
        ).fetchall()
        resolved: dict[tuple[str, str, int], str | None] = {}
        found = set()
        for path, target, is_source in rows:
            key = (path.rpartition("/")[0], target, is_source)
            if key not in resolved:
                resolve = self.resolver.resolve_source if is_source else self.resolver.resolve
                resolved[key] = resolve(target, path)
            if resolved[key] == page.path != path and (everything or not self._hides(path)):
                found.add(path)
        return sorted(found)

    def _visible(self, query: str, *arguments: object) -> list[str]:
        return [path for path in self.column(query, *arguments) if not self._hides(path)]

    def _rows(self, query: str, *arguments: object) -> list[PageRow]:
        return [PageRow(*row) for row in self.db.execute(query, arguments) if not self._hides(row[0])]

    def _tally(self, column: str, source: str, *arguments: object) -> dict[str, int]:
        if not self._hides_any():
            return dict(self.db.execute(f"SELECT {column}, count(*) FROM {source} GROUP BY 1", arguments))
        counts: dict[str, int] = {}
        for value, path in self.db.execute(f"SELECT {column}, path FROM {source}", arguments):
            if not self._hides(path):
                counts[value] = counts.get(value, 0) + 1
        return counts
