"""The list of commands, and the options that all of them take."""

from __future__ import annotations

from copy import copy
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

from typer import CallbackParam, Exit, Option, Typer, echo
from typer.main import get_group

from obsidian_bridge.cli.layout import Command, Group
from obsidian_bridge.cli.session import session

# In the order of `--help`. Each is `<name>_command`, a function or a Typer, in that module of `cli.commands`.
_COMMANDS = {
    "init": "init",
    "sync": "sync",
    "search": "search",
    "recall": "recall",
    "related": "search",
    "list": "listing",
    "get": "get",
    "apply": "apply",
    "ingest": "ingest",
    "lint": "lint",
    "review": "review",
    "dashboard": "dashboard",
    "history": "history",
    "diff": "history",
    "status": "status",
    "doctor": "status",
    "compile": "status",
    "mcp": "agents",
    "serve": "serve",
    "token": "serve",
    "connect": "hosts",
    "hook": "hosts",
    "digest": "agents",
    "memory": "memory",
    "bridge": "memory",
    "dream": "dream",
    "transcripts": "dream",
    "chatgpt": "ingest",
    "okf": "ingest",
    "obsidian": "obsidian",
    "model": "model",
    "demo": "demo",
    "merge-driver": "sync",
    "search-server": "search_server",
}
_HIDDEN = {"search-server", "merge-driver"}


def _remember(option: CallbackParam, value: Any) -> None:
    if value:
        setattr(session(), str(option.name), value)


def _global(*flags: str, **options: Any) -> Any:
    return Option(*flags, expose_value=False, callback=_remember, **options)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        echo(f"obsidian-bridge, version {version('obsidian-bridge')}")
        raise Exit


def _root(
    vault: Annotated[Path | None, _global(metavar="DIR", help="The vault's folder.")] = None,
    config: Annotated[Path | None, _global(metavar="FILE", help="Settings, or an openclaw.json.")] = None,
    agent: Annotated[str | None, _global(metavar="ID", help="Act as this agent, within its limits.")] = None,
    json: Annotated[bool, _global("--json", help="Print one JSON object.")] = False,
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """A Git-backed Obsidian vault of claims, for you and your agents.

    New here? Run `obsidian-bridge demo`.
    """


def _take_global_options(command: Any) -> None:
    """They are accepted after the command too, where people tend to type them."""
    taken = {"--version", *(flag for parameter in command.params for flag in parameter.opts)}
    for option in app.params:
        if option.opts[0] not in taken:
            command.params.append(copy(option))
            command.params[-1].hidden = True
    for subcommand in getattr(command, "commands", {}).values():
        _take_global_options(subcommand)


class _LazyGroup(Group):
    def __init__(self, **options: Any) -> None:
        # Typer suggests one of these names for a misspelt command.
        options["commands"] = dict.fromkeys(_COMMANDS)
        super().__init__(**options)

    def list_commands(self, ctx: Any) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in _COMMANDS:
            return None
        module = import_module(f"obsidian_bridge.cli.commands.{_COMMANDS[cmd_name]}")
        declared = getattr(module, f"{cmd_name.replace('-', '_')}_command")
        parent = Typer(rich_markup_mode=None)
        if isinstance(declared, Typer):
            for subcommand in declared.registered_commands:
                subcommand.cls = Command
            parent.add_typer(declared, name=cmd_name, cls=declared.info.cls or Group)
        else:
            parent.command(cmd_name, cls=Command, hidden=cmd_name in _HIDDEN)(declared)
        command = get_group(parent).commands[cmd_name]
        _take_global_options(command)
        return command


_SETTINGS = {"help_option_names": ["-h", "--help"], "max_content_width": 100}
app = get_group(
    Typer(
        name="obsidian-bridge",
        cls=_LazyGroup,
        callback=_root,
        context_settings=_SETTINGS,
        rich_markup_mode=None,
    )
)
