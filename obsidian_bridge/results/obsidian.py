"""What the Obsidian app reports."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from obsidian_bridge.results.base import Result, optional


@dataclass
class ObsidianStatus:
    enabled: bool
    requested: bool  # `obsidian.useOfficialCli`
    available: bool  # the CLI's executable was found
    command: str | None
    cli_switched_on: bool | None  # None where the app's own settings cannot be read
    vault_id: str | None  # set once the app has opened this folder as a vault
    vault_name: str
    plugin_installed: bool


@dataclass(kw_only=True)
class ObsidianReport(Result, ObsidianStatus):
    """What `status` gives as `obsidianCli`, on its own."""


@dataclass(kw_only=True)
class OpenResult(Result):
    path: str
    uri: str | None = optional()  # given where the link was used in place of the CLI


@dataclass(kw_only=True)
class RunResult(Result):
    arguments: list[str]
    output: str
    data: Any = optional()  # the output parsed, where `format=json` was asked for
