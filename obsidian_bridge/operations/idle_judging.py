"""Works off the queue of claims and pairs while a server or `sync --watch` has nothing else to do.

The work is done by a child process of low priority, on one core. So no call waits for it, and the models'
memory goes back to the system when the queue is empty.
"""

from __future__ import annotations

import json
import math
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from obsidian_bridge.changes.believed import as_believed
from obsidian_bridge.config.settings import Settings
from obsidian_bridge.conflicts.docket import any_claim_waits
from obsidian_bridge.conflicts.hearing import has_judge, is_at_hand
from obsidian_bridge.conflicts.opinion import Budget
from obsidian_bridge.index.catalogue import Stamp
from obsidian_bridge.lint.verdicts import current_verdicts, saved_verdicts
from obsidian_bridge.results.base import Result
from obsidian_bridge.session.calls import Calls
from obsidian_bridge.session.context import Context
from obsidian_bridge.vault.folder import Vault

_QUIET_SECONDS = 2
_RETRY_SECONDS = 600  # when the queue was left as it was
_ROUND = Budget(seconds=60, pairs=1000, claims=5000)  # after each, new claims take their place at the front
_ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1")


@dataclass(kw_only=True)
class _Look(Result):
    job: str | None = None  # the child's arguments, if there is work for it


class IdleJudging:
    def __init__(self, calls: Calls) -> None:
        self._calls = calls
        self._stop = threading.Event()
        self._requested = False
        self._seen: Stamp | None = None
        self._tried: Stamp | None = None
        self._retry_at = 0.0
        threading.Thread(target=self._supervise, name="idle judging", daemon=True).start()

    def request(self) -> None:
        """For a lint that could not wait. Only that lets the work download a model or call an endpoint."""
        self._requested = True

    def close(self) -> None:
        self._stop.set()

    def _supervise(self) -> None:
        while not self._stop.wait(_QUIET_SECONDS):
            with suppress(Exception):  # the next call meets the same fault, and reports it
                if job := self._calls.run(self._look).job:
                    _run_child(job, self._stop, self._catch_up)

    def _catch_up(self) -> None:
        """The child reads the catalogue alone, and would go on judging claims that the owner has removed."""
        with suppress(Exception):
            self._calls.read(lambda ctx: Result())

    def _look(self, ctx: Context) -> _Look:
        """Unasked, it acts once on each state of the vault that has lasted for a while."""
        settings = ctx.settings
        requested, self._requested = self._requested and bool(settings.lint.judge_seconds), False
        if self._stop.is_set() or not (requested or settings.lint.judge_when_idle):
            return _Look()
        ctx.refresh()
        stamp, before, self._seen = ctx.catalogue.stamp, self._seen, ctx.catalogue.stamp
        is_due = stamp == before and (stamp != self._tried or time.monotonic() > self._retry_at)
        if not (requested or is_due):
            return _Look()
        self._tried, self._retry_at = stamp, time.monotonic() + _RETRY_SECONDS
        job = [str(ctx.vault.root), ctx.config and str(ctx.config), ctx.policy.hides_any, requested]
        has_work = any_claim_waits(ctx) or (
            _may_judge(settings, requested) and saved_verdicts(ctx).queue.pairs
        )
        return _Look(job=json.dumps(job) if has_work else None)


def _may_judge(settings: Settings, requested: bool) -> bool:
    return has_judge(settings) if requested else is_at_hand(settings)


def _run_child(job: str, stop: threading.Event, meanwhile: Callable[[], None]) -> None:
    # -P keeps the working folder, which may be the vault, from supplying modules.
    command = [sys.executable, "-P", "-m", __name__, job]
    with subprocess.Popen(
        command, env=os.environ | _ONE_THREAD, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL
    ) as child:
        while child.poll() is None and not stop.wait(_QUIET_SECONDS):
            meanwhile()


def _work(root: str, config: str | None, as_agent: bool, requested: bool) -> None:
    from filelock import FileLock, Timeout

    ctx = Context(Vault(Path(root)), as_believed, config=Path(config) if config else None, as_agent=as_agent)
    with suppress(Timeout), FileLock(ctx.index.cache_dir / "judge.lock", blocking=False):
        before, may_judge = None, True
        while True:
            ctx.reload_settings()
            ctx.catalogue.close_if_replaced()  # the parent keeps it level with the disk
            budget = _ROUND._replace(may_download=requested)
            if not (may_judge and _may_judge(ctx.settings, requested)):
                budget = budget._replace(seconds=0)
            elif ctx.settings.lint.judge == "chat":
                # An endpoint may cost money, so it gets one lint's share for each lint.
                budget = budget._replace(seconds=math.inf, pairs=ctx.settings.lint.judge_max_pairs)
                may_judge = False
            ctx.warnings.clear()
            queue = current_verdicts(ctx, budget).queue
            if not queue.unjudged or before == (state := (ctx.catalogue.stamp, queue)):
                return
            before = state


def _end_with_parent(pipe: int) -> None:
    """Our standard input closes when the parent stops or dies. Each batch's verdicts are saved already."""
    os.read(pipe, 1)
    os._exit(0)


if __name__ == "__main__":
    # On Windows, a read that waits on standard input itself blocks every library that looks at it to load.
    threading.Thread(target=_end_with_parent, args=(os.dup(0),), daemon=True).start()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    if hasattr(os, "nice"):
        os.nice(10)
    _work(*json.loads(sys.argv[1]))
