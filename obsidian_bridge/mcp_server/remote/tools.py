"""The tools as a remote caller has them."""

from __future__ import annotations

import json
import re
from dataclasses import replace

from obsidian_bridge.errors import WikiError
from obsidian_bridge.mcp_server.remote.research_tools import FETCH, SEARCH
from obsidian_bridge.mcp_server.replies import Json
from obsidian_bridge.mcp_server.server import TOOLS
from obsidian_bridge.mcp_server.tool import Tool
from obsidian_bridge.mcp_server.write_tools import WIKI_INGEST
from obsidian_bridge.session.access_files import SECRET_PATTERN
from obsidian_bridge.wiki import Wiki


def _ingest_no_file(wiki: Wiki, given: Json) -> Json:
    """`agents.ingestFolders` is for agents on this machine."""
    if "path" in given and not given["path"].startswith(("http://", "https://")):
        hint = "Send the document's `text` and `title`."
        raise WikiError("forbidden", "A remote caller may not ingest this machine's files.", hint)
    return WIKI_INGEST.run(wiki, given)


def _refusing_tokens(tool: Tool) -> Tool:
    """What a call says can end up in a commit, a reply or the record of recalls."""

    def run(wiki: Wiki, given: Json) -> Json:
        if re.search(SECRET_PATTERN, json.dumps(given)):
            raise WikiError("secret-found", "The call holds a token of this wiki.", "Send it without that.")
        return tool.run(wiki, given)

    return replace(tool, run=run)


_INGEST = replace(
    WIKI_INGEST,
    description="Store a document as a source page, so that claims can cite the id in the reply. Send its "
    "`text` and `title`. `path` cannot name a file here. Sending it again makes no second page.",
    run=_ingest_no_file,
)
REMOTE_TOOLS = {tool.name: _refusing_tokens(tool) for tool in (*TOOLS.values(), _INGEST, SEARCH, FETCH)}
