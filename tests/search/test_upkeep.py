"""The stores follow the disk, and mend themselves."""

import os
import shutil
import subprocess
import sys
import time

import pytest

from obsidian_bridge import Wiki
from obsidian_bridge.index import keywords
from obsidian_bridge.models.embeddings.local import LocalModel


def names(wiki, query):
    reply = wiki.search(query)
    assert reply.warnings == []
    return sorted(hit.path[:-3] for hit in reply.results)


def test_a_server_answers_from_the_disk(vectors, vault, pages):
    pages(a="A car", b="A truck", c="A kitten")
    with Wiki(vault, watch=True) as server:
        assert names(server, "vehicle") == ["a", "b"]
        pages(a="A puppy", d="An automobile")
        (vault / "b.md").unlink()
        (vault / "c.md").rename(vault / "e.md")
        assert [names(server, query) for query in ("vehicle", "puppy", "cat")] == [["d"], ["a"], ["e"]]
        for name in "ade":
            (vault / f"{name}.md").unlink()
        assert names(server, "puppy") == []


def test_two_processes_share_the_stores(vectors, vault, pages):
    with Wiki(vault) as one, Wiki(vault) as other:
        for number, word in enumerate(["car", "truck", "automobile"]):
            pages(**{word: f"A {word}"})
            assert len(names(one, "vehicle")) == len(names(other, "vehicle")) == number + 1
            one, other = other, one


