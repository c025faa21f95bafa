"""Reads YAML by the 1.2 core rules, as Obsidian and OpenClaw do, and remembers where each node stands.

libyaml supplies the events. PyYAML's own loaders follow YAML 1.1, where `NO` is false and `12:30` is 750,
and set no limit on depth or on aliases.
"""

from __future__ import annotations

import math
import re
import unicodedata
from dataclasses import dataclass
from typing import Any

import yaml
from yaml import events

from obsidian_bridge.errors import WikiError
from obsidian_bridge.text import limits

_WORDS: dict[str, bool | None] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_TOO_DEEP = f"it is nested past the limit of {limits.YAML_DEPTH} levels"
_LOOKALIKE = re.compile("[ -]*+(?:([\t\xa0\u3000])|\\w++:?([\xa0\u3000：]))")
_ENDS = (events.SequenceEndEvent, events.MappingEndEvent)
_INTEGER = re.compile(r"[-+]?[0-9]+")
_BASED_INTEGER = re.compile(r"0o[0-7]{1,20}|0x[0-9a-fA-F]{1,15}")
_FLOAT = re.compile(r"[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?")


class YamlError(WikiError):
    """`line` counts from 1, within the text that was read."""

    def __init__(
        self, cause: str, line: int, hint: str = "Mend it in a text editor or in source mode."
    ) -> None:
        super().__init__("invalid-yaml", f"Invalid YAML: {cause}.", hint)
        self.line = line


@dataclass(slots=True)
class Node:
    """A value, and the span of text that it was read from."""

    value: Any
    start: int
    end: int
    line: int  # from 0
    style: str = ""  # a scalar's quote or block sign; "flow" or "block" for a collection; "alias"
    text: str | None = None  # a scalar before typing, so that `0123` is still `0123`
    items: tuple[Node, ...] = ()  # of a list
    pairs: dict[str, tuple[Node, Node]] | None = None  # of a mapping: the key's node and the value's


def plain_value(text: str) -> Any:
    """What an unquoted scalar means. A number that JSON or SQLite could not hold stays text."""
    if text in _WORDS:
        return _WORDS[text]
    if text[0] not in "0123456789+-.":
        return text
    if _INTEGER.fullmatch(text):
        return int(text) if len(text) <= 18 else text
    if _BASED_INTEGER.fullmatch(text):
        return int(text, 0)
    return float(text) if _FLOAT.fullmatch(text) and math.isfinite(float(text)) else text


def load_yaml(text: str) -> Any:
    """The document as JSON values: dates stay text, and every key is text."""
    root = compose(text.removeprefix("\ufeff"))
    return root.value if root else None


def compose(text: str) -> Node | None:
    """The document's root, or None if it holds only comments."""
    if text.startswith("\ufeff"):  # libyaml would skip it without counting it, and every span would be off
        raise YamlError("a stray byte order mark stands here", 1)
    try:
        return _Composer(text).document()
    except yaml.MarkedYAMLError as error:
        raise _explained(error, text) from None
    except (yaml.YAMLError, UnicodeError):
        found = re.search("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]", text)
        line = text.count("\n", 0, found.start() if found else 0) + 1
        raise YamlError("it holds a control character", line) from None


def _explained(error: yaml.MarkedYAMLError, text: str) -> YamlError:
    """libyaml's error, on the line that is at fault and with the usual culprits named."""
    cause = " ".join(filter(None, (error.problem, error.context)))
    mark = error.problem_mark
    if error.context_mark and mark and (mark.index >= len(text.rstrip()) or "simple key" in cause):
        mark = error.context_mark  # something was left open: point at where it began
    line = mark.line + 1 if mark else 1
    if "nesting depth" in cause:  # libyaml looks ahead, and may meet its own limit first
        return YamlError(_TOO_DEEP, line)
    lines = text.split("\n", line)
    for number in range(min(line, len(lines)), max(0, line - 2), -1):
        if found := _LOOKALIKE.match(lines[number - 1]):
            name = unicodedata.name(found[1] or found[2], "tab").lower()
            return YamlError(f"a {name} stands where YAML needs a plain space or `: `", number, "Retype it.")
    return YamlError(
        cause, line, "Check that line; a value that holds `: ` or starts with a symbol needs quotes."
    )


