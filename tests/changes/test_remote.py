import json
import signal
import subprocess
import sys
import threading
import time

import pytest

from obsidian_bridge import Wiki, WikiError, ops
from tests.git.test_git import hook
from tests.kiln import PATH, claims, edit
from tests.shell import require_shell


def test_a_rejected_push_is_reported_everywhere_until_it_succeeds(cli, wiki, remote):
    require_shell()
    refusal = remote / "hooks/pre-receive"
    refusal.write_text("#!/bin/sh\necho closed for the night >&2\nexit 1\n", encoding="utf-8")
    refusal.chmod(0o755)
    wiki.apply(ops.AddClaim("Kiln", "It burns oak."))
    failed = cli("sync", "--json")
    assert (failed.status, failed.json["error"]["code"]) == (1, "push-rejected")
    state = wiki.status().sync
    assert state.unpushed == 1 and "closed for the night" in state.last_error
    applied = wiki.apply(ops.AddClaim("Kiln", "It is round."))
    assert applied.unpushed == 2 and "closed for the night" in applied.warnings[-1]
    refusal.unlink()
    assert wiki.sync().pushed
    assert (wiki.status().sync.unpushed, wiki.status().sync.last_error) == (0, None)


def test_offline_the_edit_is_still_committed(wiki, remote, git):
    remote.rename(remote.with_name("away"))
    edit(wiki.path / PATH, "yard", "barn")
    with pytest.raises(WikiError, match="safe on this device"):
        wiki.sync()
    assert git("status", "--porcelain") == ""
    assert wiki.status().sync.unpushed == 1


def test_a_push_that_is_overtaken_merges_and_tries_again(wiki, other, vault):
    other.apply(ops.AddClaim("Kiln", "It is round."))
    wiki.apply(ops.AddClaim("Kiln", "It burns oak."))
    hook(vault, "pre-push", f'rm "$0"; unset GIT_DIR; git -C "{other.path}" push -q origin HEAD')
    result = wiki.sync()
    assert result.pulled and result.pushed and len(claims(wiki)) == 4


def test_a_remote_without_an_upstream_is_not_contacted(wiki, git, tmp_path):
    git("init", "--bare", tmp_path / "bare")
    git("remote", "add", "origin", tmp_path / "bare")
    result = wiki.sync()
    assert not result.pushed and any("git push -u origin" in warning for warning in result.warnings)


def test_this_device_may_name_the_remote(wiki, git, write, tmp_path):
    git("init", "--bare", tmp_path / "bare")
    write(".openclaw-wiki/local/config.yaml", f"sync:\n  remote: {tmp_path / 'bare'}\n")
    assert wiki.sync().pushed
    assert git("rev-parse", "main", cwd=tmp_path / "bare") == git("rev-parse", "HEAD")
    assert wiki.status().sync.unpushed == 0


def test_the_first_device_can_start_from_an_empty_remote(git, tmp_path):
    git("init", "--bare", tmp_path / "bare")
    with Wiki(tmp_path / "first") as first:
        first.init(url=str(tmp_path / "bare"))
        assert first.sync().pushed
        assert not first.init(url=str(tmp_path / "bare")).changed


def test_cloning_into_a_folder_with_notes_is_refused(wiki, tmp_path):
    with pytest.raises(WikiError, match="not empty"):
        wiki.init(url=str(tmp_path / "bare"))


def test_another_device_cannot_supply_settings_or_plugin_code(wiki, other, device, git):
    private = {
        ".openclaw-wiki/local/config.yaml": "vaultMode: bridge\n",
        ".obsidian/plugins/obsidian-bridge/main.js": "//",
    }
    for path, text in private.items():
        (other.path / path).write_text(text, encoding="utf-8")
    git("add", "--force", *private, cwd=other.path)
    git("commit", "-m", "forced", cwd=other.path)
    git("push", cwd=other.path)
    newcomer = device("newcomer")
    wiki.sync()
    for vault in (wiki, newcomer):
        assert not (vault.path / ".openclaw-wiki/local/config.yaml").exists()
        assert (vault.path / ".obsidian/plugins/obsidian-bridge/main.js").read_text(encoding="utf-8") != "//"
        assert git("ls-files", *private, cwd=vault.path) == ""


def test_links_modes_and_line_ends_arrive_as_git_would_bring_them(wiki, other, git):
    git("config", "core.autocrlf", "true")
    (other.path / "note.md").write_bytes(b"one\n")
    (other.path / "link.md").symlink_to("note.md")
    (other.path / "run.sh").touch(0o755)
    other.sync()
    assert not wiki.sync().committed
    assert (wiki.path / "note.md").read_bytes() == b"one\r\n" and (wiki.path / "link.md").is_symlink()
    (other.path / "link.md").unlink()
    other.sync()
    wiki.sync()
    assert not (wiki.path / "link.md").is_symlink() and git("status", "--porcelain") == ""


def test_an_ignored_file_is_not_overwritten_by_a_pull(wiki, other, write):
    write(".git/info/exclude", "diary.md\n")
    write("diary.md", "Mine alone.")
    (other.path / "diary.md").write_text("Shared.", encoding="utf-8")
    other.sync()
    wiki.sync()
    assert [file.read_text(encoding="utf-8") for file in (wiki.path / ".trash").iterdir()] == ["Mine alone."]


def test_watch_waits_out_typing_pulls_and_survives_errors(vault, other, remote, write, git):
    write(".openclaw-wiki/local/config.yaml", "sync: {quietSeconds: 2, intervalSeconds: 1}\n")
    outcomes, stop = [], threading.Event()

    def until(condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline, outcomes
            time.sleep(0.05)

    with Wiki(vault, watch=True) as wiki:
        thread = threading.Thread(target=wiki.watch, args=(outcomes.append, stop))
        thread.start()
        try:
            until(lambda: outcomes)
            for length in range(1, 9):
                write("note.md", "sentence"[:length])
                time.sleep(0.1)
            until(lambda: "note.md" in git("ls-tree", "--name-only", "main", cwd=remote))
            remote.rename(remote.with_name("away"))
            until(lambda: isinstance(outcomes[-1], WikiError))
            remote.with_name("away").rename(remote)
            other.apply(ops.CreatePage("entity", "Wheel"))
            other.sync()
            until((vault / "entities/wheel.md").exists)
        finally:
            stop.set()
            thread.join()
    assert git("show", "HEAD:note.md") == "sentence"
    assert len(git("log", "--oneline", "--", "note.md").splitlines()) <= 2  # one may meet a sync under way


@pytest.mark.skipif(sys.platform == "win32", reason="SIGTERM kills at once there")
def test_watch_ends_cleanly_on_a_signal(vault):
    command = [sys.executable, "-m", "obsidian_bridge", "--vault", vault, "sync", "--watch", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert json.loads(process.stdout.readline())["committed"] is False
        process.send_signal(signal.SIGTERM)
        assert process.wait(60) == 0
