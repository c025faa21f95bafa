"""Lists the public surface, one line an entry. `make contract` adds what is new to `contract.json`."""

import dataclasses
import inspect
import json
import pkgutil
import re
import tempfile
import typing
from importlib import import_module
from pathlib import Path

import pytest

import obsidian_bridge
from obsidian_bridge import SearchFilters, Wiki, WikiError, ops
from obsidian_bridge.cli.app import app
from obsidian_bridge.config.layers import setting_defaults
from obsidian_bridge.error_codes import ERROR_CODES
from obsidian_bridge.lint.issues import CODES
from obsidian_bridge.results import Result
from obsidian_bridge.results.base import to_json
from tests.conftest import isolate
from tests.mcp_client import connect

FILE = Path(__file__).with_name("contract.json")
PACKAGE = Path(obsidian_bridge.__file__).parent


def signature(name, function):
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    named = [p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    yield f"{name} needs ({', '.join(p.name for p in named if p.default is p.empty)})"
    for place, p in enumerate(parameters):
        where = {p.POSITIONAL_OR_KEYWORD: f"{place}: ", p.VAR_POSITIONAL: "*"}.get(p.kind, "")
        default = "" if p.default is p.empty or callable(p.default) else f"={p.default!r}"
        yield f"{name}({where}{p.name}{default})"


def python():
    yield from (f"obsidian_bridge.{name}" for name in obsidian_bridge.__all__)
    for entry, name in (("obsidian_bridge.cli.main", "main"), ("obsidian_bridge.wiki", "Wiki")):
        yield f"{entry}:{getattr(import_module(entry), name).__name__}"
    operations = [shape for shape in vars(ops).values() if dataclasses.is_dataclass(shape)]
    for shape in (Wiki, WikiError, SearchFilters, *operations):
        if not shape.__name__.startswith("_"):
            yield from signature(shape.__name__, shape)
    yield from (f"{shape.__name__}.op = {shape.op}" for shape in typing.get_args(ops.Op))
    yield from (f"WikiError.{name}" for name in vars(WikiError("code", "message", "hint")))
    for name, member in vars(Wiki).items():
        if name[0] != "_" and inspect.isfunction(member):
            yield from signature(f"Wiki.{name}", member)
            yield f"Wiki.{name} -> {member.__annotations__['return']}"
        elif name[0] != "_":
            yield f"Wiki.{name}"


def results():
    """Each attribute with its JSON key, and the data classes and fixed values that it may hold."""
    for module in pkgutil.walk_packages([str(PACKAGE)], "obsidian_bridge."):
        if ".results" in module.name:
            import_module(module.name)
    waiting, seen = [Result], set()
    while waiting:
        if (shape := waiting.pop()) in seen:
            continue
        seen.add(shape)
        waiting += [below for below in shape.__subclasses__() if below.__name__[0] != "_"]
        hints, names = typing.get_type_hints(shape), [field.name for field in dataclasses.fields(shape)]
        filled = object.__new__(shape)
        for name in names:
            object.__setattr__(filled, name, name)
        keys = {name: key for key, name in to_json(filled).items()}
        for name in names:
            yield f"{shape.__name__}.{name} as {keys[name]}"
            for part in parts(hints[name]):
                if dataclasses.is_dataclass(part):
                    waiting.append(part)
                    yield f"{shape.__name__}.{name} holds {part.__name__}"
                elif isinstance(part, str):
                    yield f"{shape.__name__}.{name} may be {part}"


def parts(hint):
    yield hint
    for inner in typing.get_args(hint):
        yield from parts(inner)


def commands(command=app, path="obsidian-bridge"):
    yield path
    arguments = [p for p in command.params if p.param_type_name == "argument"]
    for place, argument in enumerate(arguments):
        yield f"{path} argument {place}{'...' * (argument.nargs == -1)}"
    for option in (p for p in command.params if p not in arguments):
        takes = "" if option.is_flag else " VALUE..." if option.multiple else " VALUE"
        yield from (f"{path} {flag}{takes}" for flag in (*option.opts, *option.secondary_opts))
    for name in command.list_commands(None) if hasattr(command, "list_commands") else ():
        yield from commands(command.get_command(None, name), f"{path} {name}")


def arguments(path, schema):
    yield from (f"{path} may be {value}" for value in schema.get("enum", ()))
    for name, inner in schema.get("properties", {}).items():
        yield f"{path}.{name}"
        yield from arguments(f"{path}.{name}", inner)
    for inner in (*schema.get("anyOf", ()), *filter(None, [schema.get("items")])):
        yield from arguments(path, inner)


def keys(path, value):
    for item in value if isinstance(value, list) else ():
        yield from keys(path, item)
    for key, item in value.items() if isinstance(value, dict) else ():
        yield f"{path}.{key}"
        yield from keys(f"{path}.{key}", item)


def tools(folder):
    """The tools as a client sees them, and the keys of real replies, to which the server adds its own."""
    vault, memory = folder / "vault", folder / ".openclaw/workspace/MEMORY.md"
    memory.parent.mkdir(parents=True)
    memory.write_text("The kiln is new.\n" * 300, encoding="utf-8")
    with Wiki(vault) as wiki:
        wiki.init()
    claim = {"op": "add_claim", "lookup": "Kiln", "source": "source.manual", "quote": "Fire", "confidence": 1}
    calls = [
        ("wiki_ingest", {"text": "Fire at 1200 degrees.", "title": "Manual"}),
        ("wiki_apply", {"op": "create_page", "kind": "entity", "title": "Kiln", "body": "Brick.\n" * 300}),
        ("wiki_apply", {**claim, "text": "The kiln fires at 1200 degrees."}),
        ("wiki_apply", {**claim, "text": "The kiln fires at 900 degrees."}),
        ("wiki_search", {"query": "kiln fires"}),
        ("wiki_get", {"lookup": "Kiln"}),
        ("wiki_get", {"lookup": "Kilm"}),
        ("wiki_lint", {}),
        ("wiki_history", {}),
        ("wiki_status", {}),
        ("memory_search", {"query": "kiln"}),
        ("memory_get", {"path": "MEMORY.md"}),
        ("memory_get", {"path": "memory/none.md"}),
    ]
    with connect("--vault", vault, "mcp") as agent:
        for tool in agent.ask("list_tools").tools:
            yield f"{tool.name} needs ({', '.join(tool.input_schema.get('required', ()))})"
            yield from arguments(tool.name, tool.input_schema)
        yield from (f"resource {resource.uri}" for resource in agent.ask("list_resources").resources)
        for tool, given in calls:
            yield from keys(f"{tool} reply", agent.reply(tool, **given))
    lines = (vault / ".openclaw-wiki/cache/claims.jsonl").read_text("utf-8").splitlines()
    yield from keys("claims.jsonl", list(map(json.loads, lines)))


def settings():
    yield from (name for name, _, _ in setting_defaults())
    for file in PACKAGE.rglob("*.py"):
        yield from re.findall(r"OBSIDIAN_BRIDGE_[A-Z_]+", file.read_text("utf-8"))


def surface(home):
    sections = {
        "python": python(),
        "results": results(),
        "commands": commands(),
        "tools": tools(home),
        "errors": (code for codes in ERROR_CODES.values() for code in codes),
        "lint": CODES,
        "settings": settings(),
    }
    return {name: set(entries) for name, entries in sections.items()}


def recorded():
    return {name: set(entries) for name, entries in json.loads(FILE.read_text("utf-8")).items()}


def record():
    """It only ever adds, so a break cannot be recorded away."""
    with tempfile.TemporaryDirectory() as home, pytest.MonkeyPatch.context() as patch:
        isolate(patch, Path(home))
        now = surface(Path(home))
    joined = {name: sorted(entries | now[name]) for name, entries in recorded().items()}
    FILE.write_text(json.dumps(joined, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    record()
