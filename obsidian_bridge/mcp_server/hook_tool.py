"""Answers a prompt's hook from the running server, which spares the host a new process."""

from __future__ import annotations

from collections.abc import Callable

import anyio
from mcp import types

from obsidian_bridge.hosts.hook_runner import answer_in_time
from obsidian_bridge.mcp_server.replies import Json
from obsidian_bridge.vault.folder import Vault
from obsidian_bridge.wiki import Wiki


async def call_hook(wiki: Callable[[], Wiki], event: Json) -> types.CallToolResult:
    """The host takes the text for a hook's output, so it is never an error. It cannot capture."""
    reply = await anyio.to_thread.run_sync(
        answer_in_time, lambda: wiki().hook(event), lambda: Vault(wiki().path)
    )
    return types.CallToolResult(content=[types.TextContent(type="text", text=reply)])
