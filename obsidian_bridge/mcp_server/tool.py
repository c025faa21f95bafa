"""What a tool is made of."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from obsidian_bridge.mcp_server.arguments import Argument, Arguments, Text
from obsidian_bridge.mcp_server.replies import Json
from obsidian_bridge.wiki import Wiki

CURSOR = Argument(
    "cursor",
    Text,
    "The last reply's `nextCursor`.",
    also=("nextCursor",),
)


@dataclass(frozen=True)
class Tool:
    name: str
    title: str
    description: str
    arguments: Arguments
    run: Callable[[Wiki, Json], Json]  # its reply must fit
    writes: bool = False  # it then takes an `actor`
    destructive: bool = False
    open_world: bool = False
