"""The workspace's public files, as the text that their pages should hold."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from obsidian_bridge.bridge.events import event_logs, read_log, render_events
from obsidian_bridge.config.settings import BridgeSettings
from obsidian_bridge.errors import WikiError
from obsidian_bridge.imports.source import hash_of
from obsidian_bridge.memory.corpus import memory_index
from obsidian_bridge.memory.dream_blocks import strip_dream_blocks
from obsidian_bridge.memory.workspace import SESSION_CORPUS, Workspace
from obsidian_bridge.pages.markdown import splice
from obsidian_bridge.pages.model import Page
from obsidian_bridge.results.imports import Skipped
from obsidian_bridge.session.context import Context
from obsidian_bridge.text.redact import find_secrets

NOTE, EVENTS = "memory-bridge", "memory-bridge-events"  # OpenClaw's values of `sourceType`


@dataclass(frozen=True)
class Artifact:
    path: str  # in the workspace
    type: str
    text: str
    date: str | None = None
    properties: dict[str, Any] = field(default_factory=dict)

    @property
    def hash(self) -> str:
        """Of what is mirrored, so that a night's dreaming alone changes no page."""
        return hash_of(f"{self.properties or ''}{self.text}")


def read_artifacts(ctx: Context) -> Iterator[Artifact | Skipped]:
    settings, workspace = ctx.settings.bridge, ctx.part(Workspace)
    for page in memory_index(ctx).catalogue.pages(text=True):
        if _is_wanted(page.path, settings):
            yield _note(page)
    if settings.follow_memory_events:
        for path in event_logs(workspace):
            yield _events(ctx, path)


def without_dreams(text: str) -> str:
    """Also closes the gaps that the blocks leave."""
    text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))
    lines: list[str] = []
    in_gap = False
    for old, new in zip(text.split("\n"), strip_dream_blocks(text).split("\n"), strict=False):
        in_gap = old != new or (in_gap and not old)
        if not in_gap or (lines and lines[-1]):
            lines.append(new)
    return "\n".join(lines).strip("\n")


def without_credentials(text: str) -> str:
    """A page is committed and perhaps pushed, and history is never rewritten."""
    return splice(text, ((start, end, f"[REDACTED {kind}]") for kind, start, end in find_secrets(text)))


def _is_wanted(path: str, settings: BridgeSettings) -> bool:
    if path.lower() == "memory.md":
        return settings.index_memory_root
    if path.lower() == "dreams.md" or path.startswith("memory/dreaming/"):
        return settings.index_dream_reports
    return settings.index_daily_notes and not path.lower().startswith(SESSION_CORPUS)


def _note(page: Page) -> Artifact | Skipped:
    for problem in page.problems:
        if problem.code in ("not-utf8", "page-too-large", "unreadable-page"):
            return Skipped(page.path, problem.code, problem.message, "Mend the file in the workspace.")
    # Frontmatter that cannot become properties stays in the text, where it is kept and can be redacted.
    lines = page.text.split("\n", page.body_line - 1)
    head, body = lines[: page.body_line - 1], lines[page.body_line - 1 :]
    if page.claims or not page.writable or (head and find_secrets("\n".join(head))):
        return Artifact(page.path, NOTE, without_dreams(page.text), page.updated)
    return Artifact(page.path, NOTE, without_dreams("".join(body)), page.updated, page.fields)


def _events(ctx: Context, path: str) -> Artifact | Skipped:
    try:
        return Artifact(path, EVENTS, render_events(read_log(ctx, path)))
    except OSError as error:
        return Skipped(path, "io-error", f"{error.strerror}.", "Check that you may read the file.")
    except WikiError as error:
        return Skipped(path, error.code, error.message, error.hint)
