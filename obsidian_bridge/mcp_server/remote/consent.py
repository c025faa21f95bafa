"""The page on which the owner lets an OAuth client in, by entering one of their tokens."""

from __future__ import annotations

import secrets
import time
from dataclasses import dataclass

import jinja2
from mcp.server.auth.provider import AuthorizationCode, AuthorizationParams, construct_redirect_uri
from mcp.shared.auth import OAuthClientInformationFull
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from obsidian_bridge.mcp_server.remote import limits
from obsidian_bridge.mcp_server.remote.address import LOOPBACK
from obsidian_bridge.mcp_server.remote.grants import Grants
from obsidian_bridge.session.access_files import hashed
from obsidian_bridge.vault.assets import asset_dir

CONSENT_PATH = "/consent"
_HEADERS = {
    # No `form-action`: browsers would apply it to the redirect back to the client.
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",  # under `no-referrer`, the form would be sent with `Origin: null`
    "Cache-Control": "no-store",
}


@dataclass
class _Question:
    client: OAuthClientInformationFull
    params: AuthorizationParams
    expires: float
    tries_left: int = limits.TRIES_A_CONSENT


class Consent:
    """Questions and codes last minutes, so a restart may forget them."""

    def __init__(self, grants: Grants, issuer: str, failures: limits.Throttle) -> None:
        self.codes: dict[str, AuthorizationCode] = {}  # a code's `subject` is the hash of the token entered
        self._questions: dict[str, _Question] = {}
        self._grants = grants
        self._issuer = issuer
        self._failures = failures
        source = (asset_dir("templates") / "remote/consent.html").read_text(encoding="utf-8")
        self._template = jinja2.Template(source, autoescape=True)

    def ask(self, client: OAuthClientInformationFull, params: AuthorizationParams) -> str:
        """The page's URL."""
        key = secrets.token_urlsafe(24)
        question = _Question(client, params, time.time() + limits.CONSENT_SECONDS)
        limits.add_bounded(self._questions, key, question, limits.WAITING_CONSENTS)
        return f"{self._issuer}{CONSENT_PATH}?request={key}"

    async def handle(self, request: Request) -> Response:
        form = await request.form()
        key = str(form.get("request") or request.query_params.get("request"))
        question = self._questions.get(key)
        if question is None or question.expires < time.time() or not question.tries_left:
            return self._page(400)
        if request.method != "POST":
            return self._page(200, key)
        if "deny" in form:
            return self._back_to_client(key, error="access_denied")
        token_hash = hashed(str(form.get("token", "")).strip())
        if not self._grants.token(token_hash):
            question.tries_left -= 1
            self._failures.count()
            return self._page(403, key if question.tries_left else None, wrong=True)
        code = AuthorizationCode(
            **question.params.model_dump(exclude={"state"}),
            code=secrets.token_urlsafe(32),
            client_id=question.client.client_id,
            subject=token_hash,
            expires_at=time.time() + limits.CODE_SECONDS,
        )
        limits.add_bounded(self.codes, code.code, code, limits.WAITING_CONSENTS)
        return self._back_to_client(key, code=code.code)

    def _back_to_client(self, key: str, **answer: str) -> Response:
        params = self._questions.pop(key).params
        url = construct_redirect_uri(str(params.redirect_uri), **answer, state=params.state)
        return RedirectResponse(url, 303, _HEADERS)  # not 307, which would send the token there too

    def _page(self, status: int, key: str | None = None, *, wrong: bool = False) -> Response:
        about = {}
        if key:
            question = self._questions[key]
            uri = question.params.redirect_uri
            is_site = uri.scheme == "https" and uri.host not in LOOPBACK
            place = uri.host if is_site else f"a program on this device ({uri.scheme}://{uri.host or ''})"
            about = {"key": key, "name": question.client.client_name, "place": place}
        return HTMLResponse(self._template.render(about, wrong=wrong, path=CONSENT_PATH), status, _HEADERS)
