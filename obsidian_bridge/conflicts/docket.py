"""Compares each claim with its neighbours, once. A claim that does not fit the budget waits its turn."""

from __future__ import annotations

import math
import time
from collections.abc import Collection, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from obsidian_bridge.conflicts.neighbour_store import LiveClaim, NeighbourStore
from obsidian_bridge.conflicts.neighbours import NEIGHBOURS, SECONDS_TO_FILE, Finder, with_store
from obsidian_bridge.conflicts.opinion import Opinion
from obsidian_bridge.models.embeddings.local import LocalModel
from obsidian_bridge.session.context import Context
from obsidian_bridge.vault.policy import Policy

_CHANGED_AT_ONCE = 2000  # claims; the rest of a larger change joins the backlog
_IN_PASSING = 100  # claims of the backlog, for a command that has loaded the rules and the model anyway
_JUDGED_NEIGHBOURS = 3  # further ones hold few conflicts, and cost as much to read
_BATCH = 500  # claims to a transaction: a write may wait for it, and a kill loses it
_BATCHES_A_FINDER = 4  # its memos only grow

# What a person typed goes before an import or a pull of the same minute: it is small, and dated today.
_CHANGED = """
    SELECT number FROM waiting JOIN claims USING (number) WHERE urgency > 0
    ORDER BY urgency DESC, count(*) OVER (PARTITION BY generation), updated DESC,
        count(*) OVER (PARTITION BY path), number DESC
    LIMIT ?"""

_Near = dict[int, list[tuple[int, float]]]
_Case = tuple[int, int, str | None, float | None, str | None]


class Compared(NamedTuple):
    revision: bytes | None  # changes with the claims and with the outcomes
    waiting: int  # the claims in the caller's sight that have not been compared


class NearPair(NamedTuple):
    a: LiveClaim
    b: LiveClaim
    nearness: float


def compare_claims(ctx: Context, backlog: float) -> Compared:
    """Those that have just changed, and then as many of the backlog, the newest first.

    With no change and no `backlog` it compares nothing, so a backlog costs such a command no time.
    """

    def work(store: NeighbourStore, model: LocalModel | None) -> Compared:
        deadline = None if backlog else time.monotonic() + SECONDS_TO_FILE
        if not store.catch_up(ctx.catalogue, model, ctx.progress, deadline=deadline):
            # A claim's opponent may be among those that are not filed, so none is compared.
            counts = ctx.catalogue.claim_counts()
            done = _count(store, "claims WHERE number NOT IN (SELECT number FROM waiting)", ctx.policy)
            left = sum(counts.values()) - counts.get("stale", 0) - done
            return Compared(store.revision(), max(left, 1))
        store.follow_rules(rules_checksum())
        last = store.last_number()
        if changed := store.column(_CHANGED, _CHANGED_AT_ONCE):
            _compare(ctx, store, model, sorted(changed))
            store.db.execute("UPDATE waiting SET urgency = 0 WHERE urgency > 0 AND number <= ?", (last,))
        most = -1 if backlog == math.inf else max(backlog, _IN_PASSING * bool(changed))
        _compare(ctx, store, model, store.column("SELECT number FROM waiting ORDER BY 1 DESC LIMIT ?", most))
        waiting = "waiting JOIN claims USING (number)" if ctx.policy.hides_any else "waiting"
        return Compared(store.revision(), _count(store, waiting, ctx.policy))

    return with_store(ctx, work)


def any_claim_waits(ctx: Context) -> bool:
    """It files one batch at most, and compares nothing."""

    def work(store: NeighbourStore, model: LocalModel | None) -> bool:
        is_filed = store.catch_up(ctx.catalogue, model, ctx.progress, deadline=0)
        return not is_filed or bool(store.value("SELECT 1 FROM waiting"))

    return with_store(ctx, work)


