"""The consent page in a real browser."""

import os
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.http_server import query_of

webdriver = pytest.importorskip("selenium.webdriver")
pytestmark = pytest.mark.skipif(
    not (shutil.which("chromium") and shutil.which("chromedriver")), reason="needs Chromium and its driver"
)

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --no-proxy-server"
)
NAME = '<script>document.title="ran"</script><img src=x> 助手 {{7*7}}'


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    options.arguments.extend([*FLAGS.split(), f"--user-data-dir={tmp_path_factory.mktemp('browser')}"])
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        driver.implicitly_wait(30)
        yield driver


@pytest.fixture
def site():
    """The client's own site. `?frame=URL` shows that page in a frame."""

    class Page(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            framed = query_of(self.path).get("frame", "about:blank")
            self.wfile.write(f'<p id="back"></p><iframe src="{framed}"></iframe>'.encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Page) as listener:
        threading.Thread(target=listener.serve_forever).start()
        yield f"http://127.0.0.1:{listener.server_port}/callback"
        listener.shutdown()


@pytest.fixture
def asked(server, site):
    client = server.register(client_name=NAME + "\u202e", redirect_uris=[site]).json()
    return client, server.authorize(client, redirect_uri=site).headers["location"]


def test_the_owner_mistypes_and_then_lets_a_client_in(browser, server, site, asked, token):
    client, page = asked
    browser.get(page)
    assert browser.find_element("id", "client").text == NAME and browser.title == "Connect to your wiki"
    assert browser.execute_script("return document.querySelectorAll('script, img').length") == 0
    browser.find_element("name", "token").send_keys(f"{token}x\n")
    assert "not one of" in browser.find_element("css selector", "[role=alert]").text
    assert token not in browser.page_source
    browser.find_element("name", "token").send_keys(f"{token}\n")
    browser.find_element("id", "back")
    answer = query_of(browser.current_url)
    assert answer.keys() == {"code", "state"} and answer["state"] == "s&1"
    assert (
        server.ping(server.exchange(client, answer["code"], redirect_uri=site).json()["access_token"]) == 200
    )


def test_denying_needs_no_token(browser, asked):
    browser.get(asked[1])
    browser.find_element("id", "deny").click()
    browser.find_element("id", "back")
    assert query_of(browser.current_url)["error"] == "access_denied"


def test_it_cannot_be_framed(browser, site, asked, server):
    def shown_in_a_frame(url):
        browser.get(f"{site}?frame={url}")
        browser.switch_to.frame(0)
        return browser.page_source

    assert "token_endpoint" in shown_in_a_frame(f"{server.base}/.well-known/oauth-authorization-server")
    assert "Connect to your wiki" not in shown_in_a_frame(asked[1])
