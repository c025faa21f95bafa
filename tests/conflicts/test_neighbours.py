"""Finding a claim's nearest live claims."""

import json
import os

import pytest

from obsidian_bridge import Wiki
from obsidian_bridge.conflicts import neighbours
from obsidian_bridge.conflicts.docket import near_pairs
from obsidian_bridge.conflicts.neighbours import LiveClaim, nearest
from tests.tiny_model import build_tiny_model


@pytest.fixture
def save(write):
    def save_page(path, **claims):
        entries = [{"id": id_} | (c if isinstance(c, dict) else {"claim": c}) for id_, c in claims.items()]
        return write(path, f"---\nclaims: {json.dumps(entries, ensure_ascii=False)}\n---\n")

    return save_page


@pytest.fixture
def model(tmp_path, monkeypatch):
    monkeypatch.setenv("OBSIDIAN_BRIDGE_MODEL", str(build_tiny_model(tmp_path / "model")))
    return tmp_path / "model"


def near(wiki, text, path="new.md"):
    wiki._ctx.refresh()
    return [found.claim.id for found in nearest(wiki._ctx, LiveClaim(path, "", path[:-3], text))]


def pairs(wiki, count=8):
    wiki.status()
    return {frozenset((pair.a.id, pair.b.id)) for pair in near_pairs(wiki._ctx, count)}


def test_rare_words_find_a_claim_on_another_page_without_a_model(wiki, save):
    save("a.md", **{f"n{n}": f"The shelf number {n} is in the shed." for n in range(30)})
    save("b.md", en="The mortgage is paid on the first.", zh="房贷每月一号扣款。")
    assert near(wiki, "The mortgage is gone.")[0] == "en"
    assert near(wiki, "房贷已经还清")[0] == "zh"
    assert len(near(wiki, "Nothing alike.", "a.md")) == 8


def test_a_model_finds_other_words_and_another_language(model, vault, save):
    save("a.md", **{f"n{n}": f"Invoice {n} went out." for n in range(30)})
    save("b.md", pet="Keeps one kitten.", drink="每天喝咖啡。")
    with Wiki(vault) as wiki:
        assert near(wiki, "Has no cat")[0] == "pet"
        assert near(wiki, "Never drinks espresso")[0] == "drink"


def test_a_damaged_model_leaves_the_words(model, vault, save):
    save("a.md", a="The kiln is hot.")
    (model / "tokenizer.json").write_text("{", encoding="utf-8")
    with Wiki(vault) as wiki:
        assert near(wiki, "The kiln is cold.") == ["a"]
        assert "words only" in wiki._ctx.warnings[-1]


def test_only_live_claims_as_they_are_now_take_part(wiki, save):
    file = save("a.md", a="The kiln is hot.", b="The kiln is new.", c="The kiln is red.")
    assert pairs(wiki) == {frozenset("ab"), frozenset("ac"), frozenset("bc")}
    save("a.md", a={"claim": "The kiln is hot.", "status": "stale"}, b="The kiln is old.", d="A kiln.")
    assert pairs(wiki) == {frozenset("bd")}
    assert near(wiki, "old")[0] == "b"
    file.unlink()
    assert near(wiki, "The kiln") == []


def test_hidden_claims_are_not_found_and_crowd_out_nothing(vault, write, save):
    write(".openclaw-wiki/local/config.yaml", "agents: {hiddenFolders: [private]}\n")
    save("private/a.md", **{f"h{n}": "The safe is behind the painting." for n in range(20)})
    save("b.md", open="The safe was sold.")
    with Wiki(vault, as_agent=True) as wiki:
        assert near(wiki, "The safe is behind the painting.") == ["open"]


def test_near_identical_claims_give_few_pairs_and_twins_still_meet(wiki, save):
    for page in range(4):
        hosts = range(page * 200, page * 200 + 200)
        save(f"p{page}.md", **{f"h{n}": f"Host {n} listens on port 80." for n in hosts})
    save("z.md", twin="Host 123 listens on port 81.")
    found = pairs(wiki)
    assert len(found) <= 801 * 8
    assert frozenset(("twin", "h123")) in found


def test_a_damaged_or_deleted_store_is_built_again(wiki, vault, save):
    save("a.md", a="The kiln is hot.")
    assert near(wiki, "kiln") == ["a"]
    (file,) = (vault / ".openclaw-wiki/cache").glob("neighbours-*.sqlite")
    file.write_bytes(b"broken" * 1000)
    assert near(wiki, "hot") == ["a"]
    if os.name == "nt":  # which deletes no open file
        wiki.close()
    file.unlink()
    assert near(wiki, "the kiln") == ["a"]


def test_a_write_does_not_wait_for_a_large_backlog(wiki, save, monkeypatch):
    monkeypatch.setattr(neighbours, "SECONDS_TO_FILE", -1)
    monkeypatch.setattr("obsidian_bridge.conflicts.neighbour_store._BATCH", 1)
    for name in "abz":
        save(f"{name}.md", **{name: "The kiln is hot."})
    assert near(wiki, "kiln", "z.md") == ["z"]
    assert "Only a part" in wiki._ctx.warnings[-1]
    assert len(pairs(wiki)) == 3
