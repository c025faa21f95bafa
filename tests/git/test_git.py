"""The user's own Git set-up is respected."""

import os
import shutil
import subprocess
import threading

import pytest

from obsidian_bridge import Wiki, WikiError, ops
from obsidian_bridge.git import runner
from tests.kiln import claims, edit
from tests.shell import require_shell

ADD = ops.AddClaim("Kiln", "It burns oak.")


def hook(vault, name, script):
    require_shell()
    file = vault / ".git/hooks" / name
    file.parent.mkdir(exist_ok=True)
    file.write_text(f"#!/bin/sh\n{script}\n", encoding="utf-8")
    file.chmod(0o755)
    return file


def test_what_the_user_staged_stays_staged(wiki, kiln, write, git):
    write("draft.md", "Half a thought.\n")
    git("add", "draft.md")
    wiki.apply(ADD)
    assert git("show", "--format=", "--name-only") == "entities/kiln.md"
    assert git("status", "--porcelain") == "A  draft.md"


def test_a_failing_hook_undoes_the_change(wiki, kiln, vault, git):
    before = kiln.read_bytes()
    file = hook(vault, "pre-commit", "echo not today >&2; exit 1")
    with pytest.raises(WikiError, match="not today"):
        wiki.apply(ADD, ops.CreatePage("entity", "Wheel"))
    assert kiln.read_bytes() == before
    assert git("status", "--porcelain") == ""
    file.unlink()
    assert wiki.apply(ADD).changed


def test_a_brief_lock_is_waited_for(wiki, kiln, vault):
    lock = vault / ".git/index.lock"
    lock.touch()
    threading.Timer(1, lock.unlink).start()
    assert wiki.apply(ADD).commit


def test_a_lasting_lock_is_named_and_never_deleted(wiki, kiln, vault, git, monkeypatch):
    monkeypatch.setattr(runner, "LOCK_WAIT_SECONDS", 0.2)
    before, lock = kiln.read_bytes(), vault / ".git/index.lock"
    lock.touch()
    for _ in range(2):
        with pytest.raises(WikiError, match=r"index\.lock"):
            wiki.apply(ADD)
    assert lock.exists() and kiln.read_bytes() == before
    lock.unlink()
    assert git("status", "--porcelain") == ""
    assert len(claims(wiki)) == 2


def test_an_ignored_page_is_written_but_not_committed(wiki, write, git, vault):
    write(".gitignore", (vault / ".gitignore").read_text(encoding="utf-8") + "diary/\n")
    write("diary/today.md", "# Today\n")
    result = wiki.apply(ops.AddClaim("Today", "It rained."))
    assert result.commit is None and "ignored by Git" in result.warnings[0]
    wiki.sync()
    assert "diary" not in git("ls-files")
    assert len(claims(wiki, "Today")) == 1


def test_clean_filters_run(wiki, write, git):
    require_shell()
    git("config", "filter.mask.clean", "sed s/hunter2/XXX/")
    write(".gitattributes", "*.md filter=mask\n")
    wiki.apply(ops.CreatePage("entity", "Wheel", "hunter2"))
    assert "XXX" in git("show", "HEAD:entities/wheel.md")


@pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="ssh-keygen is not installed")
def test_commits_are_signed_when_the_user_signs(wiki, git, home):
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", home / "key"], check=True)
    for name, value in {
        "gpg.format": "ssh",
        "user.signingKey": home / "key",
        "commit.gpgSign": "true",
    }.items():
        git("config", name, value)
    wiki.apply(ops.CreatePage("entity", "Wheel"))
    assert "SSH SIGNATURE" in git("cat-file", "commit", "HEAD")


def test_someone_elses_merge_is_left_alone(wiki, kiln, git, vault):
    git("checkout", "-qb", "side")
    git("commit", "--allow-empty", "-m", "side")
    git("checkout", "-q", "-")
    git("merge", "--no-ff", "--no-commit", "side")
    for write in (wiki.sync, lambda: wiki.apply(ADD)):
        with pytest.raises(WikiError, match="merge is under way"):
            write()
    assert (vault / ".git/MERGE_HEAD").exists()


