"""Searching and reading the agent's own memory."""

import shutil

import pytest

from obsidian_bridge import Wiki, WikiError
from obsidian_bridge.memory.recalls import read_recalls
from tests.agent_fixtures import DREAM_BLOCK, save
from tests.tiny_model import build_tiny_model


def found(wiki, query, corpus="memory"):
    return [(hit.corpus, hit.path) for hit in wiki.search(query, corpus=corpus).results]


def test_results_name_their_corpus(workspace, write, cli):
    write("entities/glaze.md", "The glaze is blue.")
    page, note = ("wiki", "entities/glaze.md"), ("memory", "memory/2026-04-01.md")
    for corpus, expected in (("wiki", {page}), ("memory", {note}), ("all", {page, note})):
        results = cli("search", "glaze", "--corpus", corpus, "--json").json["results"]
        assert {(hit["corpus"], hit["path"]) for hit in results} == expected
    assert "memory/2026-04-01.md" in cli("memory", "search", "检修").out


def test_only_memory_files_are_memory(workspace, wiki, tmp_path):
    save(workspace, {"memory/a/b.md": "Nested bees.", "memory/.dreams/c.md": "bees", "memory/d.txt": "bees"})
    save(tmp_path, {"outside/secret.md": "bees"})
    (workspace / "memory/link.md").symlink_to(tmp_path / "outside/secret.md")
    (workspace / "memory/linked").symlink_to(tmp_path / "outside")
    assert found(wiki, "bees") == [("memory", "memory/a/b.md")]
    assert found(wiki, "marmalade") == [("memory", "DREAMS.md")]
    outside = ("../outside/secret.md", str(tmp_path / "outside/secret.md"), "memory/linked/secret.md")
    for path in ("USER.md", "memory/../USER.md", "memory/link.md", "memory/.dreams/c.md", *outside):
        with pytest.raises(WikiError, match="has no file"):
            wiki.memory_get(path)


def test_memory_is_searched_by_meaning(workspace, vault, tmp_path, monkeypatch):
    monkeypatch.setenv("OBSIDIAN_BRIDGE_MODEL", str(build_tiny_model(tmp_path / "model")))
    save(workspace, {"memory/garage.md": "We sold the automobile."})
    with Wiki(vault) as wiki:
        assert found(wiki, "car") == [("memory", "memory/garage.md")]


@pytest.mark.parametrize("form", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_a_hits_lines_are_those_that_get_reads(workspace, wiki, form):
    save(
        workspace,
        {"memory/n.md": form("---\nmood: fine\n---\n# One\n\nClay.\n\n# Two\n\nThe wheel wobbles.\n")},
    )
    [hit] = wiki.search("wobbles", corpus="memory").results
    read = wiki.memory_get(hit.path, from_line=hit.start_line, lines=hit.end_line - hit.start_line + 1)
    assert read.text.endswith("The wheel wobbles.") and "\r" not in read.text
    assert (read.total_lines, read.truncated) == (10, False)


def test_get_takes_a_path_as_agents_write_it(workspace, wiki, cli):
    for path in ("memory.md", "./MEMORY.md", "MEMORY.md#L1-L3", str(workspace / "MEMORY.md")):
        assert wiki.memory_get(path).path == "MEMORY.md"
    assert wiki.memory_get("memory\\2026-04-01.md").path == "memory/2026-04-01.md"
    assert "memory/2026-04-01.md" in cli("memory", "get", "memory/2026-04-02.md").err
    assert (
        cli("memory", "get", "MEMORY.md", "--from", 3, "--lines", 1).out
        == "- The team deploys on Tuesdays.\n"
    )


def test_get_falls_back_to_memory_when_that_corpus_is_on(workspace, wiki, write):
    with pytest.raises(WikiError, match="No page"):
        wiki.get("MEMORY.md")
    write(".openclaw-wiki/local/config.yaml", "search: {corpus: all}\n")
    assert wiki.get("MEMORY.md").corpus == "memory"


def test_edits_show_at_once_and_dream_blocks_are_no_hits(workspace, wiki):
    assert found(wiki, "echo") == []
    save(workspace, {"memory/x.md": "The hall has an echo.", "memory/y.md": f"Clay.\n{DREAM_BLOCK}"})
    assert found(wiki, "echo") == [("memory", "memory/x.md")]
    shutil.rmtree(workspace)
    gone = wiki.search("echo", corpus="memory")
    assert not gone.results and any("unreachable" in warning for warning in gone.warnings)


def test_recalls_are_recorded_outside_git(workspace, wiki, git, vault):
    found(wiki, "glaze order")
    with next(vault.glob(".openclaw-wiki/local/recalls-*.jsonl")).open("ab") as log:
        log.write(b'\n{"at": "cut sho')
    found(wiki, "glaze", "wiki")
    found(wiki, "deploys", "all")
    recalls = [(recall.query, recall.hits[0].path) for recall in read_recalls(wiki._ctx)]
    assert recalls == [("glaze order", "memory/2026-04-01.md"), ("deploys", "MEMORY.md")]
    assert git("status", "--porcelain") == ""


def test_an_isolated_vault_reads_no_workspace_unasked(workspace, wiki, write, monkeypatch):
    write(".openclaw-wiki/config.yaml", "vaultMode: bridge\nsearch: {corpus: all}\n")  # as `git pull` might
    monkeypatch.setattr("obsidian_bridge.memory.workspace.Workspace.__init__", lambda *_: pytest.fail("read"))
    wiki.sync(), wiki.doctor(), wiki.lint(), wiki.digest()
    assert not wiki.search("glaze").results
    assert not wiki.status().bridge.enabled
    with pytest.raises(WikiError, match="not in bridge mode"):
        wiki.bridge_import()


def test_a_workspace_in_a_hidden_folder_is_hidden(vault, write, monkeypatch):
    write(".openclaw-wiki/config.yaml", "agents: {hiddenFolders: [private]}\n")
    write("private/memory/a.md", "A quokka.")
    monkeypatch.setenv("OBSIDIAN_BRIDGE_WORKSPACE", str(vault / "private"))
    with Wiki(vault, as_agent=True) as agent:
        assert found(agent, "quokka", "all") == []
        assert not agent.search("quoka", corpus="all").corrected
        with pytest.raises(WikiError, match="has no file"):
            agent.memory_get("memory/a.md")
