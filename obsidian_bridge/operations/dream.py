"""Previews, applies, explains and takes back a dream."""

from __future__ import annotations

import re
from collections.abc import Sequence

from obsidian_bridge import ops
from obsidian_bridge.dreaming.beliefs import write_claims
from obsidian_bridge.dreaming.candidates import Candidate
from obsidian_bridge.dreaming.diary import check_diary, with_run, with_undo
from obsidian_bridge.dreaming.facts import Fact
from obsidian_bridge.dreaming.files import DREAMS, MEMORY, edit, read_text, require_workspace, writing_memory
from obsidian_bridge.dreaming.memory_file import add_entry, has_entry, remove_entry
from obsidian_bridge.dreaming.review import Promotion, plan_promotion
from obsidian_bridge.dreaming.runs import Record, Run, load_record, save_record
from obsidian_bridge.dreaming.sources import collect
from obsidian_bridge.dreaming.words import content_words, wording
from obsidian_bridge.errors import NotFoundError, UsageError
from obsidian_bridge.memory.workspace import Workspace
from obsidian_bridge.results.dreaming import DreamResult, ExplainResult, UndoResult
from obsidian_bridge.session.context import Context

__all__ = ["DreamResult", "ExplainResult", "UndoResult", "dream", "dream_if_due", "explain", "undo"]

_MOST_WAITING = 20
_PLACE = re.compile(r"(.+\.md)(?::|#L)(\d{1,9})(?:-L?\d+)?", re.IGNORECASE)


def dream(ctx: Context, *, apply: bool = False) -> DreamResult:
    workspace = ctx.part(Workspace)
    if not workspace.exists:
        ctx.warn(f"There is nothing to do. {workspace.missing_notice()}")
        return DreamResult(applied=apply)
    if not apply:
        return _result(plan_promotion(ctx, load_record(ctx), read_text(ctx, MEMORY)), applied=False)
    with writing_memory(ctx):
        record = _recovered_record(ctx)
        earlier, plans = list(record.runs), []

        def promote(memory: str) -> str:
            # The run is recorded first, so that after a crash no entry of ours is unaccounted for.
            record.runs, record.last_day = list(earlier), ctx.today().isoformat()
            plans.append(plan := plan_promotion(ctx, record, memory))
            if run := _new_run(ctx, record, plan):
                record.runs.append(run)
            save_record(ctx, record)
            return plan.memory

        edit(ctx, MEMORY, promote)
        result = _result(plans[-1], applied=True)
        for run in record.runs[len(earlier) :]:
            _finish(ctx, record, run)
            result.run, result.commit = run.id, run.commit
        return result


def dream_if_due(ctx: Context) -> None:
    """Once a day."""
    record = load_record(ctx)
    if record.last_day != ctx.today().isoformat() or not all(run.finished for run in record.runs):
        dream(ctx, apply=True)


def explain(ctx: Context, candidate: str) -> ExplainResult:
    if not wording(candidate).strip():
        raise UsageError("bad-argument", "No candidate is named.", "Give its id, PATH:LINE, or some words.")
    require_workspace(ctx)
    review = plan_promotion(ctx, load_record(ctx), read_text(ctx, MEMORY)).review
    found = _named(candidate.strip(), review.candidates)
    if found is None:  # never recalled
        found = _named(candidate.strip(), [Candidate([fact]) for fact in reversed(collect(ctx, None))])
        if found is None:
            hint = "Give an id that `dream` shows, PATH:LINE, or words of the fact."
            raise NotFoundError(f"No fact in the daily notes answers to `{candidate[:200]}`.", hint)
        review.assess(found)
    return ExplainResult(
        candidate=found.info(), gates=found.gates, signals=found.signals, queries=found.queries
    )


