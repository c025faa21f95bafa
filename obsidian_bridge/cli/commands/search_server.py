"""`search-server`, which the Obsidian plugin keeps running so that a search costs no start-up."""

from __future__ import annotations

import json
import sys
from contextlib import suppress
from functools import cache

import msgspec

from obsidian_bridge.cli.session import open_wiki
from obsidian_bridge.errors import UsageError, as_wiki_error
from obsidian_bridge.results.progress import silent

_MOST_RESULTS = 20


def search_server_command() -> None:
    """Answer each line of stdin, a query as a JSON string, with a line as from `search --json`.

    It is not `mcp`, since that searches as an agent, and so leaves out the owner's hidden folders.
    """
    # Opened on use, so that broken settings are each query's answer until they are mended.
    wiki = cache(lambda: open_wiki(watch=True, progress=silent))
    with suppress(Exception):
        wiki().search("warm", max_results=1, corpus="wiki", backend="builtin")
    for line in sys.stdin.buffer:
        try:
            reply = wiki().search(_query(line), max_results=_MOST_RESULTS, corpus="wiki").to_json()
        except Exception as cause:
            error = as_wiki_error(cause)
            reply = {"error": {"code": error.code, "message": error.message, "hint": error.hint}}
        print(json.dumps(reply), flush=True)  # in ASCII, as Node may take U+2028 for the end of a line


def _query(line: bytes) -> str:
    try:
        return msgspec.json.decode(line, type=str)
    except ValueError:
        raise UsageError("bad-text", "The query is no valid text.", "Send it as a JSON string.") from None
