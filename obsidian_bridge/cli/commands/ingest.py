"""`ingest`, `chatgpt import` and `okf import`."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option, Typer, confirm

from obsidian_bridge.cli.session import open_wiki, session, show
from obsidian_bridge.errors import WikiError

if TYPE_CHECKING:
    from rich.console import Console

    from obsidian_bridge.results.imports import ImportResult

_MOST_ROWS = 30
_DryRun = Annotated[bool, Option("--dry-run", help="Show what would change, and write nothing.")]
_AllowSecrets = Annotated[
    bool, Option("--allow-secrets", help="Commit even what looks like a key or password.")
]


def ingest_command(
    sources: Annotated[list[str], Argument(metavar="PATH_OR_URL...")],
    title: Annotated[str | None, Option(help="The page's title, for a single file or URL.")] = None,
    actor: Annotated[str | None, Option(metavar="NAME", help="Who is writing; by default, you.")] = None,
    allow_secrets: _AllowSecrets = False,
    dry_run: _DryRun = False,
) -> None:
    """Bring files, folders or web pages into sources/.

    It reads Markdown, text, HTML, PDF and Word. Run it again to update a page; your notes and claims stay.
    """
    _run(
        partial(
            open_wiki().ingest,
            *sources,
            title=title,
            actor=actor,
            allow_secrets=allow_secrets,
            dry_run=dry_run,
        )
    )


chatgpt_command = Typer(help="Import your ChatGPT conversations.")


@chatgpt_command.command("import")
def import_chatgpt(
    export: Annotated[Path, Option(help="The export's zip, its folder, or its conversations.json.")],
    dry_run: _DryRun = False,
) -> None:
    """Make one page a conversation, with secrets and personal identifiers redacted."""
    _run(partial(open_wiki().import_chatgpt, export, dry_run=dry_run))


okf_command = Typer(help="Import an Open Knowledge Format bundle.")


@okf_command.command("import")
def import_okf(
    bundle: Annotated[Path, Argument(metavar="FOLDER")],
    allow_secrets: _AllowSecrets = False,
    dry_run: _DryRun = False,
) -> None:
    """Make one page in concepts/ for each concept of an unpacked bundle."""
    _run(partial(open_wiki().import_okf, bundle, allow_secrets=allow_secrets, dry_run=dry_run))


def _run(start: Callable[..., ImportResult]) -> None:
    """Exits with 1 if an input that holds something was not imported."""
    try:
        result = start()
    except WikiError as error:
        if error.code != "secret-found" or not _overruled(error):
            raise
        result = start(allow_secrets=True)
    show(result, _render)
    if any(skipped.code != "empty-source" for skipped in result.skipped):
        raise Exit(1)


def _overruled(refusal: WikiError) -> bool:
    """Only a person at a terminal is asked."""
    from obsidian_bridge.cli.terminal import harmless

    if session().json or not (sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    if not confirm(f"{harmless(refusal.message)}\nCommit anyway?", err=True):
        raise WikiError("cancelled", "Nothing was imported.", "Take the secrets out, and import again.")
    return True


def _render(out: Console, result: ImportResult) -> None:
    from obsidian_bridge.cli.terminal import table

    changed = [page for page in result.pages if page.status != "unchanged"]
    if result.diff and len(changed) == 1:
        out.print(result.diff, soft_wrap=True)
    elif listed := changed or result.pages[: len(result.pages) == 1]:
        rows = table("", "Page", "Title")
        for page in listed[:_MOST_ROWS]:
            rows.add_row(page.status, page.path, page.title)
        out.print(rows)
        if listed[_MOST_ROWS:]:
            out.print(f"… and {len(listed) - _MOST_ROWS} more; --json lists them all.", style="dim")
    tally = Counter[str](page.status for page in result.pages) + Counter(skipped=len(result.skipped))
    summary = ", ".join(f"{number} {status}" for status, number in tally.items())
    if result.commit:
        short = result.commit[:7]
        out.print(
            f"{summary}. Commit {short}; `obsidian-bridge apply revert {short}` undoes it.", soft_wrap=True
        )
    else:
        out.print(f"{summary}. {'Dry run: nothing was written.' if result.dry_run else 'Nothing changed.'}")
