"""`reports/lint.md`."""

from __future__ import annotations

from obsidian_bridge.lint.issues import by_code
from obsidian_bridge.reports.markdown import Links, fill, plain, table
from obsidian_bridge.results.lint import Issue

_MOST_OF_A_CODE = 50


def lint_report(issues: list[Issue], links: Links, unjudged: int) -> str:
    def cells(found: Issue) -> tuple[str, str, str]:
        return links.place(found.path, found.claim_id), str(found.line), plain(found.message, 500)

    groups = by_code(issues).items()
    sections = [
        f"### {code}\n\n{table(('Page', 'Line', 'Finding'), found, cells, most=_MOST_OF_A_CODE)}"
        for code, found in groups
    ]
    summary = table(
        ("Code", "Severity", "Count"), list(groups), lambda g: (g[0], g[1][0].severity, len(g[1]))
    )
    errors = sum(found.severity == "error" for found in issues)
    findings = "\n\n".join([summary, *sections]) if issues else "Nothing was found."
    if unjudged:
        findings += f"\n\nThere may be more contradictions. Pairs that are still unjudged: **{unjudged:,}**."
    return fill("lint", errors=errors, warnings=len(issues) - errors, findings=findings)
