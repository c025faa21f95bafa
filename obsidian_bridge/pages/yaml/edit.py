"""Makes a page's frontmatter hold new values while changing as little of its text as possible.

No YAML library writes a document back byte for byte, so the text of each unchanged node is copied and
only new nodes are emitted. The result is parsed again, and refused unless it holds just what was asked.
"""

from __future__ import annotations

import json
import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from obsidian_bridge.errors import UsageError, WikiError
from obsidian_bridge.pages.frontmatter import find_fence, read_frontmatter
from obsidian_bridge.pages.markdown import newline_of, splice
from obsidian_bridge.pages.yaml import emit as yaml_emit
from obsidian_bridge.pages.yaml.read import Node, YamlError, plain_value
from obsidian_bridge.text import limits

_COMMENT = re.compile(r"#[^\r\n]*")
_UP_TO_DASH = re.compile(r"(?:\s++|#.*+|[&!]\S*+)*+")
_REST_OF_LINE = re.compile(r"[^\r\n]*")


def rewrite_frontmatter(text: str, fields: Mapping[str, Any]) -> str:
    """The page with exactly these fields. Comments always stay, even those on a line that goes."""
    root, wanted = read_frontmatter(text), _as_json(fields)
    if same(root.value, wanted):
        return text
    fence, newline = find_fence(text), newline_of(text)
    source = _Editor(text[fence.start : fence.end], newline).document(root, wanted)
    if fence.end == fence.body:
        source = f"---{newline}{source}---{newline}"
    result = text[: fence.start] + source + text[fence.end :]
    if not source and not text[fence.body :].lstrip().startswith("---"):
        result = text[: int(text.startswith("\ufeff"))] + text[fence.body :]
    _verify(result, wanted)
    return result


def _as_json(fields: Mapping[str, Any]) -> Any:
    def as_text(value: Any) -> str:
        return str(value.isoformat() if hasattr(value, "isoformat") else value)

    try:
        data = json.dumps(dict(fields), default=as_text, ensure_ascii=False).encode()
        return json.loads(data, parse_int=plain_value, parse_constant=str)
    except UnicodeError:
        raise UsageError("invalid-text", "The text is not valid Unicode.", "Send it as UTF-8.") from None
    except RecursionError:
        message = f"A value is nested past the limit of {limits.YAML_DEPTH} levels."
        raise UsageError("too-large", message, "Flatten it.") from None


def _verify(text: str, wanted: Any) -> None:
    try:
        if same(read_frontmatter(text).value, wanted):
            return
        cause = "Another value would change with it."
    except YamlError as error:
        cause = error.message
    raise WikiError(
        "unsafe-edit",
        f"The frontmatter cannot take this change. {cause}",
        "Write out any YAML anchor or alias in it, or make the change by hand.",
    )


def _fingerprint(value: Any) -> str:
    return json.dumps(value, sort_keys=True)


def same(one: Any, other: Any) -> bool:
    """Equality of JSON values, under which `true` is not 1."""
    return bool(one == other) and (isinstance(one, str) or _fingerprint(one) == _fingerprint(other))


def _scalars(node: Node) -> Iterator[Node]:
    if node.style not in ("block", "flow"):
        yield node
        return
    for item in node.items or (part for pair in (node.pairs or {}).values() for part in pair):
        yield from _scalars(item)


def _line_end(source: str, offset: int) -> int:
    return offset + len((_REST_OF_LINE.match(source, offset) or [""])[0])


def comments_in(source: str, start: int, end: int, node: Node) -> list[str]:
    """The comments in a span of YAML that holds no value but `node`."""
    if source.find("#", start, end) < 0:
        return []
    comments = []
    for leaf in _scalars(node):
        # The text of a `|` or `>` scalar starts on the next line, and a comment may come before it.
        text_start = _line_end(source, leaf.start) if leaf.style in ("|", ">") else leaf.start
        comments += _COMMENT.findall(source, start, text_start)
        start = leaf.end
    return comments + _COMMENT.findall(source, start, end)


def _origins(old: Sequence[Any], new: Sequence[Any]) -> list[int | None]:
    """For each new item of a list, the old item that it is a version of."""

    def under(key: str) -> Callable[[Any], str]:
        return lambda item: _fingerprint(item[key]) if isinstance(item, dict) and key in item else ""

    origins: list[int | None] = [None] * len(new)
    free = dict.fromkeys(range(len(old)))
    for identity in (repr, under("id"), under("claim"), under("text"), lambda _: "any"):
        waiting: defaultdict[str, deque[int]] = defaultdict(deque)
        for index in free:
            waiting[identity(old[index])].append(index)
        waiting.pop("", None)
        for position, item in enumerate(new):
            if waiting and origins[position] is None and (indexes := waiting.get(identity(item))):
                origins[position] = index = indexes.popleft()
                del free[index]
    return origins


def _plan(node: Node, new: Any) -> list[tuple[int | None, str | None, Any]]:
    """For each entry that the collection is to have: the position of the old one, its key and its value."""
    if node.pairs is None:
        return [(index, None, item) for index, item in zip(_origins(node.value, new), new, strict=True)]
    positions = {key: index for index, key in enumerate(node.pairs)}
    return [(positions.get(key), key, value) for key, value in new.items()]


