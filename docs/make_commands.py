"""Writes `commands.md` from the command line's own definitions. A test fails when it is out of date."""

from __future__ import annotations

import inspect
from collections.abc import Collection, Iterator
from pathlib import Path

from typer import Context
from typer.core import TyperGroup, TyperOption

from obsidian_bridge.cli.app import app

PAGE = Path(__file__).with_name("commands.md")

_INTRODUCTION = """\
# Commands

<!-- Written by `python docs/make_commands.py`. -->

```sh
obsidian-bridge [--vault DIR] [--config FILE] [--agent ID] COMMAND ... [--json]
```

These four options may also follow the command. [Settings](settings.md) says how the vault is found.

| Exit status | Meaning |
|---|---|
| 0 | Success |
| 1 | Failure, lint errors, or an unhealthy `doctor` |
| 2 | Wrong usage |

With `--json`, stdout is one object, with camelCase keys and a `warnings` list. A failure is
`{"error": {"code", "message", "hint"}}`. Progress goes to stderr.
"""


def reference() -> str:
    return "\n".join([_INTRODUCTION, *_sections(Context(app), [])])


def _sections(parent: Context, path: list[str], said: Collection[str] = ()) -> Iterator[str]:
    for context in _subcommands(parent):
        name, command = context.info_name, context.command
        usage = [piece for piece in command.collect_usage_pieces(context) if piece != "[OPTIONS]"]
        yield f"{'#' * (len(path) + 2)} `{' '.join([*path, name, *usage])}`\n"
        yield inspect.cleandoc(command.help or "").replace("\b\n", "") + "\n"
        below = [_options(child) for child in _subcommands(context)]
        common = [row for row in below[0] if all(row in rows for rows in below)] if len(below) > 1 else []
        own = [row for row in _options(context) if row not in said]
        for heading, rows in (("Option", own), ("Option of each command below", common)):
            if rows:
                yield "\n".join([f"| {heading} | Meaning |", "|---|---|", *rows, ""])
        yield from _sections(context, [*path, name], common)


def _subcommands(parent: Context) -> list[Context]:
    group = parent.command
    names = group.list_commands(parent) if isinstance(group, TyperGroup) else []
    found = [Context(group.get_command(parent, name), parent, name) for name in names]
    return [context for context in found if not context.command.hidden]


def _options(context: Context) -> list[str]:
    options = [parameter for parameter in context.command.params if isinstance(parameter, TyperOption)]
    records = filter(None, (option.get_help_record(context) for option in options))
    cells = ([text.replace("|", "\\|") for text in record] for record in records)
    return [f"| `{flags}` | {' '.join(meaning.split())} |" for flags, meaning in cells]


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