def near_pairs(ctx: Context, count: int = NEIGHBOURS) -> list[NearPair]:
    """Each claim with its nearest `count`, eight at most: each pair once, nearest first, hidden pages too."""

    def read(store: NeighbourStore, model: LocalModel | None) -> list[NearPair]:
        query = """
            SELECT max(number, other), min(number, other), max(nearness) FROM nearest
            WHERE rank < ? GROUP BY 1, 2"""
        claims, rows = store.claims(), store.db.execute(query, (count,))
        return [NearPair(claims[a], claims[b], near) for a, b, near in rows if a in claims and b in claims]

    compare_claims(ctx, math.inf)
    return sorted(with_store(ctx, read), key=lambda pair: (-pair.nearness, pair.a, pair.b))


def _count(store: NeighbourStore, claims: str, policy: Policy) -> int:
    if policy.hides_any:
        return sum(not policy.hides(path) for (path,) in store.db.execute(f"SELECT path FROM {claims}"))
    return int(store.value(f"SELECT count(*) FROM {claims}"))


def _compare(ctx: Context, store: NeighbourStore, model: LocalModel | None, numbers: list[int]) -> None:
    """No lock is held meanwhile. Two processes may both do the work, and either's outcome is right."""
    for batch, start in enumerate(range(0, len(numbers), _BATCH)):
        if batch % _BATCHES_A_FINDER == 0:
            finder = Finder(store, model, Policy(None))
        ctx.progress("Comparing claims", start, len(numbers))
        with finder.on_one_thread():
            profiles = finder.profiles(numbers[start : start + _BATCH])
            near = {
                number: finder.nearest(profile, number, NEIGHBOURS) for number, profile in profiles.items()
            }
        involved = {*near, *(other for others in near.values() for other, _ in others)}
        _record(store, near, list(_cases(store, near, involved)), involved)
    if numbers:
        ctx.progress("Comparing claims", len(numbers), len(numbers))


def _cases(store: NeighbourStore, near: _Near, involved: Collection[int]) -> Iterator[_Case]:
    """The pairs in which the exact rules find something, and those for a judge."""
    from obsidian_bridge.conflicts.screening import Side, screen

    sides = {
        number: Side(claim.path, claim.id, claim.title, names, claim.text, *period)
        for number, claim, (names, *period) in store.framed(involved)
    }
    screened = cache(screen)
    for number, others in near.items():
        for rank, (other, _) in enumerate(others):
            if number in sides and other in sides:
                outcome = screened(*sorted((sides[number], sides[other]), key=lambda side: side[:5]))
                if isinstance(outcome, Opinion) and outcome.verdict != "compatible":
                    yield number, other, *outcome
                elif outcome == "judge" and rank < _JUDGED_NEIGHBOURS:
                    yield number, other, None, None, None


def _record(store: NeighbourStore, near: _Near, cases: list[_Case], involved: set[int]) -> None:
    run = store.db.executemany
    with store.transaction():
        # A claim whose neighbour has gone meanwhile goes on waiting.
        gone = involved - store.still_filed(involved)
        done = {n: others for n, others in near.items() if gone.isdisjoint((n, *(o for o, _ in others)))}
        for table in ("waiting", "nearest", "cases"):
            run(f"DELETE FROM {table} WHERE number = ?", [(number,) for number in done])
        rows = [(n, *other, rank) for n, others in done.items() for rank, other in enumerate(others)]
        run("INSERT INTO nearest VALUES (?, ?, ?, ?)", rows)
        run("INSERT INTO cases VALUES (?, ?, ?, ?, ?, NULL, NULL, NULL)", [c for c in cases if c[0] in done])
        store.revise()


@cache
def rules_checksum() -> int:
    """Changes with this package's code and word lists, so no outcome outlives the rules behind it."""
    files = (file for file in Path(__file__).parent.rglob("*") if file.suffix in (".py", ".toml"))
    return crc32(b"".join(file.read_bytes() for file in sorted(files)))
