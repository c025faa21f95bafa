import subprocess
import sys

from obsidian_bridge.cli.main import run


def test_json_is_one_object_with_camel_case_keys_and_warnings(cli, kiln):
    page = cli("get", "Kiln", "--json").json
    assert {
        "id",
        "path",
        "title",
        "kind",
        "content",
        "revision",
        "claims",
        "backlinks",
        "warnings",
    } <= page.keys()
    assert {
        "id",
        "pageId",
        "pagePath",
        "text",
        "status",
        "confidence",
        "sources",
        "updated",
        "freshness",
    } <= (page["claims"][0].keys())
    assert {"committed", "pulled", "pushed", "conflicts"} <= cli("--json", "sync").json.keys()


def test_a_failure_exits_1_and_wrong_usage_2(cli):
    missing, wrong = cli("get", "nothing", "--json"), cli("get", "--colour", "--json")
    assert (missing.status, missing.json["error"]["code"]) == (1, "not-found")
    assert (wrong.status, wrong.json["error"]["code"]) == (2, "usage")


def test_an_error_is_one_line_with_a_next_step(capsys):
    assert run(["status"]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "There is no vault" in line and "obsidian-bridge init" in line


def test_a_note_cannot_drive_the_terminal(cli, write):
    write("a.md", "\x1b]0;title\x07[bold]text[/bold] :smile:")
    out = cli("get", "a").out
    assert "\x1b" not in out and "[bold]text[/bold] :smile:" in out


def test_people_get_readable_output(cli, kiln):
    assert "2 (2 active)" in cli("status").out
    assert "active · 80%" in cli("get", "Kiln").out
    assert "Committed" in cli("apply", "claim", "Kiln", "It burns oak.").out
    assert "3 claims" in cli("compile").out


def test_doctor_names_a_fault_and_mends_it(cli, vault):
    (vault / ".openclaw-wiki/config.yaml").unlink()
    sick = cli("doctor")
    assert sick.status == 1 and "doctor --fix" in sick.out
    assert cli("doctor", "--fix").status == 0


def test_a_keyword_search_loads_nothing_heavy(vault, kiln):
    script = "import sys; from obsidian_bridge.cli.main import run; run(sys.argv[1:]); print(*sys.modules)"
    command = [sys.executable, "-c", script, "--vault", vault, "search", "kiln", "--json"]
    for _ in range(2):  # the first may still have to catch up
        loaded = (
            subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
            .stdout.splitlines()[-1]
            .split()
        )
    assert {"git", "rich", "httpx", "mcp", "markdown_it", "model2vec", "jinja2"}.isdisjoint(loaded)


def test_an_idle_sync_loads_nothing_heavy(vault, kiln, wiki):
    wiki.sync()
    script = "import sys; from obsidian_bridge.cli.main import run; run(sys.argv[1:]); print(*sys.modules)"
    command = [sys.executable, "-c", script, "--vault", vault, "sync", "--json"]
    reply, loaded = subprocess.run(
        command, capture_output=True, encoding="utf-8", check=True
    ).stdout.splitlines()
    assert '"committed": false' in reply
    assert {"typer", "pydantic", "numpy", "rich", "obsidian_bridge.pages.parse"}.isdisjoint(loaded.split())


def test_status_and_doctor_say_that_search_without_a_model_is_by_keyword(cli):
    assert "by keyword only" in cli("status").out and "by keyword only" in cli("doctor").out
