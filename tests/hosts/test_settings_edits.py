"""`connect --write` where no host is installed. `check_hosts.py` runs the real ones."""

import json
import os
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from obsidian_bridge import Wiki, WikiError
from obsidian_bridge.hosts.json_text import with_value, without_comments, without_value
from obsidian_bridge.hosts.known import known_hosts
from obsidian_bridge.session.shells import command_line

HOSTS = ("openclaw", "claude-code", "claude-desktop", "cursor", "codex", "gemini")
OWN_HOOK = {"hooks": [{"type": "command", "command": "obsidian-bridge --vault ~/wiki sync"}]}
THEIRS = {"名": "é", "mcpServers": {"other": {"command": "x"}}, "hooks": {"SessionStart": [OWN_HOOK]}}


def files(home):
    return {file: file.read_bytes() for file in home.rglob("*") if file.is_file()}


def save(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text.encode())
    return file


def findings(wiki):
    return [(check.level, check.message) for check in wiki.doctor().checks if check.name == "hosts"]


@pytest.mark.parametrize("name", HOSTS)
@pytest.mark.parametrize("saved", ["not yet", "plain", "on Windows"])
def test_write_is_repeatable_and_remove_restores_every_byte(wiki, home, name, saved):
    host = known_hosts(home)[name]
    for place in filter(None, (host, host.hooks)) if saved != "not yet" else ():
        text = json.dumps(THEIRS, indent="\t", ensure_ascii=False) + "\n"
        if place.syntax == "toml":
            text = '# mine\nmodel = "x"  # too\n\n[mcp_servers.other]\ncommand = "x"\n'
        elif place.syntax != "json":
            text = "// mine\n" + text.replace('"x"', '"x" // "}').replace("\t}\n}", "\t} /* , */\n}")
        save(place.file, "\ufeff" + text.replace("\n", "\r\n") if saved == "on Windows" else text)
    before = files(home)

    assert wiki.connect(name, write=True, capture=bool(host.hooks)).changes
    written = files(home)
    assert host.open().get(host.entry_path)["args"][-3:] == ["--vault", str(wiki.path), "mcp"]
    assert [level for level, _ in findings(wiki)] == ["ok"]
    assert wiki.connect(name, write=True, capture=bool(host.hooks)).changes == [] and files(home) == written

    assert wiki.connect(name, remove=True).changes and files(home) == before
    assert wiki.connect(name, remove=True).changes == [] and not findings(wiki)


@pytest.mark.parametrize(
    "text", ['{"a": 1,}', "[]", '{"hooks": []}', '{"hooks": {"SessionStart": 3}}', "// a\n{}"]
)
def test_a_file_that_does_not_parse_stops_everything(cli, home, text):
    file = save(home / ".claude/settings.json", text)
    before = files(home)
    done = cli("connect", "claude-code", "--write", "--json")
    assert done.status == 1 and str(file) in done.json["error"]["message"] and files(home) == before


def test_a_second_write_updates_ours_and_keeps_what_the_user_added(wiki, home):
    wiki.connect("gemini", write=True, capture=True)
    file = home / ".gemini/settings.json"
    values = json.loads(file.read_bytes())
    values["mcpServers"]["obsidian-bridge"] |= {"trust": True, "env": {"MINE": "1"}}
    values["hooks"]["AfterAgent"][0]["hooks"] += OWN_HOOK["hooks"]
    save(file, json.dumps(values))
    wiki.connect("gemini", write=True, read_only=True)
    values = json.loads(file.read_bytes())
    entry = values["mcpServers"]["obsidian-bridge"]
    assert (entry["trust"], entry["env"]["MINE"], entry["args"][-1]) == (True, "1", "--read-only")
    assert values["hooks"]["AfterAgent"] == [OWN_HOOK]


@pytest.mark.skipif(os.name == "nt", reason="needs symlinks, modes and sh")
def test_the_written_hook_runs_and_a_linked_file_stays_linked(home, tmp_path):
    real = save(tmp_path / "dotfiles/settings.json", "{}")
    real.chmod(0o600)
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").symlink_to(real)
    with Wiki(tmp_path / "Ada's 笔记; $HOME") as wiki:
        wiki.init()
        wiki.apply(
            {"op": "create_page", "kind": "entity", "title": "Kiln"},
            {"op": "add_claim", "lookup": "Kiln", "text": "It is hot."},
        )
        wiki.connect("claude-code", write=True)
        [group] = json.loads(real.read_bytes())["hooks"]["SessionStart"]
        env = {"PATH": os.environ["PATH"], "HOME": str(home), "OBSIDIAN_BRIDGE_HOOK_SECONDS": "120"}
        line, start = group["hooks"][0]["command"], b'{"hook_event_name": "SessionStart"}'
        assert b"It is hot." in subprocess.check_output(line, shell=True, input=start, env=env)
        wiki.connect("claude-code", remove=True)
    assert (real.read_bytes(), real.stat().st_mode & 0o777) == (b"{}", 0o600)


@pytest.mark.parametrize(("name", "key"), [("claude-code", "url"), ("gemini", "httpUrl")])
def test_a_remote_server_of_our_name_is_the_users(wiki, home, name, key):
    entry = {key: "http://127.0.0.1:1/mcp", "headers": {"Authorization": "Bearer x"}}
    save(known_hosts(home)[name].file, json.dumps({"mcpServers": {"obsidian-bridge": entry}}))
    before = files(home)
    with pytest.raises(WikiError, match="remote server"):
        wiki.connect(name, write=True)
    assert wiki.connect(name, remove=True).changes == []
    assert files(home) == before and not findings(wiki)


