"""Bridge mode."""

import json
import shutil

import pytest

from obsidian_bridge import Wiki
from tests.agent_fixtures import DREAM_BLOCK, save

NOTE = "memory/2026-04-01.md"


@pytest.fixture
def bridged(workspace, wiki):
    wiki.init(mode="bridge")
    return wiki


def mirrors(result):
    """The pages that were written, by their file in the workspace."""
    return {page.origin.partition("/")[2]: page.path for page in result.pages}


def append(file, text):
    file.write_bytes(file.read_bytes() + text.encode())


def copy_of(folder, to):
    shutil.copytree(folder, to, copy_function=shutil.copyfile)
    for each in (to, *to.rglob("*")):
        each.chmod(0o755)
    return to


def test_sync_mirrors_and_then_only_what_changed(bridged, workspace, vault, git):
    assert bridged.sync().committed
    assert bridged.status().bridge.pages == 3
    head = git("rev-parse", "HEAD")
    append(workspace / NOTE, DREAM_BLOCK)
    assert not bridged.sync().committed and git("rev-parse", "HEAD") == head

    append(workspace / NOTE, "\n- The wheel wobbles.\n")
    result = bridged.bridge_import()
    assert (list(mirrors(result)), result.unchanged) == ([NOTE], 2)
    text = (vault / mirrors(result)[NOTE]).read_text(encoding="utf-8")
    assert "The wheel wobbles." in text and "echo" not in text and "Light Sleep" not in text
    assert str(workspace.parent) not in git("log", "-p")
    assert git("status", "--porcelain") == ""


def test_a_mirror_is_citable_and_keeps_what_the_person_added(bridged, workspace, vault):
    page = mirrors(bridged.bridge_import())[NOTE]
    claim = {"text": "The glaze order ships in May.", "source": page, "quote": "ships in May"}
    bridged.apply({"op": "create_page", "kind": "entity", "title": "Glaze", "claims": [claim]})
    assert not [issue for issue in bridged.lint().issues if issue.path == "entities/glaze.md"]

    file = vault / page
    file.write_text(
        file.read_text(encoding="utf-8").replace("in May.\n", "in May.\nMy own remark.\n"), encoding="utf-8"
    )
    append(workspace / NOTE, "- More.\n")
    bridged.bridge_import()
    assert "My own remark." in file.read_text(encoding="utf-8") and "- More." in file.read_text(
        encoding="utf-8"
    )


def test_a_mirror_that_the_person_renamed_is_still_followed(bridged, workspace, vault):
    (vault / mirrors(bridged.bridge_import())[NOTE]).rename(vault / "sources/april.md")
    assert not bridged.bridge_import().changed
    append(workspace / NOTE, "- More.\n")
    assert mirrors(bridged.bridge_import()) == {NOTE: "sources/april.md"}


def test_what_is_never_mirrored(bridged, workspace, git):
    token = "ghp_" + "aB3dE5gH7jK9" * 3
    files = {
        "memory/.dreams/session-corpus/2026-04-01.txt": "User: quokka",
        "memory/session-corpus/2026-04-01.md": "User: quokka",
        "memory/main.sqlite": "quokka",
        "USER.md": "quokka",
        "memory/key.md": f"The token is {token}.",
        "memory/keyed.md": f"---\nkey: {token}\n---\nText.",
        "memory/latin.md": b"caf\xe9",
    }
    save(workspace, files)
    result = bridged.bridge_import()
    assert set(mirrors(result)) == {"MEMORY.md", "DREAMS.md", NOTE, "memory/key.md", "memory/keyed.md"}
    assert [skipped.origin for skipped in result.skipped] == ["memory/latin.md"]
    assert "quokka" not in git("log", "-p") and token not in git("log", "-p")


@pytest.mark.parametrize(
    ("switch", "left"),
    [
        ("indexMemoryRoot", {"DREAMS.md", NOTE}),
        ("indexDailyNotes", {"DREAMS.md", "MEMORY.md"}),
        ("indexDreamReports", {"MEMORY.md", NOTE}),
        ("enabled", set()),
    ],
)
def test_openclaws_switches(bridged, write, switch, left):
    write(".openclaw-wiki/local/config.yaml", f"vaultMode: bridge\nbridge: {{{switch}: false}}\n")
    assert set(mirrors(bridged.bridge_import())) == left


def test_the_event_log_becomes_a_readable_list(bridged, workspace, vault):
    events = [
        {"type": "memory.recall.recorded", "timestamp": "2026-04-01T10:00+02:00", "query": "[[a]] `b`\n# c"},
        {"type": "memory.promotion.applied", "memoryPath": "/home/someone/workspace/MEMORY.md"},
    ]
    log = "memory/events/0a/memory-host-events.jsonl"
    save(workspace, {log: "\ufeff" + "\r\n".join(map(json.dumps, events)) + '\n[1]\n{"type": "cut'})
    text = (vault / mirrors(bridged.bridge_import())[log]).read_text(encoding="utf-8")
    assert "- 2026-04-01 08:00:00 **recall recorded**: query `[[a]] 'b' # c`\n" in text
    assert "memoryPath `MEMORY.md`\n" in text and "cut" not in text


