"""Puts reports into `reports/`, touching nothing but their generated blocks."""

from __future__ import annotations

from contextlib import nullcontext
from dataclasses import dataclass, field

from obsidian_bridge.changes.added_text import gains_secret
from obsidian_bridge.changes.journal import FileChange, land
from obsidian_bridge.changes.locking import require_no_merge, writing
from obsidian_bridge.changes.message import commit_message
from obsidian_bridge.changes.person import PROGRAM
from obsidian_bridge.git.repo import literal, nul_split
from obsidian_bridge.pages.blocks import write_block
from obsidian_bridge.pages.resolve import link_name
from obsidian_bridge.session.context import Context
from obsidian_bridge.text.runnable import disarm
from obsidian_bridge.vault.atomic import swap

COMMIT_OP = "report"

# By stem. Where OpenClaw has the report, the stem is its own, so that a vault never holds both.
TITLES = {
    "staleness": "Staleness",
    "contradictions": "Contradictions",
    "open-questions": "Open questions",
    "low-confidence": "Low confidence",
    "provenance-coverage": "Provenance coverage",
    "recent-changes": "Recent changes",
    "relationship-graph": "Relationships",
    "person-agent-directory": "People",
    "privacy-review": "Privacy review",
    "lint": "Lint",
}


@dataclass
class Written:
    current: list[str] = field(default_factory=list)  # the reports that now say what was rendered
    changed: list[str] = field(default_factory=list)
    tracked: list[FileChange] = field(default_factory=list)  # not made, since Git tracks the file
    own_notes: list[str] = field(default_factory=list)  # a person's notes that have a report's name


def report_path(stem: str) -> str:
    return f"reports/{stem}.md"


def current_reports(ctx: Context) -> dict[str, str]:
    """The path of each report that exists, by stem."""
    generated = {path.lower(): path for path in ctx.catalogue.generated_paths()}
    return {stem: generated[report_path(stem)] for stem in TITLES if report_path(stem) in generated}


def tracks_a_report(ctx: Context) -> bool:
    return bool(_tracked(ctx, [*map(report_path, TITLES), *current_reports(ctx).values()]))


def write_reports(ctx: Context, blocks: dict[str, str]) -> Written:
    """`blocks` gives each report's Markdown by stem. No tracked file is changed."""
    written, changes = Written(), []
    generated = set(ctx.catalogue.generated_paths())
    for stem, content in blocks.items():
        path = report_path(stem)
        same_name = [p for p in ctx.catalogue.files_named(link_name(path)) if p.lower() == path]
        if own := [p for p in same_name if p not in generated]:
            written.own_notes += own
            continue
        path = same_name[0] if same_name else path
        with ctx.optional(f"{path} was left as it is"):
            old = ctx.vault.read(path) if same_name else None
            if (new := _with_block(old, stem, disarm(content))) == old:
                written.current.append(path)
            else:
                changes.append(FileChange(path, old, new))
    tracked = _tracked(ctx, [change.path for change in changes])
    written.tracked = [change for change in changes if change.path in tracked]
    if untracked := [change for change in changes if change.path not in tracked]:
        _replace(ctx, untracked, written)
    return written


def commit_reports(ctx: Context, written: Written) -> str | None:
    """Make the changes that were held back because Git tracks the file."""
    if gains_secret(written.tracked):  # they quote claims, those of a held note too
        return None
    paths = [change.path for change in written.tracked]
    message = commit_message(COMMIT_OP, PROGRAM.name, [], subject="Refresh the reports")
    with writing(ctx):
        require_no_merge(ctx)
        commit = land(ctx, written.tracked, message, PROGRAM)
        ctx.index.refresh(paths)
    written.current += paths
    written.changed += paths
    written.tracked = []
    return commit


def warn_of_reports_left(ctx: Context, written: Written) -> None:
    for path in written.own_notes:
        ctx.warn(f"{path} is a note of your own, so that report was not written. Rename the note to get it.")
    if paths := " ".join(change.path for change in written.tracked):
        ctx.warn(f"Reports that Git tracks were left as they are. To free them: git rm --cached {paths}")


def _with_block(old: bytes | None, stem: str, content: str) -> bytes:
    title = TITLES[stem]
    fresh = f"---\npageType: report\nid: report.{stem}\ntitle: {title}\n---\n\n# {title}\n"
    text = fresh if old is None else old.decode(errors="surrogateescape")
    return write_block(text, f"openclaw:wiki:{stem}", content, "Generated").encode(errors="surrogateescape")


def _tracked(ctx: Context, paths: list[str]) -> set[str]:
    if not paths or not ctx.repo.exists:
        return set()
    return set(nul_split(ctx.repo.run("ls-files", "-z", "--", *literal(paths))))


def _replace(ctx: Context, changes: list[FileChange], written: Written) -> None:
    # A sync that ran between a new file's arrival and its exclusion would commit it.
    must_exclude = ctx.repo.exists and any(change.before is None for change in changes)
    with writing(ctx) if must_exclude else nullcontext():
        for change in changes:
            with ctx.optional(f"{change.path} was not written"):
                file = ctx.vault.file(change.path)
                if ctx.vault.read(change.path) != change.after:  # else another process was first
                    swap(file, change.before, change.after)
                written.changed.append(change.path)
        written.current += written.changed
        ctx.index.refresh(written.changed)
        if must_exclude:
            ctx.repo.exclude(ctx.catalogue.generated_paths())
