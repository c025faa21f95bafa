"""The hosts that `connect` knows: where each keeps its settings, and its own commands for them."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import platformdirs

from obsidian_bridge.hosts.launch import NAME, Launch
from obsidian_bridge.hosts.settings_file import SettingsFile, Syntax
from obsidian_bridge.session.shells import Shell


@dataclass(frozen=True)
class Hooks:
    file: Path
    syntax: Syntax = "json"
    prompt_event: str = "UserPromptSubmit"
    end_event: str = "Stop"
    can_call_server: bool = True
    units_a_second: int = 1  # of `timeout`
    shell_on_windows: Shell = "powershell"

    def open(self) -> SettingsFile:
        return SettingsFile(self.file, self.syntax)


@dataclass(frozen=True)
class Host:
    id: str
    name: str
    file: Path  # that lists its servers
    syntax: Syntax = "json"
    servers: tuple[str, ...] = ("mcpServers",)  # where in that file
    add: Callable[[Launch], list[str]] | None = None
    remove: tuple[str, ...] = ()
    replace: tuple[str, ...] = ()  # takes the entry as JSON
    key_reference: str | None = None  # how a server's `env` names a variable of the host's
    key_list: str | None = None  # or the field that lists such variables
    skills: Path | None = None
    hooks: Hooks | None = None
    afterwards: str = "Start a new conversation."

    @property
    def entry_path(self) -> tuple[str, ...]:
        return (*self.servers, NAME)

    @property
    def skill_file(self) -> Path | None:
        return self.skills and self.skills / NAME / "SKILL.md"

    def open(self) -> SettingsFile:
        return SettingsFile(self.file, self.syntax)

    def entry(self, launch: Launch) -> dict[str, Any]:
        entry: dict[str, Any] = {"command": launch.server[0], "args": launch.server[1:]}
        references = {name: form % name for name in launch.key_variables if (form := self.key_reference)}
        if env := launch.env | references:
            entry["env"] = env
        if self.key_list and launch.key_variables:
            entry[self.key_list] = launch.key_variables
        return entry


def known_hosts(workspace: Path) -> dict[str, Host]:
    home = Path.home()
    claude, codex = _named("CLAUDE_CONFIG_DIR", home / ".claude"), _named("CODEX_HOME", home / ".codex")
    gemini = _named("GEMINI_CLI_HOME", home) / ".gemini"
    openclaw = _named("OPENCLAW_STATE_DIR", _named("OPENCLAW_HOME", home) / ".openclaw")
    desktop = platformdirs.user_config_path("Claude", appauthor=False, roaming=True)
    if sys.platform == "darwin":  # where the app pays no heed to XDG_CONFIG_HOME
        desktop = home / "Library/Application Support/Claude"
    hosts = (
        Host(
            "openclaw",
            "OpenClaw",
            _named("OPENCLAW_CONFIG_PATH", openclaw / "openclaw.json"),
            "json5",
            ("mcp", "servers"),
            _add_to_openclaw,
            ("openclaw", "mcp", "unset", NAME),
            ("openclaw", "mcp", "set", NAME),
            skills=workspace / "skills",
        ),
        Host(
            "claude-code",
            "Claude Code",
            _named("CLAUDE_CONFIG_DIR", home) / ".claude.json",
            add=_add_to_claude,
            remove=("claude", "mcp", "remove", "--scope", "user", NAME),
            skills=claude / "skills",
            hooks=Hooks(claude / "settings.json", shell_on_windows="posix"),
        ),
        Host(
            "claude-desktop",
            "Claude Desktop",
            desktop / "claude_desktop_config.json",
            afterwards="Restart it.",
        ),
        Host(
            "cursor",
            "Cursor",
            home / ".cursor/mcp.json",
            "json with comments",
            key_reference="${env:%s}",
            skills=home / ".cursor/skills",
            afterwards="Restart it.",
        ),
        Host(
            "codex",
            "Codex",
            codex / "config.toml",
            "toml",
            ("mcp_servers",),
            lambda launch: ["codex", "mcp", "add", NAME, *launch.env_options, "--", *launch.server],
            ("codex", "mcp", "remove", NAME),
            key_list="env_vars",
            skills=codex / "skills",
            hooks=Hooks(codex / "hooks.json"),
            afterwards="Start Codex, and trust the new hooks under /hooks.",
        ),
        Host(
            "gemini",
            "Gemini CLI",
            gemini / "settings.json",
            "json with comments",
            add=_add_to_gemini,
            remove=("gemini", "mcp", "remove", "--scope", "user", NAME),
            key_reference="${%s}",
            skills=gemini / "skills",
            hooks=Hooks(
                gemini / "settings.json", "json with comments", "BeforeAgent", "AfterAgent", False, 1000
            ),
        ),
    )
    return {host.id: host for host in hosts}


def _add_to_openclaw(launch: Launch) -> list[str]:
    command, *arguments = launch.server
    words = ["openclaw", "mcp", "add", NAME, "--command", command, *(f"--arg={word}" for word in arguments)]
    # Its probe waits 5 s, which a busy machine can exceed.
    return [*words, *launch.env_options, "--connect-timeout", "30"]


def _add_to_claude(launch: Launch) -> list[str]:
    # `--env` takes several values there, so another option must end them.
    return ["claude", "mcp", "add", *launch.env_options, "--scope", "user", NAME, "--", *launch.server]


def _add_to_gemini(launch: Launch) -> list[str]:
    command, *arguments = launch.server
    keys = [word for name in launch.key_variables for word in ("--env", f"{name}=${{{name}}}")]
    return [
        "gemini",
        "mcp",
        "add",
        *launch.env_options,
        *keys,
        "--scope",
        "user",
        NAME,
        command,
        "--",
        *arguments,
    ]


def _named(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default).expanduser()
