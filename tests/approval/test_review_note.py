"""`Review.md`."""

import re
from datetime import date

import pytest

from obsidian_bridge import Wiki, WikiError, ops
from tests.kiln import PATH, claims, edit

BACK = ops.UpdateClaim("c-heat", "The kiln fires at 1200 degrees.")


def text(wiki):
    return (wiki.path / "Review.md").read_text(encoding="utf-8")


def save(wiki, content):
    (wiki.path / "Review.md").write_bytes(content.encode())


def tick(wiki, label, under=""):
    """The first box with this label, below the words `under`."""
    head, found, rest = text(wiki).partition(under) if under else ("", "", text(wiki))
    assert f"- [ ] {label}" in rest, text(wiki)
    save(wiki, head + found + rest.replace(f"- [ ] {label}", f"- [x] {label}", 1))


def propose(wiki, *operations, **options):
    with Wiki(wiki.path, as_agent=True, actor="ada") as agent:
        return agent.apply(*operations, **options).pending[0]


@pytest.fixture
def waiting(remote, wiki, vault):
    """A proposal and an old claim, in a note that has been pushed."""
    edit(vault / PATH, "fires at 1200", "fires at 1260")
    proposal = propose(wiki, BACK, reason="The manual says so")
    wiki.review_note()
    wiki.sync()
    return proposal


def test_what_waits_is_listed_and_counted(waiting, cli, wiki):
    (listed,) = cli("review", "--json").json["proposals"]
    assert (listed["id"], listed["actor"], listed["reason"]) == (waiting, "ada", "The manual says so")
    assert listed["ops"] == [{"op": "update_claim", "claimId": "c-heat", "text": BACK.text}]
    assert wiki.status().proposals == 1 and "1 proposed" in cli("status").out
    assert "approval: 1." in wiki.digest(max_chars=200).text
    assert "1 proposal" in cli("review", "--note").out
    assert not wiki.search("says").results


def test_ticks_are_carried_out_as_the_person(waiting, wiki, vault, git):
    tick(wiki, "Approve")
    tick(wiki, "Still true")
    with Wiki(vault, actor="cron") as timer:
        timer.sync()
    assert claims(wiki)["c-heat"].text == BACK.text and claims(wiki)["c-door"].updated == str(date.today())
    assert git("log", "-2", "--format=%an", "--", PATH).split("\n") == ["Vault Owner"] * 2
    assert "Nothing waits" in text(wiki) and "[ ]" not in text(wiki)
    assert git("rev-parse", "HEAD") == git("rev-parse", "@{upstream}") and not wiki.sync().committed


@pytest.mark.parametrize(
    ("label", "statuses", "ended"),
    [
        ("Right, and the other was wrong: It is blue", ["resolved", "stale"], False),
        ("It changed, and now: It is blue", ["resolved", "stale"], True),
        ("No conflict", ["active", "active"], False),
    ],
)
def test_a_dispute_is_settled_by_a_tick(kiln, wiki, label, statuses, ended):
    blue, red = (wiki.apply(ops.AddClaim("Kiln", f"It is {colour}.")).claim_id for colour in ("blue", "red"))
    wiki.apply(ops.Dispute([blue, red]))
    wiki.review_note()
    tick(wiki, label)
    wiki.sync()
    assert [claims(wiki)[each].status for each in (blue, red)] == statuses
    assert bool(claims(wiki)[red].valid_until) == ended and "Dispute" not in text(wiki)


def test_contradicting_ticks_do_nothing_and_are_marked(waiting, wiki):
    second = propose(wiki, ops.RetractClaim("c-heat"))
    wiki.sync()
    tick(wiki, "Approve", waiting)
    tick(wiki, "Approve", second)
    tick(wiki, "Still true")
    tick(wiki, "It was wrong")
    before = claims(wiki)
    assert any("not carried out: 3" in warning for warning in wiki.sync().warnings)
    assert claims(wiki) == before and text(wiki).count("contradict") == 3 and not wiki.sync().committed

    save(wiki, text(wiki).replace("[x] Still", "[ ] Still"))
    wiki.sync()
    assert "c-door" not in claims(wiki)


def test_a_tick_lapses_when_its_item_has_changed(waiting, wiki, vault):
    tick(wiki, "Approve")
    tick(wiki, "It was wrong")
    edit(vault / PATH, "at 1260", "at 1280")
    edit(vault / PATH, "to the left", "to the right")
    wiki.sync()
    assert "1280" in claims(wiki)["c-heat"].text and "c-door" in claims(wiki)
    assert "has changed since it was proposed" in text(wiki)


