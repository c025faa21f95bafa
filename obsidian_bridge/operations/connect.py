"""Registers the vault with an agent's host, or says how to."""

from __future__ import annotations

from obsidian_bridge.errors import UsageError, WikiError
from obsidian_bridge.hosts.known import Host, known_hosts
from obsidian_bridge.hosts.launch import Launch, launch_of
from obsidian_bridge.hosts.registration import register
from obsidian_bridge.hosts.steps import steps_for
from obsidian_bridge.memory.workspace import Workspace
from obsidian_bridge.results.hosts import Registrations
from obsidian_bridge.session.context import Context
from obsidian_bridge.session.shells import users_shell

_OTHER_NAMES = {"gemini-cli": "gemini"}


def connect(
    ctx: Context,
    name: str | None,
    agent: str | None,
    *,
    write: bool,
    remove: bool,
    capture: bool,
    read_only: bool,
) -> Registrations:
    workspace = ctx.part(Workspace)
    known = known_hosts(workspace.root)
    hosts = [_named(known, name)] if name else list(known.values())
    if write and remove:
        raise UsageError("usage", "--write and --remove cannot go together.", "Give one of them.")
    if (write or remove or capture) and not name:
        raise UsageError("usage", "No host is named.", f"Name one of: {', '.join(known)}.")
    if capture and not remove:
        _require_capture(ctx, hosts[0], write=write, read_only=read_only)

    launch, shell = launch_of(ctx, agent, read_only=read_only), users_shell()
    steps = [steps_for(host, launch, shell) for host in hosts]
    result = Registrations(command=launch.server[0], args=launch.server[1:], env=launch.env, clients=steps)
    if remove:
        result.changes = register(hosts[0], None)
        return result
    if write:
        ctx.vault.require()
        result.changes = register(hosts[0], launch, capture=capture)
        result.next_step = hosts[0].afterwards
        if capture:
            workspace.root.mkdir(parents=True, exist_ok=True)
    elif not ctx.vault.exists:
        ctx.warn(f"There is no vault at {ctx.vault.root} yet. Make it with `obsidian-bridge init DIR`.")
    _name_keys(ctx, hosts, launch, write=write)
    return result


def _named(known: dict[str, Host], name: str) -> Host:
    if host := known.get(_OTHER_NAMES.get(name.lower(), name.lower())):
        return host
    raise UsageError("usage", f"`{name}` is not a known host.", f"Name one of: {', '.join(known)}.")


def _require_capture(ctx: Context, host: Host, *, write: bool, read_only: bool) -> None:
    if not host.hooks:
        hint = "Use `obsidian-bridge transcripts import` on its sessions or its export."
        raise UsageError("usage", f"We have no hooks in {host.name} to capture with.", hint)
    if not write:
        raise UsageError("usage", "--capture adds a hook, which only --write does.", "Give both.")
    if read_only or ctx.settings.agents.read_only:
        hint = "Leave out --capture, or --read-only and `agents.readOnly`."
        raise WikiError("read-only", "Capture writes to the memory of an agent that may not write.", hint)


def _name_keys(ctx: Context, hosts: list[Host], launch: Launch, *, write: bool) -> None:
    if not launch.key_variables:
        return
    names = " and ".join(launch.key_variables)
    ctx.warn(f"The server needs {names}. No key is written down: set it where the host starts.")
    for host in hosts:
        # Claude Code hands its whole environment on.
        if not (host.key_reference or (host.key_list and write) or host.id == "claude-code"):
            ctx.warn(f"{host.name} will not pass it on: add {names} to the server's entry in {host.file}.")
