"""The conversations in claude.ai's data export."""

from __future__ import annotations

from datetime import datetime
from pathlib import Path
from typing import Any

from obsidian_bridge.dreaming.transcripts.jsonl import Cursor, Reading
from obsidian_bridge.dreaming.transcripts.turns import (
    BadLineError,
    Message,
    new_turn,
    spoken_text,
    time_of,
    word,
)
from obsidian_bridge.errors import WikiError
from obsidian_bridge.imports.chatgpt_export import exported_conversations
from obsidian_bridge.imports.files import Files
from obsidian_bridge.session.context import Context


def is_export(file: Path) -> bool:
    """A zip, or a JSON list. A session's file starts with an object."""
    with file.open("rb") as stream:
        opening = stream.read(4096).decode(errors="ignore")
    return opening.lstrip("\ufeff\0 \t\r\n").startswith(("PK\x03\x04", "["))


def read_export(ctx: Context, file: Path) -> Reading:
    """It has no cursor: each export is whole, and the turns' ids keep a second one from doubling them."""
    entries = exported_conversations(Files(ctx), file, "an export of claude.ai")
    chats = [
        each for each in entries if isinstance(each, dict) and isinstance(each.get("chat_messages"), list)
    ]
    if not chats:
        hint = "Name the export's zip or its conversations.json. For ChatGPT's, use `chatgpt import`."
        raise WikiError("not-a-transcript", f"{file} holds no conversation of claude.ai.", hint)
    reading, unreadable = Reading("", Cursor()), 0
    saved_at = datetime.fromtimestamp(file.stat().st_mtime).astimezone()
    for chat in chats:
        for place, entry in enumerate(chat["chat_messages"]):
            try:
                message = _message(chat, entry, place)
            except BadLineError:
                unreadable += 1
                continue
            if message.text:
                reading.turns.append(new_turn(message, message.at or saved_at))
            else:
                reading.left_out += 1
    if unreadable:
        ctx.warn(f"{file}: messages skipped for a time or a sender that cannot be read: {unreadable}.")
    return reading


def _message(chat: dict[str, Any], entry: Any, place: int) -> Message:
    if (sender := word(entry, "sender")) not in ("human", "assistant"):
        raise BadLineError
    # The flat `text` also holds thinking, and stand-ins for tool calls.
    text = spoken_text(entry.get("content") or entry.get("text"))
    at = time_of(entry.get("created_at") or chat.get("created_at"))
    return Message(sender == "assistant", text, at, entry.get("uuid") or (chat.get("uuid"), place))
