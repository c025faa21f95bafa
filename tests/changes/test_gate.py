"""What looks like an accident stays on the device where it happened."""

import random
import shutil
import string
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from obsidian_bridge import Wiki, WikiError
from tests.kiln import PATH
from tests.shell import require_shell

# Made here, so that no scanner takes this file for a leak.
KEY = "ghp_" + "".join(random.Random(1).choices(string.ascii_letters + string.digits, k=36))
OTHER_KEY = "sk-proj-" + "".join(random.Random(2).choices(string.ascii_letters + string.digits, k=48))


def held(result):
    return {entry.path: entry.reason for entry in result.held}


def claim(lookup, text="It is blue."):
    return {"op": "add_claim", "lookup": lookup, "text": text}


def refusal(call, *arguments):
    with pytest.raises(WikiError) as caught:
        call(*arguments)
    return caught.value


@pytest.fixture
def notes(wiki, write):
    files = [
        write(f"Diary/{n // 10}/day {n}.md", f"# Day {n}\n\n{f'Fired pot {n}. ' * 9}\n") for n in range(30)
    ]
    wiki.sync()
    return files


def test_an_eviction_does_not_reach_another_device(wiki, write, other, git):
    (wiki.path / PATH).unlink()
    write("entities/.kiln.md.icloud", b"bplist00")
    write("New.md.nextcloud", " ")
    write("typed.md", "Meanwhile.\n")
    result = wiki.sync()
    assert held(result) == held(wiki.status()) == {PATH: "evicted", "New.md": "evicted"}
    other.sync()
    assert (other.path / PATH).exists() and (other.path / "typed.md").exists()
    assert refusal(wiki.apply, {"op": "create_page", "kind": "entity", "title": "kiln"}).code == "held"
    result = wiki.sync(restore=True)
    assert result.restored == [PATH] and held(result) == {"New.md": "evicted"}
    assert "icloud" not in git("ls-files") and "nextcloud" not in git("ls-files")


def test_a_mass_deletion_stays_held_while_files_trickle_back(wiki, notes, git):
    texts = [file.read_bytes() for file in notes]
    for file in notes[:6]:
        file.unlink()
    for file in notes[6:12]:
        file.write_bytes(b"")
    assert list(held(wiki.sync()).values()) == ["mass-deletion"] * 12
    assert refusal(wiki.apply, claim("day 7")).code == "held"
    for file, text in zip(notes[:9], texts, strict=False):
        file.write_bytes(text)
    notes[20].unlink()
    assert len(wiki.sync().held) == 3 and "day 20" not in git("ls-files")
    assert len(wiki.sync(allow=["Diary/1/day 10.md"]).held) == 2
    assert not wiki.sync(restore=True).held
    assert [notes[n].read_bytes() for n in (9, 10, 11)] == [texts[9], b"", texts[11]]
    notes[9].unlink()
    assert not wiki.sync().held


def test_the_named_command_lets_a_deleted_folder_through(wiki, notes, git):
    shutil.rmtree(wiki.path / "Diary")
    assert "sync --allow Diary`" in " ".join(wiki.sync().warnings)
    assert "Nothing is held at Dairy." in wiki.sync(allow=["Dairy"]).warnings
    assert "--restore" in refusal(wiki.apply, claim("day 3")).hint
    (wiki.path / "Diary").mkdir()
    (wiki.path / "Diary/.env").write_text("A=1\n", encoding="utf-8")
    assert "--allow Diary`" not in " ".join(wiki.sync().warnings)
    (wiki.path / "Diary/.env").unlink()
    assert not wiki.sync(allow=[wiki.path / "Diary"]).held
    assert "Diary" not in git("ls-files")


def test_the_command_names_files_only_where_a_folder_holds_a_secret(wiki, notes, write):
    loose = write("Work/plan.md", "A plan.\n")
    wiki.sync()
    shutil.rmtree(wiki.path / "Diary")
    loose.unlink()
    write("Work/.env", "A=1\n")
    assert "sync --allow Diary Work/plan.md`" in " ".join(wiki.sync().warnings)


@pytest.mark.parametrize(
    ("shell", "typed"), [("posix", "'R&D.md'"), ("cmd", '"R&D.md"'), ("powershell", "'R&D.md'")]
)
def test_the_command_is_quoted_for_the_users_shell(wiki, write, monkeypatch, shell, typed):
    monkeypatch.setattr("obsidian_bridge.session.shells.users_shell", lambda: shell)
    write("R&D.md", KEY)
    assert f"`obsidian-bridge sync --allow {typed}`" in " ".join(wiki.status().warnings)


