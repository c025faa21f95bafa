"""Tokens, the Host and Origin checks, and the limits."""

import socket
import sys

import pytest

from obsidian_bridge.mcp_server.remote import limits
from tests.http_server import running

TOKENS = ".openclaw-wiki/local/tokens.json"
PATHS = ("/mcp", "/consent", "/register", "/token", "/.well-known/oauth-authorization-server", "/nothing")


def test_a_token_is_shown_once_and_stored_as_a_hash(cli, vault, git):
    token = cli("token", "create", "我的 phone", "--read-only").out.strip()
    listed = cli("token", "list", "--json")
    assert [(each["name"], each["readOnly"]) for each in listed.json["tokens"]] == [("我的 phone", True)]
    assert token[7:] not in listed.out + (vault / TOKENS).read_text("utf-8") and not git("status", "--short")
    assert cli("token", "create", "我的 PHONE", "--json").json["error"]["code"] == "exists"
    assert cli("token", "revoke", "我的 Phone").status == 0
    assert cli("token", "revoke", "我的 phone", "--json").json["error"]["code"] == "not-found"
    for name in ("", "a\nWiki-Actor: b", "<b>", token):
        refused = cli("token", "create", name, "--json")
        assert refused.status == 2 and token not in refused.out
    assert cli("--agent", "bot", "token", "create", "mine", "--json").json["error"]["code"] == "forbidden"


def test_sync_holds_back_a_note_with_a_token(wiki, write):
    write("Set-up.md", f"Paste {wiki.create_token('phone').token} there.\n")
    assert [(each.path, each.reason) for each in wiki.sync().held] == [("Set-up.md", "secret")]


def test_serve_names_what_keeps_it_from_starting(cli, git, vault):
    def code(*flags):
        return cli("serve", "--json", "--port=0", *flags).json["error"]["code"]

    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert code(f"--port={taken.getsockname()[1]}") == "cannot-listen"
    for url in ("wiki.test", "https://wiki.test/sub/mcp", "https://me:pw@wiki.test", "ftp://wiki.test", ""):
        assert code(f"--public-url={url}") == "bad-argument"
    cli("token", "create", "planted")
    git("add", "--force", TOKENS)
    assert code() == "bad-access-file"
    assert cli("token", "list", "--json").json["error"]["code"] == "bad-access-file"


def test_a_token_holds_until_it_is_revoked(server, token, name):
    assert [server.ping(None), server.ping(token[:-1]), server.ping(token)] == [401, 401, 200]
    server.revoke(name)
    assert server.ping(token) == 401


def test_a_damaged_token_file_lets_nobody_in(server, token):
    file = server.vault / TOKENS
    whole = file.read_bytes()
    file.write_bytes(whole[:-9])
    status = server.ping(token)
    file.write_bytes(whole)
    assert (status, server.ping(token)) == (503, 200) and "damaged" in server.log.read_text("utf-8")


def test_other_names_and_sites_are_refused_on_every_route(server, token):
    port = server.started["port"]
    for path in PATHS:
        for host in ("other.test", f"127.0.0.1.other.test:{port}", "other.test@127.0.0.1"):
            assert server.http.post(path, headers={"Host": host}).status_code == 421
        for origin in ("https://other.test", "null", "http://127.0.0.1:1"):
            assert server.http.post(path, headers={"Origin": origin}).status_code == 403
    assert server.ping(token, Host=f"LOCALHOST:{port}", Origin=f"http://localhost:{port}") == 200


def test_bodies_have_limits(server, token):
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    assert (
        server.http.post("/mcp", content=b" " * (limits.CALL_BYTES + 1), headers=headers).status_code == 413
    )
    assert server.http.post("/mcp", content=b"{", headers=headers).status_code == 400
    for path in ("/register", "/authorize", "/consent", "/token", "/revoke"):
        in_chunks = iter([b"x" * limits.FORM_BYTES, b"x"])
        assert server.http.post(path, content=in_chunks).status_code == 413
        assert server.http.post(path, content=b"\xff=%ff&{", headers=headers).status_code in (400, 401)


@pytest.mark.skipif(sys.platform == "darwin", reason="it has only one loopback address")
def test_behind_a_proxy_on_another_address(vault):
    with running(vault, "--host=127.0.0.2", "--public-url=https://Wiki.test:443/mcp/") as server:
        assert server.started["url"] == "https://wiki.test/mcp" and "token create" in str(server.started)
        token = server.token("phone")
        assert server.ping(token) == server.ping(token, Host="wiki.test", Origin="https://wiki.test") == 200
        assert (server.ping(token, Host="other.test"), server.ping(token, Origin="http://wiki.test")) == (
            421,
            403,
        )
        path = "/.well-known/oauth-protected-resource/mcp"
        assert f'"https://wiki.test{path}"' in server.http.post("/mcp").headers["www-authenticate"]
        resource = server.http.get(path).json()
        assert resource["resource"] == "https://wiki.test/mcp"
        assert resource["authorization_servers"] == ["https://wiki.test"]
        client, issued = server.sign_in(token)

        # Past the limits, those who are in stay in.
        statuses = [server.ping("wrong") for _ in range(limits.FAILURES_A_MINUTE + 1)]
        assert statuses == [401] * limits.FAILURES_A_MINUTE + [429]
        assert server.exchange(client, "wrong").headers["retry-after"]
        assert server.consent(server.authorize(client), token="wrong").status_code == 429
        statuses = [server.register().status_code for _ in range(limits.REGISTRATIONS_A_MINUTE)]
        assert statuses[-2:] == [201, 429]
        assert (server.ping(token), server.ping(issued["access_token"]), server.ping(None)) == (200, 200, 401)
        issued = server.refresh(client, issued).json()
    with running(vault, "--public-url=https://wiki.test") as restarted:
        assert restarted.ping(restarted.refresh(client, issued).json()["access_token"]) == 200
