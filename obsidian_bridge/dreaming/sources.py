"""What a dream starts from: the searches that were made, and the facts in the notes."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace
from datetime import datetime, timedelta

import msgspec

from obsidian_bridge.bridge.events import event_logs, read_log
from obsidian_bridge.dreaming.facts import Fact, read_facts
from obsidian_bridge.dreaming.session_notes import session_facts
from obsidian_bridge.memory.corpus import memory_index
from obsidian_bridge.memory.recalls import Recall, RecallHit, read_recalls
from obsidian_bridge.memory.workspace import MEMORY_FOLDER, SESSION_CORPUS, Workspace
from obsidian_bridge.pages.model import Page
from obsidian_bridge.results.progress import track
from obsidian_bridge.session.context import Context
from obsidian_bridge.text.redact import find_secrets, redact

_DREAM_REPORTS = f"{MEMORY_FOLDER}/dreaming/"
_OWN_SWEEP = "__dreaming"  # OpenClaw logs its nightly reading of the notes as searches for this


class _LoggedHit(msgspec.Struct, rename="camel"):
    path: str
    start_line: int = 0
    end_line: int = 0
    score: float = 0.0


class _LoggedRecall(msgspec.Struct):
    timestamp: datetime
    query: str
    results: list[_LoggedHit]


def recent_recalls(ctx: Context) -> list[Recall]:
    """Ours and OpenClaw's, oldest first, with times in this device's zone."""
    oldest = ctx.now() - timedelta(days=ctx.settings.dreaming.max_age_days)
    recalls = {(r.at, r.query): r for r in (*_logged_recalls(ctx), *read_recalls(ctx)) if r.at >= oldest}
    return [replace(recall, at=at.astimezone()) for (at, _), recall in sorted(recalls.items())]


def collect(ctx: Context, paths: Collection[str] | None) -> list[Fact]:
    """The facts of these notes, and of the recent ones, which may overrule them. None stands for all."""
    catalogue = memory_index(ctx).catalogue
    oldest = (ctx.today() - timedelta(days=ctx.settings.dreaming.max_age_days)).isoformat()
    wanted = [
        page.path
        for page in catalogue.pages()
        if page.path.startswith(f"{MEMORY_FOLDER}/") and not page.path.startswith(_DREAM_REPORTS)
        if paths is None or page.path in paths or (page.updated or "") >= oldest
    ]
    pages = (catalogue.page(path) for path in track(wanted, "Reading notes", ctx.progress))
    return [_without_secret(fact) for page in pages if page for fact in _facts_of(ctx, page)]


def _logged_recalls(ctx: Context) -> Iterator[Recall]:
    for path in event_logs(ctx.part(Workspace)):
        with ctx.optional("OpenClaw's searches were not counted"):
            yield from _recalls_in(ctx, path)


def _recalls_in(ctx: Context, path: str) -> Iterator[Recall]:
    faults = []
    for event in read_log(ctx, path):
        if event["type"].lower() != "memory.recall.recorded":
            continue
        try:
            logged = msgspec.convert(event, _LoggedRecall, strict=False)
            at = logged.timestamp.astimezone()
        except (msgspec.ValidationError, ValueError, OverflowError) as error:
            faults.append(error)
            continue
        if not logged.query.startswith(_OWN_SWEEP):
            yield Recall(at, logged.query.encode(errors="replace").decode(), tuple(map(_hit, logged.results)))
    if faults:
        ctx.warn(f"{path}: {len(faults)} of its searches could not be read. The first: {faults[0]}.")


def _hit(logged: _LoggedHit) -> RecallHit:
    path = logged.path.replace("\\", "/").removeprefix("./")
    return RecallHit(path, logged.start_line, logged.end_line, min(1.0, max(0.0, logged.score)), "")


def _facts_of(ctx: Context, page: Page) -> list[Fact]:
    for problem in page.problems:
        if problem.code in ("not-utf8", "page-too-large", "unreadable-page"):
            ctx.warn(f"{page.path} was passed over. {problem.message}")
            return []
    if page.path.startswith(SESSION_CORPUS):
        trust = ctx.settings.dreaming.trust_unmarked_turns
        return session_facts(page.text, page.path, page.updated or "", trust_unmarked=trust)
    return read_facts(page.text, page.path, page.updated or "")


def _without_secret(fact: Fact) -> Fact:
    """`MEMORY.md` is sent to the model in every session."""
    whole = ": ".join((*fact.topics, fact.body))
    if not find_secrets(whole):
        return fact
    return replace(fact, body=redact(whole), topics=(), flaw="a line with a credential in it")
