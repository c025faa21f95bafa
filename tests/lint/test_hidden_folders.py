import json

import pytest

from obsidian_bridge import Wiki, WikiError


@pytest.fixture
def agent(page, write, wiki, vault, settings, ago):
    settings("agents: {hiddenFolders: [private]}")
    claim = {
        "id": "secret-id",
        "claim": "The upload limit is 9999 MB.",
        "updated": ago(99),
        "confidence": 0.1,
    }
    fields = {
        "id": "same",
        "title": "Uploads",
        "aliases": ["Oven"],
        "tags": ["secret"],
        "questions": ["Secret?"],
    }
    page("private/secret.md", claim, body="[[secret gap]]", **fields)
    write("private/Uploads.md", "---\na: secret: b\n---\n")
    shown = {"id": "c1", "claim": "The upload limit is 10 MB."}
    page("concepts/Uploads.md", shown, id="same")
    write("a.md", "[[Oven]] [[Uploads]] [[contradictions#1. 10 MB against 0 MB]]")
    wiki.sync()
    assert wiki.lint().contradictions
    with Wiki(vault, as_agent=True) as opened:
        yield opened


def test_no_reply_tells_of_a_hidden_page(agent, tmp_path):
    replies = [agent.lint(), agent.review_queue(), agent.dashboard(html=tmp_path / "health.html")]
    said = json.dumps([reply.to_json() for reply in replies]) + (tmp_path / "health.html").read_text("utf-8")
    said = said.replace(str(tmp_path), "").lower()
    assert not [word for word in ("secret", "private", "9999") if word in said]
    assert [issue.code for issue in replies[0].issues] == ["broken-wikilink"]
    assert (replies[2].pages, replies[2].claims) == (2, 1)


def test_the_owners_reports_are_neither_read_nor_replaced(agent, report):
    before = report("lint"), report("staleness")
    assert all("9999" in text for text in before)
    for call in (agent.lint, agent.compile, agent.dashboard):
        call()
    assert (report("lint"), report("staleness")) == before
    assert agent.search("9999").results == []
    for name in ("reports/lint.md", "Staleness"):
        with pytest.raises(WikiError):
            agent.get(name)
