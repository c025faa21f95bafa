"""Reads operations from their JSON form, as `wiki_apply` and `apply batch` receive them."""

from __future__ import annotations

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import MISSING, fields
from functools import cache
from typing import Any, get_args

import pydantic

from obsidian_bridge.errors import UsageError
from obsidian_bridge.ops import ClaimEntry, Op, UpdateMetadata
from obsidian_bridge.results.base import camel_case

_SHAPES: dict[str, Any] = {shape.op: shape for shape in get_args(Op)}
# OpenClaw's and the command line's names for the same operations and arguments.
_OTHER_OP_NAMES = {
    "synthesis": "create_synthesis",
    "metadata": "update_metadata",
    "page": "create_page",
    "claim": "add_claim",
    "update": "update_claim",
    "retract": "retract_claim",
    "rename": "rename_page",
}
_OTHER_FIELD_NAMES = {
    "claim": ("text",),
    "sources": ("source",),
    "updatedat": ("updated",),
    "id": ("claim_id",),
    "lookup": ("claim_id",),
    "title": ("new_title",),
    "winner": ("winner_id",),
    "losers": ("loser_ids",),
}


def read_op(data: object) -> Op:
    """From `{"op": "add_claim", "lookup": ..., ...}`."""
    if not isinstance(data, Mapping):
        raise _wrong(
            "An operation must be an object.", 'Write {"op": "add_claim", "lookup": ..., "text": ...}.'
        )
    name = str(data.get("op", "")).strip().lower()
    shape = _SHAPES.get(_OTHER_OP_NAMES.get(name, name))
    if shape is None:
        cause = f"`op` cannot be `{name}`." if name else "`op` is missing."
        raise _wrong(cause, f"Use one of: {', '.join(_SHAPES)}.")
    values = {key: value for key, value in data.items() if key != "op"}
    if shape is UpdateMetadata and values.get("confidence", MISSING) is None:
        values["clearConfidence"] = True
    op: Op = _read(shape, values, shape.op)
    return op


def as_list(value: object) -> object:
    """Models often send `"ops"` or `"[\\"ops\\"]"` for `["ops"]`."""
    if isinstance(value, str) and value.lstrip().startswith("[") and not value.lstrip().startswith("[["):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return [value] if isinstance(value, str | Mapping) else value


def _read(shape: Any, given: Mapping[Any, Any], what: str) -> Any:
    by_name = {entry.name: entry for entry in fields(shape)}
    required = [name for name, entry in by_name.items() if entry.default is MISSING]
    others = [name for name in by_name if name not in required]
    usage = f"{what} needs {_listed(required)}" + (f", and takes {_listed(others)}." if others else ".")

    values: dict[str, Any] = {}
    for key, value in given.items():
        if value is None:
            continue
        folded = str(key).lower().replace("_", "")
        matches = [n for n in by_name if n.replace("_", "") == folded]
        matches += [n for n in _OTHER_FIELD_NAMES.get(folded, ()) if n in by_name]
        if not matches or matches[0] in values:
            raise _wrong(f"`{key}` is {'given twice' if matches else 'not an argument'} of {what}.", usage)
        name = matches[0]
        values[name] = (
            as_list(value) if str(by_name[name].type).startswith(("Sequence", "Sources")) else value
        )
        if isinstance(value, bool) and by_name[name].type != "bool":
            raise _wrong(f"`{key}` cannot be {str(value).lower()}.", usage)
    if isinstance(values.get("claims"), list):
        entries = (entry if isinstance(entry, Mapping) else {"text": entry} for entry in values["claims"])
        values["claims"] = [_read(ClaimEntry, entry, "a claim") for entry in entries]
    try:
        return _adapter(shape).validate_python(values)
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        raise _wrong(f"`{camel_case(str(first['loc'][0]))}` of {what}: {first['msg']}.", usage) from None


@cache
def _adapter(shape: Any) -> pydantic.TypeAdapter[Any]:
    return pydantic.TypeAdapter(shape)


def _listed(names: list[str]) -> str:
    return ", ".join(map(camel_case, names))


def _wrong(message: str, hint: str) -> UsageError:
    return UsageError("bad-argument", message, hint)
