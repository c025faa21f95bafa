"""This device's record of what each run did. Undo works from it, and so does recovery after a crash."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime

import msgspec

from obsidian_bridge.dreaming.memory_file import Entry
from obsidian_bridge.errors import WikiError
from obsidian_bridge.memory.workspace import Workspace
from obsidian_bridge.results.dreaming import CandidateInfo
from obsidian_bridge.session.context import Context
from obsidian_bridge.vault.atomic import read_if_present, write_atomic


@dataclass
class Run:
    id: str
    at: datetime
    entries: list[Entry]
    dropped: list[Entry]
    promoted: list[CandidateInfo]  # in the order of `entries`
    held: list[CandidateInfo]  # those that no earlier run held
    commit: str | None = None
    finished: bool = False
    undone_at: datetime | None = None


@dataclass
class Record:
    runs: list[Run] = field(default_factory=list)  # oldest first
    last_day: str = ""  # on which a dream was applied, even if it wrote nothing

    def next_id(self, day: str) -> str:
        earlier = sum(run.id.startswith(day) for run in self.runs)
        return f"{day}.{earlier + 1}"


def load_record(ctx: Context) -> Record:
    file = ctx.part(Workspace).record_file("dreams.json")
    try:
        return msgspec.json.decode(read_if_present(file) or b"{}", type=Record)
    except msgspec.DecodeError as error:
        hint = "Delete it to go on. MEMORY.md stays as it is, but earlier runs can no longer be undone."
        raise WikiError("damaged-record", f"{file} cannot be read: {error}.", hint) from None


def save_record(ctx: Context, record: Record) -> None:
    write_atomic(ctx.part(Workspace).record_file("dreams.json"), msgspec.json.encode(record))
