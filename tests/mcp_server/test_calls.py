"""What calls may look like, OpenClaw's included, and how replies stay bounded."""

import re

import pytest

from obsidian_bridge.mcp_server.server import TOOLS
from obsidian_bridge.text import limits
from obsidian_bridge.vault.assets import asset_dir
from tests.agent_fixtures import save

LONG = [f'Line {number} of the log, with 温度 and "quotes".' for number in range(42_000)]  # 2 MB
CLAIMS = [f"Shelf {number} holds crate {number}." for number in range(150)]


def prepare(vault, patch):
    filler = "Clay is wedged before it is thrown. " * 12
    files = {f"many/{number}.md": f"{filler}\n\nCeladon {number}. {filler}" for number in range(500)}
    files |= {
        f"zh/{number}.md": "泥料需要揉匀。" * 30 + "青瓷釉色" + "烧成需要时间。" * 30 for number in range(25)
    }
    files |= {
        "log.md": "\n".join(LONG),
        "one-line.md": "字" * 20_000 + "\nend",
        "three.md": "one\n\nthree\n",
        "empty.md": "",
        "broken-links.md": "\n".join(f"[[Nowhere {number}]]" for number in range(300)),
        "entities/store.md": "---\nclaims:\n" + "".join(f"  - claim: {text}\n" for text in CLAIMS) + "---\n",
        "entities/ada.md": "---\nentityType: person\ntags: [staff]\nbestUsedFor: [glazing]\n---\nAda.",
        "sources/guide.md": "A guide to glazing.",
    }
    save(vault, files)
    save(vault.parent / "workspace", {"MEMORY.md": "# Memory\n\nGlazing is on Fridays.\n"})


@pytest.fixture(scope="module")
def agent(served):
    with served(prepare) as running:
        yield running


@pytest.mark.parametrize("mode", ["auto", "find-person", "route-question", "source-evidence", "raw-claim"])
@pytest.mark.parametrize("backend", ["shared", "local"])
def test_openclaws_search(agent, mode, backend):
    reply = agent("wiki_search", query="glazing", maxResults=5, backend=backend, corpus="all", mode=mode)
    paths = [hit["path"] for hit in reply["results"]]
    assert set(paths) == {"entities/ada.md", "sources/guide.md", "MEMORY.md"}
    favoured = {
        "find-person": "entities/ada.md",
        "route-question": "entities/ada.md",
        "source-evidence": "sources/guide.md",
    }
    assert paths[0] == favoured.get(mode, paths[0])


def test_openclaws_get(agent):
    page = agent("wiki_get", lookup="three.md", fromLine=2, lineCount=2, backend="shared", corpus="wiki")
    expected = {"found": True, "content": "\nthree", "fromLine": 2, "lineCount": 2, "totalLines": 3}
    assert page | expected | {"truncated": False} == page
    assert agent("wiki_get", lookup="three", lineCount=1)["truncated"]
    assert agent("wiki_get", lookup="three", fromLine=9)["lineCount"] == 0
    assert agent("wiki_get", lookup="empty")["content"] == ""
    assert agent("wiki_get", lookup="MEMORY.md", corpus="all")["corpus"] == "memory"
    assert agent.reply("wiki_get", lookup="MEMORY.md")["found"] is False


def test_openclaws_memory_tools(agent):
    def paths(**arguments):
        return [hit["path"] for hit in agent("memory_search", query="glazing", **arguments)["results"]]

    assert paths(maxResults=6, minScore=0.35) == paths(corpus="sessions") == ["MEMORY.md"]
    assert paths(minScore=1.1) == []
    assert "MEMORY.md" not in paths(corpus="wiki")
    assert "transcripts" in agent("memory_search", query="glazing", corpus="sessions")["warnings"][-1]
    reply = agent("memory_get", path="MEMORY.md", lines=1, **{"from": 3})
    assert (reply["status"], reply["text"], reply["from"], reply["lines"]) == (
        "ok",
        "Glazing is on Fridays.",
        3,
        1,
    )
    assert agent("memory_get", path="sources/guide.md", corpus="all")["text"] == "A guide to glazing."
    assert agent.reply("memory_get", path="memory/none.md")["status"] == "not_found"


