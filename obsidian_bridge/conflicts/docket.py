"""Screens every pair of neighbours in the vault, and lines up those that need a judge."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import msgspec

from obsidian_bridge.conflicts.neighbour_store import is_live
from obsidian_bridge.conflicts.neighbours import near_pairs
from obsidian_bridge.conflicts.opinion import Opinion, Question
from obsidian_bridge.conflicts.screening import Outcome, Side, screen
from obsidian_bridge.pages.model import Claim
from obsidian_bridge.results.progress import track
from obsidian_bridge.session.context import Context
from obsidian_bridge.vault.atomic import write_atomic

_FILE = "conflicts.msgpack"
_JUDGED_NEIGHBOURS = 3  # further ones hold few conflicts, and cost as much to read


class Entry(NamedTuple):
    side: Side
    claim: Claim
    key: int


class Case(NamedTuple):
    a: Entry
    b: Entry

    @property
    def key(self) -> int:
        return self.a.key + self.b.key

    @property
    def question(self) -> Question:
        first, second = sorted((entry.side.title, entry.side.text) for entry in self)
        return Question(*first, *second)


@dataclass
class Docket:
    """Hidden pages included."""

    entries: list[Entry]
    exact: list[tuple[Case, Opinion]] = field(default_factory=list)
    for_judge: list[Case] = field(default_factory=list)  # the newest first, and of those the likeliest


class _Saved(msgspec.Struct):
    rules: int
    outcomes: dict[int, tuple[int, Outcome]] = {}  # by pair, each after the run that first met the pair


def current_docket(ctx: Context) -> Docket:
    """Two processes may both do the work; either's file is whole and right."""
    docket = Docket(
        [
            Entry(side := Side.of(page, claim), claim, _key(side))
            for page in ctx.catalogue.pages(everything=True)
            for claim in page.claims
            if is_live(claim) and page.is_knowledge
        ]
    )
    entries = {(entry.side.path, entry.side.id, entry.side.text): entry for entry in docket.entries}
    file = ctx.index.cache_dir / _FILE
    known = _load(file).outcomes
    run = 1 + max((met for met, _ in known.values()), default=0)
    outcomes, queue = {}, []
    # By claim, so that each is read once or twice however few readings are kept.
    for pair in track(sorted(near_pairs(ctx), key=lambda pair: pair.filed), "Comparing claims", ctx.progress):
        a, b = (entries.get((live.path, live.id, live.text)) for live in (pair.a, pair.b))
        if not (a and b):
            continue
        case = Case(a, b) if a.side < b.side else Case(b, a)
        met, outcome = outcomes[case.key] = known.get(case.key) or (run, screen(case.a.side, case.b.side))
        if isinstance(outcome, Opinion):
            docket.exact.append((case, outcome))
        elif outcome == "judge" and pair.rank < _JUDGED_NEIGHBOURS:
            day = max(a.claim.updated or "", b.claim.updated or "")
            queue.append(((met, day, -pair.rank, pair.nearness), case))
    docket.for_judge = [case for _, case in sorted(queue, key=lambda item: item[0], reverse=True)]
    if outcomes.keys() != known.keys():
        with ctx.optional("The next lint will compare these claims again"):
            write_atomic(file, msgspec.msgpack.encode(_Saved(_rules_checksum(), outcomes)), durable=False)
    return docket


def _key(side: Side) -> int:
    return int.from_bytes(blake2b(ascii(side).encode(), digest_size=7).digest())


@cache
def _rules_checksum() -> int:
    """Changes with this package's code and word lists, so no outcome outlives the rules behind it."""
    files = (file for file in Path(__file__).parent.rglob("*") if file.suffix in (".py", ".toml"))
    return crc32(b"".join(file.read_bytes() for file in sorted(files)))


def _load(file: Path) -> _Saved:
    try:
        saved = msgspec.msgpack.decode(file.read_bytes(), type=_Saved)
    except (OSError, ValueError, msgspec.MsgspecError):
        return _Saved(_rules_checksum())
    return saved if saved.rules == _rules_checksum() else _Saved(_rules_checksum())
