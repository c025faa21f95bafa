"""The plugin, under Node, against a fake of the app and the real command."""

import json
import os
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from obsidian_bridge import Wiki, ops

HERE = Path(__file__).parent
SAVED = ".obsidian/plugins/obsidian-bridge/data.json"

pytestmark = pytest.mark.skipif(
    not (shutil.which("node") and (HERE / "node_modules/obsidian").is_dir()),
    reason="needs Node and `npm ci --prefix tests/obsidian`",
)


def node(*arguments, **options):
    command = [shutil.which("node"), *arguments]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def person(vault):
    """Acts in the app, which has no PATH to speak of, and returns what was then on the screen."""
    env = os.environ | {"PATH": "", "OBSIDIAN_BRIDGE_ACTOR": "an-agent"}
    return lambda *steps: json.loads(node(HERE / "fake_app.js", vault, json.dumps(steps), env=env))


@pytest.fixture
def kiln(wiki, write):
    write("entities/kiln.md", "# Kiln\n")
    return wiki.apply(
        ops.AddClaim("Kiln", "The kiln reaches 1200 度", confidence=0.9), actor="potter", reason="Read"
    )


def test_it_type_checks_against_the_official_definitions():
    assert node(HERE / "node_modules/typescript/bin/tsc", "--project", HERE) == ""


def test_every_command_has_its_own_hotkey(person, vault):
    hotkeys = json.loads((vault / ".obsidian/hotkeys.json").read_bytes())
    assert list(hotkeys) == [f"obsidian-bridge:{name}" for name in person()["commands"]]
    assert len(set(map(str, hotkeys.values()))) == len(hotkeys)


def test_sync_saves_the_editor_first_and_history_shows_the_edit(person, kiln, wiki):
    edit = ["[status:: active]", "[status:: contested]"]
    seen = person({"open": "entities/kiln.md"}, {"edit": edit}, {"click": 2}, {"command": "history"})
    assert wiki.get("Kiln").claims[0].status == "contested"
    assert seen["notices"][0] == "A sync is already running."
    assert seen["notices"][1].startswith("Synced: committed.")
    assert seen["status"][-1].startswith("Wiki: synced ") and seen["status"][-1].endswith("ago · 1 dispute")
    title, newest, before, after, *older = seen["modal"]
    assert title == "History of kiln" and newest.endswith("Vault Owner · claim changed")
    assert before.endswith("(active, confidence 0.9)") and after.endswith("(contested, confidence 0.9)")
    assert "Read" in older and older[-2].endswith("page created")


def test_a_failed_push_shows_in_the_status_bar(person, wiki, git, tmp_path):
    git("init", "--bare", tmp_path / "remote")
    git("remote", "add", "origin", tmp_path / "remote")
    git("push", "--set-upstream", "origin", "HEAD")
    git("config", "receive.maxInputSize", "1", cwd=tmp_path / "remote")
    wiki.apply(ops.CreatePage("entity", "Kiln"))
    seen = person({"command": "sync"})
    assert seen["status"][-1].endswith("last sync failed · 1 unpushed")
    assert "push" in seen["notices"][0] and "push" in seen["tooltip"]


def test_search_opens_the_hit_at_its_bullet(person, kiln, vault):
    seen = person({"command": "search"}, {"type": "--reaches 度"}, {"choose": 0})
    assert seen["suggestions"] == [["Kiln", "The kiln reaches 1200 度 (active, confidence 0.9)"]]
    (opened,) = seen["opened"]
    assert (vault / opened["path"]).read_text("utf-8").split("\n")[opened["line"]].startswith("- The kiln")
    assert ["keyword only" in notice for notice in seen["notices"]] == [True]


