"""Reads OpenClaw's JSONL transcripts into redacted turns, from where the last import stopped."""

from __future__ import annotations

import codecs
import hashlib
import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, BinaryIO, Literal

from obsidian_bridge.errors import WikiError
from obsidian_bridge.pages.model import fold_key
from obsidian_bridge.text import limits
from obsidian_bridge.text.redact import redact

Sender = Literal["owner", "unmarked", "other"]

_LONGEST_TURN = 8_000
_CHECKED_BYTES = 4_096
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


@dataclass(frozen=True)
class Turn:
    id: str  # the same in any copy of the transcript
    at: datetime  # in this device's time zone
    by_agent: bool
    verified: bool  # the transcript says that the owner spoke, or that the agent answered them
    text: str


@dataclass(frozen=True)
class Cursor:
    offset: int = 0
    lines: int = 0
    check: str = ""  # a hash of the bytes just before `offset`
    sender: Sender = "unmarked"  # of the last user turn, whom the agent may be about to answer


@dataclass
class Reading:
    key: str  # a hash of the first line, so that a renamed file keeps its cursor
    cursor: Cursor
    turns: list[Turn] = field(default_factory=list)
    left_out: int = 0
    bad_lines: list[int] = field(default_factory=list)


def read_transcript(file: Path, cursors: dict[str, Cursor]) -> Reading:
    with file.open("rb") as stream:
        opening = stream.readline(_CHECKED_BYTES)
        _require_text(file, opening)
        key = _digest(opening.strip())
        cursor = cursors.get(key, Cursor())
        if _check(stream, cursor.offset) != cursor.check:  # cut short, or written anew
            cursor = Cursor()
        if file.stat().st_size - cursor.offset > limits.IMPORT_BYTES:
            message = f"{file} passes the limit of {limits.IMPORT_BYTES // 10**6} MB for an import."
            raise WikiError("too-large", message, "Split it at a line end, and import the parts.")
        stream.seek(cursor.offset)
        reading = Reading(key, cursor)
        events = _read_on(stream, reading)
    if opening.strip() and not events and not cursor.offset:
        hint = 'Give a file of JSON lines such as {"type": "message", ...}, from the sessions folder.'
        raise WikiError("not-a-transcript", f"{file} holds no event of an OpenClaw session.", hint)
    return reading


def _require_text(file: Path, opening: bytes) -> None:
    if opening.startswith(b"\x28\xb5\x2f\xfd"):
        raise WikiError("not-a-transcript", f"{file} is compressed.", "Unpack it with `zstd -d` first.")
    if b"\0" in opening:
        raise WikiError("not-a-transcript", f"{file} is not UTF-8 text.", "Give a JSONL file in UTF-8.")


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def _check(stream: BinaryIO, offset: int) -> str:
    start = stream.seek(max(0, offset - _CHECKED_BYTES))
    return _digest(stream.read(offset - start))


def _read_on(stream: BinaryIO, reading: Reading) -> int:
    """Returns how many of a session's events it met."""
    offset, lines, sender, events = reading.cursor.offset, reading.cursor.lines, reading.cursor.sender, 0
    for line in stream:
        event = _event(line)
        if event is None and not line.endswith(b"\n"):
            break  # still being written
        number = lines + 1
        offset, lines = offset + len(line), lines + line.endswith(b"\n")
        if event is None:
            if line.strip():
                reading.bad_lines.append(number)
                sender = "other"  # the lost line may have been a stranger's
            continue
        kind = _word(event, "type")
        events += kind in ("session", "message")
        if kind != "message":
            continue
        message = event.get("message")
        if not isinstance(message, dict) or (role := _word(message, "role")) not in _ROLES:
            reading.bad_lines.append(number)
            sender = "other"
            continue
        text = _text(message.get("content"))
        if role == "user":
            sender = _sender(message, text)
        tainted = _mark(message, "turnTainted") is True
        if role in _MACHINE_ROLES or sender == "other" or tainted or text in _SILENCE:
            reading.left_out += 1
        elif at := _time(event.get("timestamp")) or _time(message.get("timestamp")):
            text = redact(text)
            text = text if len(text) <= _LONGEST_TURN else f"{text[:_LONGEST_TURN]}…"
            name = _digest(f"{event.get('id')!r} {at.timestamp()} {role} {text}".encode())
            reading.turns.append(Turn(name, at, role == "assistant", sender == "owner", text))
        else:
            reading.bad_lines.append(number)
    reading.cursor = Cursor(offset, lines, _check(stream, offset), sender)
    return events


def _event(line: bytes) -> dict[str, Any] | None:
    with suppress(ValueError, RecursionError):
        event = json.loads(line.removeprefix(codecs.BOM_UTF8).decode())
        return event if isinstance(event, dict) else None
    return None


def _word(record: object, key: str) -> str:
    """A type or a role, in any letter case."""
    return fold_key(str(record.get(key))) if isinstance(record, dict) else ""


def _mark(message: dict[str, Any], name: str) -> object:
    marks = message.get("__openclaw")
    return marks.get(name) if isinstance(marks, dict) else None


def _sender(message: dict[str, Any], text: str) -> Sender:
    is_relayed = _word(message.get("provenance"), "kind") in ("internalsystem", "intersession")
    is_owner = _mark(message, "senderIsOwner")
    if is_relayed or _AUTOMATIC.match(text) or is_owner not in (True, None):
        return "other"
    return "owner" if is_owner else "unmarked"


def _text(content: object) -> str:
    """Without tool calls, their results, thinking and images."""
    blocks: list[Any] = content if isinstance(content, list) else [{"type": "text", "text": content}]
    texts = (block.get("text") for block in blocks if _word(block, "type") == "text")
    text = "\n\n".join(text for text in texts if isinstance(text, str)).encode(errors="replace").decode()
    return _ENVELOPE.sub("", "\n".join(text.replace("\0", "").splitlines())).strip()


def _time(value: object) -> datetime | None:
    with suppress(ValueError, OverflowError, OSError):
        if isinstance(value, str):
            return datetime.fromisoformat(value).astimezone()
        if isinstance(value, int | float):  # milliseconds, or in older files seconds
            return datetime.fromtimestamp(value / 1000 if value > 1e11 else value).astimezone()
    return None
