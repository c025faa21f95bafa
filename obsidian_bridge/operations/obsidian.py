"""Asks the Obsidian app to do something in this vault."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import Any

from obsidian_bridge.errors import WikiError
from obsidian_bridge.obsidian import official_cli
from obsidian_bridge.obsidian.app import open_page
from obsidian_bridge.obsidian.probe import probe
from obsidian_bridge.results.obsidian import ObsidianReport, OpenResult, RunResult
from obsidian_bridge.session.context import Context
from obsidian_bridge.session.lookup import find_page


def obsidian_status(ctx: Context) -> ObsidianReport:
    return ObsidianReport(**vars(probe(ctx.vault, ctx.settings.obsidian)))


def obsidian_open(ctx: Context, lookup: str) -> OpenResult:
    """A page by any of its names, or another file, such as a view, by its path."""
    path = lookup if lookup in ctx.catalogue.file_paths() else find_page(ctx, lookup).path
    opened = open_page(ctx.vault, ctx.settings.obsidian, path)
    if opened.cli_error:
        ctx.warn(f"An obsidian:// link was used instead of the CLI. {opened.cli_error}")
    return OpenResult(path=path, uri=opened.uri)


def obsidian_run(ctx: Context, arguments: Sequence[str]) -> RunResult:
    """Any command of the official CLI, such as `["tasks", "todo"]`."""
    ctx.policy.check_writable()
    if ctx.policy.is_agent:  # the app knows nothing of an agent's folder limits, and can run code
        raise WikiError("forbidden", "Agents may not drive the Obsidian app.", "Ask the vault's owner.")
    output = official_cli.run(ctx.vault, ctx.settings.obsidian, arguments)
    data = _parsed(ctx, output) if "format=json" in arguments else None
    return RunResult(arguments=list(arguments), output=output, data=data)


def _parsed(ctx: Context, output: str) -> Any:
    if re.fullmatch(r"No .* found\.", output):  # how the CLI writes an empty list, even in JSON
        return []
    try:
        return json.loads(output)
    except ValueError:
        ctx.warn("Obsidian did not answer in JSON.")
        return None
