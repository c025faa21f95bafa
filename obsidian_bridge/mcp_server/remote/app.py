"""The routes, and what stands before each."""

from __future__ import annotations

import sys
from collections.abc import Awaitable, Callable
from typing import cast

from mcp.server.auth import routes as oauth
from mcp.server.auth.handlers.authorize import AuthorizationHandler
from mcp.server.auth.handlers.metadata import MetadataHandler, ProtectedResourceMetadataHandler
from mcp.server.auth.handlers.register import RegistrationHandler
from mcp.server.auth.handlers.revoke import RevocationHandler
from mcp.server.auth.handlers.token import TokenHandler
from mcp.server.auth.middleware.bearer_auth import BearerAuthBackend, RequireAuthMiddleware
from mcp.server.auth.settings import AuthSettings, ClientRegistrationOptions, RevocationOptions
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import RequestBodyLimitMiddleware
from mcp.shared.auth import ProtectedResourceMetadata
from pydantic import AnyHttpUrl
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.authentication import AuthenticationMiddleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from obsidian_bridge.errors import WikiError
from obsidian_bridge.mcp_server.remote import limits
from obsidian_bridge.mcp_server.remote.address import MCP_PATH, Address, OwnAddressOnly
from obsidian_bridge.mcp_server.remote.cancelling import Cancelling
from obsidian_bridge.mcp_server.remote.clients import HashedSecretAuthenticator
from obsidian_bridge.mcp_server.remote.consent import CONSENT_PATH, Consent
from obsidian_bridge.mcp_server.remote.grants import Grants
from obsidian_bridge.mcp_server.remote.oauth import WRITE_SCOPE, Provider
from obsidian_bridge.mcp_server.service import Caller, McpRequest, Service, sdk_server

_Handler = Callable[[Request], Awaitable[Response]]
_RESOURCE_PATH = "/.well-known/oauth-protected-resource"


def build_app(address: Address, grants: Grants, *, writing: Service, reading: Service) -> Starlette:
    def caller_of(request: McpRequest) -> Caller:
        token = cast(Request, request.request).user.access_token
        return Caller(writing if WRITE_SCOPE in token.scopes else reading, token.subject, proven=True)

    failures = limits.Throttle(limits.FAILURES_A_MINUTE, "failed attempts")
    consent = Consent(grants, address.public, failures)
    provider = Provider(grants, consent, failures)
    # No sessions, so a restart costs clients nothing. Plain JSON, as some tunnels hold event streams back.
    manager = StreamableHTTPSessionManager(
        sdk_server(caller_of), stateless=True, json_response=True, max_request_body_size=limits.CALL_BYTES
    )
    metadata_url = AnyHttpUrl(address.public + _RESOURCE_PATH + MCP_PATH)
    calls = RequestBodyLimitMiddleware(Cancelling(manager.handle_request), limits.CALL_BYTES)
    guarded = RequireAuthMiddleware(calls, [], metadata_url)
    tools = AuthenticationMiddleware(guarded, BearerAuthBackend(provider))
    sign_in = _sign_in_routes(address, provider, HashedSecretAuthenticator(grants), consent, failures)
    return Starlette(
        routes=[Route(MCP_PATH, tools), Route(f"{MCP_PATH}/", tools), *sign_in],
        middleware=[Middleware(OwnAddressOnly, address)],
        exception_handlers={WikiError: _unavailable},
        lifespan=lambda app: manager.run(),
    )


def _sign_in_routes(
    address: Address,
    provider: Provider,
    clients: HashedSecretAuthenticator,
    consent: Consent,
    failures: limits.Throttle,
) -> list[Route]:
    def counted(handle: _Handler) -> _Handler:
        async def endpoint(request: Request) -> Response:
            response = await handle(request)
            if response.status_code >= 400:
                failures.count()
            return response

        return endpoint

    async def authorize(request: Request) -> Response:
        await request.form()  # the SDK takes a broken form for its own fault, and logs a traceback
        return await AuthorizationHandler(provider).handle(request)

    def route(path: str, handle: _Handler, *methods: str) -> Route:
        small = Middleware(RequestBodyLimitMiddleware, limits.FORM_BYTES)
        return Route(path, handle, methods=methods, middleware=[small])

    # Through these settings, the issuer gains no final slash. Clients compare it letter by letter.
    issuer = AuthSettings.model_validate(
        {"issuer_url": address.public, "resource_server_url": None}
    ).issuer_url
    registration = ClientRegistrationOptions(enabled=True)
    server = oauth.build_metadata(issuer, None, registration, RevocationOptions(enabled=True))
    resource = ProtectedResourceMetadata(resource=AnyHttpUrl(address.mcp_url), authorization_servers=[issuer])
    return [
        route(_RESOURCE_PATH, ProtectedResourceMetadataHandler(resource).handle, "GET"),
        route(_RESOURCE_PATH + MCP_PATH, ProtectedResourceMetadataHandler(resource).handle, "GET"),
        route("/.well-known/oauth-authorization-server", MetadataHandler(server).handle, "GET"),
        route(oauth.REGISTRATION_PATH, RegistrationHandler(provider, registration).handle, "POST"),
        route(oauth.AUTHORIZATION_PATH, authorize, "GET", "POST"),
        route(CONSENT_PATH, consent.handle, "GET", "POST"),
        route(oauth.TOKEN_PATH, counted(TokenHandler(provider, clients).handle), "POST"),
        route(oauth.REVOCATION_PATH, counted(RevocationHandler(provider, clients).handle), "POST"),
    ]


def _unavailable(request: Request, error: Exception) -> Response:
    """The caller is not known yet, so the cause is for the owner alone."""
    print(f"Error: {error}", file=sys.stderr, flush=True)
    return PlainTextResponse("The server cannot check tokens. Its log has the cause.", 503)
