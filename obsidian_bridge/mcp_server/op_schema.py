"""The schema and the description of `wiki_apply`'s operations, from their declarations in `ops`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, get_origin

from obsidian_bridge.mcp_server.replies import Json
from obsidian_bridge.operations.apply.op_fields import OPS, OpField, op_fields
from obsidian_bridge.ops import ClaimEntry
from obsidian_bridge.pages.model import FOLDERS

# One plain type a field, and no `oneOf` of the ops: several model APIs refuse anything else.
_TYPES = {str: "string", float: "number", int: "integer", bool: "boolean", dict: "object"}


def op_properties() -> Json:
    """A name that several ops take is listed once, with all that they say of it."""
    by_name: dict[str, list[OpField]] = {}
    for shape in OPS.values():
        for field in op_fields(shape):
            by_name.setdefault(field.json_name, []).append(field)
    properties: Json = {"op": {"type": "string", "enum": [*OPS, "synthesis", "metadata"]}}
    for name, uses in by_name.items():
        said = " ".join(dict.fromkeys(filter(None, (use.about.tool or use.about.help for use in uses))))
        properties[name] = _schema(uses[0].type, uses[0].item) | ({"description": said} if said else {})
    properties["kind"]["enum"] = [kind for kind in FOLDERS if kind != "report"]
    return properties


def op_lines() -> str:
    """`- op: what it needs; what it takes. Advice.`"""
    lines = []
    for name, shape in OPS.items():
        fields = sorted(op_fields(shape), key=lambda field: field.keyword_only)
        groups = (", ".join(f.json_name for f in fields if f.required is needed) for needed in (True, False))
        lines.append(f"- {name}: {'; '.join(filter(None, groups))}. {shape.form.advice}".rstrip())
    return "\n".join(lines)


def _schema(hint: Any, item: Any = None) -> Json:
    if get_origin(hint) is Sequence:
        return {"type": "array", "items": _schema(item)}
    if hint is ClaimEntry:
        fields = {field.about.listed_as or field.json_name: field for field in op_fields(hint)}
        return {
            "type": "object",
            "properties": {name: _schema(field.type, field.item) for name, field in fields.items()},
            "required": [name for name, field in fields.items() if field.required],
        }
    return {"type": _TYPES[get_origin(hint) or hint]}
