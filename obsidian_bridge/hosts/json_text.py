"""Changes one value in JSON text, and leaves every other byte, comments included."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

Key = str | int

_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\]|\\.)*+"|(//[^\r\n]*|/\*.*?(?:\*/|\Z))', re.DOTALL)
_BETWEEN = re.compile(r"[\s,:\ufeff]*")
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    key: Key
    start: int
    value_start: int
    end: int


def without_comments(text: str) -> str:
    """Of the same length, so that positions carry over."""
    return _STRING_OR_COMMENT.sub(lambda found: re.sub(".", " ", found[0]) if found[1] else found[0], text)


def with_value(text: str, path: Sequence[Key], value: Any) -> str:
    """Objects on the way are made if missing. An index past a list's end appends to it."""
    bare = without_comments(text)
    start = _skip(bare, 0)
    for depth, key in enumerate(path):
        members, closing = _members(bare, start)
        found = _last(members, key)
        rest = path[depth + 1 :]
        if found and rest and bare[found.value_start] in "{[":
            start = found.value_start
            continue
        for inner in reversed(rest):
            value = [value] if isinstance(inner, int) else {inner: value}
        if found:
            written = _written(text, value, _indent_at(text, found.start))
            return text[: found.value_start] + written + text[found.end :]
        return _appended(text, start, members, closing, key, value)
    raise ValueError("the path is empty")


def without_value(text: str, path: Sequence[Key]) -> str:
    """The value must be there."""
    bare = without_comments(text)
    found = _Member("", 0, _skip(bare, 0), 0)
    for key in path:
        opening = found.value_start
        members, closing = _members(bare, opening)
        found = _last(members, key) or found
    place = members.index(found)
    start, end = found.start, found.end
    comma = bare.find(",", end, members[place + 1].start) if members[place + 1 :] else -1
    if comma < 0 and place:
        comma = bare.find(",", members[place - 1].end, start)
    space = text[len(text[:start].rstrip()) : start]
    # The line end before it goes too, unless that would draw what follows into a `//` comment.
    if text[start - len(space) - 1] == bare[start - len(space) - 1] or re.match(r",?[ \t]*\r?\n", text[end:]):
        start -= len(space)
    if len(members) == 1 and not (text[opening + 1 : start] + text[end:closing]).strip():
        start, end = opening + 1, closing
    for first, last in sorted([(start, end), *([(comma, comma + 1)] if comma >= 0 else [])], reverse=True):
        text = text[:first] + text[last:]
    return text


def _appended(text: str, opening: int, members: list[_Member], closing: int, key: Key, value: Any) -> str:
    outer, newline = _indent_at(text, opening), _newline(text)
    own_line = members and "\n" in text[opening : members[-1].start]
    indent = _indent_at(text, members[-1].start) if own_line else outer + _indent_unit(text)
    name = f"{json.dumps(key, ensure_ascii=False)}: " if isinstance(key, str) else ""
    added = f"{newline}{indent}{name}{_written(text, value, indent)}"
    last = len(text[:closing].rstrip())  # after a comment that ends the last member's line
    if not members:
        return f"{text[:last]}{added}{newline}{outer}{text[closing:]}"
    return f"{text[: members[-1].end]},{text[members[-1].end : last]}{added}{text[last:]}"


def _members(bare: str, opening: int) -> tuple[list[_Member], int]:
    """Of the object or list that opens there, and where it closes."""
    members: list[_Member] = []
    position = _skip(bare, opening + 1)
    while bare[position] not in "}]":
        key, after_key = (
            _DECODER.raw_decode(bare, position) if bare[opening] == "{" else (len(members), position)
        )
        value_start = _skip(bare, after_key)
        members.append(_Member(key, position, value_start, _DECODER.raw_decode(bare, value_start)[1]))
        position = _skip(bare, members[-1].end)
    return members, position


def _last(members: list[_Member], key: Key) -> _Member | None:
    """Of a key that is there twice, parsers keep the last."""
    return next((member for member in reversed(members) if member.key == key), None)


def _skip(bare: str, position: int) -> int:
    found = _BETWEEN.match(bare, position)
    return found.end() if found else position


def _written(text: str, value: Any, indent: str) -> str:
    written = json.dumps(value, indent=_indent_unit(text), ensure_ascii=False)
    return written.replace("\n", _newline(text) + indent)


def _indent_at(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _indent_unit(text: str) -> str:
    found = re.search(r'^([ \t]+)"', text, re.MULTILINE)
    return found[1] if found else "  "


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"
