"""Puts the server, the skill and the hooks into a host's settings, or takes them out."""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from zlib import crc32

from obsidian_bridge.errors import WikiError
from obsidian_bridge.hosts.hook_entries import Handlers, set_handlers, wanted_handlers
from obsidian_bridge.hosts.known import Hooks, Host
from obsidian_bridge.hosts.launch import NAME, PATH_VARIABLES, Launch
from obsidian_bridge.results.hosts import HostChange
from obsidian_bridge.session.shells import command_line
from obsidian_bridge.vault.assets import asset_dir
from obsidian_bridge.vault.atomic import read_if_present, write_atomic

_COMMAND_SECONDS = 180
_COLOUR = re.compile(r"\x1b\[[\d;]*m")


def skill_text() -> str:
    return (asset_dir("templates") / "SKILL.md").read_text(encoding="utf-8")


def is_remote(entry: dict[str, Any] | None) -> bool:
    """The user wrote such an entry, for `serve`. It may hold the only copy of a token."""
    return not {"url", "httpUrl"}.isdisjoint(entry or ())


def register(host: Host, launch: Launch | None, *, capture: bool = False) -> list[HostChange]:
    """Without `launch`, take our entries out. Returns what changed."""
    handlers = wanted_handlers(host.hooks, launch, capture=capture) if host.hooks and launch else {}
    # A trial first, so that a file which cannot take its part stops all before anything is written.
    remote = is_remote(host.open().get(host.entry_path, dict))
    if remote and launch:
        message = f"{host.file} has a remote server named {NAME}, so it was left alone."
        raise WikiError("host-settings", message, "Rename or remove that entry, and try again.")
    if host.hooks:
        set_handlers(host.hooks.open(), handlers)

    changes = [HostChange("server", str(host.file))] if not remote and _set_server(host, launch) else []
    if host.hooks and _set_hooks(host.hooks, handlers):
        changes.append(HostChange("hooks", str(host.hooks.file)))
    if host.skill_file and _set_skill(host.skill_file, skill_text().encode() if launch else None):
        changes.append(HostChange("skill", str(host.skill_file)))
    return changes


def _set_server(host: Host, launch: Launch | None) -> bool:
    """By the host's own command. What that cannot say, or leaves behind, is an edit."""
    before = host.open().get(host.entry_path, dict)
    wanted = _updated(before or {}, host.entry(launch)) if launch else None
    if wanted == before:
        return False
    if host.add and shutil.which(host.remove[0]):
        if launch is None:
            _run(host.remove)
        elif before is None:
            host.file.parent.mkdir(parents=True, exist_ok=True)  # Codex refuses a CODEX_HOME that is missing
            _run(host.add(launch))
        elif host.replace:
            _run([*host.replace, json.dumps(wanted)])
    file = host.open()
    now = file.get(host.entry_path, dict)
    if launch and (entry := _updated(now or {}, host.entry(launch))) != now:
        file.set(host.entry_path, entry)
    elif not launch and (now is not None or file.get(host.servers) == {}):
        file.remove(host.servers if now is None else host.entry_path)
    file.save()
    return True


def _updated(entry: dict[str, Any], ours: dict[str, Any]) -> dict[str, Any]:
    """What the user added, such as a timeout or a key, stays."""
    updated = entry | ours
    if isinstance(entry.get("env"), dict):
        theirs = {name: value for name, value in entry["env"].items() if name not in PATH_VARIABLES}
        updated["env"] = ours.get("env", {}) | theirs
    return updated


def _set_hooks(hooks: Hooks, handlers: Handlers) -> bool:
    file = hooks.open()
    changed = set_handlers(file, handlers)
    file.save()
    return changed


def _set_skill(file: Path, data: bytes | None) -> bool:
    if (before := read_if_present(file)) == data:
        return False
    if before and before != skill_text().encode():  # an earlier release's, or the user's own words
        write_atomic(file.with_name(f"SKILL.{crc32(before):08x}.old"), before)
    if data:
        write_atomic(file, data)
    else:
        file.unlink()
        with suppress(OSError):  # unless they hold more
            file.parent.rmdir()
            file.parent.parent.rmdir()
    return True


def _run(words: Sequence[str]) -> None:
    command = [shutil.which(words[0]) or words[0], *words[1:]]
    # On Windows, npm installs a batch file, whose arguments pass through cmd.
    is_batch = os.name == "nt" and command[0].lower().endswith((".cmd", ".bat"))
    name, hint = " ".join(words[:3]), "Mend that and try again; `connect HOST` prints the command."
    try:
        done = subprocess.run(
            command_line(command, "cmd") if is_batch else command,
            shell=is_batch,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_COMMAND_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise WikiError("host-failed", f"`{name}` did not end in {_COMMAND_SECONDS} s.", hint) from None
    if done.returncode:
        said = _COLOUR.sub("", done.stderr or done.stdout).replace("\ufeff", "<byte order mark>")
        said = " ".join(said.split())[-500:]
        raise WikiError("host-failed", f"`{name}` failed: {said}", hint)
