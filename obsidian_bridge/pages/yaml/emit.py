"""Writes new YAML in Obsidian's style, such that YAML 1.1 and 1.2 readers see the same values."""

from __future__ import annotations

import json
import re
from datetime import datetime
from typing import Any

from obsidian_bridge.pages.yaml.read import plain_value

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_NEEDS_QUOTES = re.compile(r"^[^\w/]|^(?:y|n|yes|no|on|off)$|^\d[\w:.,+-]*$|[\s:]$|:\s|\s#", re.IGNORECASE)
_TIMESTAMP = re.compile(r"\d{4}-\d\d?-\d\d?(?:[Tt ]|$)")


def scalar(value: Any, quote: str = "", in_flow: bool = False) -> str:
    """`quote` is the kind of quotes to keep, if the value that this one replaces had them."""
    if isinstance(value, float):
        mantissa, e, exponent = repr(value).partition("e")
        return f"{mantissa}{'' if '.' in mantissa else '.0'}{e}{exponent}"
    if not isinstance(value, str):
        return json.dumps(value)
    if not _UNPRINTABLE.search(value):
        if quote == "'":
            return "'" + value.replace("'", "''") + "'"
        if quote != '"' and _is_plain(value) and not (in_flow and re.search(r"[,\[\]{}:?]", value)):
            return value
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(value, ensure_ascii=False))


def _is_plain(text: str) -> bool:
    if not _TIMESTAMP.match(text):
        return plain_value(text) == text and not _NEEDS_QUOTES.search(text)
    try:  # an impossible date, unquoted, crashes YAML 1.1 readers
        return bool(datetime.fromisoformat(text)) and " " not in text
    except ValueError:
        return False


def flow(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{flow(key)}: {flow(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(flow, value)) + "]"
    return scalar(value, in_flow=True)


def entry_lines(key: str | None, value: Any) -> list[str]:
    """The lines of `key: value`, or of a list item if there is no key."""
    if value and isinstance(value, dict | list):
        children = value.items() if isinstance(value, dict) else ((None, item) for item in value)
        lines = [f"  {line}" for name, item in children for line in entry_lines(name, item)]
        return [f"-{lines[0][1:]}", *lines[1:]] if key is None else [f"{scalar(key)}:", *lines]
    return [f"{'-' if key is None else scalar(key) + ':'} {scalar(value)}"]
