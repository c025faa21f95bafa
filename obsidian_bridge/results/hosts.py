"""How an agent host starts the server, and what its hooks get."""

from __future__ import annotations

from dataclasses import dataclass

from obsidian_bridge.results.base import Result, optional


@dataclass(frozen=True)
class Registration:
    client: str
    name: str
    step: str
    text: str  # commands to run, or JSON to add


@dataclass(frozen=True)
class HostChange:
    part: str  # server, hooks or skill
    file: str


@dataclass(kw_only=True)
class HookResult(Result):
    event: str
    context: str = ""  # for the model; empty when there is nothing new to say
    captured: int = 0  # messages


@dataclass(kw_only=True)
class Skill(Result):
    text: str


@dataclass(kw_only=True)
class Registrations(Result):
    command: str
    args: list[str]
    env: dict[str, str]
    clients: list[Registration]
    changes: list[HostChange] | None = optional()  # with `write` or `remove`
    next_step: str | None = optional()
