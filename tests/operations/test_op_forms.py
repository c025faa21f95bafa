"""The command, the tool's schema and the JSON form of an op all follow from its class."""

import json
from dataclasses import dataclass
from importlib import import_module
from types import SimpleNamespace
from typing import Annotated, ClassVar

import pytest

from obsidian_bridge import ops
from obsidian_bridge.cli.commands import apply
from obsidian_bridge.cli.main import run
from obsidian_bridge.mcp_server import op_schema
from obsidian_bridge.mcp_server.write_tools import WIKI_APPLY
from obsidian_bridge.operations.apply.from_json import read_op
from obsidian_bridge.operations.apply.op_fields import OPS
from obsidian_bridge.operations.apply.to_json import op_to_json


def test_every_op_is_listed_and_has_its_handler():
    assert {shape for shape in vars(ops).values() if hasattr(shape, "op")} == set(OPS.values())
    for name, shape in OPS.items():
        assert callable(getattr(import_module(f"obsidian_bridge.operations.apply.{shape.form.family}"), name))


@pytest.mark.parametrize(
    "op",
    [
        ops.AddClaim("窑", "It is hot.", source=["[[a]]"], confidence=0),
        ops.UpdateClaim("c-1", confirm=True, confidence="85%"),
        ops.UpdateMetadata("Kiln", tags=[]),
        ops.UpdateMetadata("Kiln", clear_confidence=True),
        ops.CreateSynthesis("T", "", claims=[ops.ClaimEntry("x", "c-1", evidence=[{"source_id": "s"}])]),
        ops.Resolve("a", ["b", "c"]),
    ],
)
def test_an_op_comes_back_from_its_json(op):
    assert read_op(json.loads(json.dumps(op_to_json(op)))) == op


def test_the_schema_has_one_plain_type_a_field():
    schema = WIKI_APPLY.arguments.schema()
    assert all(isinstance(field["type"], str) for field in schema["properties"].values())
    assert "anyOf" not in json.dumps(schema)


def test_a_new_class_is_offered_in_every_form(monkeypatch):
    @dataclass(frozen=True)
    class Stamp:
        """Stamp pages."""

        op: ClassVar[str] = "stamp_page"
        form: ClassVar[ops.Form] = ops.Form("stamp", "pages", "Rarely.")
        page_id: Annotated[str, ops.About(repeats=True)]
        ink_colour: Annotated[str | None, ops.About("Which ink.")] = None

    applied = []
    monkeypatch.setitem(OPS, Stamp.op, Stamp)
    monkeypatch.setattr(apply.apply_command, "registered_commands", [])
    monkeypatch.setattr(apply, "open_wiki", lambda: SimpleNamespace(apply=lambda *o, **_: applied.extend(o)))
    monkeypatch.setattr(apply, "show", lambda *_: None)
    apply._add_op(Stamp)

    assert run(["apply", "stamp", "a", "b", "--ink-colour", "red"]) == 0
    assert applied == [Stamp("a", "red"), Stamp("b", "red")]
    assert read_op({"op": "stamp_page", "pageId": "a", "inkColour": "red"}) == applied[0]
    assert op_schema.op_properties()["inkColour"] == {"type": "string", "description": "Which ink."}
    assert op_schema.op_lines().endswith("- stamp_page: pageId; inkColour. Rarely.")
