"""The lines of a Codex session. Only its events are read: a `response_item` may be injected, or a tool's."""

from __future__ import annotations

from typing import Any

from obsidian_bridge.dreaming.transcripts.turns import Message, spoken_text, time_of, word

KINDS = ("sessionmeta", "eventmsg")

# The editor's extension puts the open files and the selection first.
_EDITOR_CONTEXT = ("# Context from my IDE setup", "# Files mentioned by the user")
_REQUEST = "## My request for Codex:"


def read_line(event: dict[str, Any]) -> Message | None:
    record: Any = event.get("payload")
    if word(record, "type") == "itemcompleted":  # older files have the message itself there
        record = record.get("item")
    if (kind := word(record, "type")) not in ("usermessage", "agentmessage"):
        return None
    text = spoken_text(record.get("content") or record.get("message"))
    at, name = time_of(event.get("timestamp")), record.get("id") or event.get("timestamp") or ""
    if kind == "agentmessage":
        return Message(True, text, at, name)
    if text.startswith(_EDITOR_CONTEXT):
        text = text.rpartition(_REQUEST)[2].strip()
    return Message(False, text, at, name, "owner")


def starts_subagent(event: dict[str, Any] | None) -> bool:
    about = event.get("payload") if event and word(event, "type") == "sessionmeta" else None
    if not isinstance(about, dict):
        return False
    # A person's session has a plain word as its source, such as `cli`.
    source = about.get("source")
    is_spawned = isinstance(source, dict) and not {"subagent", "internal"}.isdisjoint(source)
    return is_spawned or word(about, "thread_source") == "subagent"
