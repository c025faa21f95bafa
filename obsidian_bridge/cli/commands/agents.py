"""`mcp` and `digest`."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Annotated

from typer import Option, echo

from obsidian_bridge.cli.session import Session, open_wiki, session, show

if TYPE_CHECKING:
    from obsidian_bridge.wiki import Wiki

_ReadOnly = Annotated[bool, Option("--read-only", help="Refuse every write.")]


def mcp_command(read_only: _ReadOnly = False) -> None:
    """Serve the vault to an agent, over MCP on stdio.

    The agent's program starts it; `connect` registers it there.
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


def digest_command(max_chars: Annotated[int, Option(metavar="N", help="The budget.")] = 2800) -> None:
    """Print what matters most, for an agent's prompt.

    It holds disputes, the most important claims and open questions, and no folder that agents may not see.
    """
    show(
        open_wiki(as_agent=True).digest(max_chars=max_chars),
        lambda out, digest: echo(digest.text, nl=False),
    )
