"""Puts questions to the judge that the settings name, within a budget, and remembers its verdicts."""

from __future__ import annotations

import hashlib
import time
from bisect import bisect_right
from contextlib import closing, suppress
from itertools import accumulate
from pathlib import Path

import msgspec

from obsidian_bridge.config.settings import Settings
from obsidian_bridge.conflicts.nli import LARGE, MODELS, NliJudge
from obsidian_bridge.conflicts.opinion import Budget, Judge, Opinion, Question
from obsidian_bridge.models.hub import is_hub_name, model_folder
from obsidian_bridge.session.context import Context

_FIRST_GUESS = 0.5  # seconds for a usual pair, until the judge has been timed
_USUAL_PAIR, _LONGEST_PAIR = 250, 1250  # in bytes; the time grows with the length, as far as a model reads


def has_judge(settings: Settings) -> bool:
    """`auto` goes with the embedding model: who wants no model at all gets none."""
    judge = settings.lint.judge
    return settings.search.model.lower() != "none" if judge == "auto" else judge != "rules"


def is_at_hand(settings: Settings) -> bool:
    """Whether the judge can start with no download and no endpoint."""
    name = settings.lint.judge_model or LARGE
    return has_judge(settings) and settings.lint.judge != "chat" and model_folder(name) is not None


def download_notice(settings: Settings) -> str:
    """What the judge may yet fetch, for a caller who will see no progress bar."""
    if settings.lint.judge == "chat":
        return ""
    if name := settings.lint.judge_model:
        return f"{name} is downloaded first." if is_hub_name(name) and not model_folder(name) else ""
    size = sum(megabytes for name, megabytes in MODELS.items() if not model_folder(name))
    return f"Any model that their languages lack is downloaded first: {size:,} MB at most." if size else ""


def chosen_judge(ctx: Context) -> Judge:
    if ctx.settings.lint.judge == "chat":
        from obsidian_bridge.conflicts.chat import ChatJudge

        return ChatJudge(ctx)
    return NliJudge(ctx)


def verdicts_file(ctx: Context) -> Path:
    """It only grows, by a line a verdict, so several processes can add to it."""
    return ctx.index.cache_dir / "verdicts.jsonl"


def hear(ctx: Context, judge: Judge, questions: list[Question], budget: Budget) -> None:
    """Adds as many verdicts to the file as the budget allows, in the questions' order."""
    skipped = "The stronger judge was skipped for some claims, so only the exact rules ran on them"
    with ctx.optional(skipped), closing(judge):
        _ask(ctx, judge, judge.ready_for(questions, budget), budget)


def _ask(ctx: Context, judge: Judge, ready: list[Question], budget: Budget) -> None:
    """Saves each batch, so that a run which fails or is stopped loses none that was paid for."""
    questions = ready[: int(min(budget.pairs, len(ready)))]
    lengths = (
        min(max(len((q.a + q.b).encode(errors="replace")), _USUAL_PAIR), _LONGEST_PAIR) for q in questions
    )
    work = [0, *accumulate(length / _USUAL_PAIR for length in lengths)]  # before each question
    began, done, pace = time.monotonic(), 0, _FIRST_GUESS
    while done < len(questions) and (left := budget.seconds - (time.monotonic() - began)) > pace * bool(done):
        ctx.progress("Judging pairs of claims", done, len(questions))
        end = bisect_right(work, work[done] + left / pace / 2) - 1
        batch = questions[done : min(max(end, done + 1), done + judge.batch_size)]
        answers = zip(batch, judge.ask(batch), strict=True)
        new = {question_key(judge.identity, question): opinion for question, opinion in answers if opinion}
        with verdicts_file(ctx).open("ab") as stream:
            stream.write(b"".join(b"\n" + msgspec.json.encode(item) for item in new.items()))
        done += len(batch)
        pace = max((time.monotonic() - began) / work[done], 1e-6)
    ctx.progress("Judging pairs of claims", len(questions), len(questions))


def question_key(identity: str, question: Question) -> str:
    return hashlib.blake2b(msgspec.json.encode((identity, question)), digest_size=12).hexdigest()


def read_verdicts(file: Path, start: int) -> tuple[dict[str, Opinion], int]:
    """Those from a byte on, by `question_key`, and the start of the last line, which may be unfinished."""
    decode = msgspec.json.Decoder(tuple[str, Opinion]).decode
    opinions, data = {}, b""
    if file.is_symlink():  # one that came with the vault would have us append to its target
        file.unlink()
    with suppress(FileNotFoundError), file.open("rb") as stream:
        stream.seek(start)
        data = stream.read()
    for line in data.splitlines():
        with suppress(msgspec.DecodeError, UnicodeDecodeError):  # a line cut short by a kill
            key, opinion = decode(line)
            opinions[key] = opinion
    return opinions, start + data.rfind(b"\n") + 1
