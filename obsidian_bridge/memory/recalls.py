"""What memory searches returned, and when. Dreaming promotes what keeps being recalled."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import islice

import msgspec

from obsidian_bridge.memory.workspace import Workspace
from obsidian_bridge.session.context import Context
from obsidian_bridge.vault.atomic import read_if_present
from obsidian_bridge.vault.lock import locked

# When the current file is full it replaces the older one, so twice this size is kept at most.
FILE_BYTES = 4_000_000
_OLDER, _CURRENT = "recalls.old.jsonl", "recalls.jsonl"
_HITS_KEPT = 10
_QUERY_CHARS = 500
_SNIPPET_CHARS = 700


@dataclass(frozen=True, slots=True)
class RecallHit:
    path: str  # relative to the workspace
    start_line: int  # from the top of the file
    end_line: int
    score: float  # 0 to 1
    snippet: str


@dataclass(frozen=True, slots=True)
class Recall:
    at: datetime
    query: str
    hits: tuple[RecallHit, ...]  # best first


def record_recalls(ctx: Context, query: str, hits: Iterable[RecallHit]) -> None:
    """A failure is only a warning: the search has its answer."""
    kept = tuple(replace(hit, snippet=hit.snippet[:_SNIPPET_CHARS]) for hit in islice(hits, _HITS_KEPT))
    if not kept:
        return
    with (
        ctx.optional("This search was not recorded for dreaming"),
        locked(ctx.vault.local_dir / "recalls.lock", 5),
    ):
        file = ctx.part(Workspace).record_file(_CURRENT)
        with file.open("ab") as stream:
            # The line end comes first, so a line that a crash cut short spoils no other.
            stream.write(b"\n" + msgspec.json.encode(Recall(ctx.now(), query[:_QUERY_CHARS], kept)))
            full = stream.tell() > FILE_BYTES
        if full:
            file.replace(ctx.part(Workspace).record_file(_OLDER))


def read_recalls(ctx: Context) -> list[Recall]:
    """Oldest first."""
    with locked(ctx.vault.local_dir / "recalls.lock"):
        files = [read_if_present(ctx.part(Workspace).record_file(name)) for name in (_OLDER, _CURRENT)]
    decode = msgspec.json.Decoder(Recall).decode
    recalls = []
    for line in b"\n".join(filter(None, files)).splitlines():
        with suppress(msgspec.DecodeError, UnicodeDecodeError):
            recalls.append(decode(line))
    return recalls
