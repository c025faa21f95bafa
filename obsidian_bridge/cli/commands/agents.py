"""`mcp`, `connect` and `digest`."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

import click

from obsidian_bridge.cli.session import open_wiki, session, show

if TYPE_CHECKING:
    from rich.console import Console

    from obsidian_bridge.results.hosts import Registrations

_read_only = click.option("--read-only", is_flag=True, help="Refuse every write.")


@click.command("mcp")
@_read_only
def mcp_command(read_only: bool) -> None:
    """Serve the vault to an agent, over MCP on stdio.

    The agent's program starts it; `connect` prints how to register it there.
    """
    from obsidian_bridge.mcp_server.server import serve
    from obsidian_bridge.wiki import Wiki

    chosen = session()

    def open_for_agent() -> Wiki:
        return Wiki(
            chosen.vault,
            config=chosen.config,
            agent=chosen.agent,
            as_agent=True,
            read_only=read_only,
            watch=True,
        )

    serve(open_for_agent, actor=os.environ.get("OBSIDIAN_BRIDGE_ACTOR") or chosen.agent, read_only=read_only)


@click.command("connect")
@click.argument(
    "client",
    required=False,
    type=click.Choice(["openclaw", "claude-code", "claude-desktop", "cursor"], case_sensitive=False),
)
@_read_only
@click.option("--skill", is_flag=True, help="Print SKILL.md, which teaches an agent the tools.")
def connect_command(client: str | None, read_only: bool, skill: bool) -> None:
    """Print how to register this vault with an agent.

    It changes nothing. Without a client, it prints the steps for each.
    """
    from obsidian_bridge.cli.registration import registrations
    from obsidian_bridge.results.hosts import Skill
    from obsidian_bridge.vault.assets import asset_dir

    if skill:
        text = (asset_dir("templates") / "SKILL.md").read_text(encoding="utf-8")
        show(Skill(text=text), lambda out, result: click.echo(result.text, nl=False))
    else:
        show(registrations(open_wiki().path, session(), client, read_only=read_only), _render_registrations)


def _render_registrations(out: Console, result: Registrations) -> None:
    for number, client in enumerate(result.clients):
        out.print("\n" * bool(number) + f"# {client.name}: {client.step}", style="bold", soft_wrap=True)
        out.print(client.text, soft_wrap=True)


@click.command("digest")
@click.option("--max-chars", type=int, default=2800, metavar="N", show_default=True, help="The budget.")
def digest_command(max_chars: int) -> None:
    """Print what matters most, for an agent's prompt.

    It holds disputes, the most important claims and open questions, and no folder that agents may not see.
    """
    show(
        open_wiki(as_agent=True).digest(max_chars=max_chars),
        lambda out, digest: click.echo(digest.text, nl=False),
    )
