"""Reads the declarations of `ops`, for the command line, the tool's schema and the JSON form."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import MISSING, dataclass, fields
from functools import cache
from types import UnionType
from typing import Annotated, Any, Union, get_args, get_origin, get_type_hints

from obsidian_bridge.ops import About, Op
from obsidian_bridge.results.base import camel_case

OPS: dict[str, Any] = {shape.op: shape for shape in get_args(Op)}


@dataclass(frozen=True)
class OpField:
    name: str
    about: About
    default: Any
    keyword_only: bool
    type: Any  # of a union, the first member
    item: Any  # what it holds if it may be a list, else None

    @property
    def required(self) -> bool:
        return self.default is MISSING

    @property
    def json_name(self) -> str:
        return camel_case(self.name)


@cache
def op_fields(shape: Any) -> tuple[OpField, ...]:
    """The fields of an op, or of a data class that one holds."""
    hints, found = get_type_hints(shape, include_extras=True), []
    for field in fields(shape):
        hint = hints[field.name]
        hint, *notes = get_args(hint) if get_origin(hint) is Annotated else (hint, About())
        members = get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)
        item = next((get_args(member)[0] for member in members if get_origin(member) is Sequence), None)
        found.append(OpField(field.name, notes[-1], field.default, field.kw_only is True, members[0], item))
    return tuple(found)