def test_moves_travel_even_when_renamed_or_rewritten(wiki, notes, write, git):
    for number, file in enumerate(notes):
        if number % 2:
            write(f"Log/2026-{number}.md", file.read_bytes() + b"More.\n")
        else:
            write(f"Log/{file.name}", "Quite another text.\n")
        file.unlink()
    assert not wiki.sync().held and not git("status", "--porcelain")


def test_init_holds_secrets_big_files_and_repositories(tmp_path, git):
    root = tmp_path / "mine"
    for path, text in {
        ".env": "DEBUG=1\n",
        ".env.example": "TOKEN=\n",
        "密钥.md": f"部署令牌是{KEY}，别外传。zeppelin\n",
        "code/README.md": "---\nclaims:\n  - claim: It compiles.\n---\n",
        ".stversions/old~20260101.md": "Old.\n",
        "fine.md": "Fine.\n",
    }.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text, encoding="utf-8")
    with (root / "film.mp4").open("wb") as film:
        film.truncate(51_000_000)
    git("init", cwd=root / "code")
    expected = {".env": "secret", "密钥.md": "secret", "film.mp4": "too-large", "code": "nested-repository"}
    with Wiki(root) as wiki:
        for result in (wiki.init(), wiki.sync(), wiki.status()):
            assert held(result) == expected and KEY not in str(result.to_json())
        assert wiki.search("zeppelin").results[0].path == "密钥.md"
        assert {refusal(wiki.apply, claim(page)).code for page in ("密钥", "code/README.md")} == {"held"}
        tracked = git("ls-files", cwd=root).splitlines()
        assert {"fine.md", ".env.example"} <= set(tracked)
        assert not [path for path in tracked if path.split("/")[0] in (*expected, ".stversions")]

        (root / "code/.env").write_text("A=b\n", encoding="utf-8")
        assert held(wiki.sync(allow=["code/"]))["code/.env"] == "secret"
        (root / "code/more.md").write_text("More.\n", encoding="utf-8")
        wiki.sync()
        assert git("ls-files", "code", cwd=root).split() == ["code/README.md", "code/more.md"]


def test_only_a_new_secret_is_held(wiki, write, git):
    file = write("keys.md", f"One: {KEY}\n")
    assert not wiki.sync(allow=["keys.md"]).held
    file.unlink()
    write("moved.md", f"One: {KEY}\nA remark.\n")
    assert not wiki.sync().held
    write("moved.md", f"One: {KEY}\nTwo: {OTHER_KEY}\n")
    assert held(wiki.sync()) == {"moved.md": "secret"}
    assert OTHER_KEY not in git("log", "-p")


def test_half_a_move_is_not_committed(wiki, kiln, write, git):
    write("oven.md", kiln.read_bytes() + KEY.encode())
    kiln.unlink()
    assert held(wiki.sync()) == {"oven.md": "secret", PATH: "secret"}
    assert PATH in git("ls-files")


def test_git_lfs_takes_a_big_file_only_where_it_is_installed(wiki, write, git):
    require_shell()
    write(".openclaw-wiki/config.yaml", "formatVersion: 1\nsync:\n  maxFileMb: 0.01\n")
    write(".gitattributes", "*.mp4 filter=lfs\n")
    write("film.mp4", b"\0" * 20_000)
    assert held(wiki.sync()) == {"film.mp4": "too-large"}
    git("config", "filter.lfs.clean", "git hash-object --stdin")
    assert not wiki.sync().held


def test_a_submodule_stays_one(wiki, tmp_path, git):
    require_shell()
    git("init", library := tmp_path / "library")
    (library / "clay.md").write_text("---\nclaims:\n  - claim: Clay shrinks.\n---\n", encoding="utf-8")
    git("add", ".", cwd=library)
    git("commit", "-m", "Start", cwd=library)
    git("-c", "protocol.file.allow=always", "submodule", "add", library, "library")
    git("commit", "-m", "Add the library")
    assert not wiki.sync(allow=["library"]).held
    assert "submodule" in refusal(wiki.apply, claim("clay")).message
    assert git("ls-tree", "HEAD", "library").startswith("160000")
    assert not git("status", "--porcelain")


