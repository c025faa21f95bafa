"""The default judge's findings for the whole vault, cached and redone only where claims changed."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from zlib import crc32

import msgspec

from obsidian_bridge.conflicts.candidates import candidates, filing_keys
from obsidian_bridge.conflicts.doubts import doubt
from obsidian_bridge.conflicts.judge import THRESHOLD, ConflictKind, judge
from obsidian_bridge.conflicts.reading import Reading, read_claim
from obsidian_bridge.conflicts.subjects import Names, is_subject, name_key, name_table
from obsidian_bridge.index.catalogue import Changes, Stamp
from obsidian_bridge.pages.model import Claim
from obsidian_bridge.results.progress import Progress, track
from obsidian_bridge.session.context import Context
from obsidian_bridge.vault.atomic import write_atomic

_FILE = "conflicts.msgpack"
_MOST_RENAMES = 100  # past this, reading every claim again is quicker than looking for each name


class Entry(msgspec.Struct, array_like=True, gc=False):
    path: str
    id: str
    text: str
    status: str
    title: str
    about_page: bool
    keys: bytes = b""  # its filing keys; empty until the claim is read


class Finding(msgspec.Struct, array_like=True, gc=False):
    """`a` and `b` are entry numbers."""

    a: int
    b: int
    kind: ConflictKind
    score: float
    reason: str


class Doubt(msgspec.Struct, array_like=True, gc=False):
    """A pair that the rules passed and a stronger judge should see."""

    a: int
    b: int
    rank: float


class Survey(msgspec.Struct):
    rules: int
    judge: str  # whom the doubts are for
    stamp: Stamp | None = None
    titles: dict[str, tuple[str, tuple[str, ...]]] = {}  # by path: a subject's title and aliases
    names: dict[str, str] = {}
    entries: dict[int, Entry] = {}
    findings: list[Finding] = []
    doubts: list[Doubt] = []


def is_believed(claim: Claim) -> bool:
    return claim.status != "stale" and not claim.superseded_by


def current_survey(ctx: Context) -> Survey:
    """Hidden pages included. Two processes may both do the work; either's file is whole and right."""
    file = ctx.index.cache_dir / _FILE
    with _without_collection():
        survey = _load(file, ctx.settings.lint.judge)
        changes = ctx.catalogue.changes_since(survey.stamp)
        if changes.stamp == survey.stamp:
            return survey
        if changes.from_scratch:
            survey = Survey(survey.rules, survey.judge)
        _take_pages(survey, ctx, changes)
        _judge_unread(survey, ctx.progress)
        survey.stamp = changes.stamp
        with ctx.optional("The next lint will compare these claims again"):
            write_atomic(file, msgspec.msgpack.encode(survey), durable=False)
    return survey


@contextmanager
def _without_collection() -> Iterator[None]:
    """Readings hold no cycles, and tracing a million of their parts takes a third of the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@cache
def _rules_checksum() -> int:
    """Changes with this package's code and word lists, so no finding outlives the rules behind it."""
    folder = Path(__file__).parent
    return crc32(
        b"".join(file.read_bytes() for file in sorted([*folder.glob("*.py"), *folder.glob("*/*.toml")]))
    )


def _load(file: Path, judge_name: str) -> Survey:
    fresh = Survey(_rules_checksum(), judge_name)
    try:
        saved = msgspec.msgpack.decode(file.read_bytes(), type=Survey)
    except (OSError, ValueError, msgspec.MsgspecError):
        return fresh
    pairs: list[Finding | Doubt] = [*saved.findings, *saved.doubts]
    whole = all(pair.a in saved.entries and pair.b in saved.entries for pair in pairs)
    return saved if whole and (saved.rules, saved.judge) == (fresh.rules, fresh.judge) else fresh


def _take_pages(survey: Survey, ctx: Context, changes: Changes) -> None:
    """Replaces the entries of changed pages. A claim that still reads the same keeps its findings."""
    touched = {*changes.changed, *changes.removed}
    old = {
        (entry.path, entry.id, entry.text, entry.title, entry.about_page): number
        for number, entry in survey.entries.items()
        if entry.path in touched
    }
    titles = {path: names for path, names in survey.titles.items() if path not in touched}
    next_number = max(survey.entries, default=0) + 1
    for page in ctx.catalogue.pages(changes.changed, everything=True):
        about_page = is_subject(page)
        if about_page:
            titles[page.path] = (page.title, page.aliases)
        for claim in filter(is_believed, () if page.generated else page.claims):
            if number := old.pop((page.path, claim.id, claim.text, page.title, about_page), None):
                survey.entries[number].status = claim.status
            else:
                survey.entries[next_number] = Entry(
                    page.path, claim.id, claim.text, claim.status, page.title, about_page
                )
                next_number += 1
    for number in old.values():
        del survey.entries[number]
    if titles != survey.titles:
        _take_names(survey, name_table(titles.values()))
        survey.titles = titles


def _take_names(survey: Survey, names: dict[str, str]) -> None:
    """Marks as unread the claims that hold a name which has come, gone or moved to another page."""
    changed = {key for key, _ in names.items() ^ survey.names.items()}
    survey.names = names
    for entry in survey.entries.values():
        if entry.keys and (len(changed) > _MOST_RENAMES or _holds_any(entry.text, changed)):
            entry.keys = b""


def _holds_any(text: str, names: set[str]) -> bool:
    plain = text.lower() if text.isascii() else name_key(text)
    return any(all(word in plain for word in name.split()) for name in names)


def _judge_unread(survey: Survey, progress: Progress) -> None:
    numbers, entries = list(survey.entries), list(survey.entries.values())
    unread = [index for index, entry in enumerate(entries) if not entry.keys]
    settled = {number for number, entry in survey.entries.items() if entry.keys}
    survey.findings = [found for found in survey.findings if found.a in settled and found.b in settled]
    survey.doubts = [found for found in survey.doubts if found.a in settled and found.b in settled]
    names = Names(survey.names)

    @cache
    def reading(index: int) -> Reading:
        entry = entries[index]
        return read_claim(entry.text, entry.title, names, about_page=entry.about_page)

    for index in track(unread, "Reading claims", progress):
        entries[index].keys = filing_keys(reading(index))
    pairs = list(candidates([entry.keys for entry in entries], unread))
    for pair in track(pairs, "Comparing claims", progress):
        # In one order whatever was written first, so that a reason does not depend on the cache.
        a, b = sorted(pair, key=lambda index: (entries[index].path, entries[index].id))
        verdict = judge(reading(a), reading(b))
        if verdict and verdict.score >= THRESHOLD:
            survey.findings.append(Finding(numbers[a], numbers[b], *verdict))
        elif survey.judge != "rules" and (rank := doubt(reading(a), reading(b), survey.judge)):
            survey.doubts.append(Doubt(numbers[a], numbers[b], rank))
