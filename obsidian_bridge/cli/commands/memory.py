"""`memory` and `bridge`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from obsidian_bridge.cli.session import open_wiki, show

if TYPE_CHECKING:
    from rich.console import Console

    from obsidian_bridge.results.imports import BridgeResult
    from obsidian_bridge.results.pages import MemoryText


@click.group("memory")
def memory_command() -> None:
    """Search and read the agent's own memory.

    That is MEMORY.md, DREAMS.md and memory/**/*.md in its workspace, which is
    OBSIDIAN_BRIDGE_WORKSPACE, else the setting bridge.workspace, else ~/.openclaw/workspace.
    """


@memory_command.command("search")
@click.argument("query", nargs=-1, required=True)
@click.option("--max-results", type=click.IntRange(1), default=6, metavar="N", show_default=True)
def _search(query: tuple[str, ...], max_results: int) -> None:
    """Find the memory files that answer a query."""
    from obsidian_bridge.cli.commands.search import render_results

    show(open_wiki().search(" ".join(query), max_results=max_results, corpus="memory"), render_results)


@memory_command.command("get")
@click.argument("path")
@click.option("--from", "from_line", type=click.IntRange(1), default=1, metavar="N", help="First line.")
@click.option("--lines", type=click.IntRange(1), metavar="N", help="How many lines.")
def _get(path: str, **options: Any) -> None:
    """Show a memory file, or some of its lines."""
    show(open_wiki().memory_get(path, **options), _render_text)


def _render_text(out: Console, file: MemoryText) -> None:
    out.print(file.text, soft_wrap=True)
    if file.truncated:
        out.print(f"… go on with --from {file.from_line + file.line_count}", style="dim")


@click.group("bridge")
def bridge_command() -> None:
    """Mirror the agent's memory into the vault."""


@bridge_command.command("import")
@click.option("--prune", is_flag=True, help="Also remove the unused pages whose file is gone.")
@click.option("--dry-run", is_flag=True, help="Show what would change.")
def _import(**options: Any) -> None:
    """Bring the pages in sources/ level with the memory files.

    `sync` does this too. Turn bridge mode on first, with `init --mode bridge`.
    """
    result = open_wiki().bridge_import(**options)
    show(result, _render_import)
    if result.skipped:
        click.get_current_context().exit(1)


def _render_import(out: Console, result: BridgeResult) -> None:
    rows: list[tuple[str, str]] = [(page.status, page.path) for page in result.pages]
    rows += [("pruned", path) for path in result.pruned]
    rows += [("file gone", path) for path in result.unreachable]
    for status, path in rows:
        out.print(f"{status:10}{path}", soft_wrap=True)
    counts = f"{len(result.pages)} mirrored, {result.unchanged} unchanged, {len(result.pruned)} pruned."
    out.print(f"{counts} This was a dry run." if result.dry_run else counts)
