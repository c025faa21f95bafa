"""`apply` and its operations."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import IO, TYPE_CHECKING, Any

import click

from obsidian_bridge import ops
from obsidian_bridge.cli.session import open_wiki, show
from obsidian_bridge.errors import UsageError, WikiError
from obsidian_bridge.text import limits

if TYPE_CHECKING:
    from rich.console import Console

    from obsidian_bridge.results.apply import ApplyResult

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

_TEXT_FILE = click.File(encoding="utf-8-sig")


def _options(*options: Decorator) -> Decorator:
    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _many(flag: str, name: str, help_text: str) -> Decorator:
    """Repeatable; None when it is not given, which leaves the stored list alone."""
    return click.option(flag, name, multiple=True, callback=lambda _, __, v: list(v) or None, help=help_text)


_confidence = click.option("--confidence", metavar="N", help="From 0 to 1, or a percentage.")
_write_options = _options(
    click.option("--reason", help="Why; it goes into the commit."),
    click.option("--actor", metavar="NAME", help="Who is writing. Default: your Git identity."),
    click.option("--dry-run", is_flag=True, help="Show the diff and change nothing."),
    click.option("--expect", metavar="REVISION", help="Refuse unless the page is still at this revision."),
)
_claim_options = _options(
    _many("--source", "source", "A wikilink, path, page id or URL. Repeatable."),
    click.option("--quote", help="Words that the source must contain."),
    _confidence,
    click.option("--status", help="active, contested, resolved or stale."),
)
_page_options = _options(
    _many("--source-id", "source_ids", "A source page's id. Repeatable; replaces the list."),
    _many("--question", "questions", "An open question. Repeatable; replaces the list."),
    _many("--contradiction", "contradictions", "A known contradiction. Repeatable; replaces the list."),
    _many("--tag", "tags", "Repeatable; replaces the list."),
    _many("--alias", "aliases", "Repeatable; replaces the list."),
    _confidence,
    click.option("--status", help="The page's status, such as draft."),
)
_body_options = _options(
    click.option("--body", help="The Markdown text."),
    click.option("--body-file", type=_TEXT_FILE, help="A file that holds it; - for stdin."),
)


@click.group("apply")
def apply_command() -> None:
    """Change the vault, in one commit."""


def _operation(name: str) -> Callable[[Callable[..., Any]], click.Command]:
    """Makes a subcommand of a function that turns its arguments into one operation, or a list."""

    def register(build: Callable[..., Any]) -> click.Command:
        @wraps(build)
        def run(
            reason: str | None, actor: str | None, dry_run: bool, expect: str | None, **given: Any
        ) -> None:
            built = build(**given)
            operations = built if isinstance(built, list) else [built]
            result = open_wiki().apply(
                *operations, reason=reason, actor=actor, dry_run=dry_run, expect=expect
            )
            show(result, render_apply)

        command = apply_command.command(name)(run)
        _write_options(command)
        return command

    return register


@_operation("claim")
@click.argument("lookup")
@click.argument("text")
@_claim_options
def _claim(**given: Any) -> ops.Op:
    """Add a claim to a page."""
    return ops.AddClaim(**given)


@_operation("update")
@click.argument("claim_id")
@click.option("--text", help="The new wording.")
@_claim_options
@click.option("--confirm", is_flag=True, help="It still holds: date it today.")
def _update(**given: Any) -> ops.Op:
    """Change a claim. What you leave out stays."""
    return ops.UpdateClaim(**given)


@_operation("retract")
@click.argument("claim_id")
def _retract(claim_id: str) -> ops.Op:
    """Remove a claim from its page. Git keeps it."""
    return ops.RetractClaim(claim_id)


@_operation("page")
@click.argument("kind")
@click.argument("title")
@_body_options
@_page_options
def _page(body: str | None, body_file: IO[str] | None, **given: Any) -> ops.Op:
    """Create an entity, concept, source, synthesis or report."""
    return ops.CreatePage(body=_body(body, body_file), **given)


@_operation("synthesis")
@click.argument("title")
@_body_options
@_page_options
def _synthesis(body: str | None, body_file: IO[str] | None, **given: Any) -> ops.Op:
    """Create a synthesis, or replace its summary."""
    return ops.CreateSynthesis(body=_body(body, body_file), **given)


@_operation("metadata")
@click.argument("lookup")
@_page_options
@click.option("--clear-confidence", is_flag=True, help="Remove the page's confidence.")
def _metadata(**given: Any) -> ops.Op:
    """Change a page's properties."""
    return ops.UpdateMetadata(**given)


