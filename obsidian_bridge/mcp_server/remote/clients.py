"""OAuth clients: what one may register, and how it proves who it is. No URL that it gives is fetched."""

from __future__ import annotations

import base64
from contextlib import suppress
from urllib.parse import unquote

from mcp.server.auth.middleware.client_auth import AuthenticationError, ClientAuthenticator
from mcp.server.auth.provider import RegistrationError
from mcp.shared.auth import OAuthClientInformationFull
from pydantic import AnyUrl
from starlette.requests import Request

from obsidian_bridge.mcp_server.remote.address import LOOPBACK
from obsidian_bridge.mcp_server.remote.grants import Client, Grants
from obsidian_bridge.session.access_files import hashed

_NAME_CHARS = 100
# Any other scheme is an installed app's, such as `cursor:`.
_BROWSERS_OWN = {"about", "blob", "data", "file", "filesystem", "ftp", "javascript", "vbscript", "ws", "wss"}


def to_store(given: OAuthClientInformationFull) -> Client:
    if not (uris := given.redirect_uris):
        raise RegistrationError("invalid_redirect_uri", "Name at least one in `redirect_uris`.")
    for uri in uris:
        in_clear = uri.scheme == "http" and uri.host not in LOOPBACK
        if (
            in_clear
            or uri.scheme in _BROWSERS_OWN
            or uri.fragment is not None
            or uri.username
            or uri.password
        ):
            rule = "Use https, http on loopback, or an app's own scheme, with no user and no fragment."
            raise RegistrationError("invalid_redirect_uri", rule)
    # Without the characters that turn the direction of the words around them.
    name = "".join(filter(str.isprintable, " ".join((given.client_name or "").split())))[:_NAME_CHARS]
    secret_hash = given.client_secret and hashed(given.client_secret)
    return Client(name, list(map(str, uris)), secret_hash)


class KnownClient(OAuthClientInformationFull):
    @classmethod
    def of(cls, client_id: str, client: Client) -> KnownClient:
        uris = list(map(AnyUrl, client.redirect_uris))
        return cls(client_id=client_id, client_name=client.name, redirect_uris=uris)

    def validate_scope(self, requested_scope: str | None) -> list[str] | None:
        """Hosts ask for scopes of their own making. None has a meaning: rights come from the token."""
        return (requested_scope or "").split()

    def validate_redirect_uri(self, redirect_uri: AnyUrl | None) -> AnyUrl:
        """A program on the person's machine listens on whichever port is free (RFC 8252, 7.3)."""
        if redirect_uri and redirect_uri.host in LOOPBACK:
            known = map(_without_port, self.redirect_uris or ())
            if _without_port(redirect_uri) in known:
                return redirect_uri
        return super().validate_redirect_uri(redirect_uri)


class HashedSecretAuthenticator(ClientAuthenticator):
    """The SDK's own needs each secret stored in the clear."""

    def __init__(self, grants: Grants) -> None:
        self._grants = grants

    async def authenticate_request(self, request: Request) -> OAuthClientInformationFull:
        form = await request.form()
        client_id, secret = str(form.get("client_id", "")), str(form.get("client_secret", ""))
        scheme, _, encoded = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "basic":
            with suppress(ValueError):
                client_id, secret = map(unquote, base64.b64decode(encoded).decode().split(":", 1))
        client = self._grants.client(client_id)
        if client is None or client.secret_hash not in (None, hashed(secret)):
            raise AuthenticationError("The client is unknown, or its secret is wrong.")
        return KnownClient.of(client_id, client)


def _without_port(uri: AnyUrl) -> tuple[str | None, ...]:
    return uri.scheme, uri.username, uri.password, uri.host, uri.path, uri.query, uri.fragment
