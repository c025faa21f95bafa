import logging
import time
from email.utils import formatdate

import pytest

from obsidian_bridge.network.http import JsonClient, Patience, ServiceError
from tests.fakes.loopback import HANG_UP, KEY, SILENCE, TRICKLE, Reply, Server

BRIEF = Patience(attempts=3, seconds=0.2)


@pytest.fixture
def server():
    with Server() as server:
        yield server


@pytest.fixture
def client(server, monkeypatch):
    monkeypatch.setenv("SERVICE_KEY", f" {KEY}\r\n")
    client = JsonClient("The service", f"{server.url}/v1", "SERVICE_KEY")
    yield client
    client.close()


def test_json_and_the_trimmed_key_go_below_the_base_url(client, server):
    assert client.post("things", {"text": "窑"}) == {"ok": True}
    (request,) = server.requests
    assert (request.path, request.body) == ("/v1/things", {"text": "窑"})
    assert request.headers["authorization"] == f"Bearer {KEY}"


def test_passing_failures_are_retried_with_growing_pauses(client, server, pauses):
    server.script = [Reply(503), HANG_UP, Reply(429)]
    assert client.post("x", {}) == {"ok": True}
    assert len(pauses) == 3 and pauses == sorted(pauses)


def test_retries_end(client, server):
    server.outage = Reply(500, {"error": {"message": "Overloaded."}})
    with pytest.raises(ServiceError, match=r"HTTP 500: Overloaded\. Try again later"):
        client.post("x", {})
    assert len(server.requests) == 5


@pytest.mark.parametrize(
    ("reply", "seconds"),
    [
        (Reply(429, None, {"Retry-After": "7"}), 7),
        (Reply(429, None, {"retry-after-ms": "1500", "Retry-After": "7"}), 1.5),
        (Reply(429, {"error": {"details": [{"retryDelay": "34s"}]}}), 34),
        (Reply(503, None, {"Retry-After": "-3"}), 0),
        (Reply(409, None, {"x-should-retry": "true", "Retry-After": "2"}), 2),
    ],
)
def test_the_pause_is_the_one_asked_for(client, server, pauses, reply, seconds):
    server.script = [reply]
    client.post("x", {})
    assert pauses == [seconds]


def test_a_pause_may_be_a_date_or_nonsense(client, server, pauses):
    dates = (formatdate(time.time() + 100, usegmt=True), "soon")
    server.script = [Reply(429, None, {"Retry-After": date}) for date in dates]
    client.post("x", {})
    assert 50 < pauses[0] <= 100 and pauses[1] <= 1


@pytest.mark.parametrize(
    "reply",
    [
        Reply(400, b"<html>"),
        Reply(401),
        Reply(429, {"error": {"code": "insufficient_quota"}}),
        Reply(503, None, {"x-should-retry": "false"}),
        Reply(307, None, {"Location": "/elsewhere"}),
        Reply(200, b"<html>Sign in to the Wi-Fi"),
    ],
)
def test_lasting_failures_are_not_retried(client, server, reply):
    server.outage = reply
    with pytest.raises(ServiceError):
        client.post("x", {})
    assert len(server.requests) == 1


def test_a_pause_too_long_to_sit_out_holds_for_later_calls(client, server, pauses):
    server.script = [Reply(429, None, {"Retry-After": "60"})]
    for _ in range(2):
        with pytest.raises(ServiceError, match="429"):
            client.post("x", {}, Patience(attempts=3, seconds=5))
    assert (len(server.requests), pauses) == (1, [])
    assert client.post("x", {}) == {"ok": True}
    assert len(pauses) == 1


@pytest.mark.parametrize("outage", [SILENCE, TRICKLE])
def test_a_server_that_never_finishes_is_awaited_once(client, server, outage):
    server.outage = outage
    for _ in range(2):
        with pytest.raises(ServiceError, match="did not answer"):
            client.post("x", {}, BRIEF)
    assert len(server.requests) <= 1


@pytest.mark.parametrize("status", [400, 401, 500])
def test_an_echoed_key_is_in_no_error_or_log(client, server, status, caplog):
    caplog.set_level(logging.DEBUG)
    server.outage = Reply(status, {"error": {"message": f"{'x' * 280}\x1b[2J key {KEY}"}})
    with pytest.raises(ServiceError) as caught:
        client.post("x", {})
    assert KEY[:9] not in f"{caught.value!r} {caught.value.reply} {caplog.text}"
    assert "\x1b" not in str(caught.value)


@pytest.mark.parametrize("key", [f"{KEY}\nmore", f"“{KEY}”"])
def test_a_mangled_key_is_refused_unquoted(server, monkeypatch, key):
    monkeypatch.setenv("SERVICE_KEY", key)
    with pytest.raises(ServiceError, match="SERVICE_KEY holds") as caught:
        JsonClient("The service", server.url, "SERVICE_KEY")
    assert KEY not in str(caught.value)


@pytest.mark.parametrize("url", ["{host}", "ftp://{host}", "http://me:{key}@{host}", "http://{host}?k={key}"])
def test_a_malformed_url_or_one_with_a_secret_is_refused_unquoted(server, url):
    with pytest.raises(ServiceError, match="must start with") as caught:
        JsonClient("The service", url.format(host=server.url.removeprefix("http://"), key=KEY), "SERVICE_KEY")
    assert KEY not in str(caught.value)


def test_a_local_service_is_not_reached_through_the_proxy(server, monkeypatch):
    with Server() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "")
        JsonClient("The service", server.url, "SERVICE_KEY").post("x", {})
    assert (len(server.requests), proxy.requests) == (1, [])
