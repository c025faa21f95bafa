"""What `doctor` says about the hosts that are connected to this vault, and about the hooks."""

from __future__ import annotations

import json
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal

from obsidian_bridge.errors import WikiError, as_wiki_error
from obsidian_bridge.hosts.hook_entries import our_handlers
from obsidian_bridge.hosts.hook_runner import failure_file
from obsidian_bridge.hosts.known import Host, known_hosts
from obsidian_bridge.hosts.launch import NAME
from obsidian_bridge.hosts.registration import is_remote, skill_text
from obsidian_bridge.session.context import Context
from obsidian_bridge.vault.atomic import read_if_present
from obsidian_bridge.vault.folder import Vault

_Finding = tuple[Literal["ok", "warning", "error"], str, str]

_FAILURE_SECONDS = 7 * 86_400


def host_findings(ctx: Context) -> Iterator[_Finding]:
    for host in known_hosts(Path(ctx.settings.bridge.workspace).expanduser().resolve()).values():
        try:
            yield from _findings(ctx, host)
        except (WikiError, OSError) as failure:
            with suppress(OSError):  # a host that we were never part of is not our business
                if NAME.encode() in host.file.read_bytes():
                    error = as_wiki_error(failure)
                    yield "warning", error.message, error.hint


def hook_findings(ctx: Context) -> Iterator[_Finding]:
    with suppress(ValueError, KeyError, TypeError):
        failure = json.loads(read_if_present(failure_file(ctx.vault)) or b"")
        if time.time() - failure["at"] < _FAILURE_SECONDS:
            when = time.strftime("%Y-%m-%d %H:%M", time.localtime(failure["at"]))
            hint = f"{failure['hint']} `doctor --fix` clears this."
            yield "warning", f"A hook last failed on {when}: {failure['message']}", hint


def _findings(ctx: Context, host: Host) -> Iterator[_Finding]:
    entry = host.open().get(host.entry_path, dict)
    handlers = {path[1]: handler for path, handler in our_handlers(host.hooks.open())} if host.hooks else {}
    write = f"obsidian-bridge connect {host.id} --write"
    if entry is None or is_remote(entry):
        if handlers:
            hint = f"Run `{write}`, or --remove."
            yield "warning", f"{host.name} has our hooks, but not the server.", hint
        return
    arguments = entry["args"] if isinstance(entry.get("args"), list) else []
    named = dict(zip(map(str, arguments), map(str, arguments[1:]), strict=False))
    vault = Vault(Path(named["--vault"])) if "--vault" in named else ctx.vault
    if ctx.vault.root not in (vault.root, vault.root / named.get("--agent", "main")):
        if not vault.root.is_dir():
            yield "warning", f"{host.name} is connected to {vault.root}, which is gone.", f"Run `{write}`."
        return
    captures = any(str(handler.get("command")).endswith("--capture") for handler in handlers.values())
    write += " --read-only" * ("--read-only" in arguments) + " --capture" * captures
    again = f"Run `{write}`."
    yield "ok", f"{host.name} is connected{', with capture' * captures}", ""
    if "command" in entry and not shutil.which(str(entry["command"])):
        yield "error", f"{host.name} starts {entry['command']}, which is gone.", again
    if host.hooks and not {"SessionStart", host.hooks.prompt_event} <= handlers.keys():
        yield "warning", f"{host.name} lacks our hooks, so it does not recall by itself.", again
    if host.skill_file and (skill := read_if_present(host.skill_file)) != skill_text().encode():
        yield "warning", f"{host.name}'s skill is {'out of date' if skill else 'missing'}.", again
