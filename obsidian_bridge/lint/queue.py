"""How many pairs of claims wait for the judge, kept so that `status` can tell without comparing any."""

from __future__ import annotations

from zlib import crc32

import msgspec

from obsidian_bridge.conflicts.hearing import download_notice, has_judge
from obsidian_bridge.conflicts.neighbour_store import is_live
from obsidian_bridge.index.catalogue import Stamp
from obsidian_bridge.lint.cache import CacheFile
from obsidian_bridge.session.context import Context


class Queue(msgspec.Struct):
    judge: str
    stamp: Stamp
    claims: dict[str, list[int]]  # by page: the checksums of those that have been paired
    unjudged: int
    problems: list[str]  # why the judge's last run fell short


def text_checksum(text: str) -> int:
    return crc32(text.encode(errors="replace"))


def save_queue(ctx: Context, claims: dict[str, list[int]], unjudged: int, problems: list[str] | None) -> None:
    """Without `problems`, the last ones stand."""
    known = saved_queue(ctx)
    if problems is None:
        problems = known.problems if known and unjudged else []
    if (queue := Queue(_judge(ctx), ctx.catalogue.stamp, claims, unjudged, problems)) != known:
        CacheFile(ctx, "queue", Queue).save(queue)


def saved_queue(ctx: Context) -> Queue | None:
    queue = CacheFile(ctx, "queue", Queue).load()
    return queue if queue and queue.judge == _judge(ctx) else None


def unjudged(ctx: Context) -> int:
    """A claim that has not been paired with its neighbours yet counts as one pair."""
    counts = ctx.catalogue.claim_counts()
    live = sum(counts.values()) - counts.get("stale", 0)
    if ctx.settings.lint.judge == "rules" or live < 2:
        return 0
    queue = saved_queue(ctx)
    if not queue or (changes := ctx.catalogue.changes_since(queue.stamp)).from_scratch:
        return live
    new = 0
    for page in ctx.catalogue.pages(changes.changed):
        paired = set(queue.claims.get(page.path, ()))
        believed = (c for c in page.claims if is_live(c) and page.is_knowledge)
        new += sum(text_checksum(claim.text) not in paired for claim in believed)
    return queue.unjudged + new


def warn_of_unjudged(ctx: Context, count: int, *, in_background: bool) -> None:
    """So that a short list of contradictions is never taken for the whole."""
    if not has_judge(ctx.settings):
        step = "Only the exact rules ran, since the model is `none`. Set `lint.judge` to `nli` or `rules`."
    elif not (in_background and ctx.settings.lint.judge_seconds):
        step = "`obsidian-bridge lint --thorough` judges them all."
    else:
        step = f"They are judged in the background; ask again later. {download_notice(ctx.settings)}".strip()
    ctx.warn(f"There may be more contradictions. Pairs that still wait for the judge: {count:,}. {step}")
    if in_background and (queue := saved_queue(ctx)):
        for problem in queue.problems:
            ctx.warn(ctx.policy.screened(problem) or problem)


def _judge(ctx: Context) -> str:
    settings = ctx.settings.lint
    return f"{settings.judge} {settings.judge_model} {settings.judge_url}"