@pytest.mark.parametrize(
    ("create", "update"), [("create_synthesis", "update_metadata"), ("synthesis", "metadata")]
)
def test_openclaws_apply(agent, create, update):
    evidence = {
        "kind": "doc",
        "sourceId": "source.guide",
        "path": "sources/guide.md",
        "lines": "1-2",
        "weight": 2,
    }
    evidence |= {"confidence": 0.5, "privacyTier": "public", "note": "n", "updatedAt": "2026-04-01"}
    kept = {
        "id": f"claim.{create}.kept",
        "text": "Wax resists slip.",
        "status": "supported",
        "confidence": 0.8,
    }
    kept |= {"evidence": [evidence], "updatedAt": "2026-04-01T10:00:00.000Z"}
    claims = [
        kept,
        {"text": "Ash melts early.", "status": "refuted"},
        {"text": "Iron is red.", "status": "draft"},
    ]
    fields = {
        "sourceIds": ["source.guide"],
        "questions": ["Why?"],
        "contradictions": ["A or B"],
        "status": "draft",
    }
    made = agent("wiki_apply", op=create, title=create, body="Text.", claims=claims, confidence=0.7, **fields)
    assert (made["changed"], made["operation"]) == (True, "create_synthesis")
    assert "'draft' is unknown" in made["warnings"][0]
    assert "lines: 1-2" in (agent.vault / made["pagePath"]).read_text(encoding="utf-8").replace('"', "")

    reply = agent(
        "wiki_apply", op=update, lookup=made["pageId"], claims=[kept], questions=[], confidence=None
    )
    assert [claim["text"] for claim in reply["removedClaims"]] == ["Ash melts early.", "Iron is red."]
    page = agent("wiki_get", lookup=f"claim:{kept['id']}")
    assert [claim["id"] for claim in page["claims"]] == [kept["id"]]
    assert page["frontmatter"]["contradictions"] == ["A or B"]
    assert not {"questions", "confidence"} & set(page["frontmatter"])


def test_a_replaced_list_names_every_claim_that_went(agent):
    reply = agent("wiki_apply", op="update_metadata", lookup="store", claims=[], dryRun=True)
    assert [claim["text"] for claim in reply["removedClaims"]] == CLAIMS


@pytest.mark.parametrize("tags", ["staff", '["staff"]', ["staff"]])
def test_unambiguous_forms_are_taken(agent, tags):
    reply = agent("wiki_search", query="glazing", tags=tags, limit="5", corpus="Wiki", mode=None)
    assert [hit["path"] for hit in reply["results"]] == ["entities/ada.md"]
    diff = agent("wiki_apply", op="update_metadata", lookup="three", tags=tags, dry_run="true")["diff"]
    assert "+  - staff\n" in diff


def test_filters(agent):
    def paths(**filters):
        return [hit["path"] for hit in agent("wiki_search", query="glazing", **filters)["results"]]

    assert paths(kinds=["source"]) == paths(folders="sources") == ["sources/guide.md"]
    assert (
        paths(statuses=["contested"]) == paths(minConfidence=0.99) == paths(since="2001", until="2002") == []
    )


