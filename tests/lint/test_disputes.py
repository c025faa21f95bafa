"""The op `dispute`, and how a dispute ends."""

import pytest

from obsidian_bridge import Wiki, WikiError, ops
from tests.kiln import edit

TEXTS = {
    "a": "Ana never drinks.",
    "b": "Rioja ends most of her evenings.",
    "c": "She brews cider for herself.",
}


@pytest.fixture(autouse=True)
def claims(page, wiki, ago):
    for name, text in TEXTS.items():
        page(f"entities/{name}.md", {"id": name, "claim": text, "updated": ago(3)})
    wiki.sync()


def statuses(wiki, names="abc"):
    return [wiki.get(name).claims[0].status for name in names]


def pairs(wiki):
    return sorted("".join(sorted((pair.a, pair.b))) for pair in wiki.lint().contradictions)


def strike(file, text):
    file.write_text(file.read_text("utf-8").replace(f"- {text}", f"- ~~{text}~~"), "utf-8")


def test_a_dispute_marks_both_keeps_their_dates_and_outlasts_a_rewording(wiki, cli, ago, git):
    assert cli("apply", "dispute", "a", "b").status == 0
    assert statuses(wiki) == ["contested", "contested", "active"]
    assert wiki.get("a").claims[0].updated == ago(3) and git("status", "--porcelain") == ""
    assert not wiki.apply(ops.Dispute(["b", "a"])).changed
    wiki.apply(ops.UpdateClaim("a", "Ana takes no alcohol."), ops.RenamePage("entities/b.md", "Evenings"))
    assert pairs(wiki) == ["ab"]


@pytest.mark.parametrize(
    ("ending", "left"),
    [
        (ops.Resolve("a", ["b"]), "resolved"),
        (ops.Dismiss(["a", "b"]), "active"),
        (ops.RetractClaim("b"), "resolved"),
        (ops.UpdateClaim("b", status="stale"), "resolved"),
    ],
)
def test_each_ending_frees_the_claim_and_can_be_reverted(wiki, vault, ending, left):
    with Wiki(vault, as_agent=True) as agent:
        agent.apply(ops.Revert(agent.apply(ops.Dispute(["a", "b"])).commit))
        assert (pairs(wiki), statuses(wiki, "ab")) == ([], ["active"] * 2)
        agent.apply(ops.Dispute(["a", "b"]))
        ended = agent.apply(ending)
        assert (pairs(wiki), statuses(wiki, "a"), ended.warnings) == ([], [left], [])
        (wiki if isinstance(ending, ops.Dismiss) else agent).apply(ops.Revert(ended.commit))
    assert (pairs(wiki), statuses(wiki, "ab")) == (["ab"], ["contested"] * 2)


def test_a_claim_stays_contested_while_another_dispute_is_open(wiki):
    first = wiki.apply(ops.Dispute(["a", "b"]))
    wiki.apply(ops.Dispute(["a", "c"]))
    wiki.apply(ops.Revert(first.commit))
    assert (pairs(wiki), statuses(wiki)) == (["ac"], ["contested", "active", "contested"])
    wiki.apply(ops.Dispute(["a", "b"]), ops.Resolve("a", ["c"]))
    assert (pairs(wiki), statuses(wiki)) == (["ab"], ["contested", "contested", "stale"])


def test_the_later_ruling_stands(wiki):
    wiki.apply(ops.Dismiss(["a", "b"]))
    wiki.apply(ops.Dispute(["a", "b"]))
    assert pairs(wiki) == ["ab"]


@pytest.mark.parametrize(
    ("names", "code"), [(["a"], "two-claims"), (["a", "a"], "same-claim"), (["a", "c"], "nothing-to-change")]
)
def test_what_is_no_dispute_is_refused(wiki, names, code):
    wiki.apply(ops.UpdateClaim("c", status="stale"))
    with pytest.raises(WikiError) as raised:
        wiki.apply(ops.Dispute(names))
    assert raised.value.code == code


def test_an_id_on_two_pages_names_the_right_claim(wiki, page):
    page("entities/other.md", {"id": "a", "claim": "Snow stops work."})
    wiki.apply(ops.Dispute(["entities/a.md#a", "b"]))
    wiki.apply(ops.RetractClaim("entities/a.md#a"))
    assert pairs(wiki) == []


def test_an_agent_disputes_a_page_that_it_may_not_write(wiki, vault, write):
    write(".openclaw-wiki/local/config.yaml", "agents: {writableFolders: [concepts]}\n")
    with Wiki(vault, as_agent=True) as agent:
        assert "is not marked" in agent.apply(ops.Dispute(["a", "b"])).warnings[0]
    assert (pairs(wiki), statuses(wiki, "ab")) == (["ab"], ["active"] * 2)


