"""A turn of a conversation, and what all formats need to make one."""

from __future__ import annotations

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from obsidian_bridge.pages.model import fold_key
from obsidian_bridge.text.injected import without_injected
from obsidian_bridge.text.redact import redact

Sender = Literal["owner", "unmarked", "other"]

_LONGEST_TURN = 8_000


@dataclass(frozen=True)
class Turn:
    id: str  # the same in any copy of the transcript
    at: datetime  # in this device's time zone
    by_agent: bool
    verified: bool  # the transcript says that the owner spoke, or that the agent answered them
    text: str

    @property
    def words_id(self) -> str:
        """The whole id of a turn that a hook took from its event, before any transcript held it."""
        return self.id.partition("_")[0]


@dataclass(frozen=True)
class Message:
    """One line of a transcript. Without `text` it is left out, as tool output is."""

    by_agent: bool = False
    text: str = ""
    at: datetime | None = None
    name: object = None  # what tells it from the same words said again
    sender: Sender | None = None  # of a prompt, which the agent's next messages answer


class BadLineError(ValueError):
    """The line should hold a message, and cannot be read as one."""


def new_turn(message: Message, at: datetime) -> Turn:
    """Redacted, and named by its words first."""
    text = kept_text(message.text)
    name = digest(f"{message.by_agent} {' '.join(text.split())}".encode())
    if message.name is not None:
        name += f"_{digest(ascii(message.name).encode())[:8]}"
    return Turn(name, at, message.by_agent, True, text)


def kept_text(text: str) -> str:
    text = redact(text)
    return text if len(text) <= _LONGEST_TURN else f"{text[:_LONGEST_TURN]}…"


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def word(record: object, key: str) -> str:
    """A type or a role, in any letter case."""
    return fold_key(str(record.get(key))) if isinstance(record, dict) else ""


def text_blocks(content: object) -> str:
    """Without tool calls, their results, thinking and images."""
    blocks: list[Any] = content if isinstance(content, list) else [{"type": "text", "text": content}]
    texts = (block.get("text") for block in blocks if word(block, "type") == "text")
    text = "\n\n".join(text for text in texts if isinstance(text, str)).encode(errors="replace").decode()
    return "\n".join(text.replace("\0", "").splitlines())


def spoken_text(content: object) -> str:
    return without_injected(text_blocks(content))


def time_of(value: object) -> datetime | None:
    """None if there is no time. One that cannot be read is not passed over."""
    if value in (None, ""):
        return None
    with suppress(ValueError, OverflowError, OSError):
        if isinstance(value, str):
            return datetime.fromisoformat(value.strip()).astimezone()
        if isinstance(value, int | float):  # milliseconds, or in older files seconds
            return datetime.fromtimestamp(value / 1000 if value > 1e11 else value).astimezone()
    raise BadLineError
