"""`related` in the reply to a write."""

from collections import Counter

import pytest

from obsidian_bridge import ops


@pytest.fixture(autouse=True)
def shelves(wiki):
    entries = [ops.ClaimEntry(f"Shelf {name} holds glaze.", name) for name in "abcdefghijk"]
    wiki.apply(ops.CreatePage("entity", "Shed", claims=[*entries, ops.ClaimEntry("The roof leaks.", "roof")]))


def test_adding_or_rewording_gives_the_eight_nearest_others(wiki):
    added = wiki.apply(ops.AddClaim("Shed", "The roof was mended.")).to_json()
    assert [claim["to"] for claim in added["related"]] == [added["claimId"]] * 8
    assert added["related"][0] == wiki.get("roof").to_json()["claims"][11] | {"to": added["claimId"]}
    assert "dispute" in added["advice"]
    assert wiki.apply(ops.UpdateClaim("a", "It leaks.")).related[0].id == "roof"
    assert wiki.apply(ops.UpdateClaim("a", confidence=0.5)).related == []


def test_a_batch_gets_fewer_each_and_older_claims_before_its_own(wiki):
    related = wiki.apply(*(ops.AddClaim("Shed", f"Tile {n} of the roof is new.") for n in range(6))).related
    assert set(Counter(claim.to for claim in related).values()) == {4}
    assert not any("Tile" in claim.text for claim in related)


def test_the_command_lists_them(cli):
    assert "roof  The roof leaks." in cli("apply", "claim", "Shed", "The roof was mended.").out


def test_claims_of_two_periods_are_not_offered_as_a_pair(wiki):
    old = wiki.apply(ops.AddClaim("Shed", "Its door is red.", valid_until="2020")).claim_id
    new = wiki.apply(ops.AddClaim("Shed", "Its door is green.", valid_from="2022")).claim_id
    pairs = [{pair.a.id, pair.b.id} for pair in wiki.unjudged_pairs(1000).pairs]
    assert any(new in pair for pair in pairs) and {old, new} not in pairs


def test_two_claims_of_a_batch_that_conflict_are_one_finding(wiki):
    yard = ops.CreatePage("entity", "Yard")
    done = wiki.apply(yard, *(ops.AddClaim(page, "Shed is 4 m wide.") for page in ("Shed", "Yard")))
    assert [{each.a, each.b} for each in done.conflicts] == [{step.claim_id for step in done.steps[1:]}]


def test_following_the_advice_on_a_repeat_keeps_both_sources(wiki):
    wiki.apply(ops.AddClaim("Shed", "The door is blue.", source="https://example.com/a"))
    repeat = wiki.apply(ops.AddClaim("Shed", "Blue is the door.", source="https://example.com/b"))
    assert "add_claim" in repeat.advice
    again = ops.AddClaim("Shed", repeat.related[0].text, source="https://example.com/b")
    wiki.apply(ops.RetractClaim(repeat.claim_id), again)
    assert len(wiki.get("Shed").claims[-1].sources) == 2
