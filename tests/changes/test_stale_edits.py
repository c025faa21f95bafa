"""An edit is merged from the version that it was made on."""

import re
import shutil
import time

import pytest

from obsidian_bridge import ops
from tests.deleting import delete_git_folder
from tests.kiln import PATH, claims, edit

BIRCH = "It burns birch."


def texts(wiki):
    return [claim.text for claim in claims(wiki).values()]


def read(file):
    return file.read_text(encoding="utf-8")


def without(text, words):
    return "".join(line for line in text.splitlines(True) if not (line.startswith("- ") and words in line))


def add_birch(wiki):
    return wiki.apply(ops.AddClaim("Kiln", BIRCH), actor="agent").claim_id


def carry(source, target):
    """As Syncthing would: the pages, with their times, and no `.git`."""
    shutil.rmtree(target.path / "entities")
    shutil.copytree(source.path / "entities", target.path / "entities")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_window_that_never_reloads(wiki, kiln, write, git, newline):
    window = read(kiln)
    add_birch(wiki)
    wiki.apply(ops.RetractClaim("c-heat"), actor="agent")
    wiki.apply(ops.UpdateClaim("c-door", confidence=0.9), actor="agent")
    expected = claims(wiki)
    for typed in ("yard. 它", "yard. 它很热。"):
        write(PATH, window.replace("yard.", typed).replace("\n", newline))
        assert any("older version" in warning for warning in wiki.sync().warnings)
        assert claims(wiki) == expected
        assert f"It stands in the {typed}\n\nIt was" in read(kiln)
        assert "Wiki-Claim" not in git("log", "-1", "--format=%B")


def test_a_second_stale_save_that_reaches_another_device(wiki, other):
    window = read(wiki.path / PATH).replace("yard.", "yard. " + "It is tall and very old. " * 30)
    add_birch(wiki)
    (wiki.path / PATH).write_text(window, encoding="utf-8")
    wiki.sync()
    other.sync()
    (other.path / PATH).write_text(window + "\nIt smokes.\n", encoding="utf-8")
    other.sync()
    assert BIRCH in texts(other)
    assert read(other.path / PATH).count("It is tall") == 30


def test_the_old_window_still_edits_claims(wiki, kiln, write):
    window = read(kiln)
    add_birch(wiki)
    write(PATH, without(window, "^c-heat"))
    edit(kiln, "to the left", "to the right")
    wiki.sync()
    assert texts(wiki) == ["The door opens to the right.", BIRCH]


@pytest.mark.parametrize("on_new_claim", [False, True])
def test_the_next_write_finds_the_stale_save(wiki, kiln, write, git, on_new_claim):
    window = read(kiln)
    birch = add_birch(wiki)
    write(PATH, window + "\nIt smokes.\n")
    wiki.apply(ops.UpdateClaim(birch if on_new_claim else "c-door", confidence=0.1), actor="agent")
    assert BIRCH in texts(wiki)
    assert git("log", "-1", "--format=%an %s", "HEAD~") == "Vault Owner Edit Kiln"
    assert "It smokes." in read(kiln)


def test_a_window_that_missed_the_sync_of_its_own_bullet(wiki, kiln, write):
    edit(kiln, "<!-- openclaw:wiki:claims:end", "- It is round.\n<!-- openclaw:wiki:claims:end")
    edit(kiln, "yard.", "back yard.")
    window = read(kiln)
    wiki.sync()
    add_birch(wiki)
    write(PATH, window + "\nIt smokes.\n")
    wiki.sync()
    assert texts(wiki)[2:] == ["It is round.", BIRCH]


def test_deleting_the_newest_bullet_retracts(wiki, kiln, write):
    add_birch(wiki)
    write(PATH, without(read(kiln), BIRCH) + "\nIt smokes.\n")
    assert wiki.sync().warnings == []
    assert BIRCH not in read(kiln)


def test_deleting_an_older_claim_from_both_places_retracts(wiki, kiln, write):
    birch = add_birch(wiki)
    wiki.apply(ops.AddClaim("Kiln", "Its chimney leans."))
    write(PATH, re.sub(rf"  - id: {birch}\n(    .*\n)+", "", without(read(kiln), BIRCH)))
    wiki.sync()
    assert texts(wiki)[2:] == ["Its chimney leans."]


def test_the_old_text_alone_keeps_the_claim_and_says_so(wiki, kiln, write):
    window = read(kiln)
    add_birch(wiki)
    write(PATH, window)
    result = wiki.sync()
    assert BIRCH in texts(wiki)
    assert not result.committed
    assert "delete only its bullet" in " ".join(result.warnings)


@pytest.mark.parametrize(
    ("old", "new", "stays"),
    [
        ("\nSmoke rises from the flue at dawn.\n", "", False),
        ("at dawn", "before noon", False),
        ("brick.\n\nSmoke rises from the flue at dawn.", "brick and clay.", True),
    ],
)
def test_prose_from_another_device(wiki, other, old, new, stays):
    edit(other.path / PATH, "brick.\n", "brick.\n\nSmoke rises from the flue at dawn.\n")
    other.sync()
    wiki.sync()
    edit(wiki.path / PATH, old, new)
    wiki.sync()
    assert ("Smoke rises from the flue at dawn." in read(wiki.path / PATH)) == stays
    if stays:
        assert "clay" in read(wiki.path / PATH)
        edit(wiki.path / PATH, "\nSmoke rises from the flue at dawn.\n", "")
        wiki.sync()
        assert "Smoke" not in read(wiki.path / PATH)


