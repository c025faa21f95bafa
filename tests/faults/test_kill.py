"""`kill -9` at random moments. LONG_RUN=1 makes 500 kills."""

import os
import random
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from obsidian_bridge import Wiki, ops
from obsidian_bridge.pages.parse import parse_page
from tests.shell import require_shell

VAULTS, KILLS = (20, 25) if os.environ.get("LONG_RUN") else (2, 4)
NEXT_COMMANDS = [
    lambda wiki: wiki.get("Left"),
    lambda wiki: wiki.search("note"),
    lambda wiki: wiki.apply(ops.UpdateMetadata("Left", tags=[f"at-{time.time_ns()}"])),
    lambda wiki: wiki.sync(),
]


@pytest.fixture
def clone(tmp_path, wiki, write, git):
    for name in ("Left", "Right", "Wanderer"):
        link = "[[wanderer]]" if name == "Left" else ""
        write(
            f"entities/{name.lower()}.md",
            f"---\nid: entity.{name.lower()}\n---\nA kiln. {link}\n\nThe end.\n",
        )
    wiki.sync()
    wiki.close()  # Windows deletes no open cache
    git("init", "--bare", tmp_path / "remote.git")
    git("remote", "add", "origin", tmp_path / "remote.git")
    git("push", "-u", "origin", "HEAD")
    with Wiki(tmp_path / "clone") as other:
        other.init(url=str(tmp_path / "remote.git"))
    return other.path


def kill_with_children(worker):
    if os.name == "posix":
        return os.killpg(worker.pid, signal.SIGKILL)
    children = psutil.Process(worker.pid).children(recursive=True)
    for process in (worker, *children):
        with suppress(psutil.NoSuchProcess):
            process.kill()
    return None


def work_until_killed(vault, clone, seed, chance):
    """The tokens that were acknowledged."""
    line = [sys.executable, Path(__file__).with_name("worker.py"), vault, clone, seed]
    with subprocess.Popen(line, stdout=subprocess.PIPE, encoding="utf-8", start_new_session=True) as worker:
        try:
            assert worker.stdout.readline() == "ready\n"
            time.sleep(chance.uniform(0, 1.5))
            assert worker.poll() is None, "the worker failed by itself"
        finally:
            # With its Git, as when the power fails, or alone, as when memory runs out.
            if worker.poll() is None:
                chance.choice([kill_with_children, subprocess.Popen.kill])(worker)
        return worker.stdout.read().split()


def notes(wiki, page):
    return sorted(claim.text for claim in wiki.get(page).claims)


@pytest.mark.parametrize("seed", range(VAULTS))
def test_no_kill_loses_or_tears_anything(model, vault, clone, git, seed):
    chance = random.Random(seed)
    acknowledged = set()
    for kill in range(KILLS):
        if chance.random() < 0.2:
            shutil.rmtree(vault / ".openclaw-wiki/cache")
        acknowledged.update(work_until_killed(vault, clone, f"{seed}k{kill}", chance))
        for folder in (vault, clone):
            for file in (*folder.glob("entities/*.md"), *folder.glob("concepts/*.md")):
                page = parse_page(file.relative_to(folder).as_posix(), file.read_bytes())
                assert not page.problems and page.claims_block != "differs" and "The end.\n" in page.text
            with Wiki(folder) as wiki:
                chance.choice(NEXT_COMMANDS)(wiki)
                assert notes(wiki, "Left") == notes(wiki, "Right")
                assert wiki.get("entity.wanderer").backlinks
                assert len(list(folder.glob("entities/*.md"))) == 3
                for text in notes(wiki, "Left")[-1:]:
                    assert len(wiki.search(f'"{text}"').results) == 2
        assert acknowledged <= set(re.findall(r"t\w+x", git("log", "--patch")))

    for folder in (vault, clone, vault):
        for staged in folder.glob("reports/.*.wiki-tmp"):
            os.utime(staged, (0, 0))  # a killed refresh's file is removed only once it is old
        with Wiki(folder) as wiki:
            assert not wiki.sync().conflicts
    for folder in (vault, clone):
        git("fsck", "--strict", cwd=folder)
        assert git("status", "--porcelain", cwd=folder) == ""
        assert git("rev-parse", "HEAD", cwd=folder) == git("rev-parse", "HEAD")
        assert not list(folder.glob("[!.]*/.*.wiki-tmp"))


def die_in_hook(vault, hook):
    """Leave an `apply` dead at the moment that Git runs this hook."""
    require_shell()
    script, reached = vault / ".git/hooks" / hook, vault.parent / "reached"
    script.parent.mkdir(exist_ok=True)
    script.write_text(f"#!/bin/sh\ntouch '{reached}'\nsleep 30\n", encoding="utf-8")
    script.chmod(0o755)
    line = [
        sys.executable,
        "-m",
        "obsidian_bridge",
        "--vault",
        vault,
        "apply",
        "claim",
        "Kiln",
        "It is blue.",
    ]
    with subprocess.Popen([*line, "--actor", "scribe"], start_new_session=True) as writer:
        while not reached.exists():
            assert writer.poll() is None
            time.sleep(0.02)
        kill_with_children(writer)
    script.unlink()


@pytest.mark.parametrize("hook", ["pre-commit", "reference-transaction", "post-commit"])
def test_a_change_is_finished_once_under_its_own_actor(kiln, vault, wiki, git, hook):
    before = git("rev-parse", "HEAD")
    die_in_hook(vault, hook)
    assert "It is blue." in notes(wiki, "Kiln")
    assert git("log", "--format=%an", f"{before}..") == "scribe"
    assert git("status", "--porcelain") == ""
    assert not list((vault / ".git").rglob("*.lock"))


def test_a_lock_made_after_the_crash_is_not_ours_to_remove(kiln, vault, wiki):
    die_in_hook(vault, "reference-transaction")
    theirs = vault / ".git/config.lock"
    theirs.touch()
    os.utime(theirs, (time.time() + 5,) * 2)
    assert "It is blue." in notes(wiki, "Kiln")
    assert theirs.exists()


def test_files_that_a_killed_refresh_staged_are_removed_once_they_are_old(wiki, write):
    old, recent = (write(f"reports/.{name}.wiki-tmp", "half") for name in ("old", "recent"))
    os.utime(old, (0, 0))
    wiki.sync()
    assert (old.exists(), recent.exists()) == (False, True)
