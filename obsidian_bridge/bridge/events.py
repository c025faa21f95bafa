"""Reads OpenClaw's event logs, and turns one into a list that a person can read."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from obsidian_bridge.errors import WikiError
from obsidian_bridge.memory.workspace import Workspace
from obsidian_bridge.session.context import Context
from obsidian_bridge.text import limits

_LOG = re.compile(r"memory/events/[^/]+/memory-host-events\.jsonl")
_OLDER_LOG = "memory/.dreams/events.jsonl"
_ABSOLUTE_PATH = re.compile(r"/|~/|[A-Za-z]:/")


def event_logs(workspace: Workspace) -> list[str]:
    paths = sorted(filter(_LOG.fullmatch, workspace.everything_under_memory()))
    older = workspace.root / _OLDER_LOG
    if older.is_file() and older.resolve() == older:
        paths.append(_OLDER_LOG)
    return [path for path in paths if not workspace.hides(path)]


def read_log(ctx: Context, path: str) -> list[dict[str, Any]]:
    """Warns of lines that are no events, and refuses a log that has only such lines."""
    with (ctx.part(Workspace).root / path).open("rb") as log:
        # The older log grows without end; its newest part is what a page can hold.
        if log.seek(max(0, log.seek(0, 2) - limits.PAGE_BYTES // 2)):
            log.readline()
        lines = log.read().decode("utf-8-sig", errors="replace").split("\n")
    if lines[-1].startswith("{") and not lines[-1].rstrip().endswith("}"):
        lines.pop()  # still being written
    read = [_event(line) for line in lines if line.strip()]
    events = [event for event in read if event]
    if read and not events:
        hint = 'It should be UTF-8, with one object such as {"type": ..., "timestamp": ...} on each line.'
        raise WikiError("not-an-event-log", f"{path} holds no event.", hint)
    if len(events) < len(read):
        ctx.warn(f"{path}: skipped {len(read) - len(events)} of {len(read)} lines, as not JSON events.")
    return events


def _event(line: str) -> dict[str, Any] | None:
    with suppress(ValueError, RecursionError):
        event = json.loads(line)
        if isinstance(event, dict) and isinstance(event.get("type"), str):
            return event
    return None


def render_events(events: Iterable[dict[str, Any]]) -> str:
    """One bullet an event."""
    return "\n".join(map(_bullet, events))


def _bullet(event: dict[str, Any]) -> str:
    """Events of any type are worded from their fields, so those of a later release are kept too."""
    when = _in_utc(str(event.get("timestamp")))
    what = re.sub(r"[\W_]+", " ", event["type"].removeprefix("memory.")).strip()
    details = []
    for key, value in event.items():
        if key not in ("type", "timestamp") and key.isidentifier():
            items = value if isinstance(value, list) else [value]
            if shown := ", ".join(filter(None, (_shown(item, key) for item in items))):
                details.append(f"{key} {shown}")
    return f"- {when} **{what}**: {'; '.join(details)}".removesuffix(": ")


def _in_utc(timestamp: str) -> str:
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(timestamp)
        return f"{moment.astimezone(UTC) if moment.tzinfo else moment:%Y-%m-%d %H:%M:%S}"
    return "undated"


def _shown(value: Any, key: str) -> str:
    if isinstance(value, dict) and "path" in value:
        lines = f":{value['startLine']}-{value.get('endLine')}" if "startLine" in value else ""
        score = f" ({value['score']:.2f})" if isinstance(value.get("score"), float) else ""
        return _code(f"{_relative(str(value['path']))}{lines}") + score
    if isinstance(value, str):
        return _code(value if key == "query" else _relative(value))
    return json.dumps(value) if isinstance(value, int | float) else ""


def _relative(text: str) -> str:
    """The log may come from another machine, so the workspace's own path cannot be relied on."""
    path = text.replace("\\", "/")
    if not _ABSOLUTE_PATH.match(path):
        return text
    name = path.rpartition("/")[2]
    _, found, below = path.rpartition("/memory/")
    return f"memory/{below}" if found and name.lower() not in ("memory.md", "dreams.md") else name


def _code(text: str) -> str:
    words = " ".join(text.replace("`", "'").encode(errors="replace").decode().split())
    return f"`{words}`" if words else ""