def test_a_hidden_opponent_is_neither_shown_nor_forgotten(wiki, vault, write, page):
    page("private/d.md", {"id": "d", "claim": "The cellar is full."})
    wiki.apply(ops.Dispute(["a", "b"]), ops.Dispute(["a", "d"]))
    write(".openclaw-wiki/local/config.yaml", "agents: {hiddenFolders: [private], approval: none}\n")
    with Wiki(vault, as_agent=True) as agent:
        assert pairs(agent) == ["ab"]
        agent.apply(ops.Dismiss(["a", "b"]))
    assert (pairs(wiki), statuses(wiki, "ab")) == (["ad"], ["contested", "active"])


@pytest.mark.parametrize("by_hand", [False, True])
def test_it_ends_when_the_claims_turn_out_to_be_of_different_times(wiki, vault, git, by_hand):
    wiki.apply(ops.Dispute(["a", "b"]), ops.Dispute(["a", "c"]))
    wiki.apply(ops.UpdateClaim("a", valid_until="2020"))
    assert "validUntil none → 2020" in git("log", "-1", "--format=%s")
    assert pairs(wiki) == ["ab", "ac"]
    if by_hand:
        edit(vault / "entities/b.md", " ^b", " [validFrom:: 2022年] ^b")
        wiki.sync()
    else:
        wiki.apply(ops.UpdateClaim("b", valid_from="2022"))
    assert (pairs(wiki), statuses(wiki)) == (["ac"], ["contested", "active", "contested"])
    with pytest.raises(WikiError, match="a holds until 2020 and b from 2022"):
        wiki.apply(ops.Dispute(["a", "b"]))


def test_striking_one_through_settles_it(wiki, vault):
    wiki.apply(ops.Dispute(["a", "b"]))
    strike(vault / "entities/b.md", TEXTS["b"])
    wiki.sync()
    assert statuses(wiki, "ab") == ["resolved", "stale"]
    assert not wiki.sync().committed


@pytest.mark.parametrize(
    "second",
    [{"claim": "Oak is its fuel.", "conflictsWith": "x"}, {"claim": "The upload limit is 25 MB."}],
    ids=["merge", "exact check"],
)
def test_striking_through_also_settles_a_dispute_that_nobody_recorded(wiki, page, second):
    marked = {"status": "contested"}
    first, apart = (
        {"id": "x", "claim": "The upload limit is 10 MB."},
        {"id": "z", "claim": "Snow stops work."},
    )
    file = page("entities/x.md", first | marked, second | marked | {"id": "y"}, apart | marked)
    wiki.sync()
    strike(file, second["claim"])
    wiki.sync()
    after = {claim.id: claim.status for claim in wiki.get("x").claims}
    assert after == {"x": "resolved", "y": "stale", "z": "contested"}


def test_an_unreadable_page_settles_nothing(wiki, vault):
    wiki.apply(ops.Dispute(["a", "b"]))
    file = vault / "entities/b.md"
    sound = file.read_bytes()
    file.write_bytes(sound.replace(b"claims:", b"claims: [", 1))
    wiki.sync()
    file.write_bytes(sound)
    assert (pairs(wiki), statuses(wiki, "ab")) == (["ab"], ["contested"] * 2)


def test_disputes_from_two_devices_merge(wiki, git, tmp_path):
    git("init", "--bare", tmp_path / "remote")
    git("remote", "add", "origin", tmp_path / "remote")
    git("push", "-u", "origin", "HEAD")
    git("clone", "-b", git("branch", "--show-current"), tmp_path / "remote", tmp_path / "laptop")
    with Wiki(tmp_path / "laptop") as laptop:
        wiki.apply(ops.Dispute(["a", "b"]))
        laptop.apply(ops.Dispute(["b", "a"]), ops.Dispute(["a", "c"]))
        for device in (wiki, laptop, wiki):
            assert device.sync().conflicts == []
        assert pairs(wiki) == pairs(laptop) == ["ab", "ac"]


def test_every_view_has_one_count(wiki, page):
    limits = ({"id": f"u{size}", "claim": f"The upload limit is {size} MB."} for size in (10, 25))
    page("entities/Uploads.md", *limits, {"id": "z", "claim": "Snow stops work.", "status": "contested"})
    wiki.apply(ops.Dispute(["a", "b"]), ops.Dispute(["a", "c"]))
    assert len(wiki.lint().clusters) == 2  # and one claim is contested by itself
    assert {
        wiki.status().disputes,
        wiki.review_queue().dispute_count,
        wiki.dashboard().disputes,
        wiki.digest().text.partition("## In dispute")[2].partition("##")[0].count("\n- "),
    } == {3}
