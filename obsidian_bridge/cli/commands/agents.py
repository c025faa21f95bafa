"""`mcp`, `connect` and `digest`."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option, echo

from obsidian_bridge.cli.session import Session, open_wiki, session, show

if TYPE_CHECKING:
    from rich.console import Console

    from obsidian_bridge.results.hosts import Registrations
    from obsidian_bridge.wiki import Wiki

_ReadOnly = Annotated[bool, Option("--read-only", help="Refuse every write.")]


def mcp_command(read_only: _ReadOnly = False) -> None:
    """Serve the vault to an agent, over MCP on stdio.

    The agent's program starts it; `connect` prints how to register it there.
    """
    from obsidian_bridge.mcp_server.server import serve

    chosen = session()
    actor = os.environ.get("OBSIDIAN_BRIDGE_ACTOR") or chosen.agent
    serve(lambda: agents_wiki(chosen, read_only), actor=actor, read_only=read_only)


def agents_wiki(chosen: Session, read_only: bool) -> Wiki:
    """The vault as a server opens it for its callers."""
    from obsidian_bridge.wiki import Wiki

    return Wiki(
        chosen.vault, config=chosen.config, agent=chosen.agent, as_agent=True, read_only=read_only, watch=True
    )


def connect_command(
    client: Annotated[
        Literal["openclaw", "claude-code", "claude-desktop", "cursor"] | None, Argument(case_sensitive=False)
    ] = None,
    read_only: _ReadOnly = False,
    skill: Annotated[
        bool, Option("--skill", help="Print SKILL.md, which teaches an agent the tools.")
    ] = False,
) -> None:
    """Print how to register this vault with an agent.

    It changes nothing. Without a client, it prints the steps for each.
    """
    from obsidian_bridge.cli.registration import registrations
    from obsidian_bridge.results.hosts import Skill
    from obsidian_bridge.vault.assets import asset_dir

    if skill:
        text = (asset_dir("templates") / "SKILL.md").read_text(encoding="utf-8")
        show(Skill(text=text), lambda out, result: echo(result.text, nl=False))
    else:
        show(registrations(open_wiki().path, session(), client, read_only=read_only), _render_registrations)


def _render_registrations(out: Console, result: Registrations) -> None:
    for number, client in enumerate(result.clients):
        out.print("\n" * bool(number) + f"# {client.name}: {client.step}", style="bold", soft_wrap=True)
        out.print(client.text, soft_wrap=True)


def digest_command(max_chars: Annotated[int, Option(metavar="N", help="The budget.")] = 2800) -> None:
    """Print what matters most, for an agent's prompt.

    It holds disputes, the most important claims and open questions, and no folder that agents may not see.
    """
    show(
        open_wiki(as_agent=True).digest(max_chars=max_chars),
        lambda out, digest: echo(digest.text, nl=False),
    )
