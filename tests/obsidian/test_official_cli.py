import json
import os
import signal
import sys
from urllib.parse import unquote

import pytest

from obsidian_bridge import Wiki, ops
from obsidian_bridge.errors import WikiError
from obsidian_bridge.obsidian import official_cli

PAGE = "entities/温度 & heat.md"
CHECK = ["obsidian-cli", "vault=Lab Notes", "vault", "info=path"]


@pytest.fixture
def vault(vault):
    (vault / "entities").mkdir(exist_ok=True)
    (vault / PAGE).write_text("# Heat\n", "utf-8")
    return vault.rename(vault.with_name("Lab Notes"))


@pytest.fixture
def app(fake_obsidian, vault):
    return fake_obsidian(vault)


@pytest.fixture
def configure(write):
    return lambda **values: write(".openclaw-wiki/local/config.yaml", json.dumps({"obsidian": values}))


def register(home, settings):
    folder = home / {"darwin": "Library/Application Support", "win32": "AppData/Roaming"}.get(
        sys.platform, ".config"
    )
    folder /= "obsidian"
    folder.mkdir(parents=True)
    (folder / "obsidian.json").write_text(settings, encoding="utf-8")


def test_the_vault_comes_first_and_its_path_is_checked(cli, app):
    assert cli("obsidian", "open", "Heat", "--json").json == {"path": PAGE, "warnings": []}
    assert app.calls == [CHECK, ["obsidian-cli", "vault=Lab Notes", "open", f"path={PAGE}"]]


@pytest.mark.parametrize(
    ("typed", "sent", "output"),
    [
        (["search", "a b; $(x) --y"], ["search", "query=a b; $(x) --y"], "entities/温度.md"),
        (["command", "graph:open"], ["command", "id=graph:open"], "Executed: graph:open"),
        (["daily"], ["daily"], "Opened: 2026-04-01.md"),
        (["tasks", "todo"], ["tasks", "todo"], "- [ ] Fire the kiln"),
        (["run", "search", "query=a", "limit=1"], ["search", "query=a", "limit=1"], "entities/温度.md"),
        (["delete", "path=a.md"], ["delete", "path=a.md"], "Moved to trash."),
    ],
)
def test_commands_are_passed_on(cli, app, typed, sent, output):
    assert cli("obsidian", *typed).out == f"{output}\n"
    assert app.calls[-1] == ["obsidian-cli", "vault=Lab Notes", *sent]


@pytest.mark.parametrize("state", [{}, {"old_installer": True}, {"newline": "\r\n"}, {"starting_for": 2}])
def test_json_answers_are_parsed(cli, app, state):
    app.set(**state)
    assert cli("obsidian", "backlinks", "format=json", "--json").json["data"] == [
        {"file": "a.md", "count": "4"}
    ]
    assert cli("obsidian", "unresolved", "format=json", "--json").json["data"] == []


@pytest.mark.parametrize(
    ("state", "command", "code"),
    [
        ({"unreachable": True}, ["daily"], "obsidian-not-running"),
        ({"switched_off": True}, ["daily"], "obsidian-cli-off"),
        ({"vaults": {}}, ["daily"], "obsidian-vault-unknown"),
        ({"vaults": {}, "falls_through": True}, ["daily"], "obsidian-wrong-vault"),
        ({"aborts": True}, ["daily"], "obsidian-crashed"),
        ({}, ["read", "path=x.md"], "obsidian-error"),
        ({}, ["no-such-command"], "obsidian-error"),
        ({"old_installer": True}, ["no-such-command"], "obsidian-error"),
    ],
)
def test_failures_are_errors_whatever_the_exit_code(wiki, app, state, command, code):
    app.set(**state)
    with pytest.raises(WikiError) as raised:
        wiki.obsidian_run(command)
    assert raised.value.code == code
    assert len(app.calls) == (2 if code == "obsidian-error" else 1)


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["vault=Other", "tasks"],
        ["tasks", "vault=Other"],
        ["tasks", "--todo"],
        ["delete"],
        ["publish:add"],
        ["delete", "changed"],
        ["delete", 'path=""'],
        ["task", "line=3", "toggle"],
        ["template:insert", "name=Day", "path=a.md"],
        ["base:create", "name=New"],
        ["search", "query=" + "x" * 20000],
        ["search", "query=\x00"],
    ],
)
def test_unsafe_calls_never_reach_the_app(wiki, app, arguments):
    with pytest.raises(WikiError):
        wiki.obsidian_run(arguments)
    assert app.calls == []


