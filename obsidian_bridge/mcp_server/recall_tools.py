"""`wiki_recall` and `wiki_list`."""

from __future__ import annotations

from obsidian_bridge.mcp_server.arguments import Argument, Arguments, Count, Text
from obsidian_bridge.mcp_server.replies import Json, Pager, fits
from obsidian_bridge.mcp_server.search_tools import AT
from obsidian_bridge.mcp_server.tool import CURSOR, Tool
from obsidian_bridge.wiki import Wiki

_MOST_CLAIMS = 50  # more than fit in one reply


def _wiki_recall(wiki: Wiki, given: Json) -> Json:
    """Whole claims give way until the reply fits: first from the lists, then from the text."""
    count, chars = min(given.get("maxClaims", 10), _MOST_CLAIMS), given.get("maxChars", 2000)
    budget = Pager(None, roomy=count > 10 or chars > 2000).budget
    while True:
        data = wiki.recall(given["query"], max_claims=count, max_chars=chars, at=given.get("at")).to_json()
        if chars < given.get("maxChars", 2000) or not fits(data, budget):
            data["truncated"] = True
            data["warnings"].append("Not all fits in one reply. Ask a narrower question, or use wiki_get.")
        while not fits(data, budget) and (rest := data["passages"] or data["claims"]):
            rest.pop()
        if fits(data, budget) or not data["text"]:
            return data
        chars = len(data["text"]) // 2 + 1


def _wiki_list(wiki: Wiki, given: Json) -> Json:
    data = wiki.list(**given).to_json()
    pages = data["pages"]
    while len(pages) > 1 and not fits(data):
        pages.pop()
        data["nextCursor"] = pages[-1]["path"]
    return data


WIKI_RECALL = Tool(
    "wiki_recall",
    "Recall what is known",
    "Call it before you answer: the claims and passages that bear on a question, cited in `text`, the "
    "newest of equal answers first. Empty if nothing does; wiki_search is looser.",
    Arguments(
        Argument("query", Text, "The question.", required=True, also=("q", "question")),
        Argument("maxClaims", Count, "Default 10.", also=("limit",)),
        Argument("maxChars", Count, "Of `text`. Default 2000."),
        AT,
    ),
    _wiki_recall,
)

WIKI_LIST = Tool(
    "wiki_list",
    "List pages",
    "List the wiki's pages.",
    Arguments(
        Argument("kinds", list[str], "Such as entity or source.", also=("kind",)),
        Argument("tags", list[str], "All of these.", also=("tag",)),
        Argument("folders", list[str], "Any of these.", also=("folder",)),
        Argument("uncited", bool, "Only sources that no claim cites yet."),
        Argument("orphans", bool, "Only pages that nothing links to."),
        CURSOR,
    ),
    _wiki_list,
)
