"""Gives each candidate its status, and fits the ready ones into `MEMORY.md`. It writes nothing."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from obsidian_bridge.dreaming.beliefs import objection
from obsidian_bridge.dreaming.candidates import Candidate, merge
from obsidian_bridge.dreaming.facts import Fact
from obsidian_bridge.dreaming.files import MEMORY
from obsidian_bridge.dreaming.meaning import Meaning
from obsidian_bridge.dreaming.memory_file import (
    Entry,
    add_entry,
    has_entry,
    new_entry,
    remove_entry,
    statements,
)
from obsidian_bridge.dreaming.recall_matching import recall_matches
from obsidian_bridge.dreaming.runs import Record, Run
from obsidian_bridge.dreaming.sameness import Likenesses, contradiction, covers, same_statement
from obsidian_bridge.dreaming.sources import collect, recent_recalls
from obsidian_bridge.dreaming.words import overlap
from obsidian_bridge.session.context import Context

_NEARLY_THE_SAME = 0.6


class Review:
    def __init__(self, ctx: Context, record: Record, memory: str) -> None:
        self._ctx = ctx
        self._memory = memory
        self.recalls = recent_recalls(ctx)
        self.facts = collect(ctx, {hit.path for recall in self.recalls for hit in recall.hits})
        self._remembered = _by_wording(statements(memory, MEMORY))
        self._noted = _by_wording([fact for fact in self.facts if not fact.flaw])
        self._promoted = Likenesses[tuple[Run, Entry]]()
        for run in record.runs:
            for entry in run.entries if run.finished else ():
                self._promoted.add(entry.statement, (run, entry))
        self.still_wanted: dict[Entry, float] = {}  # today's score of each entry that is still recalled
        self.candidates = merge(recall_matches(self.facts, self.recalls, Meaning(ctx)))
        for candidate in self.candidates:
            self.assess(candidate)
        self.candidates.sort(key=lambda candidate: (-candidate.score, candidate.id))

    def assess(self, candidate: Candidate) -> None:
        fact, settings, now = candidate.fact, self._ctx.settings.dreaming, self._ctx.now()
        earlier = [
            (run, entry)
            for run, entry in self._promoted.like(fact.body)
            if any(
                same_statement(entry.statement, text) for text in {f.statement for f in candidate.tellings}
            )
        ]
        standing = [entry for _, entry in earlier if has_entry(self._memory, entry)]
        known = bool(standing) or self._is_remembered(candidate)
        # A fact that was deleted, taken back or dropped must not return on its old searches.
        spent = max((run.undone_at or run.at for run, _ in earlier if not known), default=None)
        if spent:
            candidate.recall_matches = [each for each in candidate.recall_matches if each.at > spent]
        candidate.measure(settings, now)
        self.still_wanted |= dict.fromkeys(standing, candidate.score)

        if fact.flaw:
            candidate.settle("excluded", f"It is {fact.flaw}.")
        elif known:
            candidate.settle("known", f"{MEMORY} says this already.")
        elif failed := [gate for gate in candidate.gates if not gate.passed]:
            short = ", ".join(f"{gate.name} ({gate.value:g} of {gate.needed:g})" for gate in failed)
            again = (
                f" It was promoted before, so only searches after {spent:%Y-%m-%d %H:%M} count."
                if spent
                else ""
            )
            candidate.settle("waiting", f"It falls short of {short}.{again}")
        elif reason := self._overruled(candidate) or self._disputed(fact) or objection(self._ctx, fact):
            candidate.settle("held", reason)

    def _is_remembered(self, candidate: Candidate) -> bool:
        tellings = {fact.statement: fact for fact in candidate.tellings}.values()
        return any(covers(line, fact) for fact in tellings for line in self._remembered.like(fact.body))

    def _overruled(self, candidate: Candidate) -> str | None:
        last = max(candidate.tellings, key=_order)
        for other in self._noted.like(last.body):
            # Two lines of one note are more often parallel than at odds: a table's rows, a list of options.
            is_later = _order(other) > _order(last) and (other.path != last.path or other.speaker == "User")
            is_alike = overlap(other.statement, last.statement) >= _NEARLY_THE_SAME
            if is_later and is_alike and (why := contradiction(last, other)):
                return f"A later note, {other.source}, says “{other.text}”: {why}."
        return None

    def _disputed(self, fact: Fact) -> str | None:
        for line in self._remembered.like(fact.body):
            if not line.flaw and (why := contradiction(fact, line)):
                return f"It contradicts line {line.first_line} of {MEMORY}, “{line.text}”: {why}."
        return None


def _order(fact: Fact) -> tuple[str, int]:
    return fact.day, fact.first_line if fact.speaker else 0


def _by_wording(facts: Sequence[Fact]) -> Likenesses[Fact]:
    """Of equal statements, only the latest."""
    found = Likenesses[Fact]()
    for statement, fact in reversed({fact.statement: fact for fact in sorted(facts, key=_order)}.items()):
        found.add(statement, fact)
    return found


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
