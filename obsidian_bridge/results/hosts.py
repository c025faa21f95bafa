"""How an agent host starts the server."""

from __future__ import annotations

from dataclasses import dataclass

from obsidian_bridge.results.base import Result


@dataclass(frozen=True)
class Registration:
    client: str
    name: str
    step: str
    text: str  # commands to run, or JSON to add


@dataclass(kw_only=True)
class Skill(Result):
    text: str


@dataclass(kw_only=True)
class Registrations(Result):
    command: str
    args: list[str]
    env: dict[str, str]
    clients: list[Registration]
