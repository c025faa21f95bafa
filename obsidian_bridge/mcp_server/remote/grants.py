"""Who is let in: the owner's tokens, and the OAuth clients and grants that hang on them."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from obsidian_bridge.mcp_server.remote import limits
from obsidian_bridge.session.access_files import AccessFile, Token, hashed, new_secret, token_file
from obsidian_bridge.vault.folder import Vault


@dataclass(frozen=True)
class Client:
    name: str
    redirect_uris: list[str]
    secret_hash: str | None


@dataclass(frozen=True)
class Grant:
    client_id: str
    token_hash: str  # not the name, which a later token may have
    resource: str
    scopes: list[str]
    access_hash: str = ""
    refresh_hash: str = ""
    used_refresh_hash: str = ""
    renewed: float = 0


@dataclass
class _Stored:
    clients: dict[str, Client] = field(default_factory=dict)  # oldest first
    grants: list[Grant] = field(default_factory=list)  # least recently renewed first


class Grants:
    def __init__(self, vault: Vault, resource: str) -> None:
        """A grant holds only at the `resource` that it was made for."""
        self.resource = resource
        self._tokens = token_file(vault)
        self._file = AccessFile(vault, "oauth.json", _Stored)

    def has_tokens(self) -> bool:
        """Raises if either file cannot be trusted."""
        self._file.read()
        return bool(self._tokens.read().by_hash)

    def token(self, token_hash: str) -> Token | None:
        return self._tokens.read().by_hash.get(token_hash)

    def client(self, client_id: str) -> Client | None:
        return self._file.read().clients.get(client_id)

    def register(self, client_id: str, client: Client) -> None:
        with self._editing() as stored:
            stored.clients[client_id] = client

    def find(self, matches: Callable[[Grant], bool]) -> Grant | None:
        found = next(filter(matches, self._file.read().grants), None)
        return found if found and found.resource == self.resource and self.token(found.token_hash) else None

    def renew(self, grant: Grant) -> tuple[str, str]:
        """A new access token and refresh token, in place of those that the grant had."""
        access, refresh = new_secret(), new_secret()
        renewed = replace(
            grant,
            access_hash=hashed(access),
            refresh_hash=hashed(refresh),
            used_refresh_hash=grant.refresh_hash,
            renewed=time.time(),
        )
        with self._editing() as stored:
            stored.grants = [*(each for each in stored.grants if each != grant), renewed]
            siblings = [each for each in stored.grants if each.token_hash == grant.token_hash]
            if len(siblings) > limits.GRANTS_A_TOKEN:
                stored.grants.remove(siblings[0])
        return access, refresh

    def end(self, grant: Grant) -> None:
        with self._editing() as stored:
            stored.grants = [each for each in stored.grants if each != grant]

    @contextmanager
    def _editing(self) -> Iterator[_Stored]:
        """Anyone may register, so clients that nobody has let in give way to newer ones."""
        with self._file.editing() as stored:
            yield stored
            live = self._tokens.read().by_hash
            stored.grants = [grant for grant in stored.grants if grant.token_hash in live]
            used = {grant.client_id for grant in stored.grants}
            for client_id in [each for each in stored.clients if each not in used][: -limits.UNUSED_CLIENTS]:
                del stored.clients[client_id]
