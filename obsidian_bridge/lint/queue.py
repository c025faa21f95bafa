"""What the search for contradictions has yet to do, and how a reply says so."""

from __future__ import annotations

import msgspec

from obsidian_bridge.conflicts.hearing import download_notice, has_judge
from obsidian_bridge.session.context import Context


class Queue(msgspec.Struct, frozen=True):
    claims: int = 0  # wait to be compared with their neighbours
    pairs: int = 0  # wait for the judge
    problems: tuple[str, ...] = ()  # why the judge's last run fell short

    @property
    def unjudged(self) -> int:
        """A claim that has not been compared yet counts as one pair."""
        return self.claims + self.pairs


def warn_of_uncompared(ctx: Context, queue: Queue) -> None:
    """So that a short list of contradictions is never taken for the whole."""
    if queue.claims:
        ctx.warn(
            f"There may be more contradictions. Claims that still wait to be compared: {queue.claims:,}. "
            "`obsidian-bridge lint` compares them all, and so does an idle server or `sync --watch`."
        )


def warn_of_unjudged(ctx: Context, queue: Queue, *, in_background: bool) -> None:
    warn_of_uncompared(ctx, queue)
    if not queue.pairs:
        return
    if not has_judge(ctx.settings):
        step = "Only the exact rules ran, since the model is `none`. Set `lint.judge` to `nli` or `rules`."
    elif not (in_background and ctx.settings.lint.judge_seconds):
        step = "`obsidian-bridge lint --thorough` judges them all."
    else:
        step = f"They are judged in the background; ask again later. {download_notice(ctx.settings)}".strip()
    ctx.warn(
        f"There may be more contradictions. Pairs that still wait for the judge: {queue.pairs:,}. {step}"
    )
    for problem in queue.problems if in_background else ():
        ctx.warn(ctx.policy.screened(problem) or problem)
