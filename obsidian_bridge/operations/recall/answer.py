"""Picks the claims and passages that answer a prompt."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import chain, repeat, zip_longest
from typing import TypeVar

from obsidian_bridge.errors import UsageError, WikiError
from obsidian_bridge.index.catalogue import PlacedClaim
from obsidian_bridge.index.sections import hash_of, searchable
from obsidian_bridge.operations.in_haste import caught_up_in_haste
from obsidian_bridge.operations.recall.cited import cited_text
from obsidian_bridge.operations.recall.evidence import may_lead, with_doubts
from obsidian_bridge.operations.recall.standing import ClaimKey, Standing, key_of
from obsidian_bridge.operations.search import default_ranker, vault_engine
from obsidian_bridge.pages.claims.validity import NEVER, days_held, meet, overlap
from obsidian_bridge.pages.model import Claim
from obsidian_bridge.results.recall import RecalledClaim, RecalledPassage, RecallResult
from obsidian_bridge.search.answers import Answers, find_answers
from obsidian_bridge.search.hits import passage_text
from obsidian_bridge.search.newest import are_alike, equal_answers
from obsidian_bridge.search.prompt import questions_in
from obsidian_bridge.search.ranking import Ranked
from obsidian_bridge.search.when import When, read_when
from obsidian_bridge.session.claim_info import claim_info
from obsidian_bridge.session.claim_uses import record_uses
from obsidian_bridge.session.context import Context
from obsidian_bridge.text import limits
from obsidian_bridge.text.dates import Days
from obsidian_bridge.text.terms import terms_of

T = TypeVar("T")

_MOST_CLAIMS = 200
_MOST_PASSAGES = 3
_LONGEST_PASSAGE = 1000
_CLAIM_TAIL, _PASSAGE_TAIL = 0.3, 0.7  # shares of the best relevance, under which the rest is left out


def recall(
    ctx: Context,
    query: str,
    *,
    max_claims: int,
    max_chars: int,
    exclude: Collection[str],
    at: str | None = None,
) -> RecallResult:
    if not 1 <= max_claims <= _MOST_CLAIMS or max_chars < 1:
        message = f"The number of claims must be 1 to {_MOST_CLAIMS}, and that of characters 1 or more."
        raise UsageError("bad-range", message, "Try 10 and 2000.")
    questions = questions_in(query)
    ctx.warn_of_unreadable_pages()
    when = read_when(ctx, at)
    ranker = replace(default_ranker(ctx), at=when)
    found = find_answers(ctx, vault_engine(ctx), questions, ranker, max_claims)
    if not found:
        return RecallResult()
    for answers in found:
        best = max(entry.relevance for entry in (*answers.claims, *answers.passages))
        answers.cut(_CLAIM_TAIL * best, _PASSAGE_TAIL * best)
    # What was shown keeps its place, or each repeat of a prompt would bring ever weaker matches.
    left_out = {exclude} if isinstance(exclude, str) else set(exclude)
    claims = [claim for claim in _Claims(ctx, when).pick(found, max_claims) if claim.id not in left_out]
    passages = [passage for passage in _passages(ctx, found) if passage.id not in left_out]
    prose_first = found[0].prose_is_best and bool(passages) and may_lead(ctx, passages[0], claims)
    text, shown = cited_text(claims, passages, max_chars, prose_first=prose_first)
    record_uses(ctx, claims)
    return RecallResult(claims=claims, passages=passages, text=text, shown=shown)


def recall_quickly(
    ctx: Context,
    prompt: str,
    *,
    max_claims: int,
    max_chars: int,
    exclude: Collection[str],
    at: str | None = None,
) -> RecallResult:
    """It answers from current data or not at all."""
    if not (prompt := within_query_limit(prompt)).strip():
        return RecallResult()
    try:
        with caught_up_in_haste(ctx):
            return recall(ctx, prompt, max_claims=max_claims, max_chars=max_chars, exclude=exclude, at=at)
    except WikiError as error:
        if error.code not in ("busy", "index-behind"):
            raise
        return RecallResult(warnings=[f"Nothing was recalled. {error}"])


def within_query_limit(prompt: str) -> str:
    """The request stands before or after what was pasted."""
    half = limits.QUERY_CHARS // 2 - 1
    return prompt if len(prompt) <= limits.QUERY_CHARS else f"{prompt[:half]}\n{prompt[-half:]}"


class _Claims:
    def __init__(self, ctx: Context, when: When | None) -> None:
        self._ctx, self._when = ctx, when
        self._standing = ctx.part(Standing)
        self._standing.refresh()
        self._entries: dict[ClaimKey, Ranked] = {}
        self._conflicts: dict[ClaimKey, dict[str, None]] = {}

    def pick(self, found: list[Answers], count: int) -> list[RecalledClaim]:
        picked: dict[ClaimKey, RecalledClaim] = {}
        for group in _in_turn([self._groups(answers, count) for answers in found]):
            for place, placed in enumerate(group):
                if key_of(placed) not in picked:
                    picked[key_of(placed)] = self._recalled(placed, group[place + 1 :])
                if len(picked) == count:
                    return list(picked.values())
        return list(picked.values())

    def _groups(self, answers: Answers, count: int) -> Iterator[list[PlacedClaim]]:
        """Equal answers, and what is known to conflict with them, newest first."""
        for equals in equal_answers(answers, count):
            group: dict[ClaimKey, PlacedClaim] = {}
            for entry in equals:
                if placed := self._standing.claim_at(entry.section.path, entry.passage.start):
                    group[key_of(placed)], self._entries[key_of(placed)] = placed, entry
            waiting = list(group.values())
            while waiting:
                placed = waiting.pop()
                for other in self._standing.opponents(placed):
                    if _conflict(placed.claim, other.claim):
                        self._conflicts.setdefault(key_of(placed), {})[other.claim.id] = None
                        self._conflicts.setdefault(key_of(other), {})[placed.claim.id] = None
                    elif self._when or not placed.claim.superseded_by:
                        continue
                    if key_of(other) not in group and _is_rival(placed, other, answers):
                        group[key_of(other)] = other
                        # Replacements are followed to the last. An opponent's opponents are another matter.
                        waiting += [other] if other.claim.superseded_by else []
            yield self._standing.newest_first([p for p in group.values() if _holds(p.claim, answers.time)])

    def _recalled(self, placed: PlacedClaim, older: list[PlacedClaim]) -> RecalledClaim:
        conflicts, entry = self._conflicts.get(key_of(placed), {}), self._entries.get(key_of(placed))
        alike = [
            other.claim.id
            for other in older
            if other.claim.id not in conflicts
            and entry
            and (theirs := self._entries.get(key_of(other)))
            and are_alike(entry, theirs)
        ]
        info = vars(claim_info(self._ctx, placed))
        return RecalledClaim(**info, conflicts_with=list(conflicts) or None, newer_than=alike or None)


def _holds(claim: Claim, time: Days) -> bool:
    """One that was wrong is shown all the same, marked and after the claim that corrected it."""
    return days_held(claim) == NEVER or meet(days_held(claim), time)


def _conflict(claim: Claim, opponent: Claim) -> bool:
    """What was true in its time has no quarrel with what came after."""
    return not claim.valid_until if claim.superseded_by else overlap(claim, opponent)


def _is_rival(placed: PlacedClaim, opponent: PlacedClaim, answers: Answers) -> bool:
    """A judge can be wrong, so a finding that nobody confirmed moves up only a claim on the same subject."""
    if placed.claim.superseded_by or placed.claim.status == opponent.claim.status == "contested":
        return True
    own, other = (f" {terms_of(f'{c.page_title} {c.claim.text}')} " for c in (placed, opponent))
    asked = [term for term in answers.terms if term.is_in(own) and term.word.typed.isalpha()]
    return all(term.is_in(other) for term in asked)


def _passages(ctx: Context, found: list[Answers]) -> list[RecalledPassage]:
    passages: dict[str, RecalledPassage] = {}
    for entry, time in _in_turn([zip(answers.passages, repeat(answers.time)) for answers in found]):
        if page := ctx.catalogue.page(entry.section.path):
            text = " ".join(searchable(passage_text(page, entry.passage)).split())
            text = text if len(text) <= _LONGEST_PASSAGE else f"{text[: _LONGEST_PASSAGE - 1]}…"
            passage = RecalledPassage(
                id=f"p-{hash_of(text) % 16**10:010x}",
                page_id=page.id,
                page_path=page.path,
                text=text,
                start_line=entry.passage.line,
                end_line=entry.passage.end_line,
                updated=page.updated,
            )
            if text != page.title:  # a page with nothing under its heading
                passages.setdefault(passage.id, with_doubts(ctx, passage, time))
        if len(passages) == _MOST_PASSAGES:
            break
    return list(passages.values())


def _in_turn(each: list[Iterator[T]]) -> Iterator[T]:
    """The first of each, then the second, so that no question of a prompt takes all the room."""
    return (item for item in chain.from_iterable(zip_longest(*each)) if item is not None)
