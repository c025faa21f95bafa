"""`connect` and `hook`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, echo

from obsidian_bridge.cli.session import open_wiki, session, show

if TYPE_CHECKING:
    from rich.console import Console

    from obsidian_bridge.results.hosts import Registrations

_Capture = Annotated[bool, Option("--capture", help="Record each finished turn in the agent's memory.")]


def connect_command(
    client: Annotated[
        str | None,
        Argument(metavar="[HOST]", help="openclaw, claude-code, claude-desktop, cursor, codex or gemini."),
    ] = None,
    write: Annotated[bool, Option("--write", help="Register the server, the skill and the hooks.")] = False,
    remove: Annotated[bool, Option("--remove", help="Take those out again.")] = False,
    capture: _Capture = False,
    read_only: Annotated[bool, Option("--read-only", help="Refuse every write.")] = False,
    skill: Annotated[
        bool, Option("--skill", help="Print SKILL.md, which teaches an agent the tools.")
    ] = False,
) -> None:
    """Register this vault with an agent.

    Without --write or --remove it changes nothing, and prints the steps: for one host, or for each.
    """
    if skill and not (write or remove):
        from obsidian_bridge.hosts.registration import skill_text
        from obsidian_bridge.results.hosts import Skill

        show(Skill(text=skill_text()), lambda out, result: echo(result.text, nl=False))
        return
    result = open_wiki().connect(client, write=write, remove=remove, capture=capture, read_only=read_only)
    show(result, _render_written if write else _render_removed if remove else _render_steps)


def _render_steps(out: Console, result: Registrations) -> None:
    for number, client in enumerate(result.clients):
        out.print("\n" * bool(number) + f"# {client.name}: {client.step}", style="bold", soft_wrap=True)
        out.print(client.text, soft_wrap=True)


def _render_written(out: Console, result: Registrations) -> None:
    for change in result.changes or ():
        out.print(f"Wrote the {change.part}: {change.file}", soft_wrap=True)
    state = f"is connected. {result.next_step}" if result.changes else "was connected already."
    out.print(f"{result.clients[0].name} {state}", soft_wrap=True)


def _render_removed(out: Console, result: Registrations) -> None:
    for change in result.changes or ():
        out.print(f"Removed the {change.part}: {change.file}", soft_wrap=True)
    out.print(f"{result.clients[0].name} {'is disconnected' if result.changes else 'was not connected'}.")


def hook_command(
    capture: _Capture = False,
    env: Annotated[list[str] | None, Option(metavar="NAME=VALUE", help="Set a variable first.")] = None,
) -> None:
    """Answer a host's event on stdin, with the digest or with recall.

    The host runs it, once `connect --write` has told it to. It always exits with 0; `doctor` shows its last
    failure.
    """
    from obsidian_bridge.cli.hook import HookCall

    chosen = session()
    named = {
        "--vault": chosen.vault,
        "--config": chosen.config,
        "--agent": chosen.agent,
        "--capture": capture,
    }
    options = [(name, str(value)) for name, value in named.items() if value]
    HookCall([*options, *(("--env", each) for each in env or ())]).run()