@pytest.mark.parametrize("arguments", [["ref=a.md:3", "done"], ["daily", "line=3", "toggle"], ["line=3"]])
def test_a_task_that_is_named_or_only_read_is_passed_on(cli, app, arguments):
    cli("obsidian", "task", *arguments)
    assert app.calls[-1][2:] == ["task", *arguments]


def test_agents_may_not_drive_the_app(vault, app):
    with Wiki(vault, as_agent=True) as agent, pytest.raises(WikiError, match="Agents may not"):
        agent.obsidian_run(["tasks"])


def test_an_app_launched_by_the_cli_is_not_waited_for(wiki, app):
    app.set(launches_app=True)
    assert wiki.obsidian_run(["tasks"]).output
    os.kill(
        int((app.folder / "app.pid").read_text(encoding="utf-8")), signal.SIGTERM
    )  # raises unless it is still running


def test_the_id_is_preferred_to_the_configured_name(wiki, app, vault, home, configure):
    configure(vaultName="wiki")
    app.set(vaults={"wiki": str(vault), "0123456789abcdef": str(vault)})
    wiki.obsidian_run(["daily"])
    register(
        home, json.dumps({"vaults": {"f": {"path": str(home)}, "0123456789abcdef": {"path": str(vault)}}})
    )
    wiki.obsidian_run(["daily"])
    assert [call[1] for call in app.calls[1::2]] == ["vault=wiki", "vault=0123456789abcdef"]


@pytest.mark.parametrize(
    ("settings", "switch"), [('{"cli": true}', True), ('{"vaults": 3}', False), ("{", None)]
)
def test_status_never_runs_the_cli(cli, app, home, settings, switch):
    register(home, settings)
    for status in cli("obsidian", "status", "--json").json, cli("status", "--json").json["obsidianCli"]:
        assert (status["available"], status["cliSwitchedOn"], status["pluginInstalled"]) == (
            True,
            switch,
            True,
        )
    assert "not yet opened" in cli("obsidian", "status").out
    assert app.calls == []


def test_opening_falls_back_to_a_uri(wiki, app, vault):
    app.set(switched_off=True)
    result = wiki.obsidian_open(PAGE)
    assert app.calls[-1][1:] == [result.uri]
    encoded = result.uri.removeprefix("obsidian://open?path=")
    assert unquote(encoded) == str(vault / PAGE) and not set(encoded) & set("/ &+")
    assert "not enabled" in result.warnings[0]


def test_the_switches_are_honoured(cli, app, configure):
    configure(enabled=False)
    assert cli("obsidian", "open", "Heat", "--json").json["error"]["code"] == "obsidian-disabled"
    configure(command="/nowhere/obsidian")
    assert cli("obsidian", "daily", "--json").json["error"]["code"] == "obsidian-cli-missing"
    configure(useOfficialCli=False)
    assert cli("obsidian", "daily", "--json").json["error"]["code"] == "obsidian-cli-disabled"
    assert app.calls == []
    assert cli("obsidian", "open", "_views/sources.base", "--json").json["uri"].endswith("sources.base")
    assert len(app.calls) == 1


def test_a_write_opens_its_page_only_when_asked(wiki, app, configure):
    wiki.apply(ops.AddClaim("Heat", "It is hot"))
    assert app.calls == []
    configure(openAfterWrite=True)
    wiki.apply(ops.AddClaim("Heat", "It is measured in kelvins"))
    assert app.calls == [CHECK, ["obsidian-cli", "vault=Lab Notes", "open", f"path={PAGE}"]]


@pytest.mark.parametrize("handles_uris", [True, False])
@pytest.mark.parametrize("fault", ["hangs", "aborts"])
def test_no_write_depends_on_the_app(wiki, app, configure, git, monkeypatch, fault, handles_uris):
    monkeypatch.setattr(official_cli, "TIMEOUT_SECONDS", 0.3)
    configure(openAfterWrite=True)
    app.set(**{fault: True}, handles_uris=handles_uris)
    result = wiki.apply(ops.AddClaim("Heat", "It is hot"))
    assert result.commit == git("rev-parse", "HEAD")
    assert any("Obsidian" in warning for warning in result.warnings)