@pytest.mark.skipif(os.name == "nt", reason="needs sh")
def test_a_hosts_refusal_is_readable(wiki, tmp_path, monkeypatch):
    """Gemini CLI's, of settings that were saved with a byte order mark."""
    said = "\x1b[31mUnexpected token '\ufeff'\x1b[0m"
    host = save(tmp_path / "gemini", f'#!/bin/sh\necho "{said}" >&2; exit 1\n')
    host.chmod(0o755)
    which = shutil.which
    monkeypatch.setattr(shutil, "which", lambda name: str(host) if name == "gemini" else which(name))
    with pytest.raises(WikiError) as refused:
        wiki.connect("gemini", write=True)
    assert refused.value.message == "`gemini mcp add` failed: Unexpected token '<byte order mark>'"


def test_doctor_names_what_broke(wiki, home):
    wiki.connect("codex", write=True)
    (home / ".codex/hooks.json").unlink()
    save(home / ".codex/skills/obsidian-bridge/SKILL.md", "old")
    file = home / ".codex/config.toml"
    save(file, file.read_text(encoding="utf-8").replace('command = "', 'command = "gone'))
    assert [level for level, _ in findings(wiki)] == ["error", "warning", "warning"]
    wiki.connect("codex", write=True)
    assert findings(wiki) == [("ok", "Codex is connected")]
    assert [file.read_bytes() for file in home.glob(".codex/skills/*/*.old")] == [b"old"]


def test_a_hosted_providers_key_is_passed_on_or_named_but_never_written(wiki, write, home, monkeypatch):
    monkeypatch.setenv("VOYAGE_API_KEY", "pa-secret")
    write(".openclaw-wiki/local/config.yaml", "embeddings: {provider: voyage}")
    results = [wiki.connect(name, write=True) for name in HOSTS]
    assert all("VOYAGE_API_KEY" in result.warnings[0] for result in results)
    assert "pa-secret" not in str([results, files(home)])
    assert b'"VOYAGE_API_KEY": "${env:VOYAGE_API_KEY}"' in (home / ".cursor/mcp.json").read_bytes()
    servers = tomllib.loads((home / ".codex/config.toml").read_text(encoding="utf-8"))["mcp_servers"]
    assert servers["obsidian-bridge"]["env_vars"] == ["VOYAGE_API_KEY"]


@pytest.mark.parametrize(
    "words", ["--write", "emacs", "codex --write --remove", "cursor --write --capture", "codex --capture"]
)
def test_wrong_usage_changes_nothing(cli, home, words):
    before = files(home)
    assert cli("connect", *words.split()).status == 2 and files(home) == before


def test_nothing_is_written_without_a_vault(tmp_path, home):
    with Wiki(tmp_path / "nowhere") as wiki, pytest.raises(WikiError, match="no vault"):
        wiki.connect("cursor", write=True)
    assert not (home / ".cursor").exists()


def test_commands_are_quoted_for_windows_shells():
    words = ["C:\\Program Files\\ob.exe", "--vault", "C:\\R&D\\Ada's\\", "--", "%TEMP%"]
    assert (
        command_line(words, "cmd")
        == '"C:\\Program Files\\ob.exe" --vault "C:\\R&D\\Ada\'s\\\\" -- ""^%"TEMP"^%""'
    )
    assert (
        command_line(words, "powershell")
        == "& 'C:\\Program Files\\ob.exe' --vault 'C:\\R&D\\Ada''s\\' '--' '%TEMP%'"
    )


def test_the_plugin_calls_what_connect_would(wiki, home):
    root = Path(__file__).parents[2]
    plugin = json.loads((root / ".claude-plugin/plugin.json").read_bytes())
    assert (
        plugin["version"]
        == tomllib.loads((root / "pyproject.toml").read_text(encoding="utf-8"))["project"]["version"]
    )
    wiki.connect("claude-code", write=True)
    written = json.loads((home / ".claude/settings.json").read_bytes())["hooks"]
    assert plugin["hooks"].keys() == written.keys()
    ours, theirs = (each["UserPromptSubmit"][0]["hooks"][0] for each in (written, plugin["hooks"]))
    assert {**ours, "server": ""} == {**theirs, "server": ""}


WORDS = st.text('a/*",:{}[]\\\n é', max_size=4)
VALUES = st.recursive(
    st.none() | st.integers() | WORDS, lambda v: st.lists(v) | st.dictionaries(WORDS, v), max_leaves=5
)


@settings(derandomize=True, deadline=None, database=None)
@given(
    st.dictionaries(WORDS, VALUES, min_size=1, max_size=4),
    VALUES,
    st.sampled_from([None, 0, 2]),
    st.sampled_from(["", " // ,}", '/* " */']),
)
def test_json_edits_agree_with_a_parser(values, added, indent, comment):
    text = json.dumps(values, indent=indent).replace("\n", f"{comment}\n")
    edited = with_value(text, ["new", "list", 0], added)
    assert json.loads(without_comments(edited)) == {**values, "new": {"list": [added]}}
    assert without_value(edited, ["new"]) == text
    for key in values:
        left = json.loads(without_comments(without_value(text, [key])))
        assert left == {other: value for other, value in values.items() if other != key}
