"""Reads one of the agent's memory files."""

from __future__ import annotations

from difflib import get_close_matches

from obsidian_bridge.errors import NotFoundError, UsageError, WikiError
from obsidian_bridge.memory.corpus import memory_index, memory_page
from obsidian_bridge.memory.workspace import Workspace
from obsidian_bridge.results.pages import MemoryText
from obsidian_bridge.session.context import Context


def memory_get(ctx: Context, path: str, *, from_line: int, lines: int | None) -> MemoryText:
    if from_line < 1 or (lines is not None and lines < 1):
        raise UsageError("bad-argument", "Lines count from 1.", "Give a first line and a count of 1 or more.")
    page = memory_page(ctx, path)
    if page is None:
        raise _not_found(ctx, path)
    if not page.revision:
        raise WikiError(
            page.problems[0].code, f"{page.path}: {page.problems[0].message}", "Open it in an editor."
        )
    text = page.text.removeprefix("\ufeff").replace("\r\n", "\n")
    whole = text.removesuffix("\n").split("\n") if text else []
    shown = whole[from_line - 1 :][:lines]
    return MemoryText(
        path=page.path,
        text="\n".join(shown),
        from_line=from_line,
        line_count=len(shown),
        total_lines=len(whole),
        truncated=from_line - 1 + len(shown) < len(whole),
    )


def _not_found(ctx: Context, path: str) -> NotFoundError:
    workspace = ctx.part(Workspace)
    if not workspace.exists:
        hint = workspace.missing_notice()
    elif near := get_close_matches(path[:200], memory_index(ctx).catalogue.file_paths()):
        hint = f"Did you mean {', '.join(near)}?"
    else:
        hint = "Memory is MEMORY.md, DREAMS.md and memory/**/*.md. A memory search gives paths."
    return NotFoundError(f"The agent's memory has no file `{path[:200]}`.", hint)
