"""Finds a page's frontmatter, and its keys however they are capitalised."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from frontmatter.default_handlers import YAMLHandler

from obsidian_bridge.pages.model import fold_key
from obsidian_bridge.pages.yaml.read import Node, YamlError, compose

FIRST_LINE = 2  # of the YAML, in the file

# The library's own boundary misses a BOM, takes `----`, and swallows blank lines. Its loader is YAML 1.1.
_HANDLER = YAMLHandler(fm_boundary=re.compile(r"^(?:\A\ufeff)?---[ \t]*(?:\r?\n|\r?\Z)", re.MULTILINE))
_MEANT_AS_FRONTMATTER = re.compile(r"\ufeff?(\s*+)---[ \t]*+(\r\n|\n|\r)[\w\"-]++:\s")


class Fence(NamedTuple):
    """Offsets of the YAML and of the body. With no frontmatter, all three are the start of the text."""

    start: int
    end: int
    body: int


@lru_cache(maxsize=2)  # parsing one page asks several times
def find_fence(text: str) -> Fence:
    if _HANDLER.detect(text):
        with suppress(ValueError):  # it is never closed
            inside, body = _HANDLER.split(text)
            start = text.index("\n") + 1
            return Fence(start, start + len(inside), len(text) - len(body))
    start = int(text.startswith("\ufeff"))
    return Fence(start, start, start)


def read_frontmatter(text: str) -> Node:
    """The frontmatter as a mapping, empty if there is none. Raises YamlError, with a line of the file."""
    fence = find_fence(text)
    if fence.end == fence.body and (meant := _MEANT_AS_FRONTMATTER.match(text)):
        if meant[1]:
            raise YamlError("the frontmatter's `---` must be the very first thing in the file", 1)
        if meant[2] == "\r":
            raise YamlError("lines end with a lone CR, where LF or CRLF is needed", 1)
        raise YamlError("the frontmatter has no closing `---`", 1)
    try:
        root = _compose(text[fence.start : fence.end])
    except YamlError as error:
        error.line += FIRST_LINE - 1
        raise
    if root is None:
        return Node({}, 0, 0, 0, "block", pairs={})
    if root.pairs is None:
        raise YamlError("what stands between the `---` lines is not a set of `key: value` lines", FIRST_LINE)
    return root


# An edit reads the page that was just parsed, and its result is parsed next. Nodes are never changed.
_compose = lru_cache(maxsize=4)(compose)


def written_key(keys: Iterable[str], name: str) -> str | None:
    """The spelling in which `name` is among the keys. The exact one wins."""
    return _spelling(tuple(keys), name)


@lru_cache(maxsize=2048)  # a vault's pages and claims have few different sets of keys
def _spelling(keys: tuple[str, ...], name: str) -> str | None:
    wanted = fold_key(name)
    return name if name in keys else next((key for key in keys if fold_key(key) == wanted), None)


def child(mapping: Node, *names: str) -> Node | None:
    """The value of the first of these keys that is present and not empty."""
    pairs = mapping.pairs or {}
    for name in names:
        key = name if name in pairs else written_key(pairs, name)
        if key is not None and (node := pairs[key][1]).value not in (None, "", []):
            return node
    return None


def text_of(node: Node | None) -> str | None:
    """A scalar as typed; None if blank. An unquoted `[[link]]` counts, though YAML sees two lists."""
    if node is None or node.value is None:
        return None
    if node.text is not None:
        text = node.text.strip() if node.style in ("|", ">") else node.text
        return text if text.strip() else None
    if node.style == "flow" and len(node.items) == 1:
        parts = [item.text for item in node.items[0].items]
        if parts and None not in parts:
            return f"[[{', '.join(map(str, parts))}]]"
    return None


def items_of(node: Node | None) -> tuple[Node, ...]:
    """The items of a list. A lone value is a list of one."""
    if node is None:
        return ()
    return node.items if isinstance(node.value, list) and text_of(node) is None else (node,)


def texts_of(node: Node | None) -> list[str]:
    return [text.strip() for item in items_of(node) if (text := text_of(item))]
