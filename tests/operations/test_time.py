"""Facts that change: what holds now, what held then, and what the review leaves alone."""

import pytest

from obsidian_bridge import ops
from obsidian_bridge.errors import UsageError


@pytest.fixture
def add(wiki):
    wiki.apply(ops.CreatePage("entity", "Mei"))
    return lambda text, page="Mei", **fields: wiki.apply(ops.AddClaim(page, text, **fields)).claim_id


def recalled(wiki, question="Where does Mei live?", **options):
    return [claim.id for claim in wiki.recall(question, **options).claims]


def test_now_and_then_are_both_answered(wiki, add):
    paris = add("Mei lives in Paris", valid_from="2019")
    berlin = add("Mei lives in Berlin", valid_from="2024年3月", supersedes=[paris])
    new, old = wiki.get("Mei").claims
    assert (new.id, old.status, old.superseded_by, old.valid_until) == (berlin, "stale", berlin, "2024-03")
    assert recalled(wiki) == recalled(wiki, "Does Mei live in Paris?") == [berlin]
    assert recalled(wiki, "Where did Mei live in 2022?") == [paris]
    for at, expected in {"2022": [paris], "2024-02-29": [paris], "2024-03": [berlin], "1960": []}.items():
        assert recalled(wiki, at=at) == expected
        assert [hit.claim.id for hit in wiki.search("Mei lives", at=at).results if hit.claim] == expected
    with pytest.raises(UsageError, match="not a date"):
        wiki.search("Mei", at="whenever")


def test_a_successor_without_a_start_did_not_hold_before_its_forerunner_ended(wiki, add):
    wiki.apply(ops.CreatePage("entity", "Berlin"))
    paris = add("Mei lives in Paris")
    berlin = add("Mei lives in Berlin", "Berlin", supersedes=[paris])
    assert (recalled(wiki, at="2022"), recalled(wiki, at="today")) == ([paris], [berlin])


def test_a_fact_that_returns_is_a_new_claim_and_history_follows_the_chain(wiki, add):
    first = add("Mei lives in Paris", valid_from="2019")
    second = add("Mei lives in Berlin", valid_from="2021", supersedes=[first])
    again = {"op": "add_claim", "lookup": "Mei", "text": "Mei lives in Paris", "validFrom": 2024}
    third = wiki.apply(again | {"supersedes": second}).claim_id
    assert not wiki.apply(again | {"supersedes": second}).changed
    events = [(event.claim_id, event.ending) for event in wiki.history(third).events]
    assert events == [(third, None), (second, "changed"), (second, None), (first, "changed"), (first, None)]


@pytest.mark.parametrize(("changed", "ending"), [(True, "changed"), (False, "wrong")])
def test_only_what_changed_was_once_true(wiki, add, changed, ending):
    paris, berlin = add("Mei lives in Paris"), add("Mei lives in Berlin", valid_from="2024")
    commit = wiki.apply(ops.Resolve(berlin, [paris], changed=changed)).commit
    assert wiki.history(paris).events[0].ending == ending
    assert recalled(wiki, at="2022") == [paris] * changed
    wiki.apply(ops.Revert(commit))
    assert [(claim.status, claim.valid_until) for claim in wiki.get("Mei").claims] == [("active", None)] * 2


def test_an_end_before_the_start_is_refused_whole(wiki, add):
    paris = add("Mei lives in Paris", valid_from="2019")
    with pytest.raises(UsageError, match="before it starts"):
        add("Mei lives in Rome", valid_from="2010", supersedes=[paris])
    assert [claim.status for claim in wiki.get("Mei").claims] == ["active"]


def test_the_review_skips_what_cannot_change_and_starts_with_what_is_used(wiki, add, write):
    old = {"updated": "2020-01-01"}
    add("Mei was born in Suzhou", **old)
    add("梅于2015年加入了青瓷工作室", **old)
    add("Mei rents a studio", valid_until="2021", **old)
    idle, linked, used = (add(f"Mei {what}", **old) for what in ("likes tea", "owns a kiln", "plays chess"))
    write("plan.md", f"See [[mei#^{linked}]].\n")
    for _ in range(3):
        wiki.search("chess")
    assert [doubted.claim.id for doubted in wiki.review_queue().claims] == [used, linked, idle]
    assert wiki.status().needs_review == 3
    assert "studio" not in wiki.digest().text


def test_claims_of_different_times_do_not_conflict(wiki, add):
    add("The kiln fires at 1200 degrees", valid_until="2024")
    later = ops.AddClaim("Mei", "The kiln fires at 900 degrees", valid_from="2024")
    added = wiki.apply(later)
    assert not wiki.lint().contradictions
    wiki.apply(ops.UpdateClaim(added.claim_id, valid_from="2023"))
    assert len(wiki.lint().contradictions) == 1