class _Entry(NamedTuple):
    """A `key: value` or a `- item`, from its first character to the end of its last line."""

    start: int
    head_end: int  # of the key or the dash
    end: int
    value: Node


class _Editor:
    def __init__(self, source: str, newline: str) -> None:
        self._source = source
        self._newline = newline

    def document(self, root: Node, wanted: dict[str, Any]) -> str:
        source = self._source
        if root.style == "flow":
            return source[: root.start] + self._flow(root, wanted) + source[root.end :]
        if not root.pairs:
            lines = [line for key, value in wanted.items() for line in yaml_emit.entry_lines(key, value)]
            return source + "".join(line + self._newline for line in lines)
        start, text = self._block(root, wanted)
        result = source[:start] + text + source[_line_end(source, root.end) :]
        return result if result.strip() else ""

    def _entries(self, node: Node) -> list[_Entry]:
        source = self._source
        if node.pairs:
            return [_Entry(k.start, k.end, _line_end(source, v.end), v) for k, v in node.pairs.values()]
        after = [node.start, *(item.end for item in node.items[:-1])]
        dashes = [at + len((_UP_TO_DASH.match(source, at) or [""])[0]) for at in after]
        return [
            _Entry(at, at + 1, _line_end(source, i.end), i) for at, i in zip(dashes, node.items, strict=True)
        ]

    def _block(self, node: Node, new: Any) -> tuple[int, str]:
        """Where the collection's first entry starts, and the text of all its entries."""
        source, entries = self._source, self._entries(node)
        first = entries[0].start
        next_line = self._newline + " " * (first - source.rfind("\n", 0, first) - 1)
        gaps = [next_line, *(source[above.end : below.start] for above, below in pairwise(entries))]
        plan = _plan(node, new)
        kept = {index for index, _, _ in plan}
        orphans: list[str] = []
        for index, entry in enumerate(entries):
            if index in kept:
                gaps[index] = "".join(orphans) + gaps[index]
                orphans = []
            else:
                orphans += [next_line + c for c in _COMMENT.findall(gaps[index]) + self._comments(entry)]
        parts = [
            next_line + next_line.join(yaml_emit.entry_lines(key, value))
            if index is None
            else gaps[index] + self._entry(entries[index], key, value, next_line)
            for index, key, value in plan
        ]
        return first, "".join([*parts, *orphans]).lstrip(" \r\n")

    def _comments(self, entry: _Entry) -> list[str]:
        return comments_in(self._source, entry.head_end, entry.end, entry.value)

    def _entry(self, entry: _Entry, key: str | None, new: Any, next_line: str) -> str:
        source, (start, head_end, end, node) = self._source, entry
        if same(node.value, new):
            return source[start:end]
        if node.style == "block" and new and type(new) is type(node.value):
            first, text = self._block(node, new)
            return source[start:first] + text
        is_scalar = not isinstance(new, dict | list)
        in_place = node.text is not None and is_scalar and node.style not in ("|", ">")
        if (in_place or self._stays_flow(node, new)) and (
            key is None or ":" in source[head_end : node.start]
        ):
            text = yaml_emit.scalar(new, node.style) if is_scalar else self._flow(node, new)
            before = " " if node.start == node.end else ""
            after = " " if source.startswith("#", node.end) else ""
            return source[start : node.start] + before + text + after + source[node.end : end]
        return next_line.join([*self._comments(entry), *yaml_emit.entry_lines(key, new)])

    def _stays_flow(self, node: Node, new: Any) -> bool:
        """An empty `[]` that gains mappings is better read as a block."""
        if node.style != "flow" or type(new) is not type(node.value):
            return False
        return bool(node.value) or (isinstance(new, list) and not any(isinstance(i, dict) for i in new))

    def _flow(self, node: Node, new: Any) -> str:
        source = self._source
        if same(node.value, new):
            return source[node.start : node.end] or "null"
        if not isinstance(new, dict | list):
            return yaml_emit.scalar(new, node.style, in_flow=True)
        if node.style != "flow" or type(new) is not type(node.value):
            return yaml_emit.flow(new)
        olds = node.items or tuple(value for _, value in (node.pairs or {}).values())
        plan = _plan(node, new)
        parts = [
            yaml_emit.flow(value) if at is None else self._flow(olds[at], value) for at, _, value in plan
        ]
        if [at for at, _, _ in plan] == list(range(len(olds))) and all(old.start < old.end for old in olds):
            edits = [(o.start - node.start, o.end - node.start, p) for o, p in zip(olds, parts, strict=True)]
            return splice(source[node.start : node.end], edits)
        heads = ["" if key is None else f"{yaml_emit.flow(key)}: " for _, key, _ in plan]
        return self._rebuilt_flow(node, [head + part for head, part in zip(heads, parts, strict=True)])

    def _rebuilt_flow(self, node: Node, entries: list[str]) -> str:
        joined = ", ".join(entries)
        comments = [c for c in comments_in(self._source, node.start, node.end, node) if c not in joined]
        indent = " " * (node.start - self._source.rfind("\n", 0, node.start)) if comments else ""
        inner = joined + "".join(f" {comment}{self._newline}{indent}" for comment in comments)
        return f"[{inner}]" if node.pairs is None else f"{{{inner}}}"