def undo(ctx: Context, run: str | None = None) -> UndoResult:
    require_workspace(ctx)
    with writing_memory(ctx):
        record = _recovered_record(ctx)
        chosen = _run_to_undo(record, run)
        memory = read_text(ctx, MEMORY)
        removed = [entry for entry in chosen.entries if has_entry(memory, entry)]
        undone = {entry for other in record.runs if other.undone_at for entry in other.entries}
        restored = [entry for entry in chosen.dropped if entry not in undone]
        result = UndoResult(
            run=chosen.id, removed=[e.text for e in removed], restored=[e.text for e in restored]
        )
        for entry in chosen.entries:
            if entry not in removed:
                ctx.warn(f"“{entry.text}” was edited or removed since, so it was left as it is.")

        def take_back(memory: str) -> str:
            for entry in removed:
                memory = remove_entry(memory, entry)
            for entry in restored:
                memory = memory if has_entry(memory, entry) else add_entry(memory, entry)
            return memory

        if chosen.commit:
            with ctx.optional(f"Its claims stay in the wiki, as commit {chosen.commit[:7]} was not reverted"):
                result.commit = _revert(ctx, chosen.id, chosen.commit)
        edit(ctx, MEMORY, take_back)
        edit(ctx, DREAMS, lambda diary: with_undo(diary, chosen))
        chosen.undone_at = ctx.now()
        save_record(ctx, record)
        return result


def _result(plan: Promotion, *, applied: bool) -> DreamResult:
    review = plan.review
    return DreamResult(
        applied=applied,
        promoted=[each.info() for each in plan.promoted],
        held=[each.info() for each in review.candidates if each.status == "held"],
        waiting=[each.info() for each in review.candidates if each.status == "waiting"][:_MOST_WAITING],
        dropped=[entry.text for entry in plan.dropped],
        known=sum(each.status == "known" for each in review.candidates),
        facts=sum(not fact.flaw for fact in review.facts),
        recalls=len(review.recalls),
    )


def _new_run(ctx: Context, record: Record, plan: Promotion) -> Run | None:
    """None when there is nothing to write, nor anything new to tell."""
    told = {each.id for run in record.runs for each in run.held}
    held = [each.info() for each in plan.review.candidates if each.status == "held" and each.id not in told]
    if not plan.entries and not held:
        return None
    promoted = [each.info() for each in plan.promoted]
    return Run(record.next_id(ctx.today().isoformat()), ctx.now(), plan.entries, plan.dropped, promoted, held)


def _finish(ctx: Context, record: Record, run: Run) -> None:
    """What follows the write to `MEMORY.md`. Each step may be repeated."""
    if run.promoted and ctx.settings.dreaming.write_claims and not run.commit:
        with ctx.optional("The facts are promoted, but did not become claims"):
            run.commit = write_claims(ctx, run)
            save_record(ctx, record)
    edit(ctx, DREAMS, lambda diary: with_run(diary, run))
    run.finished = True
    save_record(ctx, record)


def _recovered_record(ctx: Context) -> Record:
    """An interrupted run is finished if it reached `MEMORY.md`, and else forgotten."""
    check_diary(read_text(ctx, DREAMS))
    record = load_record(ctx)
    for run in [run for run in record.runs if not run.finished]:
        memory = read_text(ctx, MEMORY)
        if not run.entries or any(has_entry(memory, entry) for entry in run.entries):
            _finish(ctx, record, run)
        else:
            record.runs.remove(run)
    return record


def _run_to_undo(record: Record, name: str | None) -> Run:
    runs = [run for run in reversed(record.runs) if run.entries and not run.undone_at]
    for run in runs:
        if name is None or name.strip() in (run.id, run.id.partition(".")[0]):
            return run
    names = ", ".join(run.id for run in runs[:5])
    hint = (
        f"The latest are {names}."
        if runs
        else "Only a run of `dream --apply` that promoted something can be."
    )
    raise NotFoundError(f"There is no run{f' `{name[:50]}`' if name else ''} to take back.", hint)


def _revert(ctx: Context, run: str, commit: str) -> str | None:
    from obsidian_bridge.operations.apply.batch import apply

    reason = f"The dream {run} is taken back."
    return apply(ctx, [ops.Revert(commit)], reason=reason, actor=None, dry_run=False, expect=None).commit


def _named(name: str, candidates: Sequence[Candidate]) -> Candidate | None:
    """The first that answers to the name."""
    place, words = _PLACE.fullmatch(name), content_words(name).keys()

    def is_meant(fact: Fact) -> bool:
        if place:
            return (
                f"/{fact.path}".endswith(f"/{place[1]}")
                and fact.first_line <= int(place[2]) <= fact.last_line
            )
        return words <= content_words(" ".join((fact.speaker, *fact.topics, fact.body))).keys()

    by_id = (each for each in candidates if each.id == name.lower())
    return next(by_id, None) or next((each for each in candidates if any(map(is_meant, each.tellings))), None)