def test_first_searches_at_once_agree(vectors, vault, pages):
    pages(a="A car", b="A kitten")
    command = [sys.executable, "-m", "obsidian_bridge", "--vault", str(vault), "search", "truck", "--json"]
    running = [subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") for _ in range(3)]
    (reply,) = {process.communicate()[0] for process in running}
    assert "a.md" in reply and '"warnings": []' in reply


def test_only_a_changed_page_is_indexed_again(vectors, vault, pages, monkeypatch):
    pages(a="A car", b="A kitten")
    with Wiki(vault) as wiki:
        wiki.compile()
    indexed, embedded = [], []
    records_of, embed = keywords.records_of, LocalModel.embed
    monkeypatch.setattr(keywords, "records_of", lambda page: indexed.append(page.path) or records_of(page))
    monkeypatch.setattr(
        LocalModel, "embed", lambda self, texts, role: embedded.extend(texts) or embed(self, texts)
    )
    pages(b="A puppy")
    with Wiki(vault) as wiki:
        assert names(wiki, "dog") == names(wiki, "puppy") == ["b"]
    assert indexed == ["b.md"] and len(embedded) == 1


def test_a_keyword_search_loads_no_heavy_library(vault, pages, wiki):
    pages(a="A car")
    os.utime(vault / "a.md", (1e9, 1e9))
    wiki.compile()
    script = (
        "import obsidian_bridge, sys; obsidian_bridge.Wiki(sys.argv[1]).search('car'); print(*sys.modules)"
    )
    loaded = subprocess.run(
        [sys.executable, "-c", script, vault], capture_output=True, encoding="utf-8", check=True
    ).stdout
    assert {"tantivy", "numpy", "git", "httpx", "huggingface_hub", "pydantic"} & set(loaded.split()) == {
        "tantivy"
    }


DAMAGE = {
    "deleted": os.unlink,
    "emptied": lambda file: os.truncate(file, 0),
    "cut": lambda file: os.truncate(file, file.stat().st_size // 2),
    "overwritten": lambda file: file.write_bytes(b"\x07" * file.stat().st_size),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_any_damaged_file_is_rebuilt(vectors, vault, pages, damage):
    pages(a="A red car", b="A kitten")
    cache = vault / ".openclaw-wiki/cache"
    kinds = [
        "keywords.json",
        "vectors-*.sqlite",
        "catalogue.sqlite",
        "keywords/meta.json",
        "keywords/.managed.json",
    ]
    for pattern in [
        *kinds,
        *(f"keywords/*.{end}" for end in ("store", "term", "idx", "pos", "fast", "fieldnorm")),
    ]:
        with Wiki(vault) as wiki:
            wiki.compile()
        files = list(cache.glob(pattern))
        assert files, pattern
        for file in files:
            # On a copy, as after a restart: a thread of Tantivy's may still have the old file mapped.
            shutil.copy(file, cache / "copy").replace(file)
            DAMAGE[damage](file)
        with Wiki(vault) as wiki:
            assert names(wiki, '"red car"') == names(wiki, "truck") == ["a"], pattern


@pytest.mark.skipif(os.name == "nt", reason="Windows deletes no open file")
def test_the_cache_can_be_deleted_under_a_server(vectors, vault, pages):
    pages(a="A car")
    with Wiki(vault, watch=True) as server:
        assert names(server, "truck") == ["a"]
        for victim in ("cache/keywords", "cache"):
            shutil.rmtree(vault / ".openclaw-wiki" / victim)
            assert names(server, "truck") == ["a"]
        for file in vault.glob(".openclaw-wiki/cache/vectors-*"):
            file.unlink()
        pages(b="A vehicle")
        assert names(server, "truck") == ["a", "b"]


def test_bad_pages_stop_nothing(either, write, wiki):
    write("good.md", "A kiln")
    write("colon.md", "---\ntitle: a: b\n---\nA kiln")
    write("latin.md", b"A kiln, caf\xe9")
    write("board.excalidraw.md", "kiln " * 1_200_000)
    reply = wiki.search("kiln")
    assert {hit.path for hit in reply.results} == {"good.md", "colon.md", "latin.md"}
    assert any("board.excalidraw.md" in warning for warning in reply.warnings)


def test_what_a_server_keeps_in_memory_follows_another_process(vectors, vault, pages):
    pages(a="A car", b="A kitten")
    with Wiki(vault, watch=True) as server:
        assert server.search("vehicle").results[0].snippet == "A car"
        pages(a="A kitten sleeps", b="A truck")
        with Wiki(vault) as other:
            expected = other.search("vehicle", explain=True).results
        assert server.search("vehicle", explain=True).results == expected
        assert expected[0].snippet == "A truck"


def test_signs_that_were_loaded_bit_by_bit_find_the_same(vectors, vault, pages, monkeypatch):
    with Wiki(vault, watch=True) as server, monkeypatch.context() as small:
        small.setattr("obsidian_bridge.index.vectors._SECTIONS_A_BLOCK", 4)
        for number, count in enumerate((1, 2, 300, 1)):
            pages(**{f"n{number}x{each}": "A kitten" for each in range(count)}, **{f"n{number}": "A car"})
            assert names(server, "vehicle") == [f"n{each}" for each in range(number + 1)]


def test_an_index_that_was_much_read_is_opened_anew(vectors, vault, pages, monkeypatch):
    pages(a="A car", b="A kitten", c="A kitten sleeps")
    time.sleep(0.05)  # or the files count as still changing, and each search catches up with them
    with Wiki(vault) as wiki:
        names(wiki, "car")
        opened, real = [], keywords._open
        monkeypatch.setattr(keywords, "_RECORDS_AN_OPENING", 2)
        monkeypatch.setattr(keywords, "_open", lambda folder: opened.append(folder) or real(folder))
        assert [names(wiki, query) for query in ("kitten", "car", "kitten")] == [
            ["b", "c"],
            ["a"],
            ["b", "c"],
        ]
        assert len(opened) == 1


def test_sync_leaves_the_vectors_of_a_few_pages_to_the_next_search(vectors, vault, pages):
    pages(**{f"cat{number}": "A kitten" for number in range(100)})
    with Wiki(vault) as wiki:
        wiki.sync()
        assert wiki.status().search.embedded == 1
        pages(a="A car")
        wiki.sync()
        assert wiki.status().search.embedded == 0.99
        assert names(wiki, "vehicle") == ["a"]
        pages(b="A truck", c="An automobile")
        wiki.sync()
        assert wiki.status().search.embedded == 1
