"""Finds faults, gaps and contradictions. It changes no claim."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from difflib import get_close_matches

from obsidian_bridge.conflicts.opinion import Budget
from obsidian_bridge.errors import UsageError
from obsidian_bridge.lint.checks import all_issues
from obsidian_bridge.lint.clusters import claim_pair, clusters_of
from obsidian_bridge.lint.disputes import disputes, open_conflicts
from obsidian_bridge.lint.issues import CODES
from obsidian_bridge.lint.queue import warn_of_unjudged
from obsidian_bridge.lint.store import VaultFacts, current_facts
from obsidian_bridge.lint.verdicts import current_verdicts
from obsidian_bridge.operations.dashboard import may_write_reports
from obsidian_bridge.reports.files import warn_of_reports_left, write_reports
from obsidian_bridge.reports.lint_report import lint_report
from obsidian_bridge.reports.markdown import Links
from obsidian_bridge.results.lint import Counts, Issue, LintResult
from obsidian_bridge.session.context import Context


def lint(
    ctx: Context, *, codes: str | Sequence[str] = (), thorough: bool = False, wait: bool = True
) -> LintResult:
    settings = ctx.settings.lint
    budget = Budget(retry_after=0) if thorough else Budget(settings.judge_seconds, settings.judge_max_pairs)
    facts = current_facts(ctx)
    conflicts = open_conflicts(ctx, facts, current_verdicts(ctx, budget if wait else "changes"))
    waiting = conflicts.queue.unjudged
    warn_of_unjudged(ctx, conflicts.queue, in_background=not wait)
    issues = all_issues(ctx, facts, conflicts)
    errors = sum(found.severity == "error" for found in issues)
    clustering = ctx.settings.lint.contradiction_clustering
    totals = Counter(found.code for found in issues)
    wanted = _known_codes([codes] if isinstance(codes, str) else codes, totals)
    if wanted:
        conflicts = replace(
            conflicts,
            contradictions=conflicts.contradictions if "claim-conflict" in wanted else [],
            duplicates=conflicts.duplicates if "duplicate-claim" in wanted else [],
        )
    return LintResult(
        counts=Counts(errors, len(issues) - errors),
        by_code=dict(totals),
        issues=[found for found in issues if found.code in wanted] if wanted else issues,
        contradictions=list(map(claim_pair, conflicts.contradictions)),
        duplicates=list(map(claim_pair, conflicts.duplicates)),
        clusters=clusters_of(ctx, disputes(ctx, conflicts.contradictions)) if clustering else [],
        unjudged=waiting,
        report_path=_write_report(ctx, facts, issues, waiting),
    )


def _known_codes(given: Sequence[str], present: Collection[str]) -> set[str]:
    wanted = {code.strip().lower().replace("_", "-") for each in given for code in each.split(",")} - {""}
    for code in sorted(wanted - {*CODES, *present}):
        close = get_close_matches(code[:100], CODES, cutoff=0)
        raise UsageError(
            "bad-argument", f"Lint has no code `{code[:100]}`.", f"The nearest are {', '.join(close)}."
        )
    return wanted


def _write_report(ctx: Context, facts: VaultFacts, issues: list[Issue], waiting: int) -> str | None:
    if may_write_reports(ctx):
        with ctx.optional("The report was not written"):
            links = Links(facts.pages, ctx.settings.vault.render_mode)
            written = write_reports(ctx, {"lint": lint_report(issues, links, waiting)})
            warn_of_reports_left(ctx, written)
            return next(iter(written.current), None)
    return None
