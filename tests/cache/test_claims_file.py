"""`claims.jsonl` is spliced after a change, and must equal one that is written anew."""

import json
import random
import shutil
import sys
from pathlib import Path
from tempfile import mkdtemp

import pytest

from obsidian_bridge import Wiki, ops
from obsidian_bridge.index import claims_file, tables

ADD = ops.AddClaim("Kiln", "It burns oak.")


@pytest.fixture
def file(vault):
    return vault / ".openclaw-wiki/cache/claims.jsonl"


@pytest.fixture
def splices(monkeypatch):
    """Whether each attempt succeeded."""
    seen, splice = [], claims_file._splice
    monkeypatch.setattr(claims_file, "_splice", lambda *given: seen.append(splice(*given)) or seen[-1])
    return seen


def rebuilt(vault, parent):
    folder = Path(mkdtemp(dir=parent), "copy")
    shutil.copytree(vault, folder, ignore=shutil.ignore_patterns("cache", "*.lock"))
    with Wiki(folder) as wiki:
        wiki.compile()
    return (folder / ".openclaw-wiki/cache/claims.jsonl").read_bytes()


def page(*claims):
    entries = (f"\n  - {{id: {id_}, claim: {json.dumps(text)}, updated: 2020-01-01}}" for id_, text in claims)
    return f"---\nclaims:{''.join(entries)}\n---\n"


@pytest.mark.parametrize("seed", range(3))
def test_any_changes_leave_what_a_rebuild_would(
    wiki, vault, write, file, splices, tmp_path, monkeypatch, seed
):
    monkeypatch.setattr(claims_file, "_PIECE_BYTES", 100)
    chance, texts = random.Random(seed), ["Short.", "窑很热。", "Two\r\nlines\u2028or three.", "Long. " * 300]
    for _ in range(12):
        for name in chance.choices("abcd", k=3):
            claims = [(f"c-{chance.randrange(4)}", chance.choice(texts)) for _ in range(chance.randrange(5))]
            write(f"{name}.md", page(*claims))
            if chance.random() < 0.3:
                (vault / f"{name}.md").unlink()
            wiki.search("kiln")  # the catalogue moves on, and the file waits
        wiki.compile()
        assert file.read_bytes() == rebuilt(vault, tmp_path)
    assert len(splices) > 6 and all(splices)


def test_a_write_splices_also_the_first_and_the_last_claim(wiki, file, splices):
    wiki.apply(ops.CreatePage("entity", "Kiln"))
    added = wiki.apply(ADD).claim_id
    assert json.loads(file.read_bytes())["id"] == added
    wiki.apply(ops.RetractClaim(added))
    assert (file.read_bytes(), splices) == (b"", [True, True])


def test_many_changes_write_it_anew(wiki, kiln, vault, file, splices, tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "_MOST_CHANGE_BYTES", 10)
    splices.clear()
    wiki.apply(ADD)
    assert not splices and file.read_bytes() == rebuilt(vault, tmp_path)


@pytest.mark.parametrize("harm", [lambda data: data[:-9], bytes.upper, lambda data: None])
def test_a_file_that_another_program_changed_is_not_built_on(wiki, kiln, vault, file, tmp_path, harm):
    harmed = harm(file.read_bytes())
    file.unlink()
    if harmed:
        file.write_bytes(harmed)
    wiki.apply(ADD)
    assert file.read_bytes() == rebuilt(vault, tmp_path)


@pytest.mark.skipif(sys.platform == "win32", reason="an open file cannot be replaced there")
def test_a_reader_keeps_the_version_that_it_opened(wiki, kiln, file):
    before = file.read_bytes()
    with file.open("rb", buffering=0) as reader:
        start = reader.read(10)
        wiki.apply(ADD)
        assert start + reader.read() == before != file.read_bytes()
