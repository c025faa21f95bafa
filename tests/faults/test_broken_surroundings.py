"""A full disk, a read-only vault, no Git, and damaged caches. A failing hook is in tests/git."""

import os
import shutil
import subprocess
import sys

import pytest

from obsidian_bridge import Wiki, ops
from obsidian_bridge.vault import atomic
from tests.deleting import release_models
from tests.kiln import PATH, claims


class Disk:
    """A small disk with a copy of the vault, mounted where only the programs that we start can see it."""

    def __init__(self, holder, folder):
        self.through = ["nsenter", "-t", holder.pid, "--user", "--mount", "--preserve-credentials"]
        self.vault = folder / "vault"

    def shell(self, script, check=True):
        line = [*map(str, self.through), "sh", "-c", f'cd "$0" && {script}', self.vault]
        return subprocess.run(line, capture_output=True, encoding="utf-8", check=check).stdout


@pytest.fixture
def disk(kiln, vault, tmp_path):
    folder = tmp_path / "disk"
    folder.mkdir()
    if not (shutil.which("unshare") and shutil.which("nsenter")):
        pytest.skip("needs Linux's unshare and nsenter")
    script = 'mount -t tmpfs -o size=16m none "$0" && cp -a "$1" "$0/vault" && echo && read line'
    line = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, folder, vault]
    with subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("user namespaces are not allowed here")
        yield Disk(holder, folder)


@pytest.mark.parametrize("free_blocks", range(0, 120, 2) if os.environ.get("LONG_RUN") else [0, 3, 8, 14, 24])
def test_on_a_full_disk_a_change_lands_whole_or_not_at_all(disk, command, free_blocks):
    def run(*arguments):
        return command(*arguments, through=disk.through, on=disk.vault)

    run("sync")
    before = disk.shell(f"cat {PATH}")
    disk.shell(f"head -c 16M /dev/zero > ../filler; truncate -s -{free_blocks * 4096} ../filler")
    reply = run("apply", "claim", "Kiln", "It is blue.")
    if "error" in reply:
        assert any(word in str(reply["error"]) for word in ("room", "space")), reply
        assert disk.shell(f"cat {PATH}") == before

    disk.shell("rm ../filler")
    assert "error" not in run("sync")
    assert ("It is blue." in disk.shell(f"git show HEAD:{PATH}")) == ("error" not in reply)
    assert len(run("search", "blue")["results"]) == ("error" not in reply)
    assert disk.shell("git fsck --strict --no-dangling && git status --porcelain") == ""


def test_a_read_only_vault_can_be_read_and_says_why_it_cannot_be_written(disk, command):
    def run(*arguments):
        return command(*arguments, through=disk.through, on=disk.vault)

    disk.shell("mount -o remount,ro ..")
    assert run("search", "brick")["results"][0]["path"] == PATH
    assert len(run("get", "Kiln")["claims"]) == 2
    for reading in ("status", "lint", "history"):
        assert "error" not in run(reading)
    for writing in (["apply", "claim", "Kiln", "It is blue."], ["sync"]):
        assert "Read-only" in run(*writing)["error"]["message"]


def test_without_git_reads_work_and_writes_are_refused(kiln, command, home):
    env, before = {**os.environ, "PATH": str(home)}, kiln.read_bytes()
    assert command("search", "brick", env=env)["results"]
    assert command("get", "Kiln", env=env)["claims"]
    assert "error" not in command("status", env=env)
    assert "Install Git" in str(command("doctor", env=env))
    for needs_git in (["apply", "claim", "Kiln", "It is blue."], ["sync"], ["history"]):
        assert command(*needs_git, env=env)["error"]["code"] == "git-missing"
    assert kiln.read_bytes() == before


DAMAGE = {
    "deleted": lambda file: file.unlink(),
    "emptied": lambda file: os.truncate(file, 0),
    "halved": lambda file: os.truncate(file, file.stat().st_size // 2),
}


def answers(vault):
    with Wiki(vault) as wiki:
        found = [[hit.path for hit in wiki.search(query).results] for query in ("brick", "furnace")]
        wiki.compile()
        lines = (vault / ".openclaw-wiki/cache/claims.jsonl").read_bytes()
        return found, claims(wiki), wiki.lint().issues, wiki.history("Kiln").events, lines


@pytest.mark.parametrize("damage", DAMAGE)
def test_any_cache_file_may_be_damaged(model, kiln, wiki, vault, tmp_path, damage):
    wiki.close()
    expected, cache = answers(vault), vault / ".openclaw-wiki/cache"
    assert PATH in expected[0][1]
    whole = shutil.copytree(cache, tmp_path / "whole")
    for file in sorted(file for file in whole.rglob("*") if file.is_file()):
        shutil.rmtree(cache)
        shutil.copytree(whole, cache)
        DAMAGE[damage](cache / file.relative_to(whole))
        assert answers(vault) == expected, file.name


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("name", ["model.safetensors", "tokenizer.json"])
def test_with_a_damaged_model_search_goes_on_and_says_so(model, kiln, command, name, damage):
    release_models()
    DAMAGE[damage](model / name)
    reply = command("search", "brick")
    assert reply["results"][0]["path"] == PATH
    assert "keyword" in " ".join(reply["warnings"])
    assert command("apply", "claim", "Kiln", "It is blue.")["commit"]


@pytest.mark.skipif(sys.platform == "win32", reason="an open file cannot be replaced there")
def test_an_editor_that_saves_at_the_last_instant_loses_nothing(kiln, wiki, monkeypatch):
    read, saves = atomic.read_if_present, ["\nTyped just now.\n"]

    def read_then_save(file):
        data = read(file)
        if file == kiln and saves:
            with kiln.open("a") as editor:
                editor.write(saves.pop())
        return data

    monkeypatch.setattr(atomic, "read_if_present", read_then_save)
    wiki.apply(ops.AddClaim("Kiln", "It is blue."))
    assert not saves
    assert "Typed just now." in kiln.read_text(encoding="utf-8") and "It is blue." in kiln.read_text(
        encoding="utf-8"
    )
