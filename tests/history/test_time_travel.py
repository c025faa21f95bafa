"""`get --as-of` and `diff`, and the times that they take."""

from datetime import datetime

import pytest

from obsidian_bridge import WikiError, ops
from obsidian_bridge.text.periods import read_period
from tests.kiln import PATH, edit

NOW = datetime(2026, 4, 15, 10, 30)  # a Wednesday


@pytest.mark.parametrize(
    ("spellings", "start", "end"),
    [
        (
            "2026-04-01|2026/4/1|2026.04.01|20260401|1 April 2026|Apr 1st, 2026|april 1|2026年4月1日|4月1号"
            "|２０２６-０４-０１|[[2026-04-01]]|14 days ago|2 weeks ago|2.weeks.ago|2w|two weeks|两周前",
            "2026-04-01",
            "2026-04-02",
        ),
        ("March|in march|Mar 2026|2026-03|2026年3月|3月|last month|上个月", "2026-03-01", "2026-04-01"),
        ("December|12月", "2025-12-01", "2026-01-01"),
        ("2025|last year|2025年|去年", "2025-01-01", "2026-01-01"),
        ("Yesterday|昨天|tuesday|last Tue|1d|a day ago|14/04/2026|4/14/2026", "2026-04-14", "2026-04-15"),
        ("last week|上周", "2026-04-06", "2026-04-13"),
        ("2026-04-14 14:00|2026-04-14T14:00|yesterday 2pm|14:00", "2026-04-14T14:00", "2026-04-14T14:01"),
        ("2026-04-01T08:00:00Z|2026-04-01 10:00:00 +0200", "2026-04-01T08:00:00Z", "2026-04-01T08:00:01Z"),
        ("2 hours ago|120 min|2h", "2026-04-15T08:30:00", "2026-04-15T08:30:01"),
        ("Feb 29 2024", "2024-02-29", "2024-03-01"),
    ],
)
def test_times_are_read_as_people_type_them(spellings, start, end):
    expected = tuple(datetime.fromisoformat(edge).timestamp() for edge in (start, end))
    assert {text: read_period(text, NOW) for text in spellings.split("|")} == dict.fromkeys(
        spellings.split("|"), expected
    )


def test_what_is_no_time_is_not_taken_for_one():
    texts = [
        "",
        "soon",
        "2026-02-30",
        "2026-13-01",
        "12",
        "1234",
        "a1b2",
        "HEAD~2",
        "v1.2",
        "1/2/26",
        "9" * 50 + "d",
    ]
    texts += ["main", "2026-04-01 10:00 XYZ", "x" * 10**6, "\0", "2026年13月"]
    assert [text for text in texts if read_period(text, NOW)] == []


@pytest.fixture
def spring(wiki, write, commit, git):
    """A vault in which the kiln's heat was 0.8 from January, 0.5 from March, and 0.2 from May."""
    git("commit", "-q", "--amend", "--no-edit", "--date=2019-12-01T12:00:00")
    page = (
        "---\ntitle: Kiln\nclaims:\n  - {{id: c-heat, claim: It is hot, confidence: {}}}\n---\nSeen in {}.\n"
    )
    for confidence, month in ((0.8, "01"), (0.5, "03"), (0.2, "05")):
        write(PATH, page.format(confidence, month))
        commit(date=f"2020-{month}-10T12:00:00")


def test_a_page_as_it_was(wiki, spring, cli):
    wiki.apply(ops.RenamePage("Kiln", "Furnace"))
    times = {"2020-03-09": 0.8, "2020-03-10 11:59": 0.8, "2020-03-10": 0.5, "March 2020": 0.5, "now": 0.2}
    assert {when: wiki.get("Furnace", as_of=when).claims[0].confidence for when in times} == times
    for name in ("Furnace", "Kiln", PATH, "entity.kiln", "c-heat"):
        page = cli("get", name, "--as-of", "April 2020", "--json").json
        assert (page["path"], page["content"]) == (PATH, "Seen in 03.")
    assert wiki.get("Kiln", as_of=page["asOf"][:7]).revision == page["revision"]
    with pytest.raises(WikiError, match="was not in the vault"):
        wiki.get("Furnace", as_of="2019")
    with pytest.raises(WikiError, match="begins on 2019-12-01"):
        wiki.get("Furnace", as_of="2018")


def test_a_deleted_page_and_a_name_that_changed_hands(wiki, spring, vault, write, commit):
    (vault / PATH).unlink()
    commit()
    assert wiki.get("c-heat", as_of="2020").content == "Seen in 05."
    with pytest.raises(WikiError, match="was not in the vault"):
        wiki.get("Kiln", as_of="HEAD")
    write("concepts/kiln.md", "# Kiln\n")
    commit()
    assert [wiki.get("Kiln", as_of=when).path for when in ("2020", "HEAD")] == [PATH, "concepts/kiln.md"]


def test_an_edit_to_the_block_was_believed_at_once(wiki, kiln, commit):
    edit(kiln, "[confidence:: 0.8]", "[confidence:: 0.3]")
    edited = commit()
    wiki.apply(ops.UpdateClaim("c-heat", confidence=1))
    assert wiki.get("Kiln", as_of=edited).claims[0].confidence == 0.3


def test_a_claim_leads_to_the_page_that_held_it_then(wiki, kiln):
    made = wiki.apply(ops.CreatePage("entity", "Door")).commit
    moved = wiki.apply(ops.AddClaim("Door", "The door opens to the left."), ops.RetractClaim("c-door"))
    assert [wiki.get(moved.claim_id, as_of=at).title for at in (made, moved.commit)] == ["Kiln", "Door"]


def test_beliefs_between_two_dates(wiki, spring, cli):
    def shift(*times):
        return [
            (c.before and c.before.confidence, c.after.confidence)
            for c in wiki.belief_changes(*times).changes
        ]

    assert shift("March 2020", "March 2020") == [(0.8, 0.5)]
    assert shift("2020-02") == [(0.8, 0.2)]
    assert shift("2001", "2020-01") == [(None, 0.8)]
    assert shift("2001", "2002") == shift("today") == []
    assert "confidence 80% → 20%" in cli("diff", "2020-02").out
    assert cli("diff", "2020-06", "2020-02").status == 2


def test_beliefs_show_only_the_net_change(wiki, kiln, git):
    start = wiki.apply(ops.CreatePage("entity", "Door"), ops.AddClaim("Kiln", "It burns oak")).commit
    oak = wiki.get("Kiln").claims[-1].id
    wiki.apply(ops.RetractClaim(wiki.apply(ops.AddClaim("Kiln", "A passing thought")).claim_id))
    moved = wiki.apply(
        ops.AddClaim("Door", "The door opens to the left."), ops.RetractClaim("c-door")
    ).claim_id
    wiki.apply(ops.UpdateClaim("c-heat", text="It fires at 1300 degrees."), ops.RetractClaim(oak))
    wiki.apply(ops.RenamePage("Kiln", "Furnace"))

    def net(lookup=None):
        return {
            change.claim_id: change.change for change in wiki.belief_changes(start, lookup=lookup).changes
        }

    assert net() == {moved: "moved", "c-heat": "changed", oak: "retracted"}
    assert net("Door") == {moved: "added"}
    assert (net(moved), net(oak)) == ({moved: "moved"}, {oak: "retracted"})