def test_taking_back_ones_own_words(wiki, kiln):
    edit(kiln, "brick.\n", "brick.\n\nSmoke rises from the flue at dawn.\n")
    wiki.sync()
    edit(kiln, "brick.\n\nSmoke rises from the flue at dawn.", "brick and clay.")
    assert wiki.sync().warnings == []
    assert "Smoke" not in read(kiln)


def test_overwriting_a_page_is_no_clash_with_ones_own_words(wiki, write):
    for text in ("A stub.\n", "A stub that grew into a long sentence.\n\nAnd one more.\n"):
        file = write(PATH, text)
        wiki.sync()
    edit(file, "A stub that", "---\ntags: [oven]\n---\nA note that")
    wiki.sync()
    add_birch(wiki)
    write(PATH, "All new.\n")
    wiki.sync()
    assert texts(wiki) == [BIRCH]
    assert "All new." in read(file) and "sentence" not in read(file) and "conflict" not in read(file)


def test_an_old_window_still_clashes_with_an_agents_words(wiki, kiln, write):
    wiki.apply(ops.EditPage("Kiln", append="Its wood is in the shed."), actor="agent")
    window = read(kiln)
    add_birch(wiki)
    wiki.apply(ops.EditPage("Kiln", old="the shed", new="the barn"), actor="agent")
    write(PATH, window.replace("the shed", "the garden"))
    wiki.sync()
    assert "the barn" in read(kiln) and "the garden" in read(kiln)


def test_rewriting_a_page_drops_what_an_agent_appended(wiki, write):
    file = write(PATH, "# Kiln\n\nIt stands in the yard, next to an old pump.\n")
    wiki.apply(ops.EditPage("Kiln", append="Smoke rises from its flue at dawn."), actor="agent")
    write(PATH, "# Kiln\n\nSold in May.\n")
    assert wiki.sync().warnings == []
    assert read(file) == "# Kiln\n\nSold in May.\n"


def test_undoing_a_deleted_bullet_and_typing_on(wiki, kiln, write):
    before = read(kiln)
    write(PATH, without(before, "^c-heat"))
    wiki.sync()
    write(PATH, before.replace("yard.", "back yard."))
    assert wiki.sync().warnings == []
    assert "c-heat" in claims(wiki)


def test_undoing_a_rewording_and_typing_on_asks_to_repeat_it(wiki, kiln, write):
    before = read(kiln)
    edit(kiln, "to the left", "to the right")
    wiki.sync()
    write(PATH, before.replace("yard.", "back yard."))
    assert "do so again" in " ".join(wiki.sync().warnings)
    edit(kiln, "to the right", "to the left")
    assert wiki.sync().warnings == []
    assert claims(wiki)["c-door"].text == "The door opens to the left."


@pytest.mark.parametrize("looked_at", [False, True])
def test_git_arrives_before_the_pages(wiki, other, write, git, looked_at):
    wiki.apply(ops.CreatePage("concept", "Glaze", "It shines."))
    wiki.sync()
    other.sync()
    add_birch(wiki)
    wiki.apply(ops.CreatePage("entity", "Shed", claims=[ops.ClaimEntry("It holds the wood.")]))
    edit(wiki.path / PATH, "brick.", "red brick.")
    (wiki.path / "concepts/glaze.md").unlink()
    wiki.sync()
    delete_git_folder(other.path)
    shutil.copytree(wiki.path / ".git", other.path / ".git")
    if looked_at:
        assert git("status", "--porcelain", cwd=other.path)

    assert not other.sync().committed
    assert git("status", "--porcelain", cwd=other.path) == ""
    assert BIRCH in texts(other)


def test_a_page_that_git_pulled_can_be_deleted(wiki, other, git):
    wiki.apply(ops.CreatePage("entity", "Shed"))
    wiki.sync()
    git("pull", cwd=other.path)
    (other.path / "entities/shed.md").unlink()
    assert other.sync().committed
    assert not (other.path / "entities/shed.md").exists()


@pytest.mark.parametrize("typed_too", [False, True])
@pytest.mark.parametrize("carried_back", [False, True])
@pytest.mark.parametrize("retracts", [0, 1])
def test_a_retraction_stays_when_a_drive_carries_the_pages(
    wiki, other, git, retracts, carried_back, typed_too
):
    birch = add_birch(wiki)
    carry(wiki, other)
    if typed_too:
        edit(other.path / PATH, "yard", "garden")
    other.sync()
    one, two = (other, wiki) if retracts else (wiki, other)
    one.apply(ops.RetractClaim(birch))
    if carried_back:
        carry(one, two)
    for each in (two, one, two, one):
        each.sync()
    assert BIRCH not in texts(wiki) + texts(other)


def test_a_carried_retraction_needs_no_remote(wiki, other, git):
    for each in (wiki, other):
        git("remote", "remove", "origin", cwd=each.path)
        (each.path / ".stfolder").mkdir()
    birch = add_birch(wiki)
    carry(wiki, other)
    other.apply(ops.RetractClaim(birch))
    carry(other, wiki)
    wiki.sync()
    assert BIRCH not in texts(wiki)


def test_a_carried_page_stays_deleted(wiki, other):
    wiki.apply(ops.CreatePage("entity", "Shed"))
    carry(wiki, other)
    other.sync()
    (wiki.path / "entities/shed.md").unlink()
    wiki.sync()
    assert not (wiki.path / "entities/shed.md").exists()


@pytest.mark.parametrize("days", [365, -365])
def test_a_pull_names_a_wrong_clock(wiki, other, monkeypatch, days):
    with monkeypatch.context() as patch:
        patch.setenv("GIT_COMMITTER_DATE", f"{int(time.time()) + days * 86_400} +0000")
        add_birch(other)
    other.sync()
    assert "clock" in " ".join(wiki.sync().warnings)
