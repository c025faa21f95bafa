"""The prompts, the compact page, and an agent's edits, through a real client."""

import pytest
from mcp import MCPError


def test_an_agent_keeps_a_wiki(serve, vault, cli):
    agent = serve()
    assert [prompt.name for prompt in agent.ask("list_prompts").prompts] == ["work_source", "tidy_wiki"]
    assert (
        "{manual}" in agent.ask("get_prompt", "work_source", {"source": "{manual}"}).messages[0].content.text
    )
    assert "merge_pages" in agent.ask("get_prompt", "tidy_wiki").messages[0].content.text
    with pytest.raises(MCPError, match="work_source"):
        agent.ask("get_prompt", "other")

    claims = [{"text": "The oven is electric."}, {"text": "窑炉每周四检修。"}]
    agent("wiki_apply", op="create_page", kind="entity", title="Oven", body="Very hot.", claims=claims)
    start = agent("wiki_apply", op="create_page", kind="entity", title="Kiln")["commit"]
    edit = {"op": "edit_page", "lookup": "Oven", "old": "Very ", "new": ""}
    agent("wiki_apply", ops=[edit, {"op": "merge_pages", "lookup": "Oven", "into": "Kiln"}])
    page = agent("wiki_get", lookup="Oven", compact=True)
    assert page["content"].strip() == "# Kiln\n\n## Oven\n\nhot." and len(page["claims"]) == 2
    assert "The oven is electric." in agent("wiki_get", lookup="Kiln")["content"]

    cli("apply", "claim", "Kiln", "The kiln is blue.", "--actor", "ada")
    for actor, changes in (("ada", ["added"]), ("test-agent", ["moved", "moved"])):
        found = cli("diff", start, "--actor", actor, "--json").json["changes"]
        assert [change["change"] for change in found] == changes
