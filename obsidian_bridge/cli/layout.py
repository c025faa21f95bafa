"""Typer's commands and groups, with help in the manual's notation: `get LOOKUP --corpus [wiki|all]`."""

from __future__ import annotations

from typing import Any

from typer import Exit, echo
from typer.core import TyperArgument, TyperCommand, TyperGroup

from obsidian_bridge.cli.session import session
from obsidian_bridge.errors import UsageError


class Command(TyperCommand):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        for parameter in self.params:
            parameter.metavar = parameter.metavar or _metavar(parameter)
            if isinstance(parameter, TyperArgument):
                parameter.hidden = True  # the help's own text explains it

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return ["[OPTIONS]", *(str(p.metavar) for p in self.params if isinstance(p, TyperArgument))]


class Group(TyperGroup):
    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return ["[OPTIONS]", "[COMMAND]" if self.invoke_without_command else "COMMAND", "[ARGS]..."]

    def list_commands(self, ctx: Any) -> list[str]:
        return sorted(self.commands)

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if args or self.invoke_without_command or ctx.resilient_parsing:
            return super().parse_args(ctx, args)
        if session().json:
            raise UsageError("usage", "Missing command.", "See `obsidian-bridge --help`.")
        echo(ctx.get_help(), err=True)
        raise Exit(2)


def _metavar(parameter: Any) -> str:
    takes = parameter.type_descriptor
    if takes.choices:
        return f"[{'|'.join(takes.choices)}]"
    if isinstance(parameter, TyperArgument):
        name: str = parameter.name.upper() + "..." * (parameter.nargs != 1)
        return name if parameter.required else f"[{name}]"
    return "PATH" if takes.is_path else "TEXT"