def test_inside_a_larger_repository_only_the_vault_is_committed(tmp_path, git):
    outer = tmp_path / "project"
    (outer / "wiki").mkdir(parents=True)
    page = outer / "wiki/shed.md"
    page.write_text("---\nclaims:\n  - claim: It is dry.\n---\n", encoding="utf-8")
    git("init", cwd=outer)
    git("add", "-A", cwd=outer)
    git("commit", "-m", "start", cwd=outer)
    (outer / "code.py").write_text("pass\n", encoding="utf-8")
    git("add", "code.py", cwd=outer)
    with Wiki(outer / "wiki") as wiki:
        wiki.init()
        wiki.sync()
        edit(page, "It is dry.", "It is damp.")
        assert not wiki.sync().has_remote
        wiki.apply(ops.AddClaim("shed", "It is small."))
        assert [claim.text for claim in wiki.get("shed").claims] == ["It is damp.", "It is small."]
    assert not (outer / "wiki/.git").exists()
    assert git("status", "--porcelain", cwd=outer) == "A  code.py"


def test_a_repository_that_does_not_track_the_vault_is_not_used(tmp_path, git):
    git("init", cwd=tmp_path)
    with Wiki(tmp_path / "notes") as wiki:
        wiki.init()
    assert (tmp_path / "notes/.git").is_dir()


def test_a_commit_says_what_became_of_each_attachment(wiki, write, git):
    plan, photo = write("_attachments/plan.png", "1"), write("_attachments/窑.png", "1")
    wiki.sync()
    assert git("log", "-1", "--format=%s") == "Add 2 files"
    plan.unlink()
    photo.write_text("2", encoding="utf-8")
    write("_attachments/new.png", "3")
    wiki.sync()
    listed = "- Add _attachments/new.png\n- Delete _attachments/plan.png\n- Update _attachments/窑.png"
    assert listed in git("log", "-1", "--format=%b")


def test_a_subject_tells_the_pages_whose_claims_changed_from_the_rest(wiki, write, git):
    first = write("a.md", "One.\n")
    write("b.md", "[[a]]\n")
    wiki.sync()
    first.rename(first.with_name("c.md"))
    write("b.md", "[[c]]\n")
    wiki.sync()
    write("b.md", "---\nclaims: [It is hot]\n---\n")
    write("c.md", "Two.\n")
    wiki.sync()
    assert git("log", "-3", "--format=%s").splitlines() == [
        "Add 1 claim on b, and edit 1 other page",
        "Move a.md to c.md, and edit 1 page",
        "Create 2 pages: a, b",
    ]


@pytest.mark.parametrize("command", [("sync",), ("apply", "claim", "kiln", "It is old")])
def test_a_line_that_someone_else_committed_is_reconciled_under_their_name(cli, write, git, command):
    page = write("entities/kiln.md", "---\nclaims: [It is hot]\n---\n")
    cli("sync")
    page.write_text(
        page.read_text(encoding="utf-8").replace("- It is hot [", "- It is cold ["), encoding="utf-8"
    )
    git("commit", "-am", "vault backup", "--author", "Bo <bo@example.com>")
    write("note.md", "Mine.\n")
    cli(*command)
    log = git("log", "-2", "--format=%an <%ae> %s").splitlines()
    assert log[0].startswith("Vault Owner")
    assert log[1] == "Bo <bo@example.com> Reword claim on kiln: It is cold"


def test_a_write_on_no_branch_says_that_it_could_be_left_behind(cli, git):
    git("checkout", "--detach")
    assert "No branch is checked out" in cli("apply", "page", "entity", "Kiln").err
    assert "No branch is checked out" in cli("doctor").out


@pytest.fixture
def commands(monkeypatch):
    """The Git commands that are run from now on."""
    seen, execute = [], runner.Runner._execute

    def noting(self, arguments, *rest):
        seen.append(arguments[0])
        return execute(self, arguments, *rest)

    monkeypatch.setattr(runner.Runner, "_execute", noting)
    return seen


def test_a_write_has_git_look_at_no_other_file(wiki, kiln, git, commands):
    for op in (ADD, ops.CreatePage("entity", "Wheel"), ops.DeletePage("Wheel")):
        assert wiki.apply(op).commit == git("rev-parse", "HEAD")
        assert git("status", "--porcelain") == ""
    assert not {"commit", "status"}.intersection(commands)
    git("fsck", "--strict")