def test_a_lost_gitignore_exposes_nothing(wiki, write, git):
    write(".obsidian/plugins/chat/data.json", '{"password": "hunter2"}')
    write(".gitignore", "")
    wiki.sync()
    assert "data.json" not in git("ls-files")


@pytest.mark.parametrize("fetched_by_another_client", [False, True])
def test_a_purged_secret_is_not_pushed_again(wiki, write, other, remote, git, fetched_by_another_client):
    write("keys.md", KEY)
    wiki.sync(allow=["keys.md"])
    other.sync()
    git("reset", "--hard", "HEAD~")
    git("push", "--force")
    (other.path / "mine.md").write_text("New work.\n", encoding="utf-8")
    if fetched_by_another_client:
        git("fetch", cwd=other.path)
    assert refusal(other.sync).code == "remote-rewritten"
    git("reflog", "expire", "--expire=all", "--all", cwd=other.path)
    error = refusal(other.sync)
    git(*error.hint.split("`")[1].split()[1:], cwd=other.path)
    assert other.sync().pushed and wiki.sync().pulled
    assert (wiki.path / "mine.md").exists() and KEY not in git("log", "--all", "-p", cwd=remote)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_nothing_is_held_in_obsidians_help(copy_data, tmp_path, language):
    with Wiki(copy_data(f"obsidian-help/{language}", tmp_path / "help")) as wiki:
        assert not wiki.init().held


def test_a_pull_merges_into_a_held_note_and_commits_none_of_it(wiki, other, remote, git):
    file = wiki.path / PATH
    file.write_bytes(file.read_bytes() + f"\nMy words, and {KEY}\n".encode())
    other.apply(claim("kiln"))
    other.sync()
    (wiki.path / "typed.md").write_text("Meanwhile.\n", encoding="utf-8")
    result = wiki.sync()
    assert result.pulled and result.pushed and held(result) == {PATH: "secret"}
    assert KEY not in git("log", "--all", "-p")
    file.write_bytes(file.read_bytes().replace(KEY.encode(), b"no key"))
    assert not wiki.sync().held
    other.sync()
    assert "My words" in other.get("kiln").content and "It is blue." in other.get("kiln").content


def test_a_pull_goes_past_held_deletions_and_held_files(wiki, other, notes, write):
    other.sync()
    (other.path / "Diary/0/day 0.md").write_bytes(b"Newer.\n")
    (other.path / "Diary/0/day 1.md").unlink()
    (other.path / ".env").write_text("THEIRS=1\n", encoding="utf-8")
    other.sync(allow=[".env"])
    for file in notes:
        file.write_bytes(b"")
    mine = write(".env", "MINE=1\n")
    assert len(wiki.sync().held) == 29
    assert (notes[0].read_bytes(), notes[1].exists(), mine.read_bytes()) == (b"Newer.\n", False, b"MINE=1\n")


def test_the_command_takes_several_paths(cli, write):
    for name in ("a.env", "b c.env", "d.env"):
        write(name, "A=1\n")
    assert cli("sync", "a.env").status == 2
    run = cli("sync", "--allow", "a.env", "b c.env", "--json")
    assert (run.status, run.json["held"]) == (0, [{"path": "d.env", "reason": "secret"}])
    assert "d.env (secret)" in cli("status").out


def test_a_remote_that_wants_a_password_starts_no_askpass(wiki, git, tmp_path, monkeypatch):
    require_shell()

    class Locked(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="wiki"')
            self.end_headers()

    askpass = tmp_path / "askpass"
    askpass.write_text(f"#!/bin/sh\ntouch '{tmp_path}/asked'\n", encoding="utf-8")
    askpass.chmod(0o755)
    for name, value in {"GIT_ASKPASS": askpass, "SSH_ASKPASS": askpass, "no_proxy": "127.0.0.1"}.items():
        monkeypatch.setenv(name, str(value))
    git("config", "core.askPass", askpass)
    with HTTPServer(("127.0.0.1", 0), Locked) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        settings = f"sync: {{remote: 'http://127.0.0.1:{server.server_port}/wiki.git'}}"
        (wiki.path / ".openclaw-wiki/local/config.yaml").write_text(settings, encoding="utf-8")
        error = refusal(wiki.sync)
        server.shutdown()
    assert "prompts disabled" in error.message and not (tmp_path / "asked").exists()
