"""A canvas, which is JSON, as a page that can be searched and read but not edited."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from obsidian_bridge.pages.resolve import format_link

_CARD_VALUE = re.compile(r'("(file|text)"\s*+:\s*+)("(?:[^"\\]++|\\.)*+")|"(?:[^"\\]++|\\.)*+"')


def canvas_words(data: bytes) -> str:
    """Its groups, cards and arrows as Markdown, in reading order. Raises ValueError if it is no canvas."""
    try:
        canvas = json.loads(data) if data.strip() else {}
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    if not isinstance(canvas, dict):
        raise ValueError("it holds no object")
    nodes = sorted(_objects(canvas.get("nodes")), key=lambda node: (_number(node, "y"), _number(node, "x")))
    parts = [part for item in (*nodes, *_objects(canvas.get("edges"))) for part in _words(item)]
    return "".join(f"{part}\n\n" for part in parts).encode(errors="replace").decode()


def with_cards_changed(text: str, new_file: Callable[[str], str], new_text: Callable[[str], str]) -> str:
    """Changes the paths of file cards and the Markdown of text cards, and no other byte."""

    def changed(found: re.Match[str]) -> str:
        if not found[1]:
            return found[0]
        old = json.loads(found[3])
        new = new_file(old) if found[2] == "file" else new_text(old)
        return found[0] if new == old else found[1] + json.dumps(new, ensure_ascii=False)

    return _CARD_VALUE.sub(changed, text)


def _objects(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _number(node: dict[str, Any], key: str) -> float:
    return value if isinstance(value := node.get(key), int | float) else 0


def _words(item: dict[str, Any]) -> Iterator[str]:
    for key in ("label", "text", "url", "file"):
        if isinstance(value := item.get(key), str) and value.strip():
            yield format_link(value, "", "obsidian") if key == "file" else value.strip()
