"""Turns each conversation of a ChatGPT export into a redacted page."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from obsidian_bridge.errors import WikiError
from obsidian_bridge.imports.batch import Batch, Item
from obsidian_bridge.imports.chatgpt_export import read_export
from obsidian_bridge.imports.comparison import Original, differences, without_addresses
from obsidian_bridge.imports.document import escaped, fenced, reading, require_page_size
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
_ASIDES = ("thoughts", "reasoning_recap", "user_editable_context", "model_editable_context")
# The app shows these as citations and cards. An `entity` stands for the name that is its second item.
_ENTITY = re.compile(r'\ue200entity\ue202\["[^"\ue200]*+", ?"([^"\ue200]*+)"[^\ue200\ue201]*+\ue201')
_WIDGET = re.compile(r"\ue200[^\ue200\ue201]*+\ue201|[\ue200-\ue206]|【[\d:]++†[^【】]*+】")
_MATH = re.compile(r"\\\(([^\n]{1,500}?)\\\)|^[ \t]*+\\[\[\]](?=[ \t]*+$)", re.MULTILINE)


def gather_chatgpt(ctx: Context, export: Path) -> Batch:
    batch = Batch()
    newest: dict[str, Item] = {}
    conversations = list(enumerate(read_export(Files(ctx), export), 1))
    for number, conversation in track(conversations, "Reading conversations", ctx.progress):
        name = f"Conversation {number} of {export.name}"
        with batch.skipping(name), reading(name, "a conversation"):
            item = _item(name, conversation)
            rival = newest.get(item.source.origin, item)
            newest[item.source.origin] = max(item, rival, key=lambda version: version.source.as_of or "")
    batch.items = list(newest.values())
    return batch


def _item(name: str, conversation: Json) -> Item:
    given_id = conversation.get("conversation_id") or conversation.get("id") or conversation["create_time"]
    conversation_id = (
        re.sub(r"[^\w-]", "", str(given_id), flags=re.ASCII)[:80] or hash_of(str(given_id))[-16:]
    )
    title = short_title(_cleaned(conversation.get("title") or "")) or "Untitled conversation"
    messages = [message for message in _kept_branch(conversation) if _is_shown(message)]
    turns = list(_turns(name, messages))
    if not turns:
        raise WikiError("empty-source", f"{name} (`{title}`) has no text.", "There is nothing to import.")
    text = "\n\n".join([f"# {escaped(title)}", *turns])
    created = _time(conversation.get("create_time"))
    updated = _time(conversation.get("update_time")) or created
    source = Source(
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
    said = "\n".join([title, *(_cleaned(words) for message in messages for words in _all_text(message))])
    return Item(source, remarks=differences(Original(without_addresses(said)), text))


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


def _role(message: Json) -> str:
    return str((message.get("author") or {}).get("role") or "system").strip().lower()


def _is_shown(message: Json) -> bool:
    is_hidden = (message.get("metadata") or {}).get("is_visually_hidden_from_conversation")
    is_aside = (message.get("content") or {}).get("content_type") in _ASIDES
    is_for_the_user = message.get("recipient") in (None, "all") or _canvas(message)
    return bool(is_for_the_user) and not (is_hidden or is_aside or _role(message) in _UNSEEN)


def _turns(name: str, messages: list[Json]) -> Iterator[str]:
    last, size = None, 0
    for message in messages:
        speaker = _SPEAKERS.get(_role(message), escaped(short_title(_role(message))))
        if words := _words(message):
            size += len(words)
            require_page_size(name, size)
            text = as_block_text(_with_dollar_math(_cleaned(words)))
            yield text if speaker == last else f"## {speaker}\n\n{text}"
            last = speaker


def _words(message: Json) -> str:
    content, details = message.get("content") or {}, message.get("metadata") or {}
    parts = (
        [_canvas(message)] if _canvas(message) else [*map(_part, content.get("parts") or ()), _part(content)]
    )
    if content.get("content_type") == "code" and not _canvas(message):
        parts = [_fenced("\n".join(parts).strip(), "")]
    files = [f"(attached: {file['name']})" for file in details.get("attachments") or () if file.get("name")]
    return "\n\n".join(filter(None, [*parts, *files])).strip()


def _canvas(message: Json) -> str:
    """The document that this message opens beside the chat, or its rewrites. They come as a tool's call."""
    if not str(message.get("recipient")).startswith("canmore."):
        return ""
    content = message.get("content") or {}
    try:
        call = json.loads(content.get("text") or content["parts"][0])
        if "updates" in call:
            return "\n\n".join(f"(canvas changed to:)\n\n{edit['replacement']}" for edit in call["updates"])
        kind, _, language = call.get("type", "").partition("/")
        body = _fenced(call["content"], language) if kind == "code" else call["content"]
        return f"(canvas: {call.get('name', '')})\n\n{body}"
    except (ValueError, LookupError, TypeError, AttributeError):
        return ""


def _fenced(code: str, language: str) -> str:
    return fenced(code, language if language.isalnum() else "") if code else ""


def _all_text(message: Json) -> Iterator[str]:
    """What `_words` gives, and any prose in a message that gave nothing."""
    yield (words := _words(message))
    waiting = [] if words else [message.get("content")]
    while waiting:
        value = waiting.pop()
        waiting += value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
        if isinstance(value, str) and re.search(r"[^!-~]", value):
            yield value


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
