"""Reads a JSONL transcript into redacted turns, from where the last import stopped."""

from __future__ import annotations

import codecs
import json
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, BinaryIO

from obsidian_bridge.dreaming.transcripts import claude_code, codex, openclaw
from obsidian_bridge.dreaming.transcripts.turns import BadLineError, Sender, Turn, digest, new_turn, word
from obsidian_bridge.errors import WikiError
from obsidian_bridge.text import limits

_CHECKED_BYTES = 4_096
_HASTY_BYTES = 5_000_000  # about a quarter of a second
# No two hosts use one `type`, so each line tells its own format.
_READERS = {
    **dict.fromkeys(openclaw.KINDS, openclaw.read_line),
    **dict.fromkeys(claude_code.KINDS, claude_code.read_line),
    **dict.fromkeys(codex.KINDS, codex.read_line),
}


@dataclass(frozen=True)
class Cursor:
    offset: int = 0
    lines: int = 0
    check: str = ""  # a hash of the bytes just before `offset`
    sender: Sender = "unmarked"  # of the last user turn, whom the agent may be about to answer
    is_subagent: bool = False  # its prompts are then another agent's


@dataclass
class Reading:
    key: str  # a hash of the first line, so that a renamed file keeps its cursor
    cursor: Cursor
    turns: list[Turn] = field(default_factory=list)
    left_out: int = 0
    bad_lines: list[int] = field(default_factory=list)


def read_transcript(file: Path, cursors: dict[str, Cursor], *, in_haste: bool = False) -> Reading:
    """In haste it reads only a part of a long backlog, and leaves the rest for the next time."""
    with file.open("rb") as stream:
        opening = stream.readline(_CHECKED_BYTES)
        _require_text(file, opening)
        key = digest(opening.strip())
        cursor = cursors.get(key, Cursor())
        if _check(stream, cursor.offset) != cursor.check:  # cut short, or written anew
            cursor = Cursor()
        if not in_haste and file.stat().st_size - cursor.offset > limits.IMPORT_BYTES:
            message = f"{file} passes the limit of {limits.IMPORT_BYTES // 10**6} MB for an import."
            raise WikiError("too-large", message, "Split it at a line end, and import the parts.")
        stream.seek(cursor.offset)
        reading = Reading(key, cursor)
        saved_at = datetime.fromtimestamp(file.stat().st_mtime).astimezone()
        events = _read_on(stream, reading, saved_at, _HASTY_BYTES if in_haste else limits.IMPORT_BYTES)
    if opening.strip() and not events and not cursor.offset:
        hint = "Give a JSONL session of OpenClaw, Claude Code or Codex, or claude.ai's export."
        raise WikiError("not-a-transcript", f"{file} holds no event of a session.", hint)
    return reading


def _require_text(file: Path, opening: bytes) -> None:
    if opening.startswith(b"\x28\xb5\x2f\xfd"):
        raise WikiError("not-a-transcript", f"{file} is compressed.", "Unpack it with `zstd -d` first.")
    if b"\0" in opening:
        raise WikiError("not-a-transcript", f"{file} is not UTF-8 text.", "Give a JSONL file in UTF-8.")


def _check(stream: BinaryIO, offset: int) -> str:
    start = stream.seek(max(0, offset - _CHECKED_BYTES))
    return digest(stream.read(offset - start))


def _read_on(stream: BinaryIO, reading: Reading, saved_at: datetime, most_bytes: int) -> int:
    """Returns how many of a session's events it met."""
    offset, lines, sender, events = reading.cursor.offset, reading.cursor.lines, reading.cursor.sender, 0
    is_subagent = reading.cursor.is_subagent
    for line in stream:
        if offset - reading.cursor.offset >= most_bytes:
            break
        event = _event(line)
        if event is None and not line.endswith(b"\n"):
            break  # still being written
        number = lines + 1
        offset, lines = offset + len(line), lines + line.endswith(b"\n")
        kind = word(event, "type")
        events += kind in _READERS
        try:
            if event is None and line.strip():
                raise BadLineError
            message = _READERS[kind](event) if event and kind in _READERS else None
        except BadLineError:
            reading.bad_lines.append(number)
            sender = "other"  # the lost line may have been a stranger's
            continue
        is_subagent = is_subagent or codex.starts_subagent(event)
        if message is None:
            continue
        sender = "other" if is_subagent else message.sender or sender
        if sender == "other" or not message.text:
            reading.left_out += 1
        elif kind not in openclaw.KINDS:
            reading.turns.append(new_turn(message, message.at or saved_at))
        elif message.at:
            reading.turns.append(openclaw.new_turn(message, message.at, sender))
        else:
            reading.bad_lines.append(number)
    reading.cursor = Cursor(offset, lines, _check(stream, offset), sender, is_subagent)
    return events


def _event(line: bytes) -> dict[str, Any] | None:
    with suppress(ValueError, RecursionError):
        event = json.loads(line.removeprefix(codecs.BOM_UTF8).decode())
        return event if isinstance(event, dict) else None
    return None
