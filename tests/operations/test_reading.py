import shutil
import sys
from contextlib import closing

import pytest

from obsidian_bridge import Wiki, WikiError
from obsidian_bridge.pages import parse
from obsidian_bridge.vault.folder import Vault
from obsidian_bridge.vault.watcher import Watcher
from tests.deleting import delete_cache
from tests.kiln import PATH, edit


@pytest.mark.parametrize(
    "lookup",
    [
        "entity.kiln",
        PATH,
        "entities/kiln",
        "kiln",
        "KILN",
        "Oven",
        "[[kiln|it]]",
        "c-heat",
        "claim:c-door",
        "Kiln#^c-heat",
    ],
)
def test_get_finds_a_page_by_any_of_its_names(wiki, kiln, lookup):
    assert wiki.get(lookup).path == PATH


def test_get_gives_lines_claims_and_backlinks(wiki, kiln, write):
    write("deep/note.md", "See [[Kiln#^c-heat]].\n")
    page = wiki.get("Kiln", from_line=2, lines=3)
    assert (page.content, page.truncated) == ("# Kiln\n\nIt stands in the yard.", True)
    assert (page.claims[0].freshness, page.claims[0].sources) == ("stale", ["[[sources/manual]]"])
    assert [link.path for link in page.backlinks] == ["deep/note.md"]
    assert [link.path for link in wiki.get("Manual").backlinks] == [PATH]


def test_bad_pages_stop_nothing_and_are_named(wiki, kiln, write):
    write("a.md", "---\ntitle: a: b\n---\nquartz\n")
    write("b.md", b"caf\xe9")
    write("board.excalidraw.md", "x" * 30_000_000)
    assert {page.path for page in wiki.status().skipped} == {"a.md", "b.md", "board.excalidraw.md"}
    found = wiki.search("quartz")
    assert [hit.path for hit in found.results] == ["a.md"]
    assert any("b.md" in warning for warning in found.warnings)


def test_only_changed_files_are_parsed(vault, kiln, monkeypatch):
    parsed, parse_page = [], parse.parse_page
    monkeypatch.setattr(parse, "parse_page", lambda path, data: parsed.append(path) or parse_page(path, data))
    edit(kiln, "yard", "barn")
    (vault / "sources/manual.md").touch()
    for _ in range(2):
        with Wiki(vault) as wiki:
            wiki.status()
            wiki.search("barn")
    assert parsed == [PATH]


def test_reads_change_no_tracked_file(wiki, kiln, git):
    edit(kiln, "1200", "1300")
    git("commit", "-am", "an edit that still needs reconciling")
    for read in (wiki.status, wiki.lint, wiki.compile, wiki.doctor, lambda: wiki.search("kiln")):
        read()
    assert git("status", "--porcelain") == ""


def test_a_watching_process_sees_every_outside_change_at_once(vault, write, tmp_path):
    with Wiki(vault, watch=True) as wiki:

        def found(word):
            return [hit.path for hit in wiki.search(word).results]

        assert found("quartz") == []
        for number in range(10):
            write("a.md", f"quartz stone{number}")
            assert found(f"stone{number}") == ["a.md"]
        (tmp_path / "rocks").mkdir()
        (tmp_path / "rocks/b.md").write_text("basalt", encoding="utf-8")
        (tmp_path / "rocks").rename(vault / "rocks")
        assert found("basalt") == ["rocks/b.md"]
        write("rocks/b.md", "granite")
        assert found("granite") == ["rocks/b.md"]
        delete_cache(wiki)
        shutil.rmtree(vault / "rocks")
        assert (found("granite"), found("quartz")) == ([], ["a.md"])
        (vault / "a.md").unlink()
        assert found("quartz") == []


@pytest.mark.skipif(sys.platform != "linux", reason="only there are folders watched one by one")
def test_much_work_in_git_and_the_cache_costs_a_watcher_no_walk(wiki, vault, write):
    with closing(Watcher(Vault(vault))) as watcher:
        watcher.changed_paths()
        for number in range(2500):
            write(f".git/objects/info/{number}", "x")
            write(f".openclaw-wiki/cache/{number}", "x")
        write("a.md", "quartz")
        assert watcher.changed_paths() == {"a.md"}


def test_nothing_outside_the_notes_can_be_read(wiki, vault, tmp_path):
    (tmp_path / "secret.md").write_text("quartz", encoding="utf-8")
    (vault / "link.md").symlink_to(tmp_path / "secret.md")
    (vault / "out").symlink_to(tmp_path)
    assert wiki.search("quartz").results == []
    for lookup in ("../secret.md", "link.md", "out/secret.md", ".git/config", str(tmp_path / "secret.md")):
        with pytest.raises(WikiError, match="No page"):
            wiki.get(lookup)
