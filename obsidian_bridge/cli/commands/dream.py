"""`dream` and `transcripts`."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Exit, Option, Typer

from obsidian_bridge.cli.session import open_wiki, show

if TYPE_CHECKING:
    from rich.console import Console

    from obsidian_bridge.operations.dream import DreamResult, ExplainResult, UndoResult
    from obsidian_bridge.results.dreaming import CandidateInfo
    from obsidian_bridge.results.imports import TranscriptsResult

_MOST_WAITING = 5


dream_command = Typer(invoke_without_command=True)


@dream_command.callback()
def _dream(
    context: Context,
    apply: Annotated[
        bool, Option("--apply", help="Write MEMORY.md and DREAMS.md. Without it, a preview.")
    ] = False,
) -> None:
    """Promote the facts that the agent keeps recalling to MEMORY.md."""
    if context.invoked_subcommand is None:
        show(open_wiki().dream(apply=apply), _render_dream)
    elif apply:
        context.fail(f"--apply does not go with `{context.invoked_subcommand}`.")


@dream_command.command("explain")
def _explain(candidate: list[str]) -> None:
    """Show one candidate's signals against the gates.

    Name it by its id, by PATH:LINE, or by some of its words.
    """
    show(open_wiki().dream_explain(" ".join(candidate)), _render_explanation)


@dream_command.command("undo")
def _undo(run: Annotated[str | None, Argument()] = None) -> None:
    """Take a run back; by default, the last that promoted anything."""
    show(open_wiki().dream_undo(run), _render_undo)


transcripts_command = Typer(help="Bring past conversations into the agent's memory.")


@transcripts_command.command("import")
def _import(
    paths: Annotated[list[Path], Argument(metavar="FILE_OR_FOLDER...")],
    dry_run: Annotated[bool, Option("--dry-run", help="Show what would change, and write nothing.")] = False,
) -> None:
    """Add what is new in transcripts to one redacted note a day.

    It reads the sessions of OpenClaw, Claude Code and Codex, and claude.ai's export.
    """
    result = open_wiki().import_transcripts(*paths, dry_run=dry_run)
    show(result, _render_import)
    if result.skipped:
        raise Exit(1)


def _render_dream(out: Console, result: DreamResult) -> None:
    _list(out, "Promoted" if result.applied else "Would promote", result.promoted)
    _list(out, "Held for review", result.held)
    _list(out, "Nearest to the gates", result.waiting[:_MOST_WAITING])
    for text in result.dropped:
        out.print(f"{'Dropped' if result.applied else 'Would drop'}, to make room: {text}", soft_wrap=True)
    out.print(
        f"Facts read: {result.facts}. Searches: {result.recalls}. Already in MEMORY.md: {result.known}.",
        style="dim",
    )
    if result.run and result.promoted:
        out.print(f"Run {result.run}; `obsidian-bridge dream undo` takes it back.")
    elif result.run:
        out.print("Nothing was promoted. DREAMS.md lists what was held.")
    elif result.promoted:
        out.print("This was a preview. `obsidian-bridge dream --apply` writes it.")
    elif not result.facts:
        out.print("Nothing to do: no facts were found in the agent's daily notes.")
    elif result.recalls:
        out.print("Nothing to promote.")
    else:
        out.print("Nothing to promote: a fact earns its place by being found by `memory search`.")


def _list(out: Console, title: str, candidates: Sequence[CandidateInfo]) -> None:
    if not candidates:
        return
    out.print(title, style="bold")
    for each in candidates:
        out.print(f"  {each.text}", soft_wrap=True)
        signals = f"score {each.score:.2f} · recalls {each.recalls} · queries {each.queries}"
        out.print(f"    {each.id} · {signals} · {each.sources[0]}", style="dim", soft_wrap=True)
        if each.status != "ready":
            out.print(
                f"    {each.reason}", style="yellow" if each.status == "held" else "dim", soft_wrap=True
            )
    out.print()


def _render_explanation(out: Console, result: ExplainResult) -> None:
    from obsidian_bridge.cli.terminal import facts, table

    found = result.candidate
    about = [("Fact", found.text), ("Id", found.id), ("Sources", ", ".join(found.sources))]
    about += [("Status", f"{found.status}. {found.reason}"), ("Queries", "\n".join(result.queries) or "none")]
    gates, signals = table("Gate", "Has", "Needs", ""), table("Signal", "Value", "Weight")
    for gate in result.gates:
        gates.add_row(gate.name, f"{gate.value:g}", f"{gate.needed:g}", "passes" if gate.passed else "fails")
    for signal in result.signals:
        signals.add_row(signal.name, f"{signal.value:.2f}", f"{signal.weight:.2f}")
    out.print(facts(about), "", gates, "", signals)


def _render_undo(out: Console, result: UndoResult) -> None:
    for verb, texts in (("Removed", result.removed), ("Restored", result.restored)):
        for text in texts:
            out.print(f"{verb}: {text}", soft_wrap=True)
    claims = f" Commit {result.commit[:7]} removes its claims." if result.commit else ""
    out.print(f"Run {result.run} is taken back.{claims}")


def _render_import(out: Console, result: TranscriptsResult) -> None:
    for path in result.notes:
        out.print(path, soft_wrap=True)
    counts = f"Transcripts: {result.files}. New turns: {result.turns}. Left out: {result.left_out}."
    out.print(f"{counts} This was a dry run." if result.dry_run else counts)