def test_a_renamed_folder_deletes_nothing_and_pruning_lists_its_pages(bridged, workspace, vault, cli):
    save(workspace, {f"memory/old/{name}.md": f"About {name}." for name in ("a", "b", "cited")})
    pages = {name[11:-3]: path for name, path in mirrors(bridged.bridge_import()).items() if "old" in name}
    bridged.apply({"op": "create_page", "kind": "entity", "title": "X", "sourceIds": [pages["cited"]]})
    (workspace / "memory/old").rename(workspace / "elsewhere")

    assert bridged.bridge_import().unreachable == sorted(pages.values())
    assert "unreachable" in cli("status").err and bridged.status().bridge.unreachable == 3
    assert [check.level for check in bridged.doctor().checks if check.name == "bridge"] == ["warning"]
    assert pages["a"] in cli("bridge", "import", "--prune", "--dry-run").out
    assert all((vault / path).exists() for path in pages.values())
    assert sorted(bridged.bridge_import(prune=True).pruned) == [pages["a"], pages["b"]]
    assert [name for name, path in pages.items() if (vault / path).exists()] == ["cited"]


def test_a_missing_workspace_deletes_nothing_and_a_moved_one_keeps_its_pages(
    bridged, workspace, vault, cli, monkeypatch
):
    bridged.bridge_import()
    moved = workspace.rename(workspace.with_name("moved"))
    result = bridged.bridge_import(prune=True)
    assert not result.changed and "unreachable" in result.warnings[0]
    assert "(unreachable)" in " ".join(cli("status").out.split()) and cli("doctor").status == 1

    monkeypatch.setenv("OBSIDIAN_BRIDGE_WORKSPACE", str(moved))
    with Wiki(vault) as again:
        result = again.bridge_import()
    assert (result.changed, result.unchanged) == (False, 3)


def test_two_devices_pages_never_collide(bridged, vault, tmp_path, git, monkeypatch):
    first = mirrors(bridged.bridge_import())
    git("clone", "-q", vault, tmp_path / "second")
    monkeypatch.setattr("platform.node", lambda: "another-laptop")  # whose workspace has the very same path
    with Wiki(tmp_path / "second") as second:
        assert second.status().vault_mode == "isolated"
        second.init(mode="bridge")
        assert set(mirrors(second.bridge_import()).values()).isdisjoint(first.values())
        assert second.status().page_counts["source"] == 6


def test_a_vault_inside_the_workspace_is_not_mirrored_into_itself(workspace):
    with Wiki(workspace / "memory/wiki") as wiki:
        wiki.init(mode="bridge")
        assert [wiki.sync().committed for _ in range(3)] == [True, False, False]
        assert wiki.status().pages == 3


def test_openclaws_workspace(shared, bridged, workspace, git):
    shutil.rmtree(workspace)
    copy_of(shared / "data/openclaw-workspace", workspace)
    assert len(bridged.bridge_import().pages) == 9
    head = git("rev-parse", "HEAD")
    assert not bridged.bridge_import().changed and git("rev-parse", "HEAD") == head
    assert "openclaw:dreaming" not in git("log", "-p") and "/home/user" not in git("log", "-p")
    assert bridged.lint().counts.errors == 0
    assert bridged.search("compaction nightly").results[0].path.startswith("sources/bridge-")


def test_openclaws_own_bridge_pages_are_adopted(shared, tmp_path, monkeypatch):
    vault = copy_of(shared / "data/openclaw-vault", tmp_path / "theirs")
    workspace = copy_of(shared / "data/openclaw-workspace", tmp_path / "ws")
    monkeypatch.setenv("OBSIDIAN_BRIDGE_WORKSPACE", str(workspace))
    theirs = sorted(vault.glob("sources/bridge-*"))
    marker = "<!-- openclaw:human:end -->"
    theirs[0].write_text(
        theirs[0].read_text(encoding="utf-8").replace(marker, f"My remark.\n{marker}"), encoding="utf-8"
    )
    with Wiki(vault) as wiki:
        wiki.init(mode="bridge")
        pages = wiki.bridge_import().pages
        assert [page.title[-6:] for page in pages if page.status == "created"] == ["DREAMS"]
        assert len(pages) == len(theirs) + 1 and not wiki.bridge_import().changed
    assert "My remark." in theirs[0].read_text(encoding="utf-8")
    assert not [page for page in theirs if "/home/user" in page.read_text(encoding="utf-8")]
