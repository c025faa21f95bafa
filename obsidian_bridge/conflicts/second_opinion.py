"""Puts pairs to the stronger judge that the settings name, and remembers its verdicts by the pairs' text."""

from __future__ import annotations

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from obsidian_bridge.conflicts.opinion import Opinion, Question
from obsidian_bridge.conflicts.survey import Entry, Finding, Survey
from obsidian_bridge.results.progress import track
from obsidian_bridge.session.context import Context
from obsidian_bridge.vault.policy import Policy

if TYPE_CHECKING:
    from obsidian_bridge.conflicts.chat import ChatJudge
    from obsidian_bridge.conflicts.nli import NliJudge

_FILE = "verdicts.jsonl"
_FALLBACK = "The stronger judge was skipped for some claims, so the rules' findings stand for them"


def reconsidered(ctx: Context, survey: Survey, *, ask: bool) -> list[Finding]:
    """The survey's findings, with the judge's additions and, if it may overrule them, its vetoes."""
    findings = {(found.a, found.b): found for found in survey.findings}
    with ctx.optional(_FALLBACK):
        judge = ctx.part(_chosen_judge)
        questions = _questions(ctx, survey, judge)
        keys = {pair: _key(judge.identity, question) for pair, question in questions.items()}
        file = ctx.index.cache_dir / _FILE
        opinions = _load(file)
        unasked = {key: questions[pair] for pair, key in keys.items() if key not in opinions}
        if ask:
            with ctx.optional(_FALLBACK):
                _ask(ctx, judge, unasked, opinions, file)
        for pair, key in keys.items():
            if opinion := opinions.get(key):
                findings.pop(pair, None)
                if opinion.verdict != "compatible":
                    findings[pair] = Finding(*pair, opinion.verdict, opinion.score, opinion.reason)
    return list(findings.values())


def _chosen_judge(ctx: Context) -> NliJudge | ChatJudge:
    if ctx.settings.lint.judge == "nli":
        from obsidian_bridge.conflicts.nli import NliJudge

        return NliJudge(ctx)
    from obsidian_bridge.conflicts.chat import ChatJudge

    return ChatJudge(ctx)


def _questions(ctx: Context, survey: Survey, judge: NliJudge | ChatJudge) -> dict[tuple[int, int], Question]:
    """The most promising first. Hidden folders are never sent to an endpoint, whoever runs the lint."""
    policy = Policy(ctx.settings.agents) if judge.is_remote else ctx.policy
    pairs = [(f.a, f.b) for f in survey.findings if judge.overrules and f.kind == "contradiction"]
    pairs += [(doubt.a, doubt.b) for doubt in sorted(survey.doubts, key=lambda doubt: -doubt.rank)]
    entries = survey.entries
    return {
        (a, b): _question(entries[a], entries[b])
        for a, b in pairs
        if not (policy.hides(entries[a].path) or policy.hides(entries[b].path))
    }


def _question(a: Entry, b: Entry) -> Question:
    first, second = sorted([(a.title, a.text), (b.title, b.text)])
    return Question(*first, *second)


def _key(identity: str, question: Question) -> str:
    return hashlib.blake2b(msgspec.json.encode((identity, question)), digest_size=12).hexdigest()


def _load(file: Path) -> dict[str, Opinion]:
    decode = msgspec.json.Decoder(tuple[str, Opinion]).decode
    opinions = {}
    if file.is_symlink():  # one that came with the vault would have us append to its target
        file.unlink()
    with suppress(FileNotFoundError):
        for line in file.read_bytes().splitlines():
            with suppress(msgspec.DecodeError, UnicodeDecodeError):  # a line cut short by a kill
                key, opinion = decode(line)
                opinions[key] = opinion
    return opinions


def _ask(
    ctx: Context,
    judge: NliJudge | ChatJudge,
    unasked: dict[str, Question],
    opinions: dict[str, Opinion],
    file: Path,
) -> None:
    """Saves each batch, so that a run which fails or is stopped loses none that was paid for."""
    keys = list(unasked)[: ctx.settings.lint.judge_max_pairs]
    batches = [keys[at : at + judge.batch_size] for at in range(0, len(keys), judge.batch_size)]
    for batch in track(batches, "Asking the judge", ctx.progress):
        answers = zip(batch, judge.ask([unasked[key] for key in batch]), strict=True)
        new = {key: opinion for key, opinion in answers if opinion}
        opinions.update(new)
        with file.open("ab") as stream:
            stream.write(b"".join(b"\n" + msgspec.json.encode(item) for item in new.items()))
    if waiting := sum(key not in opinions for key in unasked):
        ctx.warn(
            f"Pairs that still wait for the judge: {waiting}. Run lint again, or raise `lint.judgeMaxPairs`."
        )
