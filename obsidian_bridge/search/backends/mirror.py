"""Keeps track of the copies of pages that a backend holds, and decides what goes into one.

Backends see pages only through this module, which is what keeps hidden folders from all of them.
"""

from __future__ import annotations

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from obsidian_bridge.errors import WikiError
from obsidian_bridge.index.catalogue import Stamp
from obsidian_bridge.index.sections import searchable, sections_of
from obsidian_bridge.pages.model import Page
from obsidian_bridge.vault.atomic import write_atomic
from obsidian_bridge.vault.lock import BusyError, locked
from obsidian_bridge.vault.policy import Policy

if TYPE_CHECKING:
    from obsidian_bridge.session.context import Context
from obsidian_bridge.session.guards import require_safe_to_send

FINISH_HINT = "Run `obsidian-bridge compile` with `search.backend` set to it, or search again later."


@dataclass(frozen=True, slots=True)
class Copy:
    digest: str  # of the copied text
    name: str  # what the backend calls it


@dataclass
class Ledger:
    copies: dict[str, Copy] = field(default_factory=dict)  # by path; only those that arrived whole
    stamp: Stamp | None = None  # set once the copies are level with it
    hidden: tuple[str, ...] = ()  # the hidden folders at that time
    indexed: str = ""  # for a backend that indexes its copies in a second step: what it last indexed


@dataclass(frozen=True, slots=True)
class Plan:
    stamp: Stamp
    outdated: list[str]  # paths whose copy must go
    missing: list[str]  # paths that need a new copy


class Mirror:
    def __init__(self, ctx: Context, file: Path, ledger: Ledger) -> None:
        self._ctx = ctx
        self._file = file
        self._saved = msgspec.json.encode(ledger)
        self.ledger = ledger

    def plan(self) -> Plan:
        require_safe_to_send(self._ctx)
        agents, ledger = self._ctx.settings.agents, self.ledger
        if ledger.hidden != agents.hidden_folders:
            ledger.hidden, ledger.stamp = agents.hidden_folders, None
        changes = self._ctx.catalogue.changes_since(ledger.stamp)
        hides = Policy(agents).hides  # not the caller's policy, which hides nothing from the owner
        allowed = (path for path in changes.changed if not hides(path))
        wanted = {
            page.path: digest(copied_text(page))
            for page in self._ctx.catalogue.pages(allowed, text=True)
            if page.is_knowledge
        }
        held = {path: copy.digest for path, copy in ledger.copies.items()}
        in_question = held if changes.from_scratch else (*changes.changed, *changes.removed)
        return Plan(
            changes.stamp,
            outdated=[path for path in in_question if path in held and held[path] != wanted.get(path)],
            missing=[path for path in wanted if held.get(path) != wanted[path]],
        )

    def texts(self, paths: list[str]) -> Iterator[tuple[str, str]]:
        """Each path of a plan with the text to copy."""
        return ((page.path, copied_text(page)) for page in self._ctx.catalogue.pages(paths, text=True))

    def check_against(self, names: Collection[str]) -> set[str]:
        """Forget the copies that the backend has lost. Returns those it holds that are not wanted."""
        kept = {path: copy for path, copy in self.ledger.copies.items() if copy.name in names}
        if len(kept) < len(self.ledger.copies):
            self.ledger.copies, self.ledger.stamp = kept, None
        return set(names) - {copy.name for copy in kept.values()}

    def paths_by_name(self) -> dict[str, str]:
        return {copy.name: path for path, copy in self.ledger.copies.items()}

    def save(self) -> None:
        if (data := msgspec.json.encode(self.ledger)) != self._saved:
            write_atomic(self._file, data, durable=False)
            self._saved = data


@contextmanager
def open_mirror(ctx: Context, service: str, file: Path, *, patient: bool) -> Iterator[Mirror]:
    """The mirror whose ledger is `file`, locked. Progress is saved however the work ends."""
    with ExitStack() as stack:
        try:
            stack.enter_context(locked(file.with_suffix(".lock"), timeout=900 if patient else 3))
        except BusyError:
            raise WikiError(
                "backend-behind", f"Another process is updating {service}.", "Let it finish."
            ) from None
        try:
            ledger = msgspec.json.decode(file.read_bytes(), type=Ledger)
        except (FileNotFoundError, msgspec.DecodeError, UnicodeDecodeError):
            ledger = Ledger()
        mirror = Mirror(ctx, file, ledger)
        stack.callback(mirror.save)
        yield mirror


@contextmanager
def disk_errors(service: str) -> Iterator[None]:
    """A full disk or a read-only vault is one more reason to fall back, not to fail the search."""
    try:
        yield
    except OSError as error:
        raise WikiError(
            "backend-failed",
            f"{service} cannot be used: {error.strerror} ({error.filename}).",
            "Check the file's permissions and the free space.",
        ) from None


def copied_text(page: Page) -> str:
    """What builtin search reads of the page, each passage on its own line, below one line of title."""
    lines: dict[int, str] = defaultdict(str)
    for passage in chain.from_iterable(sections_of(page)):
        parts = passage.text.split("\n") if passage.role == "text" else [_one_line(passage.text) + " "]
        for number, part in enumerate(parts, passage.line):
            lines[number] += part.removesuffix("\r")
    body = (searchable(lines.get(number, "")) for number in range(1, max(lines) + 1))
    return "\n".join([f"# {_one_line(page.title)}", *body]).replace("\0", " ").replace("\ufeff", "")


def line_in_page(copy_line: object) -> int | None:
    """Where a line of `copied_text` is in the file."""
    return copy_line - 1 if isinstance(copy_line, int) and copy_line > 1 else None


def rank_score(rank: int) -> float:
    """QMD's scores are often all 0.00 and Honcho gives none, so the order must serve as a score.

    It falls just slowly enough for freshness or confidence to swap two neighbours.
    """
    return 30 / (30 + rank)


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:20]


def _one_line(text: str) -> str:
    return " ".join(text.split())
