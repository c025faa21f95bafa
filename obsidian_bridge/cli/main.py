"""The entry point, and the command line's one error boundary."""

from __future__ import annotations

import gc
import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress

from obsidian_bridge.cli.hook import HookCall
from obsidian_bridge.cli.plain_sync import read_plain_sync, run_plain_sync
from obsidian_bridge.cli.session import Session, show_error
from obsidian_bridge.errors import UsageError, WikiError, as_wiki_error


def main() -> None:
    gc.set_threshold(100_000)  # at the default, tracing what a large vault loads takes a third of the time
    _use_utf8()
    if hook := HookCall.read(sys.argv[1:]):
        try:
            hook.run()
        finally:
            os._exit(0)  # whatever happened, and without waiting for work that was given up
    status = run(sys.argv[1:])
    gc.freeze()  # or Python would trace and free every module on its way out
    sys.exit(status)


def run(arguments: Sequence[str]) -> int:
    """Run one command, and return its exit status."""
    plain_sync = read_plain_sync(arguments)
    session = plain_sync or Session()
    try:
        with session.running():
            return run_plain_sync() if plain_sync else _parse_and_run(arguments)
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        if os.environ.get("OBSIDIAN_BRIDGE_DEBUG") and not isinstance(error, WikiError):
            raise
        return _report(as_wiki_error(error), session.json)


def _parse_and_run(arguments: Sequence[str]) -> int:
    from typer import Abort, TyperException

    from obsidian_bridge.cli.app import app

    # Looked for here too, as a mistake in the arguments can stop them from being parsed.
    options = list(arguments)[: arguments.index("--") if "--" in arguments else None]
    try:
        status = app.main(list(arguments), app.name, standalone_mode=False)
    except TyperException as error:
        context = getattr(error, "ctx", None)
        command = context.command_path if context else app.name
        return _report(
            UsageError("usage", error.format_message(), f"See `{command} --help`."), "--json" in options
        )
    except Abort:
        return 130
    return status if isinstance(status, int) else 0


def _report(error: WikiError, as_json: bool) -> int:
    show_error(error, as_json)
    return 2 if isinstance(error, UsageError) else 1


def _use_utf8() -> None:
    """A vault's file names and text are UTF-8, whatever the locale says."""
    if sys.getfilesystemencoding() != "utf-8":  # only a new interpreter can change it
        command = [sys.executable, "-X", "utf8", "-P", "-m", "obsidian_bridge"]
        os.execv(sys.executable, [*map(os.fsencode, command), *map(_as_utf8, sys.argv[1:])])
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")


def _as_utf8(argument: str) -> bytes:
    with suppress(UnicodeDecodeError):
        return os.fsencode(argument).decode().encode()  # a program sent UTF-8 regardless
    return argument.encode(errors="surrogateescape")
