"""A vault under the real git-crypt works as any other, and its remote learns none of its words."""

import shutil
import subprocess

import pytest

from obsidian_bridge import Wiki, WikiError, ops
from tests.kiln import PAGE, PATH, claims, edit

pytestmark = pytest.mark.skipif(not shutil.which("git-crypt"), reason="git-crypt is not installed")

ENCRYPTED = "*.md filter=git-crypt diff=git-crypt\n"


@pytest.fixture
def key(tmp_path, git):
    git("crypt", "init")
    git("crypt", "export-key", tmp_path / "key")
    return tmp_path / "key"


@pytest.fixture
def remote(tmp_path, wiki, write, git, key):
    write(".gitattributes", ENCRYPTED)
    git("add", "--renormalize", ".")
    write(PATH, PAGE)
    wiki.sync()
    git("init", "--bare", tmp_path / "remote.git")
    git("remote", "add", "origin", tmp_path / "remote.git")
    git("push", "-u", "origin", "HEAD")
    return tmp_path / "remote.git"


@pytest.fixture
def other(device, git, key):
    opened = device("other")
    git("crypt", "unlock", key, cwd=opened.path)
    return opened


def assert_hidden(remote, *words):
    command = ["git", "cat-file", "--batch-all-objects", "--batch"]
    everything = subprocess.run(command, cwd=remote, capture_output=True, check=True).stdout
    assert [word for word in words if word.encode() in everything] == []


def test_block_edits_history_and_revert(wiki, remote, git):
    first = git("rev-parse", "HEAD")
    edit(wiki.path / PATH, "to the left", "to the 右边")
    wiki.sync()
    assert [claim.text for claim in claims(wiki).values()][1:] == ["The door opens to the 右边."]
    text = (wiki.path / PATH).read_text(encoding="utf-8")
    edit(wiki.path / PATH, next(line for line in text.splitlines(True) if "^c-heat" in line), "")
    wiki.sync()
    assert list(claims(wiki)) == ["c-door"]
    added = wiki.apply(
        ops.AddClaim("Kiln", "It burns birch.", source="https://example.com/fuel"), reason="Olga"
    )

    assert "to the left" in wiki.get("Kiln", as_of=first).content + str(wiki.get("Kiln", as_of=first).claims)
    newest, retraction = wiki.history("Kiln").events[:2]
    assert (newest.reason, newest.summary) == ("Olga", "Add claim to Kiln: It burns birch.")
    assert (retraction.change, retraction.claim_id) == ("retracted", "c-heat")
    wiki.apply(ops.Revert(added.commit))
    assert list(claims(wiki)) == ["c-door"]
    wiki.sync()
    assert_hidden(remote, "degrees", "右边", "birch", "Olga", "example.com/fuel", "yard")


@pytest.mark.parametrize("by_git", [False, True])
def test_merge(wiki, other, remote, git, by_git):
    wiki.apply(ops.AddClaim("Kiln", "It burns birch."))
    wiki.sync()
    other.apply(ops.AddClaim("Kiln", "Its chimney leans."))
    if by_git:
        git("pull", "--no-rebase", cwd=other.path)
    assert other.sync().conflicts == []
    wiki.sync()
    for each in (wiki, other):
        assert len(claims(each)) == 4
        assert git("status", "--porcelain", cwd=each.path) == ""
    assert_hidden(remote, "birch", "chimney", "degrees", "yard")


def test_the_reason_for_a_dismissal_is_sealed_too(wiki, remote):
    wiki.apply(ops.Dismiss(["c-heat", "c-door"]), reason="Degrees are not doors")
    wiki.sync()
    assert wiki.history().events[0].reason == "Degrees are not doors"
    assert_hidden(remote, "Degrees")


def test_cloning_encrypted_settings_names_the_cause(wiki, write, git, device, remote):
    write(".gitattributes", ENCRYPTED + "*.yaml filter=git-crypt\n")
    git("add", "--renormalize", ".")
    wiki.sync()
    with pytest.raises(WikiError, match="git-crypt unlock"):
        device("locked")


def test_a_locked_clone_commits_nothing_in_the_clear(device, remote):
    locked = device("locked")
    with pytest.raises(WikiError, match="git-crypt") as refusal:
        locked.apply(ops.CreatePage("entity", "Safe", "The code is swordfish."))
    assert refusal.value.code == "filter-missing"
    (locked.path / "note.md").write_text("The code is swordfish.\n", encoding="utf-8")
    with pytest.raises(WikiError, match="git-crypt"):
        locked.sync()
    assert_hidden(remote, "swordfish")


@pytest.mark.parametrize("both_wrote", [False, True])
def test_a_pull_that_encrypts_more_files(wiki, other, remote, write, git, both_wrote):
    write("list.txt", "one\ntwo\nthree\nfour\n")
    wiki.sync()
    other.sync()
    write(".gitattributes", ENCRYPTED + "*.txt filter=git-crypt\n")
    write("list.txt", "one\ntwo\nthree\nswordfish\n")
    wiki.sync()
    if both_wrote:
        edit(other.path / "list.txt", "one", "uno")
    other.sync()
    first = "uno" if both_wrote else "one"
    assert (other.path / "list.txt").read_text(encoding="utf-8") == f"{first}\ntwo\nthree\nswordfish\n"
    assert git("status", "--porcelain", cwd=other.path) == ""
    assert_hidden(remote, "swordfish")


def test_a_proposal_is_written_only_where_it_is_encrypted_too(remote, wiki, vault, write):
    edit(vault / PATH, "at 1200 degrees", "at 1260 degrees")
    wiki.sync()
    back = ops.AddClaim("Kiln", "The kiln fires at 1200 degrees.")
    with Wiki(vault, as_agent=True) as agent:
        with pytest.raises(WikiError, match="in the clear"):
            agent.apply(back)
        write(".gitattributes", ENCRYPTED + ".openclaw-wiki/pending/** filter=git-crypt\n")
        (proposal,) = agent.apply(back).pending
    wiki.review_note()
    wiki.apply(ops.Approve(proposal))
    wiki.sync()
    assert_hidden(remote, "degrees")
