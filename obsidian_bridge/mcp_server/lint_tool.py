"""`wiki_lint`: the findings, or pairs of claims for the agent to judge."""

from __future__ import annotations

from collections import Counter

from obsidian_bridge.errors import UsageError
from obsidian_bridge.mcp_server.arguments import Argument, Arguments, Count
from obsidian_bridge.mcp_server.replies import Json, Pager, clipped, fits
from obsidian_bridge.mcp_server.tool import CURSOR, Tool
from obsidian_bridge.wiki import Wiki

_FIRST_OF_A_CODE = 3
_USUAL_PAIRS, _MOST_PAIRS = 20, 60  # more than fit in one reply
_ADVICE = (
    "Send your verdicts as one `ops` list: `dispute` where both claims cannot be true, else `dismiss`. "
    "Where both say the same, you may retract one instead. "
    "Most pairs are no conflict, and they grow less likely page by page."
)


def _wiki_lint(wiki: Wiki, given: Json) -> Json:
    cursor = given.get("cursor")
    if "pairs" in given or (cursor or "").strip().startswith("p"):
        if given.get("codes"):
            raise UsageError("bad-argument", "`codes` cannot stand beside `pairs`.", "Make two calls.")
        return _pairs(wiki, min(given.get("pairs", _USUAL_PAIRS), _MOST_PAIRS), cursor)
    pager = Pager(cursor, "issues", "contradictions", "duplicates", "clusters")
    data = wiki.lint(codes=given.get("codes", ()), wait=False).to_json()
    return pager.reply({"issueCount": len(data["issues"]), **data, "issues": _worst_first(data["issues"])})


def _worst_first(issues: list[Json]) -> list[Json]:
    """Errors, then warnings; of each, a few of every code before the rest, so that none fills a reply."""
    seen: Counter[str] = Counter()

    def place(issue: Json) -> tuple[bool, bool]:
        seen[issue["code"]] += 1
        return issue["severity"] != "error", seen[issue["code"]] > _FIRST_OF_A_CODE

    return sorted(issues, key=place)


def _pairs(wiki: Wiki, limit: int, cursor: str | None) -> Json:
    data = wiki.unjudged_pairs(limit, cursor=cursor).to_json()
    pairs = data["pairs"]
    cursors = [pair.pop("cursor") for pair in pairs]
    data |= {"advice": _ADVICE} if pairs else {}
    data["truncated"] = bool(data["remaining"])
    while len(pairs) > 1 and not fits(data):
        pairs.pop()
        data |= {"remaining": data["remaining"] + 1, "nextCursor": cursors[len(pairs) - 1], "truncated": True}
    return clipped(data, "wiki_get gives a claim in full.")


WIKI_LINT = Tool(
    "wiki_lint",
    "Check the wiki",
    "Count the findings by code, then list the worst: contradictions between claims, stale and unsourced "
    "claims, broken links and unreadable pages. It changes no claim. Settle a contradiction with "
    "wiki_apply's `resolve` or `dismiss`. `unjudged` counts the pairs that the judge has yet to read.",
    Arguments(
        Argument("codes", list[str], "Only these, from `byCode`.", also=("code",)),
        Argument(
            "pairs",
            Count,
            "Instead of findings: this many of the likeliest conflicting pairs of claims that nobody has "
            "ruled on, for you to judge. Try 20.",
        ),
        CURSOR,
    ),
    _wiki_lint,
)
