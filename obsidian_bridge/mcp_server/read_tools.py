"""`wiki_get`, `memory_get`, `wiki_status` and `wiki_history`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal

from obsidian_bridge.errors import NotFoundError
from obsidian_bridge.mcp_server.arguments import Argument, Arguments, Count, Text
from obsidian_bridge.mcp_server.replies import Json, Pager, Part
from obsidian_bridge.mcp_server.tool import CURSOR, Tool
from obsidian_bridge.wiki import Wiki

_USUAL_LINES = 200
_MOST_EVENTS = 50  # more than fit in one reply
_REPEATED = ("pageId", "pagePath", "ageDays")
_Corpus = Literal["wiki", "memory", "all"]


def _wiki_get(wiki: Wiki, given: Json) -> Json:
    first, count = given.get("fromLine", 1), given.get("lineCount", _USUAL_LINES)
    parts = ("content", "claims", "backlinks", "frontmatter")
    pager = Pager(given.get("cursor"), *parts, roomy=count > _USUAL_LINES)
    compact = given.get("compact", False)
    data = wiki.get(
        given["lookup"],
        from_line=1 if compact else first,
        as_of=given.get("asOf"),
        corpus=given.get("corpus"),
    ).to_json()
    if compact:
        _make_compact(data, first)
    if matched := data.get("matchedClaimId"):  # it may be far down a long list
        data["claim"] = next(claim for claim in data["claims"] if claim["id"] == matched)
    lines, finish = _lines(data, "content", pager, count)
    return pager.reply(data, {"content": lines}, finish)


def _make_compact(data: Json, first: int) -> None:
    """Each claim once, and without what the page says for all. Lines count in the shorter text."""
    from obsidian_bridge.pages.prose import without_claim_lines

    shown = {claim["id"]: claim["text"] for claim in data["claims"]}
    lines = without_claim_lines(data["content"] + "\n", shown).removesuffix("\n").split("\n")
    data |= {"content": "\n".join(lines[first - 1 :]), "fromLine": first, "totalLines": len(lines)}
    data["claims"] = [
        {key: value for key, value in claim.items() if key not in _REPEATED and value not in (None, [])}
        for claim in data["claims"]
    ]


def _memory_get(wiki: Wiki, given: Json) -> Json:
    count = given.get("lines", _USUAL_LINES)
    pager = Pager(given.get("cursor"), "text", roomy=count > _USUAL_LINES)
    data = _remembered(wiki, given["path"], given.get("from", 1), given.get("corpus", "memory"))
    lines, finish = _lines(data, "text", pager, count)

    def with_openclaw_names(reply: Json) -> None:
        finish(reply)
        reply |= {"status": "ok", "from": reply["fromLine"], "lines": reply["lineCount"]}

    return pager.reply(data, {"text": lines}, with_openclaw_names)


def _remembered(wiki: Wiki, path: str, first: int, corpus: str) -> Json:
    if corpus != "wiki":
        try:
            return wiki.memory_get(path, from_line=first).to_json()
        except NotFoundError:
            if corpus == "memory":
                raise
    page = wiki.get(path, from_line=first, corpus="wiki").to_json()
    kept = ("corpus", "path", "fromLine", "lineCount", "totalLines", "warnings")
    return {"text": page["content"], **{key: page[key] for key in kept}}


def _lines(data: Json, name: str, pager: Pager, count: int) -> tuple[Part, Callable[[Json], None]]:
    """The next `count` lines of a text, and what makes a reply's line numbers fit the piece that it holds."""
    whole, start = data[name], pager.start[name]
    *shown, beyond = whole[start:].split("\n", min(count, len(whole)))
    more = len(shown) == count
    piece = whole[start : len(whole) - len(beyond)] if more else whole[start:]
    first = data["fromLine"] + whole.count("\n", 0, start)

    def finish(reply: Json) -> None:
        # The cursor has passed the piece's last line end, which is not shown.
        text, is_last = reply[name], start + len(reply[name]) >= len(whole)
        reply[name] = text if is_last else text.removesuffix("\n")
        reply["fromLine"] = first
        reply["lineCount"] = reply[name].count("\n") + 1 if text else 0
        if text and not is_last and not text.endswith("\n"):
            reply["lineContinues"] = True

    return Part(piece, more and bool(beyond)), finish


def _wiki_status(wiki: Wiki, given: Json) -> Json:
    return Pager(given.get("cursor"), "skipped").reply(wiki.status().to_json())


def _wiki_history(wiki: Wiki, given: Json) -> Json:
    pager = Pager(given.get("cursor"), "events")
    data = wiki.history(
        given.get("lookup"),
        since=given.get("since"),
        actor=given.get("actor"),
        limit=min(given.get("limit", 20), _MOST_EVENTS),
        offset=pager.start["events"],
    ).to_json()
    return pager.reply(data, {"events": Part(data["events"], data.pop("nextOffset", None) is not None)})


WIKI_GET = Tool(
    "wiki_get",
    "Read a page",
    "Read one page: its text, claims, backlinks and `revision`.",
    Arguments(
        Argument(
            "lookup",
            Text,
            "A page's id, path, title or alias, or a claim's id.",
            True,
            ("id", "path", "page"),
        ),
        Argument("compact", bool, "Give each claim once, not in `content` too. Use it."),
        Argument("fromLine", Count, "Of the body. Default 1.", also=("from",)),
        Argument("lineCount", Count, f"Default {_USUAL_LINES}.", also=("lines", "limit")),
        Argument("asOf", Text, "A date or a commit: the page as it was then."),
        Argument("corpus", _Corpus, "`all` falls back to memory files."),
        Argument("backend", Text, "Ignored."),
        CURSOR,
    ),
    _wiki_get,
)

MEMORY_GET = Tool(
    "memory_get",
    "Read a memory file",
    "Read one of your memory files.",
    Arguments(
        Argument("path", Text, "Such as `MEMORY.md` or `memory/2026-04-01.md`.", required=True),
        Argument("from", Count, "The first line. Default 1.", also=("fromLine",)),
        Argument("lines", Count, f"How many. Default {_USUAL_LINES}.", also=("lineCount", "limit")),
        Argument("corpus", _Corpus, "Default `memory`."),
        CURSOR,
    ),
    _memory_get,
)

WIKI_STATUS = Tool(
    "wiki_status",
    "Wiki status",
    "Counts, whether you may write, and the state of search and sync. Call it when another tool fails.",
    Arguments(CURSOR),
    _wiki_status,
)

WIKI_HISTORY = Tool(
    "wiki_history",
    "Who changed what",
    "Who changed what, when and why, newest first, with each claim before and after.",
    Arguments(
        Argument("lookup", Text, "A page or a claim id. Default: all.", also=("claimId",)),
        Argument("since", Text, "A date such as 2026-04-01, or a commit."),
        Argument("actor", Text, "Only this writer's."),
        Argument("limit", Count, "Default 20.", also=("maxResults",)),
        CURSOR,
    ),
    _wiki_history,
)
