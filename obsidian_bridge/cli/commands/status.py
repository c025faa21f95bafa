"""`status`, `doctor` and `compile`."""

from __future__ import annotations

from datetime import datetime
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from obsidian_bridge.cli.session import open_wiki, show

if TYPE_CHECKING:
    from rich.console import Console

    from obsidian_bridge.results.lint import CompileResult
    from obsidian_bridge.results.status import DoctorResult, StatusResult

_MARKS = {"ok": ("✓", "green"), "warning": ("!", "yellow"), "error": ("✗", "red")}


def status_command() -> None:
    """Show what the vault holds and what needs attention."""
    show(open_wiki().status(), _render_status)


def doctor_command(
    fix: Annotated[
        bool, Option("--fix", help="Make the mends that are safe. Notes are never touched.")
    ] = False,
) -> None:
    """Check the set-up, and say how to mend it."""
    result = open_wiki().doctor(fix=fix)
    show(result, _render_doctor)
    if not result.healthy:
        raise Exit(1)


def compile_command() -> None:
    """Update the search index, claims.jsonl and the dashboards."""
    show(open_wiki().compile(), _render_compile)


def _breakdown(total: int, counts: dict[str, int]) -> str:
    parts = ", ".join(f"{number} {name}" for name, number in counts.items() if number)
    return f"{total} ({parts})" if total else "0"


def _local_time(stamp: str) -> str:
    return f"{datetime.fromisoformat(stamp).astimezone():%Y-%m-%d %H:%M}"


def _render_status(out: Console, status: StatusResult) -> None:
    from obsidian_bridge.cli.terminal import facts

    search, sync = status.search, status.sync
    meaning = f"{search.model}, {search.embedded:.0%} embedded" if search.model else "by keyword only"
    rows = [
        ("Vault", f"{status.vault_path} ({status.vault_mode}, {status.render_mode})"),
        ("Pages", _breakdown(status.pages, status.page_counts)),
        ("Claims", _breakdown(status.claims, status.claim_counts)),
        ("Search", f"{search.backend}; {search.problem or meaning}"),
        ("Last sync", _local_time(sync.last_sync) if sync.last_sync else "never"),
        ("Obsidian CLI", status.obsidian_cli.command or "not found"),
    ]
    if (bridge := status.bridge).enabled:
        state = f"mirrored pages: {bridge.pages}" if bridge.reachable else "unreachable"
        rows.append(("Bridge", f"{bridge.workspace} ({state})"))
    if status.git.uncommitted or sync.unpushed:
        waiting = f"uncommitted files: {status.git.uncommitted}, unpushed commits: {sync.unpushed}"
        rows.append(("To sync", f"{waiting}; run `obsidian-bridge sync`"))
    if status.proposals or status.disputes or status.needs_review:
        waiting = f"{status.disputes} in dispute, {status.needs_review} old"
        waiting = f"{status.proposals} proposed, {waiting}" if status.proposals else waiting
        rows.append(("To review", f"{waiting}; run `obsidian-bridge review`"))
    if status.unjudged:
        rows.append(
            ("To judge", f"pairs of claims: {status.unjudged:,}; run `obsidian-bridge lint --thorough`")
        )
    rows += [("Skipped", f"{page.path}:{page.line} {page.reason}") for page in status.skipped]
    rows += [("Held", f"{entry.path} ({entry.reason})") for entry in status.held]
    out.print(facts(rows))


def _render_doctor(out: Console, result: DoctorResult) -> None:
    from rich.text import Text

    for name in result.fixed:
        out.print(f"Mended {name}", style="green", soft_wrap=True)
    for check in result.checks:
        line = Text.assemble(
            _MARKS[check.level], (f" {check.name:9}", "bold"), check.message, (f" {check.hint}", "dim")
        )
        out.print(line, soft_wrap=True)
    out.print("Healthy." if result.healthy else "Not healthy.", style="green" if result.healthy else "red")


def _render_compile(out: Console, result: CompileResult) -> None:
    out.print(
        f"Compiled {result.pages} pages and {result.claims} claims into {result.claims_file}", soft_wrap=True
    )
