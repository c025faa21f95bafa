"""`search` and `fetch`, in the shape that ChatGPT's deep research asks for."""

from __future__ import annotations

import re
from urllib.parse import quote

from obsidian_bridge.mcp_server.arguments import Argument, Arguments, Text
from obsidian_bridge.mcp_server.replies import Json, clipped, fits
from obsidian_bridge.mcp_server.tool import Tool
from obsidian_bridge.results.pages import PageResult
from obsidian_bridge.text import limits
from obsidian_bridge.wiki import Wiki

# `fetch` may take only an id, so the id of a long page's next part says where that starts.
_PART = re.compile(r"(.+)#from=(\d{1,9})", re.DOTALL)


def _search(wiki: Wiki, given: Json) -> Json:
    found, links = wiki.search(given["query"], corpus="wiki"), _link_start(wiki)
    results = [
        {"id": hit.id, "title": hit.title, "url": links + quote(hit.path, safe="")}
        for hit in found.results
        if hit.corpus == "wiki"
    ]
    return clipped({"results": results, "warnings": found.warnings}, "wiki_search has the rest.")


def _fetch(wiki: Wiki, given: Json) -> Json:
    part = _PART.fullmatch(given["id"])
    lookup, start = (part[1], int(part[2])) if part else (given["id"], 0)
    page = wiki.get(lookup, corpus="wiki")
    whole, url = _with_claims(page), _link_start(wiki) + quote(page.path, safe="")
    length = limits.REPLY_BYTES // 2
    while True:
        end = start + length
        text, metadata = whole[start:end], {"path": page.path, "kind": page.kind}
        if end < len(whole):
            metadata["next"] = f"{page.id}#from={end}"
            text += f"\n\n[The page goes on. Fetch `{metadata['next']}` for the rest.]"
        reply = {"id": page.id, "title": page.title, "text": text, "url": url, "metadata": metadata}
        reply["warnings"] = page.warnings[:5]
        if fits(reply) or length < 500:
            return clipped(reply, "wiki_get has the rest.")
        length = length * 7 // 8


def _with_claims(page: PageResult) -> str:
    """A page without a claims block has its claims only in the frontmatter."""
    unseen = [claim for claim in page.claims if claim.text not in page.content]
    lines = [f"- {claim.text} ({'; '.join([claim.status, *claim.sources])})" for claim in unseen]
    return "\n".join([page.content, "", "Claims:", *lines]) if lines else page.content


def _link_start(wiki: Wiki) -> str:
    """Only a result with a URL is cited. This one opens the page in the reader's own Obsidian."""
    return f"obsidian://open?vault={quote(wiki.obsidian_status().vault_name, safe='')}&file="


SEARCH = Tool(
    "search",
    "Find pages to fetch",
    "For deep research: the ten best pages of the wiki, to read with `fetch`. Otherwise prefer wiki_recall.",
    Arguments(Argument("query", Text, "Keywords or a question.", required=True)),
    _search,
)

FETCH = Tool(
    "fetch",
    "Fetch a page",
    "For deep research: the text of a page that `search` found. Otherwise prefer wiki_get.",
    Arguments(Argument("id", Text, "From `search`.", required=True)),
    _fetch,
)
