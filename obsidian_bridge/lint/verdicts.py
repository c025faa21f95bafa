"""The judge's last findings. Most edits change no claim, and then the judge need not even be loaded."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING, Literal
from zlib import crc32

import msgspec

from obsidian_bridge.conflicts.hearing import has_judge, verdicts_file
from obsidian_bridge.conflicts.opinion import Budget
from obsidian_bridge.lint.cache import CacheFile
from obsidian_bridge.lint.dismissals import dismissal_path, dismissed_paths
from obsidian_bridge.lint.queue import save_queue, saved_queue
from obsidian_bridge.lint.queue import text_checksum as text_checksum
from obsidian_bridge.session.context import Context

if TYPE_CHECKING:
    from obsidian_bridge.conflicts import screening
    from obsidian_bridge.lint.store import VaultFacts

# `recall` compares nothing. `rules` compares what changed, and counts the judge's earlier verdicts.
# A budget also lets the judge read what waits for it.
Effort = Literal["recall", "rules"] | Budget


class Side(msgspec.Struct, array_like=True, gc=False):
    path: str
    id: str
    text: int  # its checksum


class Verdict(msgspec.Struct, array_like=True, gc=False):
    kind: str
    a: Side
    b: Side
    score: float
    reason: str


class _Saved(msgspec.Struct):
    beliefs: int  # a checksum of the claims and settings that these were found with
    heard: int
    verdicts: list[Verdict]


def current_verdicts(ctx: Context, facts: VaultFacts, effort: Effort) -> tuple[list[Verdict], bool]:
    """Also whether they are behind the claims, as only recalled ones can be. It keeps the queue's count."""
    file, dismissed = _file(ctx), dismissed_paths(ctx.vault)
    settings = (ctx.settings.lint, ctx.settings.search.model, sorted(dismissed))
    beliefs = sum(page.beliefs for page in facts.pages.values()) + crc32(ascii(settings).encode())
    known, queue = file.load(), saved_queue(ctx)
    budget = effort if isinstance(effort, Budget) and has_judge(ctx.settings) else None
    heard = _verdicts_heard(ctx)
    if known and queue and known.beliefs == beliefs:
        judged_since = queue.unjudged and known.heard != heard
        if effort == "recall" or not (judged_since or (budget and queue.unjudged)):
            if isinstance(effort, Budget):
                save_queue(ctx, _checksums(facts), queue.unjudged, None)
            return known.verdicts, False
    if effort == "recall":
        return known.verdicts if known else [], True
    verdicts, unjudged, warned = [], 0, len(ctx.warnings)
    if any(page.claims for page in facts.pages.values()):
        from obsidian_bridge.conflicts.detect import conflicts_in_vault
        from obsidian_bridge.lint.dispute_records import recorded_pairs

        settled = dismissed | {dismissal_path(a, b) for (_, a), (_, b) in recorded_pairs(ctx)}
        found, waiting = conflicts_in_vault(
            ctx, budget, lambda a, b: bool(settled) and dismissal_path(a, b) in settled
        )
        verdicts = [Verdict(c.kind, _side(c.a), _side(c.b), c.score, c.reason) for c in found]
        unjudged = len(waiting)
    if (saved := _Saved(beliefs, _verdicts_heard(ctx) if budget else heard, verdicts)) != known:
        file.save(saved)
    save_queue(ctx, _checksums(facts), unjudged, ctx.warnings[warned:] if budget else None)
    return verdicts, False


def _verdicts_heard(ctx: Context) -> int:
    """Grows with each verdict, whichever process got it."""
    with suppress(OSError):
        return verdicts_file(ctx).stat().st_size
    return 0


def _checksums(facts: VaultFacts) -> dict[str, list[int]]:
    return {
        path: [text_checksum(claim.text) for claim in page.claims if claim.believed]
        for path, page in facts.pages.items()
        if page.claims
    }


def saved_verdicts(ctx: Context) -> list[Verdict]:
    """As last found. A claim may have changed or gone since."""
    known = _file(ctx).load()
    return known.verdicts if known else []


def verdicts_version(ctx: Context) -> bytes:
    return _file(ctx).version()


def _file(ctx: Context) -> CacheFile[_Saved]:
    return CacheFile(ctx, "disputes", _Saved)


def _side(claim: screening.Side) -> Side:
    return Side(claim.path, claim.id, text_checksum(claim.text))