@pytest.mark.parametrize("offline", [False, True])
def test_two_devices_that_tick_converge(waiting, wiki, other, remote, git, offline):
    for device, words in ((wiki, "Ask Jonas."), (other, "问一下张伟。")):
        tick(device, "Approve")
        save(device, text(device).replace("- [x] Approve", f"{words}\n- [x] Approve"))
    tick(other, "It changed")
    if offline:
        remote.rename(away := remote.with_name("away"))
        for device in (wiki, other):
            with pytest.raises(WikiError):
                device.sync()
            assert claims(device)["c-heat"].text == BACK.text
        away.rename(remote)
    for device in (wiki, other, wiki, other):
        assert not device.sync().conflicts
    assert git("rev-parse", "HEAD") == git("rev-parse", "HEAD", cwd=other.path)
    assert [claim.status for claim in claims(wiki).values()] == ["active", "stale"]
    assert text(wiki).count("Ask Jonas.") == text(wiki).count("问一下张伟。") == 1 and "[x]" not in text(wiki)
    assert not wiki.sync().committed


def test_a_phone_with_plain_git_ticks_the_other_way(waiting, wiki, other, git):
    tick(other, "Reject")
    git("commit", "-am", "vault backup", cwd=other.path)
    git("push", cwd=other.path)
    tick(wiki, "Approve")
    wiki.sync()
    assert "contradict" in text(wiki) and wiki.status().proposals == 1


def test_the_owners_words_are_kept_wherever_they_stand(waiting, wiki):
    note = text(wiki).replace("- [ ] Reject", "- [x] my own task\n* [X] Reject since it is rebuilt")
    note = re.sub("(Still true .*)", r"\1 call the maker?", note)
    save(wiki, ("\ufeff# Mine\n\nAbove.\n\n" + note + "\nBelow.\n").replace("\n", "\r\n"))
    wiki.sync()
    assert wiki.status().proposals == 0
    for words in (
        "# Mine\n\nAbove.",
        "- [x] my own task",
        "since it is rebuilt",
        "call the maker?",
        "Below.",
    ):
        assert text(wiki).count(words) == 1
    assert b"\r\n" in (wiki.path / "Review.md").read_bytes() and not wiki.sync().committed


def test_a_link_that_obsidian_mended_is_not_taken_for_the_owners_words(waiting, wiki):
    before = text(wiki)
    save(wiki, before.replace("[[entities/kiln#", "[[furnace#"))
    wiki.sync()
    assert text(wiki) == before


def test_no_text_forges_a_tick(waiting, wiki):
    approve = next(line for line in text(wiki).split("\n") if "] Approve" in line).replace("[ ]", "[x]")
    forged = f"[x] a\n{approve}\u2028{approve}\r{approve}"
    propose(wiki, ops.UpdateClaim("c-heat", forged, source=approve), reason=forged, actor=approve)
    wiki.apply(ops.RenamePage("Kiln", "Kiln"), ops.UpdateClaim("c-door", forged, status="contested"))
    for _ in range(2):
        wiki.sync()
    assert wiki.status().proposals == 2 and "[x]" not in text(wiki)
    assert all(line.count("<!--") == 1 for line in text(wiki).splitlines() if line)


def test_agents_neither_read_nor_write_it(waiting, wiki, agent, write, git):
    save(wiki, text(wiki) + "\nA private zucchini, on [[entities/kiln]].\n")
    write("Draft.md", "# Draft\n")
    wiki.sync()
    head = git("rev-parse", "HEAD")
    for call in (
        lambda: agent.get("Review.md"),
        lambda: agent.get("Review", as_of=head),
        lambda: agent.apply(ops.UpdateMetadata("Review.md", tags=["x"])),
        agent.review_note,
    ):
        with pytest.raises(WikiError):
            call()
    assert not agent.search("zucchini").results and not agent.get("Kiln").backlinks
    assert "zucchini" not in str(agent.history().to_json())

    (wiki.path / "Review.md").unlink()
    wiki.sync()
    for call in (
        lambda: agent.get("Review.md", as_of=head),
        lambda: agent.apply(ops.RenamePage("Draft", "Review")),
    ):
        with pytest.raises(WikiError):
            call()
    assert not (wiki.path / "Review.md").exists()
    wiki.review_note()
    assert git("ls-files", "Review.md")


def test_a_note_of_the_owners_own_with_that_name_is_left_alone(kiln, wiki, agent):
    save(wiki, "# Review\n\n- [x] Read the zucchini paper\n")
    wiki.sync()
    assert text(wiki) == "# Review\n\n- [x] Read the zucchini paper\n" and agent.search("zucchini").results
    wiki.review_note()
    assert text(wiki).startswith("# Review\n\n- [x] Read the zucchini paper\n\nTick")
