"""`apply` and its operations."""

from __future__ import annotations

import inspect
from collections.abc import Iterator
from dataclasses import is_dataclass
from itertools import groupby
from typing import IO, TYPE_CHECKING, Annotated, Any

from typer import Argument, Context, FileText, Option, Typer

from obsidian_bridge.cli.session import open_wiki, show
from obsidian_bridge.errors import UsageError
from obsidian_bridge.operations.apply.op_fields import OPS, OpField, op_fields
from obsidian_bridge.text import limits

if TYPE_CHECKING:
    from rich.console import Console

    from obsidian_bridge.results.apply import ApplyResult

_MOST_RELATED = 24

apply_command = Typer(help="Change the vault, in one commit.")


def _parameter(name: str, takes: Any, how: Any, default: Any = None) -> inspect.Parameter:
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[takes, how]
    )


_WRITE_OPTIONS = [
    _parameter(
        "expect", str, Option(metavar="REVISION", help="Refuse unless the page is still at this revision.")
    ),
    _parameter("dry_run", bool, Option("--dry-run", help="Show the diff and change nothing."), False),
    _parameter("actor", str, Option(metavar="NAME", help="Who is writing. Default: your Git identity.")),
    _parameter("reason", str, Option(help="Why; it goes into the commit.")),
]
_NEEDED = inspect.Parameter.empty


def _add_command(name: str, about: str, parameters: list[inspect.Parameter], build: Any) -> None:
    """`build` turns the context and the values of `parameters` into a list of operations."""

    def run(context: Context, **given: Any) -> None:
        options = {option.name: given.pop(option.name) for option in _WRITE_OPTIONS}
        operations = build(context, **given)
        show(open_wiki().apply(*operations, **options), render_apply)

    first = inspect.Parameter("context", inspect.Parameter.KEYWORD_ONLY, annotation=Context)
    run.__signature__ = inspect.Signature([first, *parameters, *_WRITE_OPTIONS])  # type: ignore[attr-defined]
    apply_command.command(name, help=about)(run)


def _parameters(field: OpField) -> Iterator[inspect.Parameter]:
    name, about = field.name, field.about
    takes: Any = bool if field.type is bool else list[str] if field.item or about.repeats else str
    if about.arguments:
        takes = tuple.__class_getitem__((str,) * about.arguments)
    if field.required and not about.from_file:
        yield _parameter(name, takes, Argument(metavar=about.metavar), _NEEDED)
        return
    flag = about.flag or f"--{name.replace('_', '-')}"
    yield _parameter(name, takes, Option(flag, metavar=about.metavar, help=about.help))
    if about.from_file:
        file = Option(encoding="utf-8-sig", metavar="FILENAME", help="A file that holds it; - for stdin.")
        yield _parameter(f"{name}_file", FileText, file)


def _add_op(shape: Any) -> None:
    fields = [field for field in op_fields(shape) if not is_dataclass(field.item)]  # those need `batch`
    fields.sort(key=lambda field: (field.type is bool, field.keyword_only))

    def build(context: Context, **given: Any) -> list[Any]:
        for field in (field for field in fields if field.about.from_file):
            name = field.name
            if file := given.pop(f"{name}_file"):
                if given[name] is not None:
                    context.fail(f"Give --{name} or --{name}-file, not both.")
                given[name] = _read(file, limits.PAGE_BYTES)
            elif field.required:
                given[name] = given[name] or ""
        given = {name: value for name, value in given.items() if value is not None}
        if repeated := next((field.name for field in fields if field.about.repeats), None):
            return [shape(**given | {repeated: value}) for value in given[repeated]]
        return [shape(**given)]

    parameters = [parameter for field in fields for parameter in _parameters(field)]
    _add_command(shape.form.command, (inspect.getdoc(shape) or "").partition("\n\n")[0], parameters, build)


def _batch(context: Context, file: IO[str]) -> list[Any]:
    """Apply a list of operations, all or none.

    FILE (- for stdin) is JSON, JSON Lines or YAML: the objects that wiki_apply takes, such as
    {"op": "add_claim", "lookup": "entity.kiln", "text": "..."}.
    """
    from obsidian_bridge.cli.batch_file import read_batch

    return read_batch(file.name, _read(file, limits.IMPORT_BYTES))


for _shape in OPS.values():
    _add_op(_shape)
_FILE = _parameter("file", FileText, Argument(encoding="utf-8-sig"), _NEEDED)
_add_command("batch", _batch.__doc__ or "", [_FILE], _batch)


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
    if result.pending is not None:
        out.print(f"Held for the owner: {', '.join(result.pending) or where}", style="yellow", soft_wrap=True)
    elif not result.changed:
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
    for to, related in groupby(result.related[:_MOST_RELATED], key=lambda claim: claim.to):
        out.print(f"Related to {to}:", style="dim", soft_wrap=True)
        for claim in related:
            out.print(f"  {claim.id}  {' '.join(claim.text.split())}", soft_wrap=True)
    if len(result.related) > _MOST_RELATED:
        out.print(f"… and {len(result.related) - _MOST_RELATED} more, which --json lists.", style="dim")
    if result.related:
        out.print("If one conflicts: `apply resolve WINNER LOSER`, or `apply dispute A B`.", style="dim")