class _Composer:
    def __init__(self, text: str) -> None:
        self._text = text
        self._next: Any = yaml.CBaseLoader(text).get_event
        self._count = 0
        self._deepest = 0
        self._anchors: dict[str, tuple[Node, int, int]] = {}  # each with its size and its height

    def document(self) -> Node | None:
        self._next()
        if isinstance(self._next(), events.StreamEndEvent):
            return None
        root = self._node(self._next(), 1)
        self._next()
        if not isinstance(last := self._next(), events.StreamEndEvent):
            raise YamlError("a second document starts here", last.start_mark.line + 1)
        return root

    def _node(self, event: Any, depth: int) -> Node:
        kind, mark = type(event), event.start_mark
        if kind is events.ScalarEvent:
            return self._scalar(event)
        node = Node(None, mark.index, event.end_mark.index, mark.line)
        if kind is events.AliasEvent:
            return self._alias(node, str(event.anchor), depth)
        count, deepest = self._count, self._deepest
        self._deepest = depth
        self._grow(1, depth, node)
        self._collection(node, event, depth)
        if event.anchor:
            self._anchors[event.anchor] = (node, self._count - count, self._deepest - depth)
        self._deepest = max(deepest, self._deepest)
        return node

    def _grow(self, nodes: int, depth: int, at: Node) -> None:
        self._count += nodes
        if depth > limits.YAML_DEPTH:
            raise YamlError(_TOO_DEEP, at.line + 1)
        if self._count > limits.YAML_NODES:
            raise YamlError(f"it expands past the limit of {limits.YAML_NODES:,} nodes", at.line + 1)

    def _alias(self, node: Node, name: str, depth: int) -> Node:
        if name not in self._anchors:
            raise YamlError(f"the alias *{name} has no anchor before it", node.line + 1)
        target, size, height = self._anchors[name]
        self._deepest = max(self._deepest, depth + height)
        # A long text counts as many nodes, or a few aliases of it would fill the memory once written out.
        self._grow(size + (target.end - target.start) // 100, depth + height, node)
        return Node(
            target.value, node.start, node.end, node.line, "alias", target.text, target.items, target.pairs
        )

    def _scalar(self, event: Any) -> Node:
        text, style, mark = event.value, event.style or "", event.start_mark
        value = text if style or event.tag == "tag:yaml.org,2002:str" else plain_value(text)
        node = Node(value, mark.index, event.end_mark.index, mark.line, style, text)
        if style in ("|", ">"):  # its span takes in the blank lines that follow
            node.end = node.start + len(self._text[node.start : node.end].rstrip(" \r\n"))
        if event.anchor:
            self._anchors[event.anchor] = (node, 1, 0)
        return node

    def _collection(self, node: Node, event: Any, depth: int) -> None:
        children = []
        while (kind := type(child := self._next())) not in _ENDS:
            if kind is events.ScalarEvent:  # as most are, which need none of the rest of `_node`
                children.append(scalar := self._scalar(child))
                self._grow(1, depth + 1, scalar)
            else:
                children.append(self._node(child, depth + 1))
        if children:
            self._deepest = max(self._deepest, depth + 1)
        node.style = "flow" if event.flow_style else "block"
        node.end = child.end_mark.index if event.flow_style else children[-1].end
        if type(event) is events.SequenceStartEvent:
            node.items = tuple(children)
            node.value = [item.value for item in children]
            return
        node.pairs, node.value = {}, {}
        for key, value in zip(children[::2], children[1::2], strict=True):
            # An unfilled template value, `{{date}}`, is a mapping whose key is a mapping.
            name = key.text if key.text is not None else self._text[key.start : key.end]
            if name in node.pairs:
                raise YamlError(f"the key {name[:80]!r} is written twice", key.line + 1)
            node.pairs[name] = (key, value)
            node.value[name] = value.value
