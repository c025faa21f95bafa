"""What a person would type or paste to register the server themselves."""

from __future__ import annotations

import json

from obsidian_bridge.hosts.known import Host
from obsidian_bridge.hosts.launch import NAME, Launch
from obsidian_bridge.results.hosts import Registration
from obsidian_bridge.session.shells import Shell, command_line, quoted


def steps_for(host: Host, launch: Launch, shell: Shell) -> Registration:
    if not host.add:
        text = json.dumps({"mcpServers": {NAME: host.entry(launch)}}, indent=2, ensure_ascii=False)
        return Registration(host.id, host.name, f"add to {host.file}, then restart it", text)
    lines = [command_line(host.add(launch), shell)]
    # OpenClaw does not show a model the schemas of MCP tools, so there the skill is needed.
    if host.id == "openclaw" and (file := host.skill_file):
        lines.append(command_line(["mkdir", *["-p"] * (shell == "posix"), str(file.parent)], shell))
        into = "| Set-Content -Encoding UTF8 -LiteralPath" if shell == "powershell" else ">"  # `>` is UTF-16
        skill = command_line([*launch.program, "connect", "--skill"], shell)
        lines.append(f"{skill} {into} {quoted(str(file), shell)}")
    return Registration(host.id, host.name, "run", "\n".join(lines))
