"""Declares a tool's arguments once, for its schema and for reading a call."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any

import pydantic

from obsidian_bridge.errors import UsageError
from obsidian_bridge.pages.model import fold_key

Text = Annotated[str, pydantic.Field(min_length=1)]
Count = Annotated[int, pydantic.Field(ge=1)]


@dataclass(frozen=True)
class Argument:
    name: str
    shape: Any  # a type that pydantic knows
    description: str
    required: bool = False
    also: tuple[str, ...] = ()  # other names that models reach for; accepted, but not advertised

    @cached_property
    def _adapter(self) -> pydantic.TypeAdapter[Any]:
        return pydantic.TypeAdapter(
            self.shape, config={"coerce_numbers_to_str": True, "allow_inf_nan": False}
        )

    @cached_property
    def schema(self) -> dict[str, Any]:
        schema = self._adapter.json_schema()
        schema.pop("minLength", None)  # a blank counts as left out, and every turn pays for these words
        return schema | ({"description": self.description} if self.description else {})

    @property
    def expected(self) -> str:
        schema = self.schema
        form = "|".join(schema["enum"]) if "enum" in schema else schema["type"]
        least = f" >= {schema['minimum']}" if "minimum" in schema else ""
        return f"{self.name}{'' if self.required else '?'}: {form}{least}"

    def read(self, value: Any) -> Any:
        """Takes `"5"` for 5, `"Wiki"` for `wiki` and `"ops"` for `["ops"]`. Raises ValueError."""
        kind = self.schema["type"]
        if isinstance(value, bool) and kind != "boolean":
            raise ValueError(f"it cannot be {str(value).lower()}")
        if kind == "array":
            from obsidian_bridge.operations.apply.from_json import as_list

            value = as_list(value)
        elif "enum" in self.schema and isinstance(value, str):
            value = next((name for name in self.schema["enum"] if fold_key(name) == fold_key(value)), value)
        try:
            return self._adapter.validate_python(value)
        except pydantic.ValidationError as error:
            raise ValueError(error.errors()[0]["msg"]) from None


class Arguments:
    """`passed_on` are the schemas of arguments that `Wiki` checks itself, as it does any unknown one."""

    def __init__(self, *declared: Argument, passed_on: Mapping[str, Any] | None = None) -> None:
        self._declared = declared
        self._passed_on = passed_on or {}
        self._by_name = {fold_key(name): each for each in declared for name in (each.name, *each.also)}

    def schema(self) -> dict[str, Any]:
        return {
            "type": "object",
            "properties": {**self._passed_on, **{each.name: each.schema for each in self._declared}},
            "required": [each.name for each in self._declared if each.required],
            "additionalProperties": False,
        }

    def read(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """The values by their declared names. A null or a blank stands for an argument left out."""
        values: dict[str, Any] = {}
        for key, value in given.items():
            argument = self._by_name.get(fold_key(key))
            if argument is None and self._passed_on:
                values[key] = value
            elif argument is None:
                raise self._wrong(f"`{key[:100]}` is not an argument of this tool.")
            elif argument.name in values:
                raise self._wrong(f"`{argument.name}` is given twice.")
            elif value not in (None, ""):
                try:
                    values[argument.name] = argument.read(value)
                except ValueError as error:
                    raise self._wrong(f"`{key}` is wrong: {error}.") from None
        if missing := [each.name for each in self._declared if each.required and each.name not in values]:
            raise self._wrong(f"`{missing[0]}` is missing or empty.")
        return values

    def _wrong(self, message: str) -> UsageError:
        names: Sequence[str] = [
            *(f"{name}?" for name in self._passed_on),
            *(a.expected for a in self._declared),
        ]
        return UsageError("bad-argument", message, f"Expected {{{', '.join(names)}}}.")