def test_a_commit_is_the_same_with_and_without_a_hook(wiki, kiln, vault, git, monkeypatch):
    for name in ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"):
        monkeypatch.setenv(name, "2026-01-02T03:04:05Z")
    made = []
    for _ in range(2):
        commit = wiki.apply(ops.AddClaim("Kiln", "窑烧橡木。"), reason="# Why \t\n\n\n\nso ").commit
        made.append((commit, git("reflog", "-1")))
        git("reset", "--hard", "HEAD~")
        hook(vault, "pre-commit", "true")
    assert made[0] == made[1]


@pytest.mark.parametrize("name", ["pre-commit", "prepare-commit-msg", "commit-msg", "post-commit"])
@pytest.mark.parametrize("elsewhere", [False, True])
def test_a_hook_that_is_added_later_runs(wiki, kiln, vault, git, home, name, elsewhere):
    wiki.apply(ADD)
    file = hook(vault, name, f"touch '{home}/ran'")
    if elsewhere:
        file.rename(home / name)
        git("config", "--global", "core.hooksPath", home)
    wiki.apply(ops.AddClaim("Kiln", "It is blue."))
    assert (home / "ran").exists()


def test_a_commit_that_the_user_makes_meanwhile_is_kept(wiki, kiln, git, monkeypatch):
    execute = runner.Runner._execute

    def racing(self, arguments, *rest):
        if arguments[0] == "commit-tree":
            git("commit", "--allow-empty", "--only", "-m", "Mine")
        return execute(self, arguments, *rest)

    monkeypatch.setattr(runner.Runner, "_execute", racing)
    assert wiki.apply(ADD).commit == git("rev-parse", "HEAD")
    assert git("log", "-1", "--format=%s", "HEAD~") == "Mine"
    assert git("status", "--porcelain") == ""


def once_before(monkeypatch, command, act):
    """Another program acts just before our next Git command of this name."""
    execute, acts = runner.Runner._execute, [act]

    def racing(self, arguments, *rest):
        if command in arguments and acts:
            acts.pop()()
        return execute(self, arguments, *rest)

    monkeypatch.setattr(runner.Runner, "_execute", racing)


@pytest.mark.parametrize("command", ["write-tree", "commit-tree", "update-ref"])
def test_a_write_stands_when_a_backup_commits_it_first(wiki, kiln, git, monkeypatch, command):
    once_before(monkeypatch, command, lambda: git("commit", "--all", "-m", "Backup"))
    assert wiki.apply(ADD).changed
    assert "It burns oak." in kiln.read_text(encoding="utf-8")
    assert git("log", "-1", "--format=%s") == "Backup"
    assert git("status", "--porcelain") == ""


def test_what_the_user_stages_and_commits_meanwhile_stays_theirs(wiki, kiln, write, git, monkeypatch):
    write("draft.md", "Half a thought.\n")
    once_before(
        monkeypatch,
        "update-ref",
        lambda: (git("commit", "--allow-empty", "--only", "-m", "Mine"), git("add", "draft.md")),
    )
    wiki.apply(ADD)
    assert git("status", "--porcelain") == "A  draft.md"


def test_a_write_makes_another_devices_index_its_own(wiki, kiln, vault, git, tmp_path):
    copy = shutil.copytree(vault, tmp_path / "copy", copy_function=shutil.copyfile)
    os.utime(copy / ".openclaw-wiki/config.yaml", (0, 0))
    with Wiki(copy) as other:
        other.apply(ADD)
    assert git("diff-files", "--name-only", cwd=copy) == ""


def test_a_write_follows_packed_refs(wiki, kiln, git):
    before = git("rev-parse", "HEAD")
    git("pack-refs", "--all")
    assert wiki.apply(ADD).commit == git("rev-parse", "HEAD")
    assert git("rev-parse", "HEAD~") == before


def test_an_agents_next_write_asks_git_only_about_what_others_did(wiki, kiln, vault, commands):
    with Wiki(vault, as_agent=True) as agent:
        added = agent.apply(ADD)
        commands.clear()
        agent.apply(ops.AddClaim("Kiln", "It is blue."))
        assert not {"log", "diff-files"}.intersection(commands)
        wiki.apply(ops.RetractClaim(added.claim_id))
        assert agent.apply(ADD).pending
