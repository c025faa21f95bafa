"""Reads operations from their JSON form, as `wiki_apply` and `apply batch` receive them."""

from __future__ import annotations

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import MISSING
from functools import cache
from typing import Any

import pydantic

from obsidian_bridge.errors import UsageError
from obsidian_bridge.operations.apply.op_fields import OPS, op_fields
from obsidian_bridge.ops import ClaimEntry, Op, UpdateMetadata
from obsidian_bridge.results.base import camel_case

_BY_COMMAND = {shape.form.command: shape for shape in OPS.values()}


def read_op(data: object) -> Op:
    """From `{"op": "add_claim", "lookup": ..., ...}`."""
    if not isinstance(data, Mapping):
        raise _wrong(
            "An operation must be an object.", 'Write {"op": "add_claim", "lookup": ..., "text": ...}.'
        )
    name = str(data.get("op", "")).strip().lower()
    shape = OPS.get(name) or _BY_COMMAND.get(name)
    if shape is None:
        cause = f"`op` cannot be `{name}`." if name else "`op` is missing."
        raise _wrong(cause, f"Use one of: {', '.join(OPS)}.")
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
    fields = op_fields(shape)
    by_name = {_folded(name): field for field in fields for name in field.about.also}
    by_name |= {_folded(field.name): field for field in fields}
    required, others = (", ".join(f.json_name for f in fields if f.required is it) for it in (True, False))
    usage = f"{what} needs {required}" + (f", and takes {others}." if others else ".")

    values: dict[str, Any] = {}
    for key, value in given.items():
        if value is None:
            continue
        field = by_name.get(_folded(key))
        if field is None or field.name in values:
            raise _wrong(f"`{key}` is {'given twice' if field else 'not an argument'} of {what}.", usage)
        if isinstance(value, bool) and field.type is not bool:
            raise _wrong(f"`{key}` cannot be {str(value).lower()}.", usage)
        if field.about.metavar == "DATE" and isinstance(value, int):  # a year
            value = str(value)
        value = as_list(value) if field.item else value
        if field.item is ClaimEntry and isinstance(value, list):
            entries = (entry if isinstance(entry, Mapping) else {"text": entry} for entry in value)
            value = [_read(ClaimEntry, entry, "a claim") for entry in entries]
        values[field.name] = value
    try:
        return _adapter(shape).validate_python(values)
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        raise _wrong(f"`{camel_case(str(first['loc'][0]))}` of {what}: {first['msg']}.", usage) from None


@cache
def _adapter(shape: Any) -> pydantic.TypeAdapter[Any]:
    return pydantic.TypeAdapter(shape)


def _folded(key: object) -> str:
    return str(key).lower().replace("_", "")


def _wrong(message: str, hint: str) -> UsageError:
    return UsageError("bad-argument", message, hint)
