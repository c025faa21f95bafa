"""The conflicts as last found, and what then waited. Most edits change no claim, and these stand."""

from __future__ import annotations

import math
from contextlib import suppress
from typing import TYPE_CHECKING, Literal
from zlib import crc32

import msgspec

from obsidian_bridge.conflicts.hearing import has_judge, verdicts_file
from obsidian_bridge.conflicts.opinion import Budget
from obsidian_bridge.lint.cache import CacheFile
from obsidian_bridge.lint.dismissals import dismissal_path, dismissed_paths
from obsidian_bridge.lint.dispute_records import record_paths, recorded_pairs
from obsidian_bridge.lint.queue import Queue
from obsidian_bridge.session.context import Context

if TYPE_CHECKING:
    from obsidian_bridge.conflicts.neighbour_store import LiveClaim

# `recall` compares nothing, `changes` the claims that have just changed, and `all` the backlog too.
# Each counts the judge's earlier verdicts. A budget also lets the judge read what waits for it.
Effort = Literal["recall", "changes", "all"] | Budget


class Side(msgspec.Struct, array_like=True, frozen=True, gc=False):
    path: str
    id: str
    text: int  # its checksum


class Verdict(msgspec.Struct, array_like=True, gc=False):
    kind: str
    a: Side
    b: Side
    score: float
    reason: str


class Verdicts(msgspec.Struct):
    found: list[Verdict] = []
    queue: Queue = Queue()
    basis: int | None = None  # a checksum of the claims, rulings and settings that these were found with
    heard: int = 0


def text_checksum(text: str) -> int:
    return crc32(text.encode(errors="replace"))


def current_verdicts(ctx: Context, effort: Effort) -> Verdicts:
    known = saved_verdicts(ctx)
    if effort == "recall":
        return known

    from obsidian_bridge.conflicts.docket import compare_claims

    claims = ctx.catalogue.claims_stamp  # a status decides whether two claims of one id conflict
    dismissed = dismissed_paths(ctx.vault)
    backlog = effort.claims if isinstance(effort, Budget) else math.inf if effort == "all" else 0
    compared = compare_claims(ctx, backlog)
    rulings = sorted(dismissed | record_paths(ctx.vault))
    basis = crc32(ascii((claims, compared, rulings, ctx.settings.lint, ctx.settings.agents)).encode())
    budget = effort if isinstance(effort, Budget) and effort.seconds and has_judge(ctx.settings) else None
    heard = _verdicts_heard(ctx)
    if known.basis == basis and not (known.queue.pairs and (budget or known.heard != heard)):
        return known

    from obsidian_bridge.conflicts.detect import conflicts_in_vault

    settled = dismissed | {dismissal_path(a, b) for (_, a), (_, b) in recorded_pairs(ctx)}
    warned = len(ctx.warnings)
    conflicts, pairs = conflicts_in_vault(ctx, budget, settled, dismissal_path)
    problems = ctx.warnings[warned:] if budget else known.queue.problems if pairs else []
    verdicts = Verdicts(
        [Verdict(c.kind, _side(c.a), _side(c.b), c.score, c.reason) for c in conflicts],
        Queue(compared.waiting, pairs, tuple(problems)),
        basis,
        _verdicts_heard(ctx) if budget else heard,
    )
    if verdicts != known:
        _file(ctx).save(verdicts)
    return verdicts


def saved_verdicts(ctx: Context) -> Verdicts:
    """As last found. A claim may have changed or gone since."""
    return _file(ctx).load() or Verdicts()


def verdicts_version(ctx: Context) -> bytes:
    return _file(ctx).version()


def _verdicts_heard(ctx: Context) -> int:
    """Grows with each verdict, whichever process got it."""
    with suppress(OSError):
        return verdicts_file(ctx).stat().st_size
    return 0


def _file(ctx: Context) -> CacheFile[Verdicts]:
    return CacheFile(ctx, "disputes", Verdicts)


def _side(claim: LiveClaim) -> Side:
    return Side(claim.path, claim.id, text_checksum(claim.text))
