"""The list of tools, and serving them over stdio."""

from __future__ import annotations

from collections.abc import Callable

import anyio
from mcp.server.stdio import stdio_server

from obsidian_bridge.mcp_server import lint_tool, read_tools, recall_tools, search_tools, write_tools
from obsidian_bridge.mcp_server.service import Caller, McpRequest, Service, sdk_server
from obsidian_bridge.wiki import Wiki

TOOLS = {
    tool.name: tool
    for tool in (
        recall_tools.WIKI_RECALL,
        search_tools.WIKI_SEARCH,
        recall_tools.WIKI_LIST,
        read_tools.WIKI_GET,
        write_tools.WIKI_APPLY,
        write_tools.WIKI_INGEST,
        lint_tool.WIKI_LINT,
        read_tools.WIKI_HISTORY,
        read_tools.WIKI_STATUS,
        search_tools.MEMORY_SEARCH,
        read_tools.MEMORY_GET,
    )
}


def serve(open_wiki: Callable[[], Wiki], *, actor: str | None, read_only: bool) -> None:
    """Until the client closes stdin. Without an `actor`, writes are in the client's name."""
    service = Service(open_wiki, TOOLS, read_only=read_only)

    def caller_of(request: McpRequest) -> Caller:
        client = request.session.client_params
        return Caller(service, actor or (client.client_info.name if client else None))

    async def run() -> None:
        server = sdk_server(caller_of)
        async with stdio_server() as (incoming, outgoing):
            service.start_warming()
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(run)
    service.close()
