"""A fact that changes and an owner who has the last word, through a real MCP client and two clones."""

from obsidian_bridge import Wiki
from tests.approval.test_review_note import text, tick
from tests.kiln import edit
from tests.mcp_client import connect


def test_the_story(remote, wiki, device, vault, git, tmp_path):
    git("config", "user.name", "Owner on the phone", cwd=device("phone").path)
    other = Wiki(tmp_path / "phone")
    with connect("--vault", vault, "mcp") as agent:

        def home(**when):
            return agent("wiki_search", query="where does Mira live", **when)["results"][0]["claim"]["text"]

        def add(words, **fields):
            return agent("wiki_apply", op="add_claim", lookup="Mira", text=words, **fields)

        agent("wiki_apply", op="create_page", kind="entity", title="Mira")
        lisbon = add("Mira lives in Lisbon.", validFrom="2019")["claimId"]
        add("Mira lives in Berlin.", validFrom="2024-03", supersedes=[lisbon])
        assert (home(), home(at="2022")) == ("Mira lives in Berlin.", "Mira lives in Lisbon.")

        allergy = add("Mira is allergic to peanuts.")["claimId"]
        edit(vault / "entities/mira.md", "peanuts", "walnuts")
        wiki.sync()

        back = {"op": "update_claim", "claimId": allergy, "text": "Mira is allergic to peanuts."}
        reply = agent("wiki_apply", **back, reason="She said so")
        (proposal,) = reply["pending"]
        assert not reply["changed"] and agent("wiki_status")["proposals"] == 1
        assert agent.error("wiki_apply", op="approve", proposalId=proposal)["code"] == "forbidden"

        wiki.review_note()
        wiki.sync()
        assert agent.error("wiki_get", lookup="Review.md")["code"] == "not-found"
        other.sync()
        tick(other, "Reject")
        other.sync()
        wiki.sync()

        assert proposal not in text(wiki) and agent("wiki_status")["proposals"] == 0
        said = [claim["text"] for claim in agent("wiki_get", lookup="Mira")["claims"]]
        assert "Mira is allergic to walnuts." in said and back["text"] not in said

    log = git("log", "--reverse", "--format=%an: %(trailers:key=Wiki-Op,valueonly,separator=)").split("\n")
    assert [line for line in log[log.index("test-agent: create_page") :] if ": review" not in line] == [
        "test-agent: create_page",
        *["test-agent: add_claim"] * 3,
        "Vault Owner: edit",
        "test-agent: propose",
        "Owner on the phone: edit",
        "Owner on the phone: reject",
    ]
    assert git("rev-parse", "HEAD") == git("rev-parse", "HEAD", cwd=other.path)
    other.close()
