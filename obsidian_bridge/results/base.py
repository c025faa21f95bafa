"""The base of every reply, and its JSON form."""

from __future__ import annotations

from dataclasses import dataclass, field, fields, is_dataclass
from functools import cache
from pathlib import PurePath
from typing import Any, cast

_PLAIN = (str, int, float, type(None))


@dataclass(kw_only=True)
class Result:
    warnings: list[str] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        """What `--json` prints and the MCP tools return."""
        data: dict[str, Any] = to_json(self)
        data["warnings"] = data.pop("warnings")  # last, after the answer itself
        return data


def optional() -> Any:
    """A field that is left out of the JSON while it is None."""
    return field(default=None, metadata={"optional": True})


def camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.capitalize() for word in rest)


def to_json(value: Any) -> Any:
    """Data classes become objects with camelCase keys. The keys of a dict are data, and stay."""
    if isinstance(value, _PLAIN):
        return value
    if isinstance(value, list | tuple):
        return [to_json(item) for item in value]
    if isinstance(value, dict):
        return {key: to_json(item) for key, item in value.items()}
    if is_dataclass(value):
        return {
            key: item if isinstance(item, _PLAIN) else to_json(item)  # a lint can have a million of these
            for name, key, may_omit in _json_fields(cast(Any, type(value)))
            if (item := getattr(value, name)) is not None or not may_omit
        }
    if isinstance(value, PurePath):
        return str(value)
    raise TypeError(f"{type(value).__name__} has no JSON form")


@cache
def _json_fields(shape: Any) -> list[tuple[str, str, bool]]:
    return [(entry.name, camel_case(entry.name), "optional" in entry.metadata) for entry in fields(shape)]
