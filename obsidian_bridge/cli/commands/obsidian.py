"""`obsidian`: the official Obsidian CLI, aimed at this vault."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Typer

from obsidian_bridge.cli.layout import Group
from obsidian_bridge.cli.session import open_wiki, show

if TYPE_CHECKING:
    from rich.console import Console

    from obsidian_bridge.results.obsidian import ObsidianReport, OpenResult, RunResult


class _PassThroughGroup(Group):
    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        return super().resolve_command(ctx, args if args[0] in self.commands else ["run", *args])


obsidian_command = Typer(cls=_PassThroughGroup)


@obsidian_command.callback()
def _obsidian() -> None:
    """Drive the Obsidian app, through its official CLI.

    Any other command of that CLI is passed on, always for this vault: `obsidian tasks todo`,
    `obsidian tags counts`, `obsidian backlinks path=entities/kiln.md`. `obsidian help` lists them.
    """


@obsidian_command.command("status")
def _status() -> None:
    """Say what is installed, without launching the app."""
    show(open_wiki().obsidian_status(), render_status)


@obsidian_command.command("open")
def _open(lookup: str) -> None:
    """Open a page by its path, id, title or alias."""
    show(open_wiki().obsidian_open(lookup), render_open)


@obsidian_command.command("search")
def _search(query: str) -> None:
    """Search with Obsidian's own operators."""
    _pass_on("search", f"query={query}")


@obsidian_command.command("command")
def _command(command_id: Annotated[str, Argument(metavar="ID")]) -> None:
    """Run an entry of the command palette."""
    _pass_on("command", f"id={command_id}")


@obsidian_command.command("daily")
def _daily() -> None:
    """Open today's daily note."""
    _pass_on("daily")


@obsidian_command.command("run")
def _run(arguments: Annotated[list[str], Argument(metavar="COMMAND [KEY=VALUE]...")]) -> None:
    """Pass a command on as it is, even one named above."""
    _pass_on(*arguments)


def _pass_on(*arguments: str) -> None:
    show(open_wiki().obsidian_run(arguments), render_output)


def render_status(out: Console, status: ObsidianReport) -> None:
    from obsidian_bridge.cli.terminal import facts

    switch = {True: "on", False: "off: see Settings > General", None: "unknown: no settings of the app found"}
    off = (
        "obsidian.enabled" if not status.enabled else None if status.requested else "obsidian.useOfficialCli"
    )
    rows = [
        ("Official CLI", (status.command or "not found") + (f" (unused: {off} is false)" if off else "")),
        ("Its switch", switch[status.cli_switched_on]),
        ("Vault", f"{status.vault_name} ({status.vault_id or 'not yet opened in Obsidian'})"),
        ("Plugin", "installed" if status.plugin_installed else "not installed"),
    ]
    out.print(facts(rows))


def render_open(out: Console, result: OpenResult) -> None:
    out.print(f"Sent {result.uri}" if result.uri else f"Opened {result.path}", soft_wrap=True)


def render_output(out: Console, result: RunResult) -> None:
    if result.output:
        print(result.output, file=out.file)  # as it came: a console would turn the tabs of TSV into spaces
