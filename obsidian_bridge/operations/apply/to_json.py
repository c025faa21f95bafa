"""Writes an operation in the JSON form that `from_json.read_op` reads."""

from __future__ import annotations

from dataclasses import is_dataclass
from typing import Any

from obsidian_bridge.operations.apply.op_fields import op_fields
from obsidian_bridge.ops import Op


def op_to_json(op: Op) -> dict[str, Any]:
    """A field at its default is left out: in `update_metadata`, a null would remove the confidence."""
    return {"op": op.op, **_plain(op)}


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        given = ((field, getattr(value, field.name)) for field in op_fields(value.__class__))
        return {field.json_name: _plain(held) for field, held in given if held != field.default}
    return list(map(_plain, value)) if isinstance(value, list | tuple) else value
