"""Keeps a reply within `limits.REPLY_BYTES`, counting its structured content and its text together."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

import msgspec

from obsidian_bridge.errors import UsageError
from obsidian_bridge.text import limits

Json = dict[str, Any]

_BUDGET = limits.REPLY_BYTES - 500  # the rest is for the JSON-RPC envelope
ROOMY_BUDGET = 2 * _BUDGET
_SMALLEST_SHARE = 200
_WHOLE_NUMBER = re.compile(rb"\.0(?=,?\n)")


def as_text(data: Json) -> str:
    """Some clients show a model the text, some the structured content, so the text is the same JSON.

    OpenClaw shows both unless the text is just what JavaScript's `JSON.stringify(data, null, 2)` gives.
    """
    return _WHOLE_NUMBER.sub(b"", msgspec.json.format(msgspec.json.encode(data), indent=2)).decode()


def fits(data: Json, budget: int = _BUDGET) -> bool:
    size = _size(data)
    return 2 * size <= budget and size + _size(as_text(data)) <= budget


def clipped(data: Json, advice: str, budget: int = _BUDGET) -> Json:
    """The reply with its longest texts and lists cut until it fits. `advice` says where the rest is."""
    cut, longest = data, 4000
    while longest and not fits(cut, budget):
        cut = {key: _clip(value, longest) for key, value in data.items()}
        cut["truncated"] = True
        cut["warnings"] = [*cut.get("warnings", ()), f"Long values were cut to fit this reply. {advice}"]
        longest = longest * 3 // 4
    return cut


def _clip(value: Any, longest: int) -> Any:
    if isinstance(value, str):
        return value if len(value) <= max(longest, 80) else value[: max(longest, 80)] + "…"
    if isinstance(value, list):
        return [_clip(item, longest) for item in value[: longest // 4]]
    if isinstance(value, dict):
        return {key[:200]: _clip(item, longest) for key, item in islice(value.items(), longest)}
    return value


def _size(value: Any) -> int:
    return len(msgspec.json.encode(value))


@dataclass(frozen=True)
class Part:
    """A long field of a reply, from where the cursor points."""

    rest: Any  # a list, a dict or a text
    more: bool = False  # the field goes on after `rest`


class Pager:
    """Spreads the long fields of a reply over several calls. A cursor holds one position a field."""

    def __init__(self, cursor: str | None, *names: str, roomy: bool = False) -> None:
        """`roomy` doubles the limit, for a caller who asked for more than the usual amount."""
        self.budget = ROOMY_BUDGET if roomy else _BUDGET
        positions = cursor.strip().split(".") if cursor else ["0"] * len(names)
        if len(positions) != len(names) or not all(re.fullmatch("[0-9]{1,9}", each) for each in positions):
            hint = "Send the `nextCursor` of this tool's last reply, or leave it out."
            raise UsageError("bad-argument", "That is not a cursor of this tool.", hint)
        self.start = dict(zip(names, map(int, positions), strict=True))

    def reply(
        self,
        data: Json,
        given: Mapping[str, Part] | None = None,
        finish: Callable[[Json], None] | None = None,
    ) -> Json:
        """Fields that are not `given` are whole in `data`. `finish` mends what depends on the cut."""
        given = given or {}
        parts = {name: given.get(name) or Part(_after(data[name], at)) for name, at in self.start.items()}
        advice = "Open the page in the vault for them."
        frame = clipped(
            {key: None if key in parts else value for key, value in data.items()}, advice, self.budget // 2
        )
        # The first unfinished field always moves on, so that following the cursor comes to an end.
        leading = next((name for name, part in parts.items() if part.rest), None)
        share = self.budget // 2
        while True:
            reply = frame | {name: _first(part.rest, share, name == leading) for name, part in parts.items()}
            more = any(part.more or len(reply[name]) < len(part.rest) for name, part in parts.items())
            reply["truncated"] = more or frame.get("truncated", False)
            if more:
                reply["nextCursor"] = ".".join(str(at + len(reply[name])) for name, at in self.start.items())
            if finish:
                finish(reply)
            if fits(reply, self.budget):
                return reply
            if share < _SMALLEST_SHARE:
                return clipped(reply, advice, self.budget)
            share = share * 7 // 8


def _after(whole: Any, start: int) -> Any:
    return dict(islice(whole.items(), start, None)) if isinstance(whole, dict) else whole[start:]


def _first(rest: Any, share: int, at_least_one: bool) -> Any:
    """As much as takes `share` bytes. A text ends after a whole line, unless its first is too long."""
    if isinstance(rest, str):
        text = rest[:share].encode()[:share].decode(errors="ignore")
        return text if text == rest else text[: text.rfind("\n") + 1] or text
    items: list[Any] = []
    for item in rest.items() if isinstance(rest, dict) else rest:
        share -= _size(item)
        if share < 0 and (items or not at_least_one):
            break
        items.append(item)
    return dict(items) if isinstance(rest, dict) else items