def test_one_process_serves_every_search_and_sees_edits_and_hidden_folders(person, kiln, write):
    write(".openclaw-wiki/local/config.yaml", "agents: {hiddenFolders: [Journal]}")
    write("Journal/Monday.md", "# Monday\n\nRain.\n")
    first = {"ready": True}, {"command": "search"}, {"type": "reaches"}, {"choose": 0}
    edit = {"open": "Journal/Monday.md"}, {"edit": ["Rain", "Hail\u2028storm"]}, {"save": True}
    seen = person(*first, *edit, {"command": "search"}, {"type": "hail"})
    assert [title for title, _ in seen["suggestions"]] == ["Monday"]
    (server,) = seen["servers"]
    assert server["running"]
    with suppress(psutil.NoSuchProcess):  # the app ended with no unload, as in a crash
        psutil.Process(server["pid"]).wait(60)


def test_a_dead_server_is_replaced_and_unloading_ends_it(person, kiln):
    steps = {"command": "search"}, {"type": "zebra"}, {"crash": True}, {"type": "reaches"}
    seen = person(*steps, {"unload": True}, {"ready": True})
    assert seen["suggestions"][0][0] == "Kiln" and all("keyword only" in each for each in seen["notices"])
    assert [server["running"] for server in seen["servers"]] == [False, False]


def test_a_refused_query_leaves_the_server_running(person, kiln):
    seen = person({"command": "search"}, {"type": "x" * 4001}, {"type": "reaches"})
    assert "4,000" in seen["notices"][0] and seen["suggestions"] and len(seen["servers"]) == 1


def test_a_server_that_cannot_start_names_the_cause(person, write):
    write(".openclaw-wiki/local/config.yaml", "search: [")
    (notice,) = person({"command": "search"}, {"type": "kiln"})["notices"]
    assert "config.yaml" in notice


def test_the_selection_becomes_a_claim_that_cites_the_open_note(person, kiln, wiki, write, git):
    text = '--json "40°C" & $(it) is `safe`'
    write("sources/Log book.md", "Draft")
    seen = person(
        {"open": "sources/Log book.md"},
        {"command": "add-claim"},
        {"edit": ["Draft", text]},
        {"select": text},
        {"command": "add-claim"},
        {"type": "kiln"},
        {"choose": 0},
    )
    assert seen["notices"][0].startswith("Select") and seen["notices"][1].startswith("Claim added to kiln.")
    claim = wiki.get("Kiln").to_json()["claims"][-1]
    assert (claim["text"], claim["quote"], claim["sources"]) == (text, text, ["[[Log book]]"])
    assert git("log", "-1", "--format=%an") == "Vault Owner"


def test_lint_opens_its_report_even_when_it_finds_errors(person, write, vault):
    write("bad.md", "---\ntitle: a: b\n---\n")
    seen = person({"command": "lint"})
    assert seen["notices"][0].startswith("Lint found 1 issue and 0 contradictions.")
    assert seen["opened"] == [{"path": "reports/lint.md"}]
    assert "bad" in (vault / "reports/lint.md").read_text("utf-8")


def test_the_review_opens_as_a_note_and_proposals_are_counted(person, kiln, wiki, vault):
    wiki.apply(ops.UpdateClaim(kiln.claim_id, confidence=1))
    with Wiki(vault, as_agent=True) as agent:
        (proposal,) = agent.apply(ops.RetractClaim(kiln.claim_id)).pending
    seen = person({"command": "review"})
    assert seen["opened"] == [{"path": "Review.md"}] and proposal in (vault / "Review.md").read_text("utf-8")
    assert seen["status"][-1].endswith("1 proposal")


def test_an_error_is_a_notice(person, write):
    write("bad.md", "---\ntitle: a: b\n---\nText")
    steps = {"open": "bad.md"}, {"select": "Text"}, {"command": "add-claim"}, {"type": "bad"}, {"choose": 0}
    first, second = person({"command": "history"}, *steps)["notices"]
    assert first == "Open a page first." and second.startswith("bad.md, line 2:")


@pytest.mark.parametrize("executable", ["/moved/away/obsidian-bridge", "obsidian-bridge", None])
def test_a_lost_command_names_the_mend(person, write, executable):
    write(SAVED, json.dumps({"executable": executable}))
    seen = person({"ready": True}, {"command": "sync"}, {"command": "search"}, {"type": "kiln"})
    assert seen["status"][0] == "Wiki: unavailable"
    assert ["doctor --fix" in notice for notice in seen["notices"]] == [True, True]
