"""The tokens of remote callers, and where they are served."""

from __future__ import annotations

from dataclasses import dataclass

from obsidian_bridge.results.base import Result


@dataclass(kw_only=True)
class TokenInfo:
    name: str
    read_only: bool
    created: str


@dataclass(kw_only=True)
class NewToken(Result, TokenInfo):
    token: str  # shown this once


@dataclass(kw_only=True)
class RevokedToken(Result, TokenInfo):
    revoked: bool = True


@dataclass(kw_only=True)
class TokenList(Result):
    tokens: list[TokenInfo]


@dataclass(kw_only=True)
class Serving(Result):
    url: str  # for clients
    host: str
    port: int
