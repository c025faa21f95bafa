"""Signing in, with the SDK's own client and step by step."""

import json

import httpx2
from mcp.client.oauth import BrowserAuth

from obsidian_bridge.mcp_server.remote import limits
from obsidian_bridge.mcp_server.remote.grants import Client, Grant, Grants
from obsidian_bridge.session.access_files import hashed
from obsidian_bridge.vault.folder import Vault
from tests.http_server import CALLBACK, VERIFIER, query_of

GRANTS = ".openclaw-wiki/local/oauth.json"


def age_grants(server, seconds):
    stored = json.loads((server.vault / GRANTS).read_bytes())
    for grant in stored["grants"]:
        grant["renewed"] -= seconds
    (server.vault / GRANTS).write_text(json.dumps(stored), encoding="utf-8")


def test_the_sdks_client_discovers_registers_signs_in_and_refreshes(server, token, name, git):
    consents = []

    async def person(url):
        async with httpx2.AsyncClient(follow_redirects=True, trust_env=False) as browser:
            page = await browser.get(url)
            consents.append(page.text)
            await browser.post(
                f"{server.base}/consent", data=query_of(str(page.url)) | {"token": f" {token}\n"}
            )

    with server.agent(auth=BrowserAuth("Test host", open_url=person)) as agent:
        agent("wiki_apply", op="add_claim", lookup="kiln", text="It is blue.", actor="someone")
        before = json.loads((server.vault / GRANTS).read_bytes())["grants"][-1]
        age_grants(server, limits.ACCESS_SECONDS + 5)
        assert "It is blue." in agent("fetch", id="entity.kiln")["text"]
    assert (
        json.loads((server.vault / GRANTS).read_bytes())["grants"][-1]["access_hash"] != before["access_hash"]
    )
    assert len(consents) == 1 and "Test host" in consents[0]
    assert git("log", "-1", "--format=%an", cwd=server.vault) == name


def test_a_grant_has_its_tokens_rights_and_life(server):
    client, issued = server.sign_in(server.token("reader", read_only=True))
    assert "obwiki_" not in (stored := (server.vault / GRANTS).read_text("utf-8"))
    assert client["client_secret"] not in stored
    with server.agent(issued["access_token"]) as agent:
        assert agent.error("wiki_apply", op="add_claim", lookup="kiln", text="No.")["code"] == "read-only"
    assert server.ping(issued["refresh_token"]) == 401
    assert server.consent(server.authorize(client), token=issued["access_token"]).status_code == 403
    server.revoke("reader")
    server.token("reader")
    assert server.ping(issued["access_token"]) == 401
    assert server.refresh(client, issued).json()["error"] == "invalid_grant"


def test_a_code_works_once_for_its_client_and_verifier(server, token):
    client = server.register(token_endpoint_auth_method="client_secret_basic").json()
    other = server.register(token_endpoint_auth_method="none").json()
    code = server.code(client, token, scope="anything", resource=server.url)
    assert server.exchange(other, code).status_code == 400
    assert server.exchange(client, code, code_verifier="w" * 50).status_code == 400
    assert server.exchange(client, code, client_secret="wrong").status_code == 401
    form = {
        "grant_type": "authorization_code",
        "code": code,
        "code_verifier": VERIFIER,
        "redirect_uri": CALLBACK,
    }
    issued = server.http.post("/token", data=form, auth=(client["client_id"], client["client_secret"])).json()
    assert server.exchange(client, code).status_code == 400
    issued = server.refresh(client, issued, scope="anything").json()
    assert server.ping(issued["access_token"]) == 200
    assert server.post_as(client, "/revoke", token=issued["refresh_token"]).status_code == 200
    assert server.ping(issued["access_token"]) == 401


def test_a_used_refresh_token_is_refused_and_later_ends_the_grant(server, token):
    client, first = server.sign_in(token)
    second = server.refresh(client, first).json()
    assert server.refresh(client, first).status_code == 400 and server.ping(second["access_token"]) == 200
    age_grants(server, limits.REPEAT_SECONDS + 1)
    assert server.refresh(client, first).status_code == 400 and server.ping(second["access_token"]) == 401


def test_bad_requests_never_reach_the_consent_page(server):
    for uri in ("javascript:alert(1)", "http://other.test/cb", "https://a.test/#x", "https://a.test@b.test/"):
        assert server.register(redirect_uris=[uri]).json()["error"] == "invalid_redirect_uri"
    assert server.register(redirect_uris=None).json()["error"] == "invalid_redirect_uri"
    assert server.http.post("/authorize", headers={"Content-Type": "multipart/form-data"}).status_code == 400
    assert b"Traceback" not in server.log.read_bytes()
    client = server.register(redirect_uris=[CALLBACK, "cursor://app/callback"]).json()
    for wrong in (
        {"code_challenge": None},
        {"code_challenge_method": "plain"},
        {"resource": "https://a.test"},
    ):
        assert "error" in query_of(server.authorize(client, **wrong).headers["location"])
    for wrong in ({"redirect_uri": f"{CALLBACK}/x"}, {"client_id": f"{server.base}/client.json"}):
        assert server.authorize(client, **wrong).status_code == 400
    assert (
        "/consent" in server.authorize(client, redirect_uri="http://127.0.0.1:2/callback").headers["location"]
    )


def test_a_consent_ends_when_denied_or_after_its_tries(server, token):
    client = server.register().json()
    asked = server.authorize(client)
    assert query_of(server.consent(asked, deny="1").headers["location"]) == {
        "error": "access_denied",
        "state": "s&1",
    }
    assert server.consent(asked, token=token).status_code == 400
    asked = server.authorize(client)
    assert {server.consent(asked, token="wrong").status_code for _ in range(limits.TRIES_A_CONSENT)} == {403}
    assert server.consent(asked, token=token).status_code == 400


def test_what_is_kept_is_bounded_and_holds_at_one_address(wiki, vault, monkeypatch):
    monkeypatch.setattr(limits, "UNUSED_CLIENTS", 2)
    monkeypatch.setattr(limits, "GRANTS_A_TOKEN", 2)
    grants = Grants(Vault(vault), "https://wiki.test/mcp")
    grant = Grant("used", hashed(wiki.create_token("phone").token), grants.resource, [])
    grants.register("used", Client("", [CALLBACK], None))
    keys = [hashed(grants.renew(grant)[0]) for _ in range(3)]
    for client_id in "abc":
        grants.register(client_id, Client("", [CALLBACK], None))
    assert list(filter(grants.client, ["used", *"abc"])) == ["used", "b", "c"]
    assert [key for key in keys if grants.find(lambda each, key=key: each.access_hash == key)] == keys[1:]
    assert Grants(Vault(vault), "https://moved.test/mcp").find(lambda each: True) is None
