"""`wiki_apply` and `wiki_ingest`."""

from __future__ import annotations

from collections import Counter
from typing import Any

from obsidian_bridge.errors import UsageError
from obsidian_bridge.mcp_server.arguments import Argument, Arguments, Text
from obsidian_bridge.mcp_server.op_schema import op_lines, op_properties
from obsidian_bridge.mcp_server.replies import ROOMY_BUDGET, Json, clipped, fits
from obsidian_bridge.mcp_server.tool import Tool
from obsidian_bridge.wiki import Wiki

_ADVICE = "wiki_history lists every change in full, and wiki_lint every conflict."
_RELATED_CHARS, _MOST_RELATED = 200, 40
# OpenClaw's one schema lets these through and ignores them.
_UNUSED = {
    "create_synthesis": ("lookup",),
    "synthesis": ("lookup",),
    "update_metadata": ("title", "body"),
    "metadata": ("title", "body"),
}


def _wiki_apply(wiki: Wiki, given: Json) -> Json:
    options = {name: given.pop(name, None) for name in ("reason", "actor", "expect")}
    dry_run, batch = given.pop("dryRun", False), given.pop("ops", None)
    beside = [name for name, value in given.items() if value is not None and (name, value) != ("op", "batch")]
    if batch is not None and beside:
        hint = "Put each operation, with its own `op`, inside `ops`."
        raise UsageError("bad-argument", f"`{beside[0][:100]}` cannot stand beside `ops`.", hint)
    unused = [name for name in _UNUSED.get(str(given.get("op")), ()) if given.pop(name, None)]
    data = wiki.apply(*([given] if batch is None else batch), dry_run=dry_run, **options).to_json()
    data["warnings"] += [f"`{name}` was ignored: {data['operation']} does not use it." for name in unused]
    _thin_related(data)
    removed = data["removedClaims"]
    if not removed or fits(data):
        return clipped(data, _ADVICE)
    # Naming every claim that went matters more than describing a few, or than the usual limit.
    data["removedCount"] = len(removed)
    for keys in (("id", "text"), ("id",)):
        data["removedClaims"] = [{key: claim[key] for key in keys} for claim in removed]
        if fits(data | {"diff": ""}, ROOMY_BUDGET):
            break
    return clipped(data, _ADVICE, ROOMY_BUDGET)


def _thin_related(data: Json) -> None:
    """Makes room by dropping the farthest of each written claim, and then those of the last claims."""
    whole = data["related"]
    if not whole or fits(data):
        return
    seen: Counter[str] = Counter()
    ranks = []
    for claim in whole:
        ranks.append(seen[claim["to"]])
        seen[claim["to"]] += 1
        if len(claim["text"]) > _RELATED_CHARS:
            claim["text"] = claim["text"][:_RELATED_CHARS] + "…"
        claim.pop("quote", None)
    data["truncated"] = True
    data["warnings"].append("`related` was cut to fit this reply. wiki_lint with `pairs` has the rest.")
    places = sorted(range(len(whole)), key=ranks.__getitem__)[:_MOST_RELATED]
    # One claim keeps all of its own. In a batch, the ids in `steps` matter more.
    for count in range(len(places), -1, -1) if len(seen) > 1 else ():
        data["related"] = [whole[place] for place in sorted(places[:count])]
        if fits(data):
            return


def _wiki_ingest(wiki: Wiki, given: Json) -> Json:
    options = {"actor": given.get("actor"), "dry_run": given.get("dryRun", False)}
    options["allow_secrets"] = given.get("allowSecrets", False)
    if ("text" in given) == ("path" in given) or ("text" in given and "title" not in given):
        hint = 'Send {"text": ..., "title": ...}, or {"path": ...}.'
        raise UsageError("bad-argument", "Give either a text with its title, or a path.", hint)
    if "text" in given:
        result = wiki.ingest_text(given["text"], given["title"], **options)
    else:
        result = wiki.ingest(given["path"], title=given.get("title"), **options)
    return clipped(result.to_json(), "wiki_search finds the new pages.")


_ACTOR = Argument("actor", Text, "Default: this client's name.")
_DRY_RUN = Argument("dryRun", bool, "Only show the change.")

WIKI_APPLY = Tool(
    "wiki_apply",
    "Change the wiki",
    f"""Change the wiki, in one Git commit; a retry makes no duplicate. Each `op` needs the fields before the semicolon:
{op_lines()}
Read `warnings` and `related` in the reply: if a related claim repeats or contradicts yours, retract, resolve or dispute. `pending` means that nothing changed: it waits for the owner.""",  # noqa: E501
    Arguments(
        Argument(
            "ops",
            list[dict[str, Any]],
            "Instead of `op`: several, which land together.",
        ),
        Argument("reason", Text, "Why, for the owner to read."),
        Argument(
            "expect",
            Text,
            "Refuse unless the page still has this `revision`.",
            also=("expectedRevision", "expectRevision", "revision"),
        ),
        _DRY_RUN,
        _ACTOR,
        passed_on=op_properties(),
    ),
    _wiki_apply,
    writes=True,
    destructive=True,
)

WIKI_INGEST = Tool(
    "wiki_ingest",
    "Store a source",
    "Store a document as a source page, so that claims can cite the id in the reply. Send its `text` and "
    "`title`, or the `path` of a file in a folder that the owner has allowed. Sending it again "
    "makes no second page.",
    Arguments(
        Argument("text", Text, "Markdown or plain text.", also=("content", "body")),
        Argument("title", Text, "Needed with `text`."),
        Argument(
            "path", Text, "An absolute path; or a URL, if the owner allows those.", also=("url", "file")
        ),
        Argument("allowSecrets", bool, "After a `secret-found` error, if what it names is no real secret."),
        _DRY_RUN,
        _ACTOR,
    ),
    _wiki_ingest,
    writes=True,
    open_world=True,
)
