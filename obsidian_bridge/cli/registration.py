"""What each MCP client needs to start the server."""

from __future__ import annotations

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

from obsidian_bridge.cli.session import Session
from obsidian_bridge.results.hosts import Registration, Registrations
from obsidian_bridge.vault.folder import Vault
from obsidian_bridge.wiki import Wiki

_NAME = "obsidian-bridge"
# Clients start a server with a bare environment, so these are written into the registration.
_PATH_VARIABLES = ("OBSIDIAN_BRIDGE_WORKSPACE", "OBSIDIAN_BRIDGE_MODEL", "XDG_CONFIG_HOME", "HF_HOME")
_DESKTOP_FILES = {
    "darwin": "~/Library/Application Support/Claude/claude_desktop_config.json",
    "win32": r"%APPDATA%\Claude\claude_desktop_config.json",
}


def registrations(vault: Path, chosen: Session, client: str | None, *, read_only: bool) -> Registrations:
    # With a vault for each agent, `--vault` names the folder above them.
    is_below = Wiki(vault, config=chosen.config, agent=chosen.agent).path != vault
    command, *args = _program()
    args += ["--vault", str(vault.parent if is_below else vault)]
    args += ["--config", str(chosen.config.expanduser().resolve())] if chosen.config else []
    args += ["--agent", chosen.agent] if chosen.agent else []
    args += ["mcp", "--read-only"] if read_only else ["mcp"]
    env = {name: _absolute(os.environ[name]) for name in _PATH_VARIABLES if os.environ.get(name)}
    result = Registrations(command=command, args=args, env=env, clients=[])
    result.clients = [each for each in _clients(result) if client in (None, each.client)]
    if not Vault(vault).exists:
        result.warnings.append(f"There is no vault at {vault} yet. Make it with `obsidian-bridge init DIR`.")
    return result


def _clients(server: Registrations) -> list[Registration]:
    env = [word for name, value in server.env.items() for word in ("--env", f"{name}={value}")]
    openclaw = ["openclaw", "mcp", "add", _NAME, "--command", server.command]
    openclaw += [*(f"--arg={argument}" for argument in server.args), *env]
    openclaw += ["--connect-timeout", "30"]  # its probe waits 5 s, which a busy machine can exceed
    # `--env` takes several values there, so another option must end them.
    claude = ["claude", "mcp", "add", *env, "--scope", "user", _NAME, "--", server.command, *server.args]
    entry = {"command": server.command, "args": server.args, **({"env": server.env} if server.env else {})}
    settings = json.dumps({"mcpServers": {_NAME: entry}}, indent=2, ensure_ascii=False)
    desktop_file = _DESKTOP_FILES.get(sys.platform, "claude_desktop_config.json")
    workspace = Path(server.env.get("OBSIDIAN_BRIDGE_WORKSPACE", "~/.openclaw/workspace")).expanduser()
    return [
        Registration("openclaw", "OpenClaw", "run", f"{_line(openclaw)}\n{_install_skill(workspace)}"),
        Registration("claude-code", "Claude Code", "run", _line(claude)),
        Registration("claude-desktop", "Claude Desktop", f"add to {desktop_file}, then restart it", settings),
        Registration("cursor", "Cursor", "add to ~/.cursor/mcp.json", settings),
    ]


def _install_skill(workspace: Path) -> str:
    """OpenClaw does not show a model the schemas of MCP tools, so there the skill is needed."""
    folder = workspace / "skills" / _NAME
    make = _line(["mkdir", *([] if os.name == "nt" else ["-p"]), str(folder)])
    return f"{make}\n{_line([*_program(), 'connect', '--skill'])} > {_line([str(folder / 'SKILL.md')])}"


def _program() -> list[str]:
    """By its full path: a desktop app does not have the shell's PATH."""
    script = Path(sys.executable).with_name(f"{_NAME}.exe" if os.name == "nt" else _NAME)
    return [str(script)] if script.is_file() else [sys.executable, "-m", "obsidian_bridge"]


def _absolute(value: str) -> str:
    """A model may also be a hub name, or `none`."""
    path = Path(value).expanduser()
    return str(path.resolve()) if path.exists() else value


def _line(words: list[str]) -> str:
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