@_operation("rename")
@click.argument("lookup")
@click.argument("new_title")
def _rename(lookup: str, new_title: str) -> ops.Op:
    """Rename a page, and mend every link and source that names it."""
    return ops.RenamePage(lookup, new_title)


@_operation("resolve")
@click.argument("winner_id")
@click.argument("loser_ids", metavar="LOSER_ID...", nargs=-1, required=True)
def _resolve(winner_id: str, loser_ids: tuple[str, ...]) -> ops.Op:
    """Settle a dispute: the first claim supersedes the others."""
    return ops.Resolve(winner_id, loser_ids)


@_operation("dismiss")
@click.argument("claim_ids", metavar="CLAIM_ID CLAIM_ID", nargs=2)
def _dismiss(claim_ids: tuple[str, str]) -> ops.Op:
    """Record that two claims do not conflict."""
    return ops.Dismiss(claim_ids)


@_operation("revert")
@click.argument("commit")
def _revert(commit: str) -> ops.Op:
    """Undo one commit, keeping later changes. This also restores a deleted page."""
    return ops.Revert(commit)


@_operation("batch")
@click.argument("file", type=_TEXT_FILE)
def _batch(file: IO[str]) -> list[Any]:
    """Apply a list of operations, all or none.

    FILE (- for stdin) is JSON, JSON Lines or YAML: the objects that wiki_apply takes, such as
    {"op": "add_claim", "lookup": "entity.kiln", "text": "..."}.
    """
    import json

    from obsidian_bridge.pages.yaml.read import load_yaml

    text = _read(file, limits.IMPORT_BYTES)
    try:
        if file.name.lower().endswith((".yaml", ".yml")) or text.lstrip()[:1] not in "[{":
            data = load_yaml(text)
        elif file.name.lower().endswith(".jsonl") or "}\n{" in text:
            data = [json.loads(line) for line in text.split("\n") if line.strip()]
        else:
            data = json.loads(text)
    except (ValueError, RecursionError, WikiError) as error:
        raise UsageError("bad-batch", f"{file.name} cannot be read: {error}", "Mend the file.") from None
    if isinstance(data, dict) and data.keys() == {"ops"}:
        data = data["ops"]
    return [entry for entry in (data if isinstance(data, list) else [data]) if entry is not None]


def _body(text: str | None, file: IO[str] | None) -> str:
    if text is not None and file is not None:
        raise click.UsageError("Give --body or --body-file, not both.")
    return _read(file, limits.PAGE_BYTES) if file else text or ""


def _read(file: IO[str], limit: int) -> str:
    try:
        text = file.read(limit + 1)
    except UnicodeDecodeError:
        raise UsageError("bad-text", f"{file.name} is not UTF-8.", "Save it as UTF-8.") from None
    if len(text) > limit:
        raise UsageError("too-large", f"{file.name} is past the limit of {limit // 10**6} MB.", "Split it.")
    return text


def render_apply(out: Console, result: ApplyResult) -> None:
    where = " · ".join(filter(None, (result.page_path, result.claim_id)))
    if result.steps:
        where = f"{len(result.steps)} operations"
    if not result.changed:
        out.print(f"No change: {where}", soft_wrap=True)
    elif result.dry_run:
        for line in (result.diff or "").splitlines():
            out.print(line, style={"+": "green", "-": "red", "@": "cyan"}.get(line[:1]), soft_wrap=True)
        out.print("Dry run: nothing was written.", style="dim")
    else:
        saved = f"Committed {result.commit[:7]}" if result.commit else "Saved"
        out.print(f"{saved}: {where}" if where else saved, style="green", soft_wrap=True)
    for claim in result.removed_claims:
        out.print(f"Removed {claim.id}: {claim.text}", soft_wrap=True)
    for conflict in result.conflicts:
        verb = "repeat" if conflict.kind == "duplicate" else "contradict"
        out.print(f"Seems to {verb} {conflict.b} ({conflict.reason}):", style="yellow", soft_wrap=True)
        out.print(f"  {conflict.claim.text}", soft_wrap=True)
        out.print(
            f"  To settle it: obsidian-bridge apply resolve {conflict.a} {conflict.b}",
            style="dim",
            soft_wrap=True,
        )
