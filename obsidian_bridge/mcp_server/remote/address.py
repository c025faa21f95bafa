"""The names under which the server answers, and the check of each request's Host and Origin."""

from __future__ import annotations

from dataclasses import dataclass

from pydantic import AnyHttpUrl, ValidationError
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from obsidian_bridge.errors import UsageError

MCP_PATH = "/mcp"
LOOPBACK = ("127.0.0.1", "localhost", "[::1]")
_EVERY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}


@dataclass(frozen=True)
class Address:
    local: str  # an origin, such as http://127.0.0.1:8747
    public: str  # the origin that clients are told

    @classmethod
    def of(cls, host: str, port: int, public_url: str | None) -> Address:
        local = f"http://{_in_url(_EVERY_ADDRESS.get(host, host))}:{port}"
        local = origin_of(local) or local
        if public_url is None:
            return cls(local, local)
        if not (public := origin_of(public_url)):
            hint = "Give a scheme and a host, such as https://wiki.example.com, with no path but /mcp."
            raise UsageError("bad-argument", "--public-url is not an address that can be served.", hint)
        return cls(local, public)

    @property
    def mcp_url(self) -> str:
        return self.public + MCP_PATH


def origin_of(text: str) -> str | None:
    """As a browser spells it. None unless the text is a bare origin, or that of an MCP endpoint."""
    try:
        url = AnyHttpUrl(text.strip())
    except ValidationError:
        return None
    if url.username or url.password or url.query or url.fragment:
        return None
    path = url.path or ""
    return str(url).rstrip("?#").removesuffix(path) if path.rstrip("/") in ("", MCP_PATH) else None


class OwnAddressOnly:
    """Keeps out other sites' pages, also one whose name has been pointed at this machine.

    The SDK's own check covers one route, and cannot know which of a machine's addresses was called.
    """

    def __init__(self, app: ASGIApp, address: Address) -> None:
        self._app = app
        self._origins = {address.local, address.public}
        self._names = {*LOOPBACK, *map(_host_of, self._origins)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(scope) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send)

    def _refusal(self, scope: Scope) -> PlainTextResponse | None:
        headers, (called, port) = Headers(scope=scope), scope["server"]
        # A proxy or a container may have changed the port, so only the name counts.
        asked = origin_of(f"http://{headers.get('host', '')}")
        if not asked or _host_of(asked) not in {*self._names, _in_url(called)}:
            return PlainTextResponse("This server has another name. Give it yours with --public-url.", 421)
        own = {*self._origins, *(f"http://{name}:{port}" for name in (*LOOPBACK, _in_url(called)))}
        if any(origin_of(origin) not in own for origin in headers.getlist("origin")):
            return PlainTextResponse("Pages of other sites may not call this server.", 403)
        return None


def _host_of(origin: str) -> str | None:
    return AnyHttpUrl(origin).host


def _in_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host
