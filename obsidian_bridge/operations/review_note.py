"""Keeps `Review.md`: carries out its ticks as the person, and writes its list anew."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from obsidian_bridge.approval.writes import require_as_secret
from obsidian_bridge.changes.draft import Draft
from obsidian_bridge.changes.locking import writing
from obsidian_bridge.changes.person import PROGRAM
from obsidian_bridge.changes.transaction import apply_change
from obsidian_bridge.errors import WikiError
from obsidian_bridge.operations.apply.batch import apply
from obsidian_bridge.operations.review import review_queue
from obsidian_bridge.operations.review_questions import Question, questions
from obsidian_bridge.pages.review_note import PATH, Note, read_note, write_note
from obsidian_bridge.reports.markdown import plain
from obsidian_bridge.results.lint import ReviewQueue
from obsidian_bridge.session.context import Context

_MOST_OF_A_KIND = 50
_INTRO = "Tick one answer for each item. The next sync carries it out in your name, and renews this list."
_EMPTY = "Nothing waits for you."
_MORE = "More are waiting, and will come up as you settle these. "
_OUTRO = "What you type in this note is kept. Agents cannot read it. Delete the note to do without it."


def start_note(ctx: Context) -> ReviewQueue:
    if ctx.policy.is_agent:
        raise WikiError("forbidden", f"Agents may not write {PATH}.", "It is for the vault's owner.")
    with writing(ctx):
        page = ctx.catalogue.row(PATH)
        if page and not page.generated:
            ctx.warn(f"The list was added to your own {PATH}, which search and agents now pass over.")
        ctx.repo.exclude(path for path in ctx.catalogue.generated_paths() if path != PATH)
        queue = review_queue(ctx)
        _write(ctx, queue, {})
    queue.note = PATH
    return queue


def settle_ticks(ctx: Context) -> list[str]:
    """For `sync`, where the note has been started. Returns the commits."""
    with writing(ctx):
        queue, note = review_queue(ctx, quick=True), _read(ctx.vault.read(PATH))
        asked = questions(ctx, queue, note.keys)
        ticked = {key: note.answers(key) for key in note.keys if note.answers(key)}
        if lapsed := len(ticked.keys() - asked.keys()):
            ctx.warn(f"Ticks in {PATH} that did nothing, as their item was settled or has changed: {lapsed}.")
        barred = _contradictions(note, asked)
        commits, failures = [], {}
        for key, (answer, *_) in ticked.items():
            if key in asked and key not in barred and answer in asked[key].answers:
                try:
                    with _as_person(ctx):
                        operations, reason = asked[key].answers[answer].operations, f"Ticked in {PATH}"
                        done = apply(ctx, operations, reason=reason, actor=None, dry_run=False, expect=None)
                    commits.append(done.commit)
                except WikiError as error:
                    failures[key] = plain(f"{error.message} {error.hint}", 800)
        if undone := len(barred) + len(failures):
            ctx.warn(f"Ticked items that were not carried out: {undone}. {PATH} says why.")
        commits.append(_write(ctx, review_queue(ctx, quick=True) if commits else queue, failures))
    return list(filter(None, commits))


def _contradictions(note: Note, asked: dict[str, Question]) -> dict[str, str]:
    """A notice for each item whose ticks contradict each other, or those of another item."""
    notices = {}
    verdicts: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for key in asked.keys() & note.keys:
        answers = [answer for name, answer in asked[key].answers.items() if name in note.answers(key)]
        if len(answers) > 1:
            notices[key] = "These ticks contradict each other. Leave just one."
        for claim, verdict in answers[0].verdicts.items() if len(answers) == 1 else ():
            verdicts[claim][key] = verdict
    for by_item in verdicts.values():
        if len(set(by_item.values())) > 1:
            notice = "This tick contradicts that of another item about the same claim. Take one away."
            notices |= dict.fromkeys(by_item, notice)
    return notices


def _write(ctx: Context, queue: ReviewQueue, failures: dict[str, str]) -> str | None:
    def plan(draft: Draft) -> None:
        old = _read(draft.read(PATH))
        asked = questions(ctx, queue, old.keys)
        shown = _selection(asked, old.keys)
        require_as_secret(ctx, PATH, [path for question in shown for path in question.paths], f"/{PATH}")
        outro = _MORE * (len(shown) < len(asked)) + _OUTRO
        notices = failures | _contradictions(old, asked)
        draft.write(
            PATH, write_note(old, [q.item for q in shown], _INTRO if shown else _EMPTY, notices, outro)
        )
        draft.subject = f"Renew the list in {PATH}"

    return apply_change(ctx, "review", plan, actor=PROGRAM.name).commit


def _selection(asked: dict[str, Question], listed: list[str]) -> list[Question]:
    """What is listed keeps its place. Each device ranks by its own recalls, and they must come to rest."""
    counts: Counter[str] = Counter()
    chosen = []
    for key in dict.fromkeys([*(key for key in listed if key in asked), *asked]):
        counts[key[0]] += 1
        if counts[key[0]] <= _MOST_OF_A_KIND or key in listed:
            chosen.append(asked[key])
    return sorted(chosen, key=lambda question: "pdc".index(question.key[0]))


def _read(data: bytes | None) -> Note:
    try:
        return read_note((data or b"").decode())
    except UnicodeDecodeError:
        raise WikiError("not-utf8", f"{PATH} is not UTF-8.", "Save it again as UTF-8.") from None


@contextmanager
def _as_person(ctx: Context) -> Iterator[None]:
    """Whoever runs the sync, the ticks are the person's."""
    actor, ctx.actor = ctx.actor, None
    try:
        yield
    finally:
        ctx.actor = actor
