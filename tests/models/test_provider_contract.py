"""Every provider through `search`, `compile` and `status`."""

import logging

import pytest

from obsidian_bridge import Wiki
from obsidian_bridge.search import semantic
from tests.fakes.embedding_servers import SERVERS
from tests.fakes.loopback import KEY, Reply
from tests.tiny_model import build_tiny_model

every_provider = pytest.mark.parametrize("server", [*SERVERS, "local"], indirect=True)
hosted_providers = pytest.mark.parametrize("server", SERVERS, indirect=True)


@pytest.fixture
def server(request, monkeypatch, configure, write, vault, tmp_path):
    """The chosen provider's server; None for the local model."""
    for note in vault.glob("*.md"):
        note.unlink()
    write("garage.md", "Car.")
    write("studio.md", "Kiln.")
    name = getattr(request, "param", "openai")
    if name == "local":
        monkeypatch.setenv("OBSIDIAN_BRIDGE_MODEL", str(build_tiny_model(tmp_path / "model")))
        yield None
        return
    with SERVERS[name]() as server:
        monkeypatch.setenv(server.key_variable, KEY)
        configure(embeddings={"provider": name, "url": server.url + server.base})
        yield server


@pytest.fixture
def many_pages(write):
    for number in range(198):
        write(f"notes/{number}.md", f"Shelf {number}.")


def found(wiki, query, *, semantic=True):
    reply = wiki.search(query)
    assert reply.semantic == semantic, reply.warnings
    return [hit.path for hit in reply.results]


def texts_sent(server):
    return [text for text, _ in server.embedded]


@every_provider
def test_pages_are_found_by_meaning_and_follow_edits(server, wiki, write):
    assert wiki.status().search.embedded == 0
    assert found(wiki, "automobile") == ["garage.md"]
    assert wiki.status().search.embedded == 1
    write("garage.md", "Kiln.")
    assert wiki.status().search.embedded == 0.5
    assert wiki.compile().warnings == []
    assert wiki.status().search.embedded == 1
    assert sorted(found(wiki, "furnace")) == ["garage.md", "studio.md"]


@every_provider
def test_vectors_of_two_models_never_mix(server, wiki, configure, monkeypatch, tmp_path, vault):
    wiki.compile()
    if server:
        server.width = 384
        configure(embeddings={"model": server.models[1]})
    else:
        monkeypatch.setenv("OBSIDIAN_BRIDGE_MODEL", str(build_tiny_model(tmp_path / "other", seed=1)))
    with Wiki(vault) as later:
        assert later.status().search.embedded == 0
        assert found(later, "automobile") == ["garage.md"]


@hosted_providers
def test_a_build_resumes_and_pays_for_each_text_once(server, many_pages, wiki, vault):
    server.script, server.outage = [None] * 3, Reply(503)
    assert any("HTTP 503" in warning for warning in wiki.compile().warnings)
    assert wiki.status().search.embedded == 0.64
    server.outage = None
    with Wiki(vault) as later:
        assert later.compile().warnings == []
        assert later.status().search.embedded == 1
    assert len(texts_sent(server)) == len(set(texts_sent(server))) > 200


@hosted_providers
def test_a_failure_leaves_search_by_keyword_and_shows_no_key(server, cli, git, vault, caplog):
    caplog.set_level(logging.DEBUG)
    runs = []
    for status in (401, 400, 500, None):
        server.outage = status and Reply(status, server.error(f"Cannot serve {KEY}"))
        search = cli("search", "kiln", "--json")
        assert search.json["results"][0]["path"] == "studio.md"
        assert search.json["semantic"] == (status is None)
        assert status is None or f"HTTP {status}" in search.json["warnings"][0]
        runs += [search, cli("sync"), cli("status", "--json")]
    assert all(run.status == 0 for run in runs)
    assert KEY not in "".join([*map(str, runs), caplog.text, git("log", "--patch", "--all")])
    assert not [file for file in vault.rglob("*") if file.is_file() and KEY.encode() in file.read_bytes()]


def test_an_edit_pays_only_for_its_passage(server, wiki, write, vault):
    write("log.md", "## Monday\n\nSwept.\n\n## Tuesday\n\nGlazed.\n")
    wiki.compile()
    server.embedded.clear()
    write("log.md", "## Monday\n\nSwept.\n\n## Tuesday\n\nFired.\n")
    (vault / "garage.md").rename(vault / "entities/garage.md")
    wiki.compile()
    (text,) = texts_sent(server)
    assert "Fired" in text


def test_a_search_does_not_wait_for_a_long_build(server, many_pages, wiki, monkeypatch):
    monkeypatch.setattr(semantic, "_SECONDS_TO_EMBED_IN_A_SEARCH", 0)
    reply = wiki.search("kiln")
    assert (reply.semantic, reply.results[0].path) == (False, "studio.md")
    assert "0% of the pages are embedded" in reply.warnings[0]
    wiki.compile()
    assert "studio.md" in found(wiki, "furnace")


def test_a_server_that_is_down_is_not_called_by_every_search(server, wiki):
    server.outage = Reply(503)
    for _ in range(3):
        assert found(wiki, "kiln", semantic=False) == ["studio.md"]
    assert len(server.requests) == 2


def test_hidden_folders_are_never_sent(server, wiki, write, configure):
    write("private/diary.md", "Celadon.")
    configure(agents={"hiddenFolders": ["private"]})
    wiki.compile()
    assert found(wiki, "diary")[0] == "private/diary.md"
    wiki.related("private/diary.md")
    wiki.apply({"op": "add_claim", "lookup": "private/diary.md", "text": "Celadon fires at 1280 degrees"})
    wiki.lint()
    wiki.sync()
    assert "celadon" not in server.heard.lower()


def test_nothing_is_sent_while_a_hidden_folder_is_misspelt(server, wiki, write, configure):
    write("private/diary.md", "Celadon.")
    configure(agents={"hiddenFolders": ["privat"]})
    assert "`privat`" in " ".join(wiki.compile().warnings)
    assert found(wiki, "diary", semantic=False)[0] == "private/diary.md"
    wiki.sync()
    assert not server.requests
    configure(agents={"hiddenFolders": ["private"]})
    wiki.compile()
    assert server.requests and "celadon" not in server.heard.lower()


def test_status_calls_no_service(server, wiki):
    status = wiki.status().search
    assert (status.provider, status.embedded) == ("openai", 0) and "text-embedding-3-small" in status.model
    assert not server.requests
