"""OAuth 2.1. The SDK's handlers speak the protocol and check PKCE; this keeps what they issue."""

from __future__ import annotations

import time

from mcp.server.auth.provider import (
    AccessToken,
    AuthorizationCode,
    AuthorizationParams,
    AuthorizeError,
    OAuthAuthorizationServerProvider,
    RefreshToken,
    TokenError,
)
from mcp.shared.auth import OAuthClientInformationFull, OAuthToken

from obsidian_bridge.mcp_server.remote import limits
from obsidian_bridge.mcp_server.remote.address import origin_of
from obsidian_bridge.mcp_server.remote.clients import KnownClient, to_store
from obsidian_bridge.mcp_server.remote.consent import Consent
from obsidian_bridge.mcp_server.remote.grants import Grant, Grants
from obsidian_bridge.session.access_files import hashed

WRITE_SCOPE = "write"  # between the verifier and the tools; no client can ask for it
_Client = OAuthClientInformationFull


class Provider(OAuthAuthorizationServerProvider[AuthorizationCode, RefreshToken, AccessToken]):
    def __init__(self, grants: Grants, consent: Consent, failures: limits.Throttle) -> None:
        self._grants = grants
        self._consent = consent
        self._failures = failures
        self._registrations = limits.Throttle(limits.REGISTRATIONS_A_MINUTE, "registrations")

    async def verify_token(self, token: str) -> AccessToken | None:
        """For each call. Only what is wrong counts as a failure, so strangers cannot lock the owner out."""
        found = await self.load_access_token(token.strip())
        if found is None:
            self._failures.count()
        return found

    async def load_access_token(self, token: str) -> AccessToken | None:
        """One of the owner's tokens, or one issued on it. The SDK refuses it if it has expired."""
        key = hashed(token)
        grant = None if self._grants.token(key) else self._grants.find(lambda each: each.access_hash == key)
        if not (owners := self._grants.token(grant.token_hash if grant else key)):
            return None
        return AccessToken(
            token=token,
            client_id=grant.client_id if grant else "",
            subject=owners.name,
            scopes=[] if owners.read_only else [WRITE_SCOPE],
            expires_at=int(grant.renewed) + limits.ACCESS_SECONDS if grant else None,
        )

    async def register_client(self, client_info: _Client) -> None:
        client = to_store(client_info)
        self._registrations.count()
        self._grants.register(client_info.client_id, client)

    async def get_client(self, client_id: str) -> _Client | None:
        client = self._grants.client(client_id)
        return KnownClient.of(client_id, client) if client else None

    async def authorize(self, client: _Client, params: AuthorizationParams) -> str:
        if params.resource and origin_of(params.resource) != origin_of(self._grants.resource):
            raise AuthorizeError("invalid_target", f"The only resource here is {self._grants.resource}.")
        if len(params.code_challenge) != 43:
            raise AuthorizeError("invalid_request", "code_challenge is no SHA-256 hash in base64url.")
        return self._consent.ask(client, params)

    async def load_authorization_code(
        self, client: _Client, authorization_code: str
    ) -> AuthorizationCode | None:
        return self._consent.codes.get(authorization_code)

    async def exchange_authorization_code(
        self, client: _Client, authorization_code: AuthorizationCode
    ) -> OAuthToken:
        token_hash = authorization_code.subject or ""
        if not (self._consent.codes.pop(authorization_code.code, None) and self._grants.token(token_hash)):
            raise TokenError("invalid_grant", "The code is used, or its token was revoked.")
        return self._issued(
            Grant(client.client_id, token_hash, self._grants.resource, authorization_code.scopes)
        )

    async def load_refresh_token(self, client: _Client, refresh_token: str) -> RefreshToken | None:
        key = hashed(refresh_token)
        grant = self._grants.find(lambda each: key in (each.refresh_hash, each.used_refresh_hash))
        if grant and key == grant.refresh_hash:
            return RefreshToken(token=refresh_token, client_id=grant.client_id, scopes=grant.scopes)
        if grant and time.time() > grant.renewed + limits.REPEAT_SECONDS:
            self._grants.end(grant)  # two hold it, and we cannot tell which is the client
        return None

    async def exchange_refresh_token(
        self, client: _Client, refresh_token: RefreshToken, scopes: list[str]
    ) -> OAuthToken:
        key = hashed(refresh_token.token)
        if not (grant := self._grants.find(lambda each: each.refresh_hash == key)):
            raise TokenError("invalid_grant", "The grant has ended.")
        return self._issued(grant)

    async def revoke_token(self, token: AccessToken | RefreshToken) -> None:
        key = hashed(token.token)
        if grant := self._grants.find(lambda each: key in (each.access_hash, each.refresh_hash)):
            self._grants.end(grant)

    def _issued(self, grant: Grant) -> OAuthToken:
        access, refresh = self._grants.renew(grant)
        return OAuthToken(access_token=access, refresh_token=refresh, expires_in=limits.ACCESS_SECONDS)
