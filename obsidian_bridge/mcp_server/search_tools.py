"""`wiki_search` and `memory_search`."""

from __future__ import annotations

from typing import Annotated, Any, Literal

import pydantic

from obsidian_bridge.mcp_server.arguments import Argument, Arguments, Count, Text
from obsidian_bridge.mcp_server.replies import Json, Pager, Part, fits
from obsidian_bridge.mcp_server.tool import CURSOR, Tool
from obsidian_bridge.results.search import SearchFilters
from obsidian_bridge.wiki import Wiki

_MOST_RESULTS = 50  # more than fit in one reply
_SNIPPET_CHARS = (400, 160, 80)  # snippets shrink before a result is put off to the next reply
_FILTERS = {
    "kinds": "kinds",
    "tags": "tags",
    "folders": "folders",
    "statuses": "statuses",
    "since": "since",
    "until": "until",
    "minConfidence": "min_confidence",
}


def _wiki_search(wiki: Wiki, given: Json) -> Json:
    filters = SearchFilters(**{field: given[name] for name, field in _FILTERS.items() if name in given})
    options = {key: given[key] for key in ("corpus", "mode", "backend", "at") if key in given}
    return _results(wiki, given, 10, filters=filters, **options)


def _memory_search(wiki: Wiki, given: Json) -> Json:
    if given.get("corpus") != "sessions":
        return _results(wiki, given, 6, corpus=given.get("corpus", "memory"))
    notice = (
        "OpenClaw's sessions are private to it, so memory was searched in their place. "
        "The owner can import them with `obsidian-bridge transcripts`."
    )
    reply = _results(wiki, given, 6, corpus="memory")
    reply["warnings"].append(notice)
    return reply


def _results(wiki: Wiki, given: Json, usual_count: int, **options: Any) -> Json:
    count = min(given.get("maxResults", usual_count), _MOST_RESULTS)
    pager = Pager(given.get("cursor"), "results", roomy=count > 10)
    data = wiki.search(given["query"], max_results=count, offset=pager.start["results"], **options).to_json()
    found = [hit for hit in data["results"] if hit["score"] >= given.get("minScore", 0)]
    more = data.pop("nextOffset", None) is not None and len(found) == len(data["results"])
    for length in _SNIPPET_CHARS:
        data["results"] = [_for_agents(hit, length) for hit in found]
        if fits(data, pager.budget - 100):  # less the cursor
            break
    return pager.reply(data, {"results": Part(data["results"], more)})


def _for_agents(found: Json, length: int) -> Json:
    """With OpenClaw's fields, and a snippet of `length` characters around its first match."""
    hit = dict(found)
    text, highlights = hit["snippet"], hit.pop("highlights")
    if len(text) > length:
        start = min(max(0, highlights[0][0] - length // 4) if highlights else 0, len(text) - length)
        hit["snippet"] = "…" * (start > 0) + text[start : start + length] + "…" * (start + length < len(text))
    if claim := hit.get("claim"):
        hit["matchedClaimId"] = claim["id"]
    if hit["corpus"] == "memory":
        hit["citation"] = f"{hit['path']}#L{hit['startLine']}-L{hit['endLine']}"
    return hit


_Date = Annotated[str, pydantic.Field(coerce_numbers_to_str=True)]  # a year may come as a number
AT = Argument("at", _Date, "What was true then: 2022, 2022-03 or 2022-03-05. Default: now.")
_QUERY = Argument("query", Text, "Keywords or a question.", required=True, also=("q",))

WIKI_SEARCH = Tool(
    "wiki_search",
    "Search the wiki",
    "Find pages by keywords and meaning, such as the one that a fact belongs on. Each comes with a snippet "
    "and at most one claim: to answer a question, use wiki_recall.",
    Arguments(
        _QUERY,
        Argument("maxResults", Count, "Default 10.", also=("limit",)),
        Argument("corpus", Literal["wiki", "memory", "all"], "`memory` is your own memory files."),
        Argument(
            "mode",
            Literal["auto", "find-person", "route-question", "source-evidence", "raw-claim"],
            "What to favour.",
        ),
        Argument(
            "backend",
            Literal["builtin", "qmd", "honcho", "shared", "local"],
            "Leave it out.",
        ),
        Argument("kinds", list[str], "Such as entity or source.", also=("kind",)),
        Argument("tags", list[str], "All of these.", also=("tag",)),
        Argument("folders", list[str], "Any of these.", also=("folder",)),
        Argument("statuses", list[str], "Any of these.", also=("status",)),
        Argument("since", Text, "2026-04-01, 2026-04, or 30d."),
        Argument("until", Text, ""),
        AT,
        Argument("minConfidence", float, "From 0 to 1."),
        CURSOR,
    ),
    _wiki_search,
)

MEMORY_SEARCH = Tool(
    "memory_search",
    "Search your memory",
    "Search your own memory files (MEMORY.md, memory/**/*.md, DREAMS.md), not the wiki.",
    Arguments(
        _QUERY,
        Argument("maxResults", Count, "Default 6.", also=("limit",)),
        Argument("minScore", float, "From 0 to 1."),
        Argument("corpus", Literal["memory", "wiki", "all", "sessions"], "Default `memory`."),
        CURSOR,
    ),
    _memory_search,
)
