"""The lines of an OpenClaw session."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import datetime
from typing import Any

from obsidian_bridge.dreaming.transcripts.turns import (
    BadLineError,
    Message,
    Sender,
    Turn,
    digest,
    kept_text,
    text_blocks,
    time_of,
    word,
)

KINDS = ("session", "message")

# What OpenClaw wraps around a message: who sent it, quoted history, and memories that it recalled.
_ENVELOPE = re.compile(
    r"""<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>> .*? (?:<<<END_OPENCLAW_INTERNAL_CONTEXT>>>|\Z)
    | ^[^\n]{0,200}(?:\(untrusted[^)\n]{0,80}\):|⟦openclaw:ctx⟧) [ \t]*\n (?:```json\n.*?\n```|.*?(?:\n\n|\Z))
    | <(relevant[-_]memories|active_memory_plugin|think|thinking)> .*? (?:</\1>|\Z)
    | ^\[[A-Za-z]{3}\ \d{4}-\d\d-\d\d\ \d\d:\d\d[^\]\n]{0,40}\] | ^\[message_id:[^\]\n]{0,80}\]
    | \[\[reply_to[^\]\n]{0,80}\]\] | </?final>""",
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
_AUTOMATIC = re.compile(
    r"\[cron:|\[Subagent |\[OpenClaw heartbeat|System(?: \(untrusted\))?: \[|Read HEARTBEAT\.md"
    r"|A new session was started via|Pre-compaction memory flush"
)
_MACHINE_ROLES = (
    "toolresult",
    "tool",
    "bashexecution",
    "system",
    "custom",
    "branchsummary",
    "compactionsummary",
)
_ROLES = ("user", "assistant", *_MACHINE_ROLES)
_SILENCE = ("", "NO_REPLY", "HEARTBEAT_OK")


def read_line(event: dict[str, Any]) -> Message | None:
    if word(event, "type") != "message":
        return None
    message = event.get("message")
    if not isinstance(message, dict) or (role := word(message, "role")) not in _ROLES:
        raise BadLineError
    text = _ENVELOPE.sub("", text_blocks(message.get("content"))).strip()
    sender = _sender(message, text) if role == "user" else None
    if (
        role in _MACHINE_ROLES
        or _mark(message, "turnTainted") is True
        or text in _SILENCE
        or sender == "other"
    ):
        return Message(sender=sender)
    return Message(role == "assistant", text, _time(event, message), event.get("id"), sender)


def new_turn(message: Message, at: datetime, sender: Sender) -> Turn:
    """Notes hold these ids, so their form must stay."""
    text, role = kept_text(message.text), "assistant" if message.by_agent else "user"
    name = digest(f"{message.name!r} {at.timestamp()} {role} {text}".encode())
    return Turn(name, at, message.by_agent, sender == "owner", text)


def _time(*records: dict[str, Any]) -> datetime | None:
    for record in records:
        with suppress(BadLineError):
            if at := time_of(record.get("timestamp")):
                return at
    return None


def _mark(message: dict[str, Any], name: str) -> object:
    marks = message.get("__openclaw")
    return marks.get(name) if isinstance(marks, dict) else None


def _sender(message: dict[str, Any], text: str) -> Sender:
    is_relayed = word(message.get("provenance"), "kind") in ("internalsystem", "intersession")
    is_owner = _mark(message, "senderIsOwner")
    if is_relayed or _AUTOMATIC.match(text) or is_owner not in (True, None):
        return "other"
    return "owner" if is_owner else "unmarked"
