"""`serve` and `token`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer, echo

from obsidian_bridge.cli.commands.agents import agents_wiki
from obsidian_bridge.cli.commands.sync import keep_syncing, stop_on_signal
from obsidian_bridge.cli.session import open_wiki, session, show

if TYPE_CHECKING:
    from rich.console import Console

    from obsidian_bridge.results.remote import NewToken, TokenList


def serve_command(
    host: Annotated[str, Option(metavar="ADDRESS", help="Where to listen.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="0 takes any free port.")] = 8747,
    public_url: Annotated[
        str | None, Option(metavar="URL", help="The address of your tunnel or proxy, which does the TLS.")
    ] = None,
    sync: Annotated[bool, Option("--sync", help="Also do the work of `sync --watch`.")] = False,
) -> None:
    """Serve the vault to remote agents, over MCP on HTTP.

    Every request needs a token from `token create`. claude.ai and ChatGPT ask for it on a consent page.
    """
    from functools import partial

    from obsidian_bridge.mcp_server.remote.listener import serving

    with (
        stop_on_signal() as stop,
        serving(partial(agents_wiki, session()), host, port, public_url, stop) as at,
    ):
        show(
            at, lambda out, at: echo(f"Serving {at.url}, from port {at.port} of {at.host}. Ctrl+C stops it.")
        )
        if sync:
            keep_syncing(stop)
        while not stop.wait(0.5):  # on Windows, no signal ends a wait
            pass


token_command = Typer(help="Make, list and revoke the tokens that `serve` asks for.")


@token_command.command("create")
def _create(
    name: Annotated[str, Argument(help="Who holds it. Its writes are recorded under this name.")],
    read_only: Annotated[bool, Option("--read-only", help="Refuse its writes.")] = False,
) -> None:
    """Make a token, and show it this once."""
    show(open_wiki().create_token(name, read_only=read_only), _render_new)


@token_command.command("list")
def _list() -> None:
    """List the tokens by name."""
    show(open_wiki().list_tokens(), _render_list)


@token_command.command("revoke")
def _revoke(name: str) -> None:
    """End a token, and every sign-in made with it, from the next request on."""
    show(open_wiki().revoke_token(name), lambda out, token: out.print(f"Revoked {token.name}."))


def _render_new(out: Console, new: NewToken) -> None:
    echo(new.token)  # alone on stdout, for `TOKEN=$(...)`
    rights = "read" if new.read_only else "read and write"
    echo(f"It lets {new.name} {rights}. Keep it now: it cannot be shown again.", err=True)


def _render_list(out: Console, result: TokenList) -> None:
    from obsidian_bridge.cli.terminal import table

    rows = table("Name", "Rights", "Created")
    for token in result.tokens:
        rows.add_row(token.name, "read" if token.read_only else "read and write", token.created[:10])
    out.print(rows if result.tokens else "No tokens. Make one with `obsidian-bridge token create NAME`.")
