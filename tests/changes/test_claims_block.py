"""The person edits the list of claims, and `sync` records it."""

from datetime import date

import yaml

from tests.kiln import PATH, claims, edit

END = "<!-- openclaw:wiki:claims:end -->"


def line_of(file, anchor):
    return next(
        line
        for line in file.read_text(encoding="utf-8").splitlines(keepends=True)
        if line.endswith(f"^{anchor}\n")
    )


def test_a_changed_line_changes_and_dates_its_claim(wiki, kiln, git):
    edit(kiln, "[confidence:: 0.8]", "[confidence:: 95%]")
    assert claims(wiki)["c-heat"].confidence == 0.95  # already before the sync
    assert wiki.sync().committed
    assert "confidence: 0.95" in kiln.read_text(encoding="utf-8")
    assert claims(wiki)["c-heat"].updated == str(date.today())
    assert git("log", "-1", "--format=%ae %s").startswith(
        "owner@example.com Update claim on Kiln, confidence 0.8 → 0.95"
    )
    assert git("log", "--format=%H", "--grep", "Wiki-Claim: c-heat", "HEAD~..")
    assert not wiki.sync().committed


def test_a_new_bullet_is_a_claim_and_a_removed_one_is_retracted(wiki, kiln, git):
    edit(kiln, line_of(kiln, "c-door"), "- 窑用橡木烧。\n")
    wiki.sync()
    assert [claim.text for claim in claims(wiki).values()] == [
        "The kiln fires at 1200 degrees.",
        "窑用橡木烧。",
    ]
    assert git("log", "-1", "--format=%s") == "Add 1 claim, retract 1 claim on Kiln"


def test_an_edit_that_another_client_committed_is_still_read(wiki, kiln, git):
    edit(kiln, "1200", "1300")
    git("commit", "-am", "vault backup")
    edit(kiln, "yard", "barn")
    git("commit", "-am", "vault backup")
    wiki.sync()
    assert (claims(wiki)["c-heat"].text, claims(wiki)["c-heat"].status) == (
        "The kiln fires at 1300 degrees.",
        "active",
    )
    assert len(claims(wiki)) == 2


def test_an_edit_survives_obsidian_rewriting_the_frontmatter(wiki, kiln):
    _, head, body = kiln.read_text(encoding="utf-8").split("---\n", 2)
    kiln.write_text(
        f"---\n{yaml.safe_dump(yaml.safe_load(head), sort_keys=False)}---\n{body}", encoding="utf-8"
    )
    edit(kiln, "1200", "1300")
    wiki.sync()
    assert [c.text for c in claims(wiki).values()] == [
        "The kiln fires at 1300 degrees.",
        "The door opens to the left.",
    ]
    assert claims(wiki)["c-door"].updated == "2020-01-06"


def test_an_edit_and_a_move_before_one_sync(wiki, kiln, vault, git):
    edit(kiln, line_of(kiln, "c-door"), "")
    edit(kiln, "1200", "1300")
    kiln.rename(vault / "entities/Big kiln.md")
    wiki.sync()
    assert [(c.text, c.status) for c in claims(wiki).values()] == [
        ("The kiln fires at 1300 degrees.", "active")
    ]
    assert f"Move {PATH} to entities/Big kiln.md" in git("log", "-1", "--format=%B")


def test_a_line_moved_to_another_page_keeps_its_fields(wiki, kiln, write):
    other = write("entities/shed.md", "---\nclaims:\n  - claim: It is dry.\n---\n# Shed\n")
    wiki.sync()
    line = line_of(kiln, "c-heat")
    edit(kiln, line, "")
    edit(other, END, line + END)
    wiki.sync()
    assert list(claims(wiki)) == ["c-door"]
    assert claims(wiki, "Shed")["c-heat"].confidence == 0.8


def test_a_claim_added_in_the_frontmatter_gains_a_line(wiki, kiln):
    edit(kiln, "claims:\n", "claims:\n  - claim: It has a flue.\n", last=False)
    wiki.sync()
    assert kiln.read_text(encoding="utf-8").count("It has a flue.") == 2


def test_a_damaged_block_retracts_nothing(wiki, kiln):
    edit(kiln, line_of(kiln, "c-door") + END, "")
    wiki.sync()
    assert list(claims(wiki)) == ["c-heat", "c-door"]


def test_an_undated_claim_is_as_old_as_its_wording_in_git(wiki, write, git, monkeypatch):
    text = "---\nclaims:\n  - claim: Old.\n  - claim: Odd.\n    updated: soon\n---\n"
    file = write("entities/shed.md", text)
    git("add", "-A")
    git("commit", "-m", "first", "--date", "2021-03-04T12:00:00")
    edit(file, "claims:\n", "claims:\n  - claim: New.\n")
    wiki.sync()
    dates = {claim.text: claim.updated for claim in wiki.get("shed").claims}
    assert dates == {"New.": str(date.today()), "Old.": "2021-03-04", "Odd.": None}


def test_the_block_can_be_turned_off(wiki, write):
    write(".openclaw-wiki/config.yaml", "render:\n  claimsBlock: false\n")
    file = write("entities/shed.md", "---\nclaims:\n  - claim: It is dry.\n---\n")
    wiki.sync()
    assert file.read_text(encoding="utf-8") == "---\nclaims:\n  - claim: It is dry.\n---\n"


def test_a_confidence_typed_with_one_colon_is_read(kiln, wiki):
    end = "<!-- openclaw:wiki:claims:end -->"
    edit(kiln, end, f"- It is blue [confidence: 70%]\n{end}")
    wiki.sync()
    assert [(c.text, c.confidence) for c in claims(wiki).values()][-1] == ("It is blue", 0.7)
