"""`approve` and `reject`."""

import json
from datetime import date

import pytest

from obsidian_bridge import WikiError, ops
from tests.kiln import claims, edit

BACK = ops.UpdateClaim("c-heat", "The kiln fires at 1200 degrees.")


@pytest.fixture
def proposal(corrected, agent):
    return agent.apply(BACK, reason="The manual says so").pending[0]


def failure(wiki, *operations):
    with pytest.raises(WikiError) as caught:
        wiki.apply(*operations)
    return caught.value.code


def test_the_commit_names_both(proposal, cli, wiki, agent, git):
    agent.apply(ops.AddClaim("Kiln", "It is blue."), ops.Dispute(["c-heat", "c-door"]))
    assert cli("apply", "approve", proposal, "--json").json["changed"]

    assert claims(wiki)["c-heat"].text == BACK.text
    message = git("log", "-1", "--format=%an%n%B")
    assert message.startswith("Vault Owner\n") and "Reason: Proposed by ada: The manual says so" in message
    assert "Wiki-Proposer: ada\nWiki-Approver: Vault Owner" in message
    assert not git("ls-files", ".openclaw-wiki/pending")
    assert agent.apply(ops.RetractClaim("c-heat")).pending  # the owner has ruled on it again


def test_several_are_rejected_in_one_commit(proposal, cli, wiki, agent, git):
    second = agent.apply(ops.RetractClaim("c-heat")).pending[0]
    assert failure(wiki, ops.Approve(proposal), ops.Approve(second)) == "proposal-outdated"
    assert failure(wiki, ops.Approve(proposal), ops.Reject(proposal)) == "bad-argument"
    assert cli("apply", "reject", proposal, second).status == 0
    assert "1260" in claims(wiki)["c-heat"].text and not git("ls-files", ".openclaw-wiki/pending")
    assert failure(wiki, ops.Approve(proposal)) == "not-found"


def test_a_second_try_says_that_the_first_was_rejected(proposal, agent, wiki):
    wiki.apply(ops.Reject(proposal))
    told = f"The owner rejected the same change on {date.today()}."
    assert told in agent.apply(BACK, reason="Really").warnings[-1]
    assert wiki.review_queue().proposals[0].held_because[0] == told
    assert "rejected" not in agent.apply(ops.RetractClaim("c-heat")).warnings[-1]


def test_agents_may_not_answer(proposal, agent, wiki):
    assert failure(agent, ops.Approve(proposal)) == failure(agent, ops.Reject(proposal)) == "forbidden"
    approval = wiki.apply(ops.Approve(proposal)).commit
    assert agent.apply(ops.Revert(approval)).pending


@pytest.mark.parametrize(("old", "new"), [("at 1260", "at 1280"), ("confidence:: 0.8", "confidence:: 1")])
def test_a_target_that_has_changed_is_left_alone(proposal, corrected, wiki, old, new):
    edit(corrected, old, new)
    before = corrected.read_bytes()
    assert failure(wiki, ops.Approve(proposal)) == "proposal-outdated"
    assert corrected.read_bytes() == before


def test_a_list_of_claims_does_not_remove_one_that_came_later(corrected, agent, wiki):
    proposal = agent.apply(ops.UpdateMetadata("Kiln", claims=[])).pending[0]
    wiki.apply(ops.AddClaim("Kiln", "It is blue."))
    assert failure(wiki, ops.Approve(proposal)) == "proposal-outdated"


def test_a_proposal_from_elsewhere_is_not_trusted(proposal, vault, wiki):
    file = vault / f".openclaw-wiki/pending/{proposal}.json"
    data = json.loads(file.read_bytes())
    setting = {"path": ".gitattributes", "revision": None, "content": "eA=="}
    for forged, code in [
        (data | {"ops": [{"op": "retract_claim", "claimId": "c-door"}]}, "proposal-outdated"),
        (data | {"ops": [{"op": "approve", "proposalId": proposal}]}, "bad-proposal"),
        (data | {"ops": [], "files": [setting]}, "forbidden"),
        ([], "bad-proposal"),
    ]:
        file.write_text(json.dumps(forged), encoding="utf-8")
        assert failure(wiki, ops.Approve(proposal)) == code
    assert wiki.apply(ops.Reject(proposal)).changed
