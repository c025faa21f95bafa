"""The main job through real processes, with Git and the console set up as on Windows."""

import json
import os
import subprocess
import sys

import pytest

from obsidian_bridge import Wiki, ops
from obsidian_bridge.vault.lock import BusyError, locked
from tests.kiln import PATH, claims, edit
from tests.mcp_client import connect
from tests.windows.renaming import rename


def command(vault, *arguments, stdin=b""):
    line = [sys.executable, "-m", "obsidian_bridge", "--vault", str(vault), *arguments]
    env = {**os.environ, "PYTHONIOENCODING": "cp1252"}
    done = subprocess.run(line, input=stdin, capture_output=True, env=env)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode()


def python(code, *arguments):
    return subprocess.Popen([sys.executable, "-c", code, *map(str, arguments)], stdout=subprocess.PIPE)


def test_chinese_passes_through_a_western_console(tmp_path, git):
    vault = tmp_path / "R&D 知识库"
    command(vault, "init")
    note = vault / "窑炉.md"
    note.write_bytes("\ufeff# 窑炉\r\n\r\n它在院子里。\r\n".encode())
    assert json.loads(command(vault, "sync", "--json"))["committed"]
    op = {"op": "add_claim", "lookup": "窑炉", "text": "烧成温度是 1200 度。"}
    command(
        vault,
        "apply",
        "batch",
        "-",
        "--reason",
        "看了手册",
        stdin=json.dumps(op, ensure_ascii=False).encode(),
    )
    assert "窑炉.md" in command(vault, "search", "烧成温度")
    assert "看了手册" in command(vault, "history", "窑炉")
    assert b"\n" not in note.read_bytes().replace(b"\r\n", b"")
    assert git("status", "--porcelain", cwd=vault) == ""


def test_edits_merge_with_a_clone_that_has_crlf(wiki, vault, home, device, git):
    git("config", "core.autocrlf", "false")
    git("config", "--global", "core.autocrlf", "true")
    laptop = device("laptop")
    page = laptop.path / PATH
    assert b"\r\n" in page.read_bytes()
    edit(page, "to the left", "to the right")
    laptop.apply(ops.AddClaim("Kiln", "It is blue."))
    edit(vault / PATH, "the yard", "the barn")
    wiki.sync()
    assert not laptop.sync().conflicts
    wiki.sync()
    assert page.read_bytes() == (vault / PATH).read_bytes().replace(b"\n", b"\r\n")
    assert b"the barn" in page.read_bytes()
    assert claims(wiki)["c-door"].text == "The door opens to the right." and len(claims(wiki)) == 3
    assert git("status", "--porcelain", cwd=laptop.path) == ""


def test_a_server_follows_the_disk(vault, write, tmp_path):
    def found(word):
        return [hit["path"] for hit in agent("wiki_search", query=word)["results"]]

    write("shed/tools.md", "A trowel.\n")
    with connect("--vault", vault, "mcp") as agent:
        assert found("trowel") == ["shed/tools.md"]
        assert agent("wiki_apply", op="create_page", kind="entity", title="窑炉")["commit"]
        write("shed/tools.md", "A shovel.\n")
        assert (found("trowel"), found("shovel")) == ([], ["shed/tools.md"])
        rename(vault / "shed/tools.md", "Tools.md")
        assert found("shovel") == ["shed/Tools.md"]
        (vault / "shed").rename(tmp_path / "shed")
        assert found("shovel") == []
        (tmp_path / "shed").rename(vault / "barn")
        assert found("shovel") == ["barn/Tools.md"]


def test_the_lock_holds_until_its_holder_is_killed(tmp_path):
    hold = """
import pathlib, sys, time
from obsidian_bridge.vault.lock import locked
with locked(pathlib.Path(sys.argv[1])):
    print(flush=True)
    time.sleep(600)
"""
    with python(hold, tmp_path / "lock") as holder:
        try:
            assert holder.stdout.readline()
            with pytest.raises(BusyError), locked(tmp_path / "lock", timeout=0.1):
                pass
        finally:
            holder.kill()
    with locked(tmp_path / "lock", timeout=30):
        pass


def test_a_write_that_died_before_its_commit_is_finished(vault, git):
    die = """
import os, sys
from obsidian_bridge import Wiki, ops
from obsidian_bridge.changes import journal
journal.commit_paths = lambda *_, **__: os._exit(9)
Wiki(sys.argv[1]).apply(ops.CreatePage("entity", "Kiln"), actor="scribe")
"""
    with python(die, vault) as writer:
        assert writer.wait() == 9
    with Wiki(vault) as wiki:
        assert wiki.get("Kiln").path == PATH
    assert git("log", "-1", "--format=%an", "--", PATH) == "scribe"
    assert git("status", "--porcelain") == ""
