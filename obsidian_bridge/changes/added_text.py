"""A last look at the text that a change brings into the vault, whatever route it took."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from obsidian_bridge.changes.journal import FileChange
from obsidian_bridge.errors import WikiError
from obsidian_bridge.pages.parse import parse_page
from obsidian_bridge.text.credentials import live_credentials
from obsidian_bridge.text.runnable import runnable
from obsidian_bridge.vault.walk import is_page

DISARMED = "Text that Dataview or Templater would run was stored so that it only shows."


def require_no_new_code(files: Sequence[FileChange]) -> None:
    """Each text is disarmed as it comes in. This stops code pieced together, and edits inside code."""
    pages = [file for file in files if is_page(file.path) or file.path.lower().endswith(".canvas")]
    if path := _first_to_gain(pages, lambda data: runnable(data.decode(errors="replace"))):
        raise WikiError(
            "runnable-code",
            f"This would add or alter code that Dataview or Templater runs, in {path}. Nothing was changed.",
            "Leave that to the vault's owner, in Obsidian.",
        )


def gains_secret(files: Sequence[FileChange]) -> bool:
    return _first_to_gain(files, live_credentials) is not None


def _first_to_gain(files: Sequence[FileChange], find: Callable[[bytes], set[str]]) -> str | None:
    """What only moves between the files, or from a claim into its block, is no gain."""
    found = {file.path: pieces for file in files if (pieces := find(file.after or b""))}
    known: set[str] = set()
    for file in files if found else ():
        if file.before:
            claims = parse_page(file.path, file.before).claims
            known = known.union(find(file.before), *(find(claim.text.encode()) for claim in claims))
    return next((path for path, pieces in found.items() if pieces - known), None)
