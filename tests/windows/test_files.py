import os
import shutil
import threading
import time

import pytest
from watchdog.events import EventsLostEvent

from obsidian_bridge import Wiki, WikiError, ops
from obsidian_bridge.index.index import Index
from obsidian_bridge.vault.folder import Vault
from obsidian_bridge.vault.watcher import Watcher


@pytest.fixture
def watcher(vault):
    """One that is trusted. A busy machine may need more than one try."""
    watcher = Watcher(Vault(vault))
    watcher.changed_paths()
    if os.name == "nt":  # Wine watches only the subfolders that were made since it began
        shutil.rmtree(vault / ".openclaw-wiki")
        for folder in (".openclaw-wiki", ".openclaw-wiki/local", ".openclaw-wiki/cache"):
            time.sleep(0.3)
            (vault / folder).mkdir()
        time.sleep(0.3)
    assert any(watcher.changed_paths() is not None for _ in range(4))
    yield watcher
    watcher.close()


def test_an_unchanged_page_is_not_read_again(wiki, write, monkeypatch):
    write("kiln.md", "A kiln.\n")
    time.sleep(0.05)  # or it would be too fresh to trust
    wiki.search("kiln")
    monkeypatch.setattr(Index, "_read", lambda _, path, status: pytest.fail(f"read {path}"))
    assert wiki.search("kiln").results


def test_the_watcher_names_the_file_that_changed(watcher, write):
    write("kiln.md", "A kiln.\n")
    assert watcher.changed_paths() == {"kiln.md"}


def test_the_watcher_does_not_disturb_the_index(watcher, wiki, write):
    for number in range(10):
        write("kiln.md", f"Firing number{number}.\n")
        assert wiki.search(f"number{number}").results


def test_the_index_is_rebuilt_while_another_has_it_open(wiki, vault, write):
    write("kiln.md", "A kiln.\n")
    assert wiki.search("kiln").results
    (vault / ".openclaw-wiki/cache/keywords.json").unlink()
    with Wiki(vault) as other:
        assert other.search("kiln").results
    assert wiki.search("kiln").results


def test_an_old_segment_that_goes_late_causes_no_rebuild(wiki, vault, write, monkeypatch):
    write("kiln.md", "A kiln.\n")
    assert wiki.search("kiln").results
    with Wiki(vault) as other:
        for file in vault.glob("**/*.md"):
            file.write_bytes(b"A wheel.\n")
        assert other.search("wheel").results
        monkeypatch.setattr("obsidian_bridge.index.keywords._empty", lambda _: pytest.fail("rebuilt"))
        wiki.close()
        assert other.search("wheel").results


def test_lost_events_lead_to_a_walk(watcher, vault):
    watcher.dispatch(EventsLostEvent(str(vault)))
    assert watcher.changed_paths() is None


def test_a_folder_reported_as_one_deleted_file_takes_its_pages_along(tmp_path):
    (tmp_path / "notes/shed").mkdir(parents=True)
    (tmp_path / "notes/shed/tools.md").touch()
    index = Index(tmp_path / "notes", lambda: tmp_path)
    index.refresh()
    (tmp_path / "notes/shed").rename(tmp_path / "shed")
    index.refresh({"shed"})
    assert index.catalogue.rows() == []
    index.close()


@pytest.mark.skipif(os.name != "nt", reason="only Windows refuses to replace an open file")
def test_a_page_that_is_held_open_is_waited_for_and_then_left_whole(wiki, vault, write, git):
    write("a.md", "First.\n")
    held = write("b.md", "Second.\n")
    wiki.sync()
    change = [ops.AddClaim(page, f"The page {page} is short.") for page in "ab"]
    with (
        held.open("rb"),
        pytest.raises(WikiError, match=r"has the file open.*b\.md. Close it"),
    ):
        wiki.apply(*change)
    assert git("status", "--porcelain") == "" and not list(vault.glob(".*.wiki-tmp"))

    reader = held.open("rb")

    def close_once_the_write_waits():
        while not reader.closed and b"short" not in Vault(vault).read("a.md"):
            time.sleep(0.05)
        time.sleep(0.3)
        reader.close()

    threading.Thread(target=close_once_the_write_waits, daemon=True).start()
    assert wiki.apply(*change).commit


def test_a_path_of_over_260_characters(wiki, write, git):
    path = "/".join(["a long name for a folder of notes"] * 8) + "/kiln.md"
    write(path, "A kiln.\n")
    assert [hit.path for hit in wiki.search("kiln").results] == [path]
    if os.name == "nt" and "windows" not in git("version"):
        pytest.skip("only Git for Windows takes long paths")
    assert wiki.apply(ops.AddClaim(path, "It is blue.")).commit
    assert path in git("ls-files")
