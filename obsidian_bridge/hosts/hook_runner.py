"""What surrounds a hook: a person waits on it, and a host may drop their prompt if it fails."""

from __future__ import annotations

import json
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from contextvars import copy_context
from pathlib import Path
from typing import TYPE_CHECKING

from obsidian_bridge.errors import WikiError, as_wiki_error
from obsidian_bridge.vault.atomic import write_atomic
from obsidian_bridge.vault.cancellation import cancellable
from obsidian_bridge.vault.folder import STATE_FOLDER, Vault

if TYPE_CHECKING:
    from obsidian_bridge.results.hosts import HookResult

TOOL = "wiki_hook"  # the server answers to it, but does not list it: it is the host's, not the model's
SECONDS = 2.0


def answer_in_time(work: Callable[[], HookResult], vault: Callable[[], Vault], *, spent: float = 0) -> str:
    """The reply in the hosts' form. Empty when there is nothing to say, on a failure, or out of time.

    Work that is given up goes on in a daemon thread, as a cancelled call.
    """
    outcome: list[HookResult | Exception] = []

    def attempt() -> None:
        try:
            outcome.append(work())
        except Exception as error:
            outcome.append(error)

    seconds = _seconds()
    with cancellable():
        thread = threading.Thread(target=copy_context().run, args=(attempt,), daemon=True)
        thread.start()
        thread.join(seconds - spent)
    hint = "Run `obsidian-bridge compile`, or on a slow machine set OBSIDIAN_BRIDGE_HOOK_SECONDS."
    result = outcome[0] if outcome else WikiError("hook-timeout", f"It gave up after {seconds:g} s.", hint)
    if isinstance(result, Exception):
        with suppress(Exception):  # the vault itself may be what is missing
            _record_failure(vault(), as_wiki_error(result))
        return ""
    output = {"hookEventName": result.event, "additionalContext": result.context}
    return json.dumps({"hookSpecificOutput": output}) if result.context else ""


def failure_file(vault: Vault) -> Path:
    return vault.own_file(f"{STATE_FOLDER}/local/hook-failure.json")


def _record_failure(vault: Vault, error: WikiError) -> None:
    if error.code == "busy":  # passes by itself, so there is nothing for the owner to mend
        return
    failure = {"at": time.time(), "message": error.message[:1000], "hint": error.hint}
    write_atomic(vault.local_dir / failure_file(vault).name, json.dumps(failure).encode(), durable=False)


def _seconds() -> float:
    with suppress(ValueError):
        if 0 < (seconds := float(os.environ.get("OBSIDIAN_BRIDGE_HOOK_SECONDS", ""))) <= 600:
            return seconds
    return SECONDS
