"""The Honcho mirror: what is sent, what is removed, and how it recovers."""

import shutil

import pytest

from obsidian_bridge import Wiki
from obsidian_bridge.search.backends import honcho as backend
from tests.deleting import delete_cache
from tests.fakes.loopback import KEY, Reply


@pytest.fixture(autouse=True)
def pages(write, vault, honcho):
    for note in vault.glob("*.md"):
        note.unlink()
    write("kiln.md", "The kiln is hot.")
    write("wheel.md", "The wheel turns.")


def found(wiki, query="kiln", *, by="honcho"):
    reply = wiki.search(query)
    assert reply.backend == by, reply.warnings
    return [hit.path for hit in reply.results]


def fallback_warning(wiki):
    reply = wiki.search("kiln")
    assert (reply.backend, reply.results[0].path) == ("builtin", "kiln.md")
    (warning,) = [text for text in reply.warnings if "in place of honcho" in text]
    return warning


def test_only_changed_pages_are_sent(wiki, vault, write, honcho):
    found(wiki)
    delete_cache(wiki)
    found(wiki)
    assert len(honcho.uploads) == 2
    write("wheel.md", "The wheel wobbles.")
    assert found(wiki, "wobbles") == ["wheel.md"]
    assert (len(honcho.uploads), honcho.paths) == (3, ["kiln.md", "wheel.md"])


def test_hidden_folders_are_never_sent_and_are_taken_back(wiki, write, configure, honcho):
    write("private/diary.md", "A secret kiln.")
    write("later/plan.md", "A second kiln.")
    configure(agents={"hiddenFolders": ["private"]})
    assert sorted(found(wiki)) == ["kiln.md", "later/plan.md"]
    configure(agents={"hiddenFolders": ["private", "later"]})
    assert found(wiki) == ["kiln.md"]
    assert honcho.paths == ["kiln.md", "wheel.md"]
    assert "secret" not in honcho.heard and "diary" not in honcho.heard


def test_a_long_page_keeps_within_the_limits(wiki, write, honcho):
    write("long.md", "Nothing new today.\n" * 13_000 + "窑" * 30_000 + "\nThe last word is celadon.\n")
    assert found(wiki, "celadon") == ["long.md"]
    assert len(honcho.uploads) == 4


def test_no_language_model_is_set_to_work_unless_asked(wiki, write, configure, honcho):
    found(wiki)
    assert '"enabled": true' not in honcho.heard and '"enabled": false' in honcho.heard
    configure(honcho={"reasoning": True})
    write("new.md", "More.")
    found(wiki)
    assert honcho.uploads[-1].body["messages"][0]["configuration"] == {"reasoning": {"enabled": True}}


def test_a_mirror_that_is_behind_falls_back_and_compile_finishes_it(wiki, write, honcho, monkeypatch):
    monkeypatch.setattr(backend, "_UPDATE_SECONDS", 0)
    for number in range(10):
        write(f"note {number}.md", "Filler.")
    assert "8 pages behind" in fallback_warning(wiki)
    wiki.compile()
    assert found(wiki) == ["kiln.md"]
    assert len(honcho.uploads) == 12


def test_an_upload_that_broke_off_leaves_no_half_page(wiki, write, honcho):
    found(wiki)
    write("kiln.md", "The kiln is cold.")
    honcho.script = [None] * 5 + [Reply(503), Reply(503)]  # the session is made, its messages fail
    assert "HTTP 503" in fallback_warning(wiki)
    assert honcho.requests[-1].path.endswith("/messages")
    assert found(wiki, "cold") == ["kiln.md"]
    assert honcho.paths == ["kiln.md", "wheel.md"]


@pytest.mark.parametrize("loss", ["server", "ledger", "damaged ledger"])
def test_a_loss_on_either_side_is_mended(wiki, vault, honcho, loss):
    found(wiki)
    (ledger,) = vault.glob(".openclaw-wiki/local/honcho-*.json")
    if loss == "server":
        honcho.empty()
    elif loss == "ledger":
        ledger.unlink()
    else:
        ledger.write_bytes(b'{"copies": \xff')
    assert found(wiki) == ["kiln.md"]
    assert honcho.paths == ["kiln.md", "wheel.md"]


def test_two_devices_share_a_workspace(wiki, vault, tmp_path, honcho):
    other = shutil.copytree(vault, tmp_path / "other")
    (other / "kiln.md").rename(other / "oven.md")
    with Wiki(other) as second:
        assert (found(wiki), found(second), found(wiki)) == (["kiln.md"], ["oven.md"], ["kiln.md"])
    assert len(honcho.uploads) == len(honcho.sessions) == 4


def test_one_refused_page_stops_nothing(wiki, honcho):
    honcho.refused_word = "wheel"
    reply = wiki.search("kiln")
    assert (reply.backend, honcho.paths) == ("honcho", ["kiln.md"])
    assert any("refused" in warning and "wheel.md" in warning for warning in reply.warnings)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply(500, {"detail": f"Boom with {KEY}"}), "HTTP 500: Boom with [key]"),
        (Reply(401, {"detail": f"Invalid JWT {KEY}"}), "Set HONCHO_API_KEY"),
        (Reply(404), "HTTP 404"),
        (Reply(200, b"<html>"), "is not JSON"),
        (Reply(200, {"ok": True}), "API version 3"),
    ],
)
def test_a_failing_server_means_builtin_and_a_warning(wiki, honcho, reply, cause):
    honcho.outage = reply
    warning = fallback_warning(wiki)
    assert cause in warning and KEY not in warning
    assert any(cause in warning for warning in wiki.compile().warnings)


def test_bad_settings_are_named_and_nothing_is_sent(wiki, configure, honcho, monkeypatch):
    configure(honcho={"workspace": "my wiki"})
    assert "`honcho.workspace`" in fallback_warning(wiki)
    configure(honcho={"workspace": "wiki"})
    monkeypatch.setattr(backend, "_HOSTED_URL", honcho.url)
    monkeypatch.delenv("HONCHO_API_KEY")
    assert "needs a key" in fallback_warning(wiki)
    assert not honcho.requests


def test_your_own_server_needs_no_key(wiki, configure, honcho, monkeypatch):
    honcho.key = None
    monkeypatch.delenv("HONCHO_API_KEY")
    configure(honcho={"url": f"{honcho.url}/v3/"})
    assert found(wiki) == ["kiln.md"]


def test_a_vault_cannot_choose_honcho_for_whoever_clones_it(wiki, vault, write, honcho):
    local = vault / ".openclaw-wiki/local/config.yaml"
    local.replace(vault / ".openclaw-wiki/config.yaml")
    assert found(wiki, by="builtin") == ["kiln.md"]
    assert not honcho.requests
