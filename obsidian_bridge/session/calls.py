"""What surrounds every call of the public API: one at a time, on current data, with one kind of error."""

from __future__ import annotations

import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Concatenate, ParamSpec, TypeVar

from obsidian_bridge.errors import WikiError, as_wiki_error
from obsidian_bridge.results.base import Result
from obsidian_bridge.session.context import Context

P = ParamSpec("P")
R = TypeVar("R", bound=Result)


class Calls:
    def __init__(self, ctx: Context, recover: Callable[[Context], None]) -> None:
        """`recover` finishes or undoes a change that a crash left half made."""
        self._ctx = ctx
        self._recover = recover
        self._line: list[int] = []  # threads: the one whose call runs, then those that wait
        self._line_moved = threading.Condition()

    def read(self, work: Callable[Concatenate[Context, P], R], *args: P.args, **kwargs: P.kwargs) -> R:
        """Run `work` once the catalogue has caught up with the disk."""

        def on_current_data(ctx: Context) -> R:
            self._recover(ctx)
            ctx.refresh()
            return work(ctx, *args, **kwargs)

        return self.run(on_current_data)

    def run(self, work: Callable[Concatenate[Context, P], R], *args: P.args, **kwargs: P.kwargs) -> R:
        """For `work` that reads no page, or that catches up by itself, as taking the vault's lock does."""

        def in_vault(ctx: Context) -> R:
            ctx.vault.require()
            if not ctx.settings.enabled:
                hint = "Remove `enabled: false` from its settings."
                raise WikiError("disabled", "This vault is switched off.", hint)
            if ctx.policy.is_agent:
                from obsidian_bridge.session.guards import require_sound_guards

                require_sound_guards(ctx)
            return work(ctx, *args, **kwargs)

        return self.bare(in_vault)

    def bare(self, work: Callable[Concatenate[Context, P], R], *args: P.args, **kwargs: P.kwargs) -> R:
        """For `work` that needs no vault."""
        ctx = self._ctx
        with self._turn():
            try:
                ctx.reload_settings()
                ctx.warnings = list(ctx.settings_warnings)
                result = ctx.index.catalogue.healing(lambda: work(ctx, *args, **kwargs))
            except (OSError, sqlite3.Error) as error:
                raise as_wiki_error(error) from error
            result.warnings = list(dict.fromkeys([*ctx.warnings, *result.warnings]))
            return result

    def close(self) -> None:
        with self._turn():
            self._ctx.close()

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """In order of arrival, and re-entrant. With a plain lock, a thread in a loop starves the others."""
        thread = threading.get_ident()
        if self._line[:1] == [thread]:
            yield
            return
        try:
            with self._line_moved:
                self._line.append(thread)
                self._line_moved.wait_for(lambda: self._line[0] == thread)
            yield
        finally:
            with self._line_moved:
                self._line = [other for other in self._line if other != thread]
                self._line_moved.notify_all()
