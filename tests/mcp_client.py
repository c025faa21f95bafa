"""The SDK's client on a real server process, made callable from plain tests."""

import json
import os
import sys
from contextlib import contextmanager

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.types import Implementation


class Agent:
    def __init__(self, portal, client):
        self._portal = portal
        self.client = client

    def ask(self, method, *arguments):
        return self._portal.call(getattr(self.client, method), *arguments)

    def reply(self, tool, /, **arguments):
        """The structured content, of an error too. `size` is then the whole reply's, in bytes."""
        result = self.ask("call_tool", tool, arguments)
        assert json.loads(result.content[0].text) == result.structured_content
        assert result.is_error == ("error" in result.structured_content)
        self.size = len(result.model_dump_json(exclude_none=True).encode())
        return result.structured_content

    def __call__(self, tool, /, **arguments):
        data = self.reply(tool, **arguments)
        assert "error" not in data, data
        return data

    def error(self, tool, /, **arguments):
        error = self.reply(tool, **arguments)["error"]
        assert error["code"] != "internal-error" and error["hint"], error
        return error

    def pages(self, tool, /, **arguments):
        """Every reply, following the cursor."""
        replies = [self(tool, **arguments)]
        while cursor := replies[-1].get("nextCursor"):
            assert replies[-1]["truncated"]
            replies.append(self(tool, **arguments, cursor=cursor))
        return replies


@contextmanager
def connect(*arguments, command=None, mode="auto", env=None):
    """`arguments` are those of `obsidian-bridge`, or of `command`."""
    words = [*([command] if command else [sys.executable, "-m", "obsidian_bridge"]), *map(str, arguments)]
    server = StdioServerParameters(command=words[0], args=words[1:], env={**os.environ, **(env or {})})
    client = Client(
        server,
        mode=mode,
        client_info=Implementation(name="test-agent", version="1"),
        read_timeout_seconds=120,
    )
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):
        yield Agent(portal, client)
