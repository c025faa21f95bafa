"""How recalled claims stand to each other: which conflict, and which was written later."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from obsidian_bridge.errors import WikiError
from obsidian_bridge.index.catalogue import PlacedClaim, Stamp
from obsidian_bridge.lint.dismissals import dismissal_path
from obsidian_bridge.lint.verdicts import Side, saved_verdicts, text_checksum, verdicts_version
from obsidian_bridge.pages.model import Page
from obsidian_bridge.session.context import Context

_COMMITS_READ = 2000

ClaimKey = tuple[str, str]  # the page's path and the claim's id


def key_of(placed: PlacedClaim) -> ClaimKey:
    return placed.path, placed.claim.id


class Standing:
    """Compares no claims and takes no lock: it reads what pages, lint and Git have recorded."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._stamp: Stamp | None = None
        self._pages: dict[str, Page | None] = {}
        self._disputes: dict[ClaimKey, list[PlacedClaim]] | None = None
        self._written: dict[str, int] | None = None
        self._in_doubt: set[str] | None = None
        self._verdicts_version: bytes | None = None
        self._verdicts: dict[ClaimKey, list[tuple[Side, Side]]] = {}

    def refresh(self) -> None:
        self._pages, self._disputes = {}, None
        if (stamp := self._ctx.catalogue.stamp) != self._stamp:
            self._stamp, self._written, self._in_doubt = stamp, None, None
        if (version := verdicts_version(self._ctx)) != self._verdicts_version:
            self._verdicts_version, self._verdicts = version, defaultdict(list)
            for found in saved_verdicts(self._ctx).found:
                if found.kind == "contradiction":
                    self._verdicts[found.a.path, found.a.id].append((found.a, found.b))
                    self._verdicts[found.b.path, found.b.id].append((found.b, found.a))

    def paths_in_doubt(self) -> set[str]:
        """The pages that have a stale or a contested claim."""
        if self._in_doubt is None:
            paths = self._ctx.catalogue.paths_with_status
            self._in_doubt = {*paths("stale"), *paths("contested")}
        return self._in_doubt

    def claim_at(self, path: str, place: int) -> PlacedClaim | None:
        page = self._page(path)
        return PlacedClaim.on(page, page.claims[place]) if page and place < len(page.claims) else None

    def successor(self, placed: PlacedClaim) -> PlacedClaim | None:
        if not (claim_id := placed.claim.superseded_by):
            return None
        paths = [placed.path, *self._ctx.catalogue.paths_with_claim(claim_id)]
        return next(filter(None, (self._claim(path, claim_id) for path in paths)), None)

    def opponents(self, placed: PlacedClaim) -> Iterator[PlacedClaim]:
        """The claims that it is in an open dispute with, and the one that replaced it."""
        yield from filter(None, [self.successor(placed)])
        claim = placed.claim
        if claim.status != "stale":
            disputed = self._disputed_with(placed) if claim.status == "contested" else ()
            for other in (*disputed, *self._found_against(placed)):
                dismissal = self._ctx.vault.root / dismissal_path(claim, other.claim)
                if other.claim.status != "stale" and not dismissal.exists():
                    yield other

    def newest_first(self, claims: list[PlacedClaim]) -> list[PlacedClaim]:
        """By date; on one day, by the order of writing. Claims that are no longer believed come last."""
        days = [placed.claim.updated for placed in {(c.path, c.claim.updated): c for c in claims}.values()]
        # On one page, a claim that is added goes to the end. Only between pages is Git needed.
        written = self._order_of_writing() if len(set(days)) < len(days) else {}

        def age(placed: PlacedClaim) -> tuple[bool, str, int, str, int]:
            claim = placed.claim
            return (
                claim.status != "stale" and not claim.superseded_by,
                claim.valid_from or claim.updated or "",
                written.get(claim.id, 0),
                placed.path,
                self._place_on_page(placed),
            )

        return sorted(claims, key=age, reverse=True)

    def _place_on_page(self, placed: PlacedClaim) -> int:
        """Not its line, which the claims of a list in brackets share."""
        page = self._page(placed.path)
        ids = [claim.id for claim in page.claims] if page else []
        return ids.index(placed.claim.id) if placed.claim.id in ids else 0

    def _disputed_with(self, placed: PlacedClaim) -> Iterator[PlacedClaim]:
        """By a `dispute`, or as the other version that a merge kept."""
        from obsidian_bridge.lint.dispute_records import recorded_pairs
        from obsidian_bridge.pages.merge.conflict_labels import RIVAL_KEY

        if self._disputes is None:
            self._disputes = defaultdict(list)
            for pair in recorded_pairs(self._ctx):
                a, b = (PlacedClaim.on(*side) for side in pair)
                self._disputes[key_of(a)].append(b)
                self._disputes[key_of(b)].append(a)
        yield from self._disputes[key_of(placed)]
        own, page = placed.claim, self._page(placed.path)
        for other in page.claims if page else ():
            are_rivals = other.extra.get(RIVAL_KEY) == own.id or own.extra.get(RIVAL_KEY) == other.id
            if are_rivals and other.status == "contested":
                yield replace(placed, claim=other)

    def _found_against(self, placed: PlacedClaim) -> Iterator[PlacedClaim]:
        """By the last lint, if neither was reworded since."""
        for own, side in self._verdicts.get(key_of(placed), ()):
            other = self._claim(side.path, side.id)
            if (
                other
                and own.text == text_checksum(placed.claim.text)
                and side.text == text_checksum(other.claim.text)
            ):
                yield other

    def _order_of_writing(self) -> dict[str, int]:
        """Higher for a claim that was added later. A commit that only changed it does not count."""
        if self._written is None:
            self._written = {}
            with suppress(WikiError):  # without Git, dates and paths decide
                listing = "--format=%(trailers:key=Wiki-Claim,valueonly)"
                log = self._ctx.repo.attempt("log", "--reverse", f"-{_COMMITS_READ}", listing, timeout=2)
                ids = dict.fromkeys(log.output.decode(errors="replace").splitlines())
                self._written = {claim_id: place for place, claim_id in enumerate(ids, 1)}
        return self._written

    def _page(self, path: str) -> Page | None:
        if path not in self._pages:
            self._pages[path] = self._ctx.catalogue.page(path, text=False)
        return self._pages[path]

    def _claim(self, path: str, claim_id: str) -> PlacedClaim | None:
        page = self._page(path)
        return (
            next((PlacedClaim.on(page, c) for c in page.claims if c.id == claim_id), None) if page else None
        )
