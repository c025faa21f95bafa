"""`memory` and `bridge`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option, Typer

from obsidian_bridge.cli.session import open_wiki, show

if TYPE_CHECKING:
    from rich.console import Console

    from obsidian_bridge.results.imports import BridgeResult
    from obsidian_bridge.results.pages import MemoryText


memory_command = Typer()


@memory_command.callback()
def _memory() -> None:
    """Search and read the agent's own memory.

    That is MEMORY.md, DREAMS.md and memory/**/*.md in its workspace, which is
    OBSIDIAN_BRIDGE_WORKSPACE, else the setting bridge.workspace, else ~/.openclaw/workspace.
    """


@memory_command.command("search")
def _search(query: list[str], max_results: Annotated[int, Option(min=1, metavar="N")] = 6) -> None:
    """Find the memory files that answer a query."""
    from obsidian_bridge.cli.commands.search import render_results

    show(open_wiki().search(" ".join(query), max_results=max_results, corpus="memory"), render_results)


@memory_command.command("get")
def _get(
    path: str,
    from_line: Annotated[
        int, Option("--from", min=1, show_default=False, metavar="N", help="First line.")
    ] = 1,
    lines: Annotated[int | None, Option(min=1, metavar="N", help="How many lines.")] = None,
) -> None:
    """Show a memory file, or some of its lines."""
    show(open_wiki().memory_get(path, from_line=from_line, lines=lines), _render_text)


def _render_text(out: Console, file: MemoryText) -> None:
    out.print(file.text, soft_wrap=True)
    if file.truncated:
        out.print(f"… go on with --from {file.from_line + file.line_count}", style="dim")


bridge_command = Typer(help="Mirror the agent's memory into the vault.")


@bridge_command.command("import")
def _import(
    prune: Annotated[
        bool, Option("--prune", help="Also remove the unused pages whose file is gone.")
    ] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Show what would change.")] = False,
) -> None:
    """Bring the pages in sources/ level with the memory files.

    `sync` does this too. Turn bridge mode on first, with `init --mode bridge`.
    """
    result = open_wiki().bridge_import(prune=prune, dry_run=dry_run)
    show(result, _render_import)
    if result.skipped:
        raise Exit(1)


def _render_import(out: Console, result: BridgeResult) -> None:
    rows: list[tuple[str, str]] = [(page.status, page.path) for page in result.pages]
    rows += [("pruned", path) for path in result.pruned]
    rows += [("file gone", path) for path in result.unreachable]
    for status, path in rows:
        out.print(f"{status:10}{path}", soft_wrap=True)
    counts = f"{len(result.pages)} mirrored, {result.unchanged} unchanged, {len(result.pruned)} pruned."
    out.print(f"{counts} This was a dry run." if result.dry_run else counts)
