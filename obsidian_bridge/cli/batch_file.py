"""Reads the file of `apply batch`, and refuses one whose format would drop some of its words."""

from __future__ import annotations

import json
import re
from typing import Any

from obsidian_bridge.errors import UsageError, WikiError
from obsidian_bridge.pages.yaml.read import compose

_SPACE = re.compile(r"\s*+")
_HASH_IN_TEXT = re.compile(r" (#[^\s#]{1,30})")  # a comment that is meant has a space after its `#`


def read_batch(name: str, text: str) -> list[Any]:
    text = text.removeprefix("\ufeff")
    is_yaml = name.lower().endswith((".yaml", ".yml")) or text.lstrip()[:1] not in "[{"
    try:
        data = _yaml(text) if is_yaml else _json(text)
    except (ValueError, RecursionError, WikiError) as error:
        raise UsageError("bad-batch", f"{name} cannot be read: {error}", "Mend the file.") from None
    if isinstance(data, dict) and data.keys() == {"ops"}:
        data = data["ops"]
    return [entry for entry in (data if isinstance(data, list) else [data]) if entry is not None]


def _json(text: str) -> Any:
    """One value, or a list of several that follow each other, as in JSON Lines."""
    decoder, values, at = json.JSONDecoder(object_pairs_hook=_without_repeats), [], 0
    while (space := _SPACE.match(text, at)) and space.end() < len(text):
        value, at = decoder.raw_decode(text, space.end())
        values.append(value)
    if not values:
        raise ValueError("it is empty.")
    return values[0] if len(values) == 1 else values


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for key, value in pairs:
        if key in values:
            raise ValueError(f"`{key[:80]}` is given twice in one object.")
        values[key] = value
    return values


def _yaml(text: str) -> Any:
    root = compose(text)
    waiting = [root] if root else []
    while waiting:
        node = waiting.pop()
        waiting += [*node.items, *(value for _, value in (node.pairs or {}).values())]
        is_words = isinstance(node.value, str) and not node.style and not node.value.isidentifier()
        if is_words and (cut := _HASH_IN_TEXT.match(text, node.end)):
            raise ValueError(f"line {node.line + 1}: `{cut[1]}` starts a comment. Put the text in quotes.")
    return root.value if root else None
