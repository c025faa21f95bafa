"""`hook`, without typer: it starts sooner, and wrong usage must not exit with 2, which blocks a prompt."""

from __future__ import annotations

import json
import os
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from obsidian_bridge.errors import UsageError
from obsidian_bridge.text import limits

if TYPE_CHECKING:
    from obsidian_bridge.results.hosts import HookResult
    from obsidian_bridge.vault.folder import Vault

_WITH_VALUE = ("--vault", "--config", "--agent", "--env")


@dataclass
class HookCall:
    options: list[tuple[str, str]]  # with an empty value for a flag, or for a word that is none

    @classmethod
    def read(cls, arguments: Sequence[str]) -> HookCall | None:
        """None for another command, and for this one's help."""
        options, words = [], iter(arguments)
        for word in words:
            name, equals, value = word.partition("=")
            options.append((name, next(words, "") if name in _WITH_VALUE and not equals else value))
        command = next((name for name, _ in options if not name.startswith("-")), None)
        return cls(options) if command == "hook" and {"-h", "--help"}.isdisjoint(dict(options)) else None

    def run(self) -> None:
        from obsidian_bridge.hosts.hook_runner import answer_in_time

        # Python's own start counts too.
        if reply := answer_in_time(self._answer, self._vault, spent=min(time.process_time(), 0.2)):
            print(reply, flush=True)

    def _answer(self) -> HookResult:
        event = _read_event()
        given = dict(self.options)
        if unknown := sorted(given.keys() - {*_WITH_VALUE, "hook", "--capture", "--json"}):
            raise UsageError("usage", f"`hook` does not take {unknown[0]}.", "Run `connect --write` again.")
        os.environ.update(value.partition("=")[::2] for name, value in self.options if name == "--env")
        from obsidian_bridge.wiki import Wiki

        named = given.get("--vault")
        with Wiki(named, config=given.get("--config"), agent=given.get("--agent"), as_agent=True) as wiki:
            return wiki.hook(event, capture="--capture" in given)

    def _vault(self) -> Vault:
        """Where a failure is noted, which may be that the settings cannot be read."""
        from obsidian_bridge.vault.folder import Vault

        given = dict(self.options)
        named = Path(given["--vault"]) if given.get("--vault") else None
        if named and Vault(named).exists and "--agent" not in given:
            return Vault(named)
        from obsidian_bridge.vault.settings_files import find_vault

        config = Path(given["--config"]) if given.get("--config") else None
        return find_vault(named, config, given.get("--agent"))


def _read_event() -> dict[str, object]:
    data = sys.stdin.buffer.read(limits.IMPORT_BYTES + 1)
    if len(data) > limits.IMPORT_BYTES:
        message = f"The event passes the limit of {limits.IMPORT_BYTES // 10**6} MB."
        raise UsageError("too-large", message, "Nothing is recalled for such a prompt.")
    try:
        event: dict[str, object] = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise UsageError("bad-argument", f"The event is no JSON: {error}.", "Send a host's event.") from None
    return event
