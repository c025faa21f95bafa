"""How a host starts this program on one vault."""

from __future__ import annotations

import os
import sys
from dataclasses import dataclass
from pathlib import Path

from obsidian_bridge.config.settings import Settings
from obsidian_bridge.session.context import Context
from obsidian_bridge.vault.settings_files import find_vault

NAME = "obsidian-bridge"

# Hosts start a server with a bare environment, so these are written into the registration.
PATH_VARIABLES = ("OBSIDIAN_BRIDGE_WORKSPACE", "OBSIDIAN_BRIDGE_MODEL", "XDG_CONFIG_HOME", "HF_HOME")


@dataclass(frozen=True)
class Launch:
    program: list[str]
    options: list[str]  # those that name the vault
    env: dict[str, str]
    key_variables: list[str]  # only ever named: a key is written nowhere
    read_only: bool

    @property
    def server(self) -> list[str]:
        return [*self.program, *self.options, "mcp", *["--read-only"] * self.read_only]

    def hook(self, *, capture: bool = False) -> list[str]:
        """A hook's entry has no place for variables, and a prefix would suit only some shells."""
        return [*self.program, *self.options, "hook", *self.env_options, *["--capture"] * capture]

    @property
    def env_options(self) -> list[str]:
        return [word for name, value in self.env.items() for word in ("--env", f"{name}={value}")]


def launch_of(ctx: Context, agent: str | None, *, read_only: bool) -> Launch:
    vault = ctx.vault.root
    # With a vault for each agent, `--vault` names the folder above them.
    is_below = find_vault(vault, ctx.config, agent).root != vault
    options = ["--vault", str(vault.parent if is_below else vault)]
    options += ["--config", str(ctx.config)] if ctx.config else []
    options += ["--agent", agent] if agent else []
    env = {name: _absolute(name, os.environ[name]) for name in PATH_VARIABLES if os.environ.get(name)}
    return Launch(_program(), options, env, _key_variables(ctx.settings), read_only)


def _program() -> list[str]:
    """By its full path: a desktop app does not have the shell's PATH."""
    script = Path(sys.executable).with_name(f"{NAME}.exe" if os.name == "nt" else NAME)
    # Without `-P`, a folder of our name in the project that the agent works on would be run.
    return [str(script)] if script.is_file() else [sys.executable, "-P", "-m", "obsidian_bridge"]


def _absolute(name: str, value: str) -> str:
    """A model may also be a hub name, or `none`."""
    path = Path(value).expanduser()
    return str(path.resolve()) if path.exists() or name != "OBSIDIAN_BRIDGE_MODEL" else value


def _key_variables(settings: Settings) -> list[str]:
    embedding = settings.embeddings
    names = [settings.lint.judge_key_variable] if settings.lint.judge == "chat" else []
    names += ["HONCHO_API_KEY"] if settings.search.backend == "honcho" else []
    if embedding.provider != "local":
        from obsidian_bridge.models.embeddings.hosted.apis import APIS

        names.append(APIS[embedding.provider](embedding).key_variable)
    # What is no variable's name may be a key, pasted in its place.
    return sorted({name for name in names if name and (name in os.environ or _looks_like_variable(name))})


def _looks_like_variable(name: str) -> bool:
    return name.isidentifier() and name.isupper()
