"""Turns each conversation of a ChatGPT export into a redacted page."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from obsidian_bridge.errors import WikiError
from obsidian_bridge.imports.batch import Batch, Item
from obsidian_bridge.imports.chatgpt_export import read_export
from obsidian_bridge.imports.document import escaped, reading, require_page_size
from obsidian_bridge.imports.files import Files
from obsidian_bridge.imports.source import Source, hash_of, short_title
from obsidian_bridge.imports.source_page import as_block_text
from obsidian_bridge.pages.markdown import splice, without_code
from obsidian_bridge.results.progress import track
from obsidian_bridge.session.context import Context
from obsidian_bridge.text.redact import redact

Json = dict[str, Any]

_SPEAKERS = {"user": "User", "assistant": "ChatGPT"}
_UNSEEN = ("system", "developer", "tool", "function")
_SPOKEN = ("text", "multimodal_text")  # not reasoning, tool calls or custom instructions
# The app shows these as citations and cards. An `entity` stands for the name that is its second item.
_ENTITY = re.compile(r'\ue200entity\ue202\["[^"\ue200]*+", ?"([^"\ue200]*+)"[^\ue200\ue201]*+\ue201')
_WIDGET = re.compile(r"\ue200[^\ue200\ue201]*+\ue201|[\ue200-\ue206]|【[\d:]++†[^【】]*+】")
_MATH = re.compile(r"\\\(([^\n]{1,500}?)\\\)|^[ \t]*+\\[\[\]](?=[ \t]*+$)", re.MULTILINE)


def gather_chatgpt(ctx: Context, export: Path) -> Batch:
    batch = Batch()
    newest: dict[str, Source] = {}
    conversations = list(enumerate(read_export(Files(ctx), export), 1))
    for number, conversation in track(conversations, "Reading conversations", ctx.progress):
        name = f"Conversation {number} of {export.name}"
        with batch.skipping(name), reading(name, "a conversation"):
            source = _source(name, conversation)
            rival = newest.get(source.origin, source)
            newest[source.origin] = max(source, rival, key=lambda version: version.as_of or "")
    batch.items = [Item(source) for source in newest.values()]
    return batch


def _source(name: str, conversation: Json) -> Source:
    given_id = conversation.get("conversation_id") or conversation.get("id") or conversation["create_time"]
    conversation_id = (
        re.sub(r"[^\w-]", "", str(given_id), flags=re.ASCII)[:80] or hash_of(str(given_id))[-16:]
    )
    title = short_title(_cleaned(conversation.get("title") or "")) or "Untitled conversation"
    turns = list(_turns(name, _kept_branch(conversation)))
    if not turns:
        raise WikiError("empty-source", f"{name} (`{title}`) has no text.", "There is nothing to import.")
    text = "\n\n".join([f"# {escaped(title)}", *turns])
    created = _time(conversation.get("create_time"))
    updated = _time(conversation.get("update_time")) or created
    return Source(
        type="chatgpt-export",
        origin=f"https://chatgpt.com/c/{conversation_id}",
        content_hash=hash_of(text),
        title=title,
        text=text,
        name=f"chatgpt {created.date() if created else ''} {title}",
        page_id=f"source.chatgpt.{re.sub('[-_]', '', conversation_id).lower()}",  # as OpenClaw has it
        updated=updated,
        as_of=updated.isoformat(timespec="seconds") if updated else None,
        fields={"conversationId": conversation_id},
    )


def _kept_branch(conversation: Json) -> list[Json]:
    """The messages that the app shows. Editing a question, or retrying an answer, starts another branch."""
    nodes: dict[str, Json] = conversation["mapping"]
    key = conversation.get("current_node")
    if key not in nodes:
        parents = {node.get("parent") for node in nodes.values()}
        ends = [key for key in reversed(nodes) if key not in parents]
        key = max(
            ends, key=lambda end: (nodes[end].get("message") or {}).get("create_time") or 0, default=None
        )
    branch: dict[str, Json] = {}
    while key in nodes and key not in branch:
        branch[key] = nodes[key]
        key = nodes[key].get("parent")
    return [node["message"] for node in reversed(branch.values()) if node.get("message")]


def _turns(name: str, messages: list[Json]) -> Iterator[str]:
    last, size = None, 0
    for message in messages:
        role = str((message.get("author") or {}).get("role") or "system").strip().lower()
        speaker = _SPEAKERS.get(role, escaped(short_title(role)))
        if role not in _UNSEEN and (words := _words(message)):
            size += len(words)
            require_page_size(name, size)
            text = as_block_text(_with_dollar_math(_cleaned(words)))
            yield text if speaker == last else f"## {speaker}\n\n{text}"
            last = speaker


def _words(message: Json) -> str:
    content, details = message.get("content") or {}, message.get("metadata") or {}
    is_shown = message.get("recipient") in (None, "all") and not details.get(
        "is_visually_hidden_from_conversation"
    )
    if not is_shown or content.get("content_type", "text") not in _SPOKEN:
        return ""
    files = [f"(attached: {file['name']})" for file in details.get("attachments") or () if file.get("name")]
    return "\n\n".join(filter(None, [*map(_part, content.get("parts") or ()), *files])).strip()


def _part(part: Any) -> str:
    if not isinstance(part, dict):
        return part if isinstance(part, str) else ""
    return str(part.get("text") or ("(image)" if part.get("content_type") == "image_asset_pointer" else ""))


def _cleaned(text: str) -> str:
    text = text.encode(errors="replace").decode().replace("\0", "")  # JSON can hold half an emoji
    return redact(_WIDGET.sub("", _ENTITY.sub(r"\1", text)))


def _with_dollar_math(text: str) -> str:
    """ChatGPT sets formulas in LaTeX's brackets, and Obsidian knows only dollar signs."""
    edits = [
        (*found.span(), f"${text[slice(*found.span(1))].strip()}$" if found[1] else f"{found[0][:-2]}$$")
        for found in _MATH.finditer(without_code(text) if "\\" in text else "")
    ]
    return splice(text, edits)


def _time(value: Any) -> datetime | None:
    try:
        if isinstance(value, str) and "-" in value:
            return datetime.fromisoformat(value).astimezone(UTC)
        number = float(value)
        return datetime.fromtimestamp(number / 1000 if number > 1e11 else number, UTC)  # or milliseconds
    except (TypeError, ValueError, OverflowError, OSError):
        return None
