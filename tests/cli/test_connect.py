"""`connect`, and the examples of docs/python-api.md."""

import json
import re
import shlex
from pathlib import Path

from obsidian_bridge import Wiki
from obsidian_bridge.cli.main import run
from obsidian_bridge.pages.parse import parse_page

API_PAGE = (Path(__file__).parents[2] / "docs/python-api.md").read_text(encoding="utf-8")


def test_every_client_gets_the_same_command(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("shellingham.detect_shell", lambda: ("bash", "bash"))  # on Windows too
    vault = tmp_path / "Ada's 笔记; $HOME"
    assert run(["--vault", str(vault), "connect", "--read-only", "--json"]) == 0
    reply = json.loads(capsys.readouterr().out)
    texts = {client["client"]: client["text"] for client in reply["clients"]}
    arguments = reply["args"]
    assert arguments[-4:] == ["--vault", str(vault), "mcp", "--read-only"]
    assert Path(reply["command"]).is_file() and "no vault" in reply["warnings"][0]

    words = shlex.split(texts["openclaw"].splitlines()[0])
    assert [word.removeprefix("--arg=") for word in words if word.startswith("--arg=")] == arguments
    words = shlex.split(texts["claude-code"])
    assert words[words.index("--") + 1 :] == [reply["command"], *arguments]
    for client in ("claude-desktop", "cursor"):
        assert json.loads(texts[client])["mcpServers"]["obsidian-bridge"]["args"] == arguments


def test_the_skill_is_printed_as_a_file(cli):
    fields = parse_page("SKILL.md", cli("connect", "--skill").out.encode()).fields
    assert fields["name"] == "obsidian-bridge" and fields["description"]


def test_the_python_examples_run(capsys):
    """In order. A `print` gives what its comment says."""
    code = "\n".join(re.findall(r"```python\n(.*?)```", API_PAGE, re.DOTALL))
    exec(compile(code, "python-api.md", "exec"), {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"print\(.*\)  # (.*)", code)


def test_every_method_is_documented():
    public = {name for name in vars(Wiki) if not name.startswith("_")}
    assert public - set(re.findall(r"`(\w+)[(`]", API_PAGE)) == set()
