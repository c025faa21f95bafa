"""Our entries among the hooks in a host's settings."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import Any

from obsidian_bridge.hosts.hook_runner import TOOL
from obsidian_bridge.hosts.json_text import Key
from obsidian_bridge.hosts.known import Hooks
from obsidian_bridge.hosts.launch import NAME, Launch
from obsidian_bridge.hosts.settings_file import SettingsFile
from obsidian_bridge.session.shells import command_line

Handlers = dict[str, dict[str, Any]]  # by event

_TIMEOUT_SECONDS = 10  # the hook gives up long before; this covers the wait for a server that is starting
_OUR_COMMAND = re.compile(
    r"obsidian[-_]bridge(?:\.exe)?['\"]? --vault .* hook(?: --env .*| --capture)?", re.DOTALL
)


def wanted_handlers(hooks: Hooks, launch: Launch, *, capture: bool) -> Handlers:
    timeout = _TIMEOUT_SECONDS * hooks.units_a_second

    def command(words: list[str]) -> dict[str, Any]:
        line = command_line(words, hooks.shell_on_windows if os.name == "nt" else "posix")
        return {"type": "command", "command": line, "timeout": timeout}

    # No server runs yet when a session starts.
    handlers = {"SessionStart": command(launch.hook()), hooks.prompt_event: command(launch.hook())}
    if hooks.can_call_server:
        event = {"hook_event_name": hooks.prompt_event, "session_id": "${session_id}", "prompt": "${prompt}"}
        call = {"type": "mcp_tool", "server": NAME, "tool": TOOL, "input": event, "timeout": timeout}
        handlers[hooks.prompt_event] = call
    if capture:
        handlers[hooks.end_event] = command(launch.hook(capture=True))
    return handlers


def our_handlers(file: SettingsFile) -> Iterator[tuple[tuple[Key, ...], dict[str, Any]]]:
    """Each with its path, of which the second step is its event."""
    for event, groups in (file.get(["hooks"], dict) or {}).items():
        for number, group in enumerate(groups if isinstance(groups, list) else ()):
            handlers = group.get("hooks") if isinstance(group, dict) else None
            for place, handler in enumerate(handlers if isinstance(handlers, list) else ()):
                if isinstance(handler, dict) and _is_ours(handler):
                    yield ("hooks", event, number, "hooks", place), handler


def set_handlers(file: SettingsFile, wanted: Handlers) -> bool:
    """Make these our only ones, and say whether that changed anything. One that is right keeps its place."""
    missing, changed = dict(wanted), False
    for path, handler in reversed(list(our_handlers(file))):
        if (new := missing.pop(str(path[1]), None)) is None:
            file.remove(path if len(file.get(path[:-1])) > 1 else path[:3])
        elif new != handler:
            file.set(path, new)
        changed |= new != handler
    for event, handler in missing.items():
        file.set(["hooks", event, len(file.get(["hooks", event], list) or ())], {"hooks": [handler]})
    return changed or bool(missing)


def _is_ours(handler: dict[str, Any]) -> bool:
    command = str(handler.get("command"))
    is_call = (handler.get("server"), handler.get("tool")) == (NAME, TOOL)
    return is_call or any(found.end() == len(command) for found in _OUR_COMMAND.finditer(command))
