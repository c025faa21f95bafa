"""`lint`."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from obsidian_bridge.cli.session import open_wiki, session, show

if TYPE_CHECKING:
    from rich.console import Console

    from obsidian_bridge.results.lint import Issue, LintResult, UnjudgedPairs

_SHOWN = {"error": 25, "warning": 8}  # of each code


def lint_command(
    everything: Annotated[
        bool, Option("--all", help="List every finding, not the first few of each kind.")
    ] = False,
    thorough: Annotated[
        bool, Option("--thorough", help="Judge every waiting pair of claims, however long it takes.")
    ] = False,
    code: Annotated[
        list[str] | None, Option(help="List every finding with this code, and no other. Repeatable.")
    ] = None,
    pairs: Annotated[
        int | None, Option(metavar="N", help="Instead, list the N likeliest pairs that nobody has ruled on.")
    ] = None,
    cursor: Annotated[str | None, Option(help="Go on after an earlier page of pairs.")] = None,
) -> None:
    """Find faults, gaps, contradictions and stale claims.

    Exits with 1 on errors; warnings alone do not fail. No claim is changed.
    """
    if pairs is not None or cursor:
        show(open_wiki().unjudged_pairs(20 if pairs is None else pairs, cursor=cursor), _render_pairs)
        return
    result = open_wiki().lint(codes=code or (), thorough=thorough)
    show_lint(result, everything=everything or bool(code))
    if result.counts.errors:
        raise Exit(1)


def show_lint(result: LintResult, *, everything: bool = False) -> None:
    from obsidian_bridge.lint.issues import by_code

    groups = by_code(result.issues)
    totals = {code: len(found) for code, found in groups.items()}
    if not session().json:  # cut first: making 50,000 findings safe for a terminal takes a second
        shown = [f for g in groups.values() for f in (g if everything else g[: _SHOWN[g[0].severity]])]
        result = replace(result, issues=shown, contradictions=[], duplicates=[], clusters=[])
    show(result, lambda out, cut: _render(out, cut, totals))


def _render(out: Console, result: LintResult, totals: dict[str, int]) -> None:
    from obsidian_bridge.changes.message import counted
    from obsidian_bridge.lint.issues import REVIEWED_CODES, by_code

    for code, found in by_code(result.issues).items():
        _render_group(out, found, totals[code])
    errors, warnings = result.counts.errors, result.counts.warnings
    summary = (
        f"{counted(errors, 'error')}, {counted(warnings, 'warning')}."
        if errors + warnings
        else "Nothing found."
    )
    if result.unjudged:
        summary = f"{summary[:-1]} so far; {counted(result.unjudged, 'pair')} of claims unjudged."
    out.print(summary, style="bold red" if errors else "bold" if warnings or result.unjudged else "green")
    if len(result.issues) < errors + warnings:
        out.print("`lint --all` lists every finding.", style="dim")
    if not totals.keys().isdisjoint(("claim-conflict", *REVIEWED_CODES)):
        out.print("`review` walks through the disputes and stale claims.", style="dim")
    if result.report_path and totals:
        out.print(f"Report: {result.report_path}", style="dim")


def _render_pairs(out: Console, result: UnjudgedPairs) -> None:
    for pair in result.pairs:
        for claim in (pair.a, pair.b):
            out.print(f"{claim.id}  {claim.page_title}: {' '.join(claim.text.split())}", soft_wrap=True)
        out.print()
    if not result.pairs:
        out.print("No pair waits for a ruling.", style="green")
        return
    out.print("Rule on a pair with `apply dispute A B` or `apply dismiss A B`.", style="dim")
    if result.next_cursor:
        more = f"{result.remaining:,} more: `lint --pairs {len(result.pairs)} --cursor {result.next_cursor}`"
        out.print(more, style="dim", soft_wrap=True)


def _render_group(out: Console, found: list[Issue], total: int) -> None:
    from rich.text import Text

    first = found[0]
    colour = "red" if first.severity == "error" else "yellow"
    text = Text.assemble((first.severity, colour), " ", (first.code, "bold"), f" ({total:,})\n")
    for one in found:
        text.append(f"  {one.path}:{one.line}", "cyan").append(f"  {one.message}")
        text.append(f"  {one.claim_id}\n" if one.claim_id else "\n", "dim")
    if total > len(found):
        text.append(f"  … and {total - len(found):,} more\n", "dim")
    for line in text.split(allow_blank=True):
        out.print(line, soft_wrap=True)
