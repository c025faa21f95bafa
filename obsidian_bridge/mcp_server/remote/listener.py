"""Runs the HTTP server on a thread, which leaves the caller's own free to sync."""

from __future__ import annotations

import ipaddress
import socket
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

import uvicorn

from obsidian_bridge.errors import UsageError, WikiError
from obsidian_bridge.mcp_server.remote.address import Address
from obsidian_bridge.mcp_server.remote.app import build_app
from obsidian_bridge.mcp_server.remote.grants import Grants
from obsidian_bridge.mcp_server.remote.tools import REMOTE_TOOLS
from obsidian_bridge.mcp_server.service import Service
from obsidian_bridge.results.remote import Serving
from obsidian_bridge.vault.folder import Vault
from obsidian_bridge.wiki import Wiki

_FINISH_SECONDS = 10  # for the calls under way


@contextmanager
def serving(
    open_wiki: Callable[[bool], Wiki], host: str, port: int, public_url: str | None, stop: threading.Event
) -> Iterator[Serving]:
    """`open_wiki(read_only)` opens the vault as an agent. `stop` is set if the server ends by itself."""
    writing = Service(partial(open_wiki, False), REMOTE_TOOLS, read_only=False)
    # A vault opened read-only refuses a write by whichever tool it comes.
    reading = Service(partial(open_wiki, True), REMOTE_TOOLS, read_only=True)
    vault = Vault(writing.wiki().path)
    vault.require()
    host = host.strip("[]")
    with _listening(host, port) as listener:
        bound, port = listener.getsockname()[:2]
        address = Address.of(host, port, public_url)
        grants = Grants(vault, address.mcp_url)
        result = Serving(url=address.mcp_url, host=bound, port=port)
        if not grants.has_tokens():
            result.warnings.append("Nobody can call yet. Run `obsidian-bridge token create NAME`.")
        if not ipaddress.ip_address(bound).is_loopback and not address.public.startswith("https:"):
            result.warnings.append(
                "Tokens and pages cross the network unencrypted. Put a TLS proxy in front."
            )
        config = uvicorn.Config(
            build_app(address, grants, writing=writing, reading=reading),
            log_config=None,
            access_log=False,  # a client may put its token in the URL
            proxy_headers=False,
            server_header=False,
            ws="none",
            timeout_graceful_shutdown=_FINISH_SECONDS,
        )
        server = uvicorn.Server(config)
        with ThreadPoolExecutor(1, "http") as thread:
            running = thread.submit(server.run, [listener])
            running.add_done_callback(lambda _: stop.set())
            writing.start_warming()
            try:
                yield result
            finally:
                server.should_exit = True
        running.result()
    # Not after an error, which would go unreported if closing had to end the process.
    reading.close()
    writing.close()


def _listening(host: str, port: int) -> socket.socket:
    if not host:  # to a socket, that means every address
        raise UsageError("bad-argument", "--host is empty.", "Leave it out, or name an address.")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:
        message = f"Cannot listen on port {port} of `{host}`: {getattr(error, 'strerror', error)}."
        raise WikiError("cannot-listen", message, "Choose another --port or --host.") from None
    # Or each reply's body would wait 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
