"""The first step of a sync. With nothing to commit, it loads neither the parser nor the merges."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from obsidian_bridge.changes.case_renames import commit_case_renames
from obsidian_bridge.changes.gate import Gate
from obsidian_bridge.changes.held import keep_out_of_git
from obsidian_bridge.changes.late_files import mark_level, restore_late_files
from obsidian_bridge.changes.locking import require_no_merge, writing
from obsidian_bridge.session.context import Context
from obsidian_bridge.vault.atomic import FileChangedError

_ATTEMPTS = 3


class Recorded(NamedTuple):
    commits: list[str]
    gate: Gate  # as it was before them


def record_edits(ctx: Context, allow: Collection[str] = ()) -> Recorded:
    """Reconcile every claims block and commit all that the gate lets through."""
    with writing(ctx):
        require_no_merge(ctx)
        ctx.repo.exclude(ctx.catalogue.generated_paths())
        keep_out_of_git(ctx)
        commits = commit_case_renames(ctx)
        for attempts_left in reversed(range(_ATTEMPTS)):
            try:
                arrival = restore_late_files(ctx)
                gate = Gate(ctx, allow)
                if gate.passed or ctx.catalogue.unsettled_paths():
                    from obsidian_bridge.changes.person import commit_passed
                    from obsidian_bridge.changes.stale_edits import merge_stale_edits

                    if merge_stale_edits(ctx, gate.passed, own_history=not arrival.is_foreign):
                        gate = Gate(ctx, allow)
                    gate.remember()
                    commit_passed(ctx, gate, commits)
                else:
                    gate.remember()
                mark_level(ctx, commits[-1] if commits else arrival.head)
                break
            except FileChangedError:
                ctx.refresh()
                if not attempts_left:
                    raise
        return Recorded(commits, gate)
