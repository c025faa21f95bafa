import pytest

from obsidian_bridge import ops
from tests.kiln import PATH, claims, edit
from tests.shell import require_shell


@pytest.fixture
def meet(wiki, other, git):
    """Both devices sync until they are level. Returns the result of the sync that merged."""

    def sync_both():
        other.sync()
        merged = wiki.sync()
        other.sync()
        assert git("rev-parse", "HEAD") == git("rev-parse", "HEAD", cwd=other.path)
        assert git("status", "--porcelain") == git("status", "--porcelain", cwd=other.path) == ""
        return merged

    return sync_both


def unsettled(wiki):
    return [issue.path for issue in wiki.lint().issues if issue.code == "merge-conflict"]


def test_different_claims_and_fields_both_land(wiki, other, meet):
    wiki.apply(ops.AddClaim("Kiln", "It burns oak."), ops.UpdateClaim("c-heat", confidence=0.9))
    other.apply(
        ops.AddClaim("Kiln", "它是圆的。"), ops.UpdateClaim("c-heat", text="It fires at 1300 degrees.")
    )
    edit(wiki.path / PATH, "yard", "barn")
    edit(other.path / PATH, "Nobody", "Anybody")
    merged = meet()
    assert (merged.committed, merged.pulled, merged.pushed, merged.conflicts) == (True, True, True, [])
    assert len(claims(other)) == 4
    assert (claims(other)["c-heat"].text, claims(other)["c-heat"].confidence) == (
        "It fires at 1300 degrees.",
        0.9,
    )
    assert "barn" in other.get("Kiln").content and "Anybody" in other.get("Kiln").content


def test_one_field_changed_both_ways_is_contested_until_settled(wiki, other, meet):
    wiki.apply(ops.UpdateClaim("c-heat", text="It fires at 900 degrees."))
    other.apply(ops.UpdateClaim("c-heat", text="It fires at 1300 degrees."))
    assert [conflict.path for conflict in meet().conflicts] == unsettled(other) == [PATH]
    winner, loser = (claim.id for claim in claims(other).values() if claim.status == "contested")
    other.apply(ops.Resolve(winner, [loser]))
    meet()
    assert unsettled(wiki) == []


def test_an_edit_beats_a_delete(wiki, other, meet):
    (other.path / PATH).unlink()
    edit(wiki.path / PATH, "yard", "barn")
    meet()
    assert "barn" in other.get("Kiln").content


def test_an_edit_follows_a_rename(wiki, other, meet):
    other.apply(ops.RenamePage("Kiln", "Furnace"))
    wiki.apply(ops.AddClaim("Kiln", "It burns oak."))
    meet()
    assert not (wiki.path / PATH).exists()
    assert len(claims(other, "Furnace")) == 3


def test_two_renames_leave_one_page(wiki, other, meet):
    other.apply(ops.RenamePage("Kiln", "Furnace"))
    (wiki.path / PATH).rename(wiki.path / "entities/Stove.md")
    meet()
    assert [file.name for file in (wiki.path / "entities").iterdir()] == ["furnace.md"]


def test_clashing_prose_and_attachments_both_stay(wiki, other, meet):
    for device, word in ((wiki, "barn"), (other, "cellar")):
        edit(device.path / PATH, "yard", word)
        (device.path / "_attachments/plan.png").write_bytes(b"\0" + word.encode())
    meet()
    text = (other.path / PATH).read_text(encoding="utf-8")
    assert "barn" in text and "cellar" in text and "<<<<<<<" not in text
    assert {file.read_bytes() for file in (other.path / "_attachments").iterdir()} == {b"\0barn", b"\0cellar"}
    assert len(unsettled(other)) == 2


def test_a_file_against_a_folder(wiki, other, meet):
    (wiki.path / "plans").write_text("a file", encoding="utf-8")
    (other.path / "plans").mkdir()
    (other.path / "plans/a.md").write_text("a note", encoding="utf-8")
    (conflict,) = meet().conflicts
    assert (other.path / conflict.path).read_text(encoding="utf-8") == "a file"
    assert (wiki.path / "plans/a.md").read_text(encoding="utf-8") == "a note"


def test_reports_and_caches_never_conflict(wiki, other, meet):
    for device, title in ((wiki, "Wheel"), (other, "Glaze")):
        device.apply(ops.CreatePage("entity", title), ops.AddClaim(title, f"{title} is new.", confidence=0.1))
        device.lint()
        device.compile()
        (device.path / ".obsidian/workspace.json").write_text(title, encoding="utf-8")
    assert meet().conflicts == []
    assert not wiki.sync().pushed


def test_plain_git_pull_uses_the_merge_driver(wiki, other, git):
    require_shell()
    other.apply(ops.AddClaim("Kiln", "It is round."))
    other.sync()
    wiki.apply(ops.AddClaim("Kiln", "It burns oak."))
    git("pull", "--no-rebase", "--no-edit")
    assert len(claims(wiki)) == 4


def test_a_clone_without_the_driver_merges_as_git_does(other, remote, git, tmp_path):
    plain = tmp_path / "plain"
    git("clone", "--branch", "main", remote, plain)
    edit(plain / PATH, "yard", "barn")
    git("commit", "-am", "edit", cwd=plain)
    other.apply(ops.AddClaim("Kiln", "It is round."))
    other.sync()
    git("pull", "--no-rebase", "--no-edit", cwd=plain)
    assert "barn" in (plain / PATH).read_text(encoding="utf-8") and "It is round." in (
        plain / PATH
    ).read_text(encoding="utf-8")
