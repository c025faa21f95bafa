"""The lines of a Claude Code session. Much that it files under `user` is not the person's."""

from __future__ import annotations

from typing import Any

from obsidian_bridge.dreaming.transcripts.turns import (
    BadLineError,
    Message,
    spoken_text,
    text_blocks,
    time_of,
    word,
)

# A session in which nothing was said has only lines of the later kinds.
KINDS = (
    "user",
    "assistant",
    "attachment",
    "summary",
    "filehistorysnapshot",
    "queueoperation",
    "lastprompt",
    "permissionmode",
    "toolsused",
)

_NOT_SPEECH = ("isMeta", "isCompactSummary", "isSidechain", "isApiErrorMessage", "isVisibleInTranscriptOnly")
_FROM_AGENTS = ("<task-notification", "<teammate-message")


def read_line(event: dict[str, Any]) -> Message | None:
    kind = word(event, "type")
    record: Any = event.get("attachment" if kind == "attachment" else "message")
    if kind in ("user", "assistant"):
        if not isinstance(record, dict):
            raise BadLineError
        content = record.get("content")
    elif word(record, "type") == "queuedcommand" and word(record, "commandMode") == "prompt":
        content = record.get("prompt")  # typed while the agent was at work
    else:
        return None
    origin = word(event.get("origin") or record.get("origin"), "kind")
    # A schedule, a finished task or another agent sent it.
    if kind != "assistant" and (origin not in ("", "human") or text_blocks(content).startswith(_FROM_AGENTS)):
        return Message(sender="other" if kind == "user" else None)
    if any(word(each, flag) == "true" for each in (event, record) for flag in _NOT_SPEECH):
        return Message()
    at, name = time_of(event.get("timestamp")), event.get("uuid") or event.get("timestamp") or ""
    text = spoken_text(content)
    if kind == "assistant":
        return Message(True, "" if record.get("model") == "<synthetic>" else text, at, name)
    if text.startswith("[Request interrupted by user") or _has_tool_result(content):
        return Message()
    return Message(False, text, at, name, "owner")


def _has_tool_result(content: object) -> bool:
    return isinstance(content, list) and any(word(block, "type") == "toolresult" for block in content)
