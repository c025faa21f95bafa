"""What each conversation has been told, so that nothing is said twice."""

from __future__ import annotations

import hashlib
import mmap
import time
from contextlib import suppress
from pathlib import Path

import msgspec

from obsidian_bridge.vault.atomic import read_if_present, write_atomic
from obsidian_bridge.vault.folder import STATE_FOLDER, Vault

_FOLDER = f"{STATE_FOLDER}/local/conversations"
_KEPT_SECONDS = 30 * 86_400
_SUMMARY_END = b"</state_snapshot>"


class Conversation(msgspec.Struct):
    has_digest: bool = False
    told: dict[str, int] = {}  # by the id of a claim or passage, a checksum of what it said then
    survives_resume: bool = True  # Gemini CLI leaves our notes out of a history that it loads
    summary: str = ""  # see `last_summary`


def load(vault: Vault, session_id: str) -> Conversation:
    with suppress(msgspec.DecodeError):
        return msgspec.json.decode(read_if_present(_file(vault, session_id)) or b"", type=Conversation)
    return Conversation()


def save(vault: Vault, session_id: str, conversation: Conversation) -> None:
    """Without an id, one conversation cannot be told from the next, and nothing is kept."""
    with suppress(OSError):  # in a vault that cannot be written, a repeat is better than silence
        if session_id and vault.local_dir:
            write_atomic(_file(vault, session_id), msgspec.json.encode(conversation), durable=False)


def forget_old(vault: Vault) -> None:
    for file in vault.own_file(_FOLDER).glob("*.json"):
        with suppress(OSError):
            if time.time() - file.stat().st_mtime > _KEPT_SECONDS:
                file.unlink()


def last_summary(transcript: Path) -> str:
    """A hash of the summary that Gemini CLI last put in place of the history; empty if it has not.

    No event tells: `PreCompress` comes before every turn, and nothing comes after a compression.
    """
    with (
        suppress(OSError, ValueError),  # missing, or empty
        transcript.open("rb") as stream,
        mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data,
    ):
        if (end := data.rfind(_SUMMARY_END)) >= 0:
            return hashlib.sha256(data[max(data.rfind(b'"text":', 0, end), 0) : end]).hexdigest()[:16]
    return ""


def _file(vault: Vault, session_id: str) -> Path:
    return vault.own_file(f"{_FOLDER}/{hashlib.sha256(ascii(session_id).encode()).hexdigest()[:24]}.json")
