"""Every URL here is of a loopback server that the test starts."""

import gzip
import time

import pytest

from obsidian_bridge.imports import web
from obsidian_bridge.text import limits

ARTICLE = (
    "<title>Shop</title><nav>Menu {}</nav><main><h1>Kiln</h1><p>{} <a href='cones'>tiles</a>.</p></main>"
)


def test_a_page_is_updated_only_when_its_text_changes(wiki, site, imported):
    target = site.add("/new/kiln", ARTICLE.format(1, "Forty"))
    url = site.add("/kiln", status=301, location="/new/kiln")
    assert wiki.ingest(f"{url}#top").pages[0].origin == url
    assert imported("sources/kiln.md") == f"# Kiln\n\nForty [tiles]({target.replace('kiln', 'cones')})."
    site.add("/new/kiln", ARTICLE.format(2, "Forty"))
    assert not wiki.ingest(url).changed
    site.add("/new/kiln", ARTICLE.format(2, "Fifty"))
    assert wiki.ingest(url).pages[0].status == "updated"


def test_the_server_says_what_it_sends(wiki, vault, site, sample, imported):
    packed = gzip.compress("<p>机房停电</p>".encode("gbk"))
    urls = [
        site.add("/gbk", packed, content_type="text/html; charset=GBK", content_encoding="gzip"),
        site.add("/odd", "Café", content_type="text/plain; charset=no-such"),
        site.add("/doc/a.md", "[b](b.md)", content_type="text/plain"),
        site.add("/get?id=1", sample("kiln.pdf"), content_type="application/octet-stream"),
    ]
    result = wiki.ingest(*urls)
    texts = [imported(page.path) for page in result.pages]
    assert texts[:3] == ["机房停电", "Café", f"[b]({urls[2].replace('a.md', 'b.md')})"]
    assert "Kiln manual" in texts[3] and (vault / "_attachments/get.pdf").exists()
    assert not [warning for warning in result.warnings if "UTF-8" in warning]


def test_credentials_in_a_url_are_not_recorded(wiki, site, git):
    url = site.add("/a?token=9f8e7d6c5b4a39281706&page=2", ARTICLE.format(1, "Forty"))
    result = wiki.ingest(url.replace("//", "//mei:hunter2@"))
    recorded = git("log", "-p", "-1") + str(result.to_json())
    assert "page=2" in recorded and "hunter2" not in recorded and "9f8e7d" not in recorded


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ({"status": 404}, "HTTP 404"),
        ({"status": 302, "location": "/a"}, "redirects more than 5 times"),
        ({"status": 302, "location": "file:///notes.md"}, "not an http or https address"),
        ({"content_length": "2000000"}, "larger than the limit"),
        ({"body": b"x" * 1_100_000}, "larger than the limit"),
        ({"body": gzip.compress(b"x" * 1_100_000), "content_encoding": "gzip"}, "larger than the limit"),
        ({"body": b"half", "content_length": "8"}, "could not be downloaded"),
    ],
)
def test_a_download_is_bounded(site, refusal, monkeypatch, reply, cause):
    monkeypatch.setattr(limits, "IMPORT_BYTES", 1_000_000)
    assert cause in refusal(web.download, site.add("/a", **reply), public_only=False).message


@pytest.mark.parametrize("start", [b"HTTP/1.1 200 OK\r\nX-Slow: ", b"HTTP/1.1 200 OK\r\n\r\n"])
def test_a_server_that_drips_is_cut_off(site, refusal, monkeypatch, start):
    def drip(out):
        out.write(start)
        for _ in range(600):
            out.write(b"x")
            time.sleep(0.05)

    monkeypatch.setattr(web, "SECONDS", 0.5)
    assert "took too long" in refusal(web.download, site.add("/a", drip), public_only=False).message