@pytest.mark.parametrize(
    ("tool", "arguments", "says"),
    [
        ("wiki_search", {"query": "a", "limit": 0}, "maxResults?: integer >= 1"),
        ("wiki_search", {"query": "a", "limit": True}, "cannot be true"),
        ("wiki_search", {"query": "a", "limit": 1, "maxResults": 2}, "twice"),
        ("wiki_search", {"query": "a", "colour": "red"}, "`colour` is not an argument"),
        ("wiki_search", {"query": "a", "mode": "fast"}, "auto|find-person"),
        ("wiki_search", {"query": "a", "cursor": "x"}, "nextCursor"),
        ("wiki_search", {"query": "a" * 4001}, "4,000"),
        ("wiki_search", {"query": {"a": 1}}, "query: string"),
        ("wiki_search", {}, "`query` is missing"),
        ("wiki_get", {"lookup": "stoer"}, "Did you mean `store`"),
        ("wiki_get", {"lookup": "x" * 100_000}, "No page"),
        ("wiki_status", {"verbose": True}, "`verbose` is not an argument"),
        ("wiki_apply", {}, "add_claim"),
        ("wiki_apply", {"op": "add_claim", "lookup": "ada", "txet": "a"}, "needs lookup, text"),
        ("wiki_apply", {"op": "add_claim", "lookup": "ada", "text": "a", "confidence": "sure"}, "0"),
        ("wiki_apply", {"op": "add_claim", "ops": [{"op": "revert"}]}, "inside `ops`"),
        ("wiki_apply", {"ops": []}, "at least one"),
        ("wiki_ingest", {"text": "no title"}, '"title"'),
        ("wiki_delete", {}, "wiki_search"),
    ],
)
def test_errors_say_how_to_correct_the_call(agent, tool, arguments, says):
    error = agent.error(tool, **arguments)
    assert says in f"{error['message']} {error['hint']}"
    assert agent.size <= limits.REPLY_BYTES


def test_a_word_on_500_pages(agent):
    first = agent("wiki_search", query="celadon")
    assert len(first["results"]) == 10 and first["truncated"] and agent.size <= limits.REPLY_BYTES
    second = agent("wiki_search", query="celadon", cursor=first["nextCursor"])
    assert len({hit["path"] for hit in first["results"] + second["results"]}) == 20
    assert agent("wiki_search", query="celadon", maxResults=10**6)["nextCursor"]
    assert agent.size <= 2 * limits.REPLY_BYTES


@pytest.mark.parametrize("count", [10, 20])
def test_snippets_shrink_before_results_are_dropped(agent, count):
    results = agent("wiki_search", query="青瓷", maxResults=count)["results"]
    assert len(results) == count and all("青瓷" in hit["snippet"] for hit in results)
    assert agent.size <= limits.REPLY_BYTES * count // 10


def test_a_page_of_two_megabytes(agent):
    first = agent("wiki_get", lookup="log")
    assert first["truncated"] and first["totalLines"] == len(LONG) and agent.size <= limits.REPLY_BYTES
    second = agent("wiki_get", lookup="log", cursor=first["nextCursor"])
    assert second["fromLine"] == first["lineCount"] + 1
    lines = f"{first['content']}\n{second['content']}".split("\n")
    assert lines == LONG[: len(lines)]
    assert agent("wiki_get", lookup="log", fromLine=len(LONG))["content"] == LONG[-1]
    assert agent("wiki_get", lookup="log", lineCount=10**9)["truncated"]
    assert agent.size <= 2 * limits.REPLY_BYTES


def test_the_cursor_reaches_everything(agent):
    pieces = agent.pages("wiki_get", lookup="one-line")
    assert pieces[0]["lineContinues"]
    assert "".join(piece["content"] for piece in pieces) == "字" * 20_000 + "\nend"
    assert [c["text"] for reply in agent.pages("wiki_get", lookup="store") for c in reply["claims"]] == CLAIMS
    replies = agent.pages("wiki_lint")
    assert sum(len(reply["issues"]) for reply in replies) == replies[0]["issueCount"] > 300


def test_the_skill_names_every_tool_argument_and_operation():
    skill = (asset_dir("templates") / "SKILL.md").read_text(encoding="utf-8")
    rows = dict(re.findall(r"^\| `(\w+)` \| (.*) \|$", skill, re.MULTILINE))
    for name, tool in TOOLS.items():
        schema = tool.arguments.schema()["properties"]
        place = skill if name == "wiki_apply" else rows[name]
        unnamed = {argument for argument in schema if f"`{argument}`" not in place}
        assert unnamed <= {"cursor", "backend"}, name
    operations = TOOLS["wiki_apply"].arguments.schema()["properties"]["op"]["enum"]
    assert set(operations) - set(rows) == {"synthesis", "metadata"}
