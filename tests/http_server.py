"""A real `serve` process on loopback, and clients for it."""

import base64
import hashlib
import json
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import parse_qsl, urlsplit

import httpx
import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from obsidian_bridge import Wiki
from tests.mcp_client import Agent

# Never called: the tests read the redirect, and do not follow it.
CALLBACK = "http://127.0.0.1:1/callback"
VERIFIER = "v" * 50
CHALLENGE = base64.urlsafe_b64encode(hashlib.sha256(VERIFIER.encode()).digest()).decode().rstrip("=")


def query_of(url):
    return dict(parse_qsl(urlsplit(url).query))


class Server:
    def __init__(self, vault, started, log):
        self.vault, self.started, self.log = vault, started, log
        self.base = f"http://{started['host']}:{started['port']}"
        self.url = f"{self.base}/mcp"
        self.http = httpx.Client(base_url=self.base, trust_env=False, timeout=120)

    def token(self, name, **options):
        with Wiki(self.vault) as wiki:
            return wiki.create_token(name, **options).token

    def revoke(self, name):
        with Wiki(self.vault) as wiki:
            wiki.revoke_token(name)

    @contextmanager
    def agent(self, token=None, *, auth=None, mode="auto"):
        """The SDK's client."""
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        http = httpx2.AsyncClient(headers=headers, auth=auth, trust_env=False, timeout=300)
        client = Client(streamable_http_client(self.url, http_client=http), mode=mode)
        with (
            start_blocking_portal() as portal,
            portal.wrap_async_context_manager(http),
            portal.wrap_async_context_manager(client),
        ):
            yield Agent(portal, client)

    def ping(self, token, **headers):
        """The status of a plain request."""
        headers |= {"Authorization": f"Bearer {token}"} if token else {}
        body = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
        return self.http.post("/mcp", json=body, headers=headers).status_code

    # The steps of OAuth, one by one

    def register(self, **metadata):
        return self.http.post("/register", json={"redirect_uris": [CALLBACK], **metadata})

    def authorize(self, client, **changed):
        asked = {"response_type": "code", "client_id": client["client_id"], "redirect_uri": CALLBACK}
        asked |= {"code_challenge": CHALLENGE, "code_challenge_method": "S256", "state": "s&1", **changed}
        return self.http.get("/authorize", params={key: value for key, value in asked.items() if value})

    def consent(self, asked, **form):
        return self.http.post("/consent", data=query_of(asked.headers["location"]) | form)

    def code(self, client, token, **changed):
        return query_of(self.consent(self.authorize(client, **changed), token=token).headers["location"])[
            "code"
        ]

    def exchange(self, client, code, **changed):
        form = {"code": code, "code_verifier": VERIFIER, "redirect_uri": CALLBACK, **changed}
        return self.post_as(client, "/token", grant_type="authorization_code", **form)

    def refresh(self, client, issued, **form):
        form["refresh_token"] = issued["refresh_token"]
        return self.post_as(client, "/token", grant_type="refresh_token", **form)

    def post_as(self, client, path, **form):
        credentials = {key: client[key] for key in ("client_id", "client_secret") if key in client}
        return self.http.post(path, data=credentials | form)

    def sign_in(self, token):
        client = self.register().json()
        return client, self.exchange(client, self.code(client, token)).json()


@contextmanager
def running(vault, *flags):
    command = [
        sys.executable,
        "-m",
        "obsidian_bridge",
        "--vault",
        vault,
        "serve",
        "--json",
        "--port=0",
        *flags,
    ]
    log = vault.parent / "serve.log"
    with (
        log.open("ab") as errors,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors) as process,
    ):
        try:
            server = Server(vault, json.loads(process.stdout.readline()), log)
            with server.http:
                yield server
        finally:
            process.terminate()
            printed = process.communicate(timeout=60)[0] + log.read_bytes()
    assert process.returncode == 0 or sys.platform == "win32"
    assert b"obwiki_" not in printed and b"Traceback" not in printed, printed.decode()
