"""A vault that the first release (89c7a53) wrote opens whole. `write_vault.py` says what is in it."""

import hashlib
import json
import tarfile
from pathlib import Path

import pytest

from obsidian_bridge import Wiki, ops

CHANGE_WITH_TIME = {"freshness", "ageDays", "warnings"}


@pytest.fixture
def vault(home, monkeypatch):
    with tarfile.open(Path(__file__).with_name("format-1.tar.xz")) as archive:
        archive.extractall(home, filter="data")
    # These records are named after the workspace's path, which is another one here.
    mark = hashlib.sha256(bytes((home / ".openclaw/workspace").resolve())).hexdigest()[:12]
    for file in list(home.glob("vault/.openclaw-wiki/local/*-*.json*")):
        file.rename(file.with_stem(f"{file.stem.partition('-')[0]}-{mark}"))
    monkeypatch.setenv("OBSIDIAN_BRIDGE_MODEL", str(home / "model"))
    return home / "vault"


def as_then(now, then):
    """`now` without the keys that were added since."""
    if isinstance(then, dict) and isinstance(now, dict):
        return {key: then[key] if key in CHANGE_WITH_TIME else as_then(now[key], then[key]) for key in then}
    if isinstance(then, list) and isinstance(now, list) and len(now) == len(then):
        return list(map(as_then, now, then))
    return now


def test_pages_claims_and_history_read_as_they_did(wiki, home, git):
    for name, given, options, then in json.loads((home / "replies.json").read_text("utf-8")):
        assert as_then(getattr(wiki, name)(*given, **options).to_json(), then) == then
    assert git("status", "--porcelain") == ""


def test_its_indexes_serve_or_are_rebuilt(wiki):
    found = wiki.search("oven")
    assert (found.semantic, found.results[0].title, found.warnings) == (True, "Kiln", [])
    assert wiki.search("检修").results[0].claim.text == "窑炉每周四检修。"


def test_the_dismissal_holds_and_the_open_dispute_remains(wiki):
    assert {pair.a_path for pair in wiki.lint().contradictions} == {"entities/kiln.md"}


def test_recalls_and_the_record_of_a_dream_are_kept(wiki):
    assert wiki.dream().recalls == 3
    assert len(wiki.dream_undo().removed) == 1


def test_a_sync_rewrites_no_page_and_writing_goes_on(vault, git):
    before = {file: file.read_bytes() for file in vault.glob("[es]*/*.md")}
    with Wiki(vault) as wiki:
        assert wiki.sync().conflicts == []
        assert {file: file.read_bytes() for file in before} == before
        wiki.apply(ops.AddClaim("Kiln", "The shelves are new."))
        assert wiki.sync().pushed
    git("fsck", "--strict")
