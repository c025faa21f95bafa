"""Fits the ready candidates into `MEMORY.md`, within its budget."""

from __future__ import annotations

from dataclasses import dataclass, field

from obsidian_bridge.dreaming.candidates import Candidate
from obsidian_bridge.dreaming.memory_file import Entry, add_entry, has_entry, new_entry, remove_entry
from obsidian_bridge.dreaming.review import Review
from obsidian_bridge.dreaming.runs import Record
from obsidian_bridge.session.context import Context


@dataclass
class Promotion:
    review: Review
    memory: str  # the file's text afterwards
    promoted: list[Candidate] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    dropped: list[Entry] = field(default_factory=list)


def plan_promotion(ctx: Context, record: Record, memory: str) -> Promotion:
    """Room is made only by our own untouched entries of earlier days that are now recalled less."""
    review, today = Review(ctx, record, memory), ctx.today().isoformat()
    budget = ctx.settings.dreaming.max_memory_chars
    ours = [e for run in record.runs for e in run.entries if e.day < today and has_entry(memory, e)]
    ours.sort(key=lambda entry: review.still_wanted.get(entry, 0.0))
    plan = Promotion(review, memory)
    for candidate in [each for each in review.candidates if each.status == "ready"]:
        entry = new_entry(candidate, today)
        text, dropped = add_entry(plan.memory, entry), []
        for old in ours:
            if len(text) <= budget or review.still_wanted.get(old, 0.0) >= candidate.score:
                break
            text = remove_entry(text, old)
            dropped.append(old)
        if len(text) > budget:
            hint = "Shorten the file, or raise `dreaming.maxMemoryChars`."
            candidate.settle("held", f"MEMORY.md has no room for it within {budget:,} characters. {hint}")
            continue
        del ours[: len(dropped)]
        plan.memory = text
        plan.promoted.append(candidate)
        plan.entries.append(entry)
        plan.dropped += dropped
    return plan
