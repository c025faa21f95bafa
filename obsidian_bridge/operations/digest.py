"""The vault in brief, for an agent's prompt: disputes, the claims that matter most, and open questions."""

from __future__ import annotations

import heapq
import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from itertools import starmap
from operator import itemgetter

from obsidian_bridge.approval.proposals import count_proposals
from obsidian_bridge.errors import UsageError
from obsidian_bridge.index import haste
from obsidian_bridge.lint.disputes import ClaimKey, Dispute, disputes, open_conflicts
from obsidian_bridge.lint.facts import ClaimFacts, Held, PageFacts
from obsidian_bridge.lint.store import VaultFacts, current_facts, pages_behind
from obsidian_bridge.lint.vault_view import lookup_key
from obsidian_bridge.lint.verdicts import current_verdicts
from obsidian_bridge.pages.claims.validity import has_ended, period_text
from obsidian_bridge.results.base import Result
from obsidian_bridge.results.pages import DigestResult
from obsidian_bridge.session.claim_info import age_in_days, freshness
from obsidian_bridge.session.context import Context

_LEAST_CHARS = 200
_TEXT_CHARS = 240
_SIDES_SHOWN = 3
_HEADER = "# Wiki digest\n"
_WAITING = "\nProposals that wait for the owner's approval: {count}.\n"
_FOOTER = "\nNot shown: {count}. Use wiki_search or wiki_lint.\n"
_UNSTATED_CONFIDENCE = 0.6
_HELD = ("active", "resolved")

_Weigh = Callable[[PageFacts], float]


@dataclass
class _Section:
    heading: str
    share: float  # of the budget; what it leaves goes to the others
    lines: list[str]  # the most important first
    total: int  # lines that no budget of this size could hold are not made
    ids: list[str] = field(default_factory=list)  # of each line's claim; empty where it is cut
    shown: int = 0

    def take(self, room: float) -> int:
        """Show as many more lines as fit, and say how many characters they took."""
        used = 0
        while self.shown < len(self.lines):
            cost = len(self.lines[self.shown]) + (0 if self.shown else len(self.heading))
            if used + cost > room:
                break
            used += cost
            self.shown += 1
        return used

    def text(self) -> str:
        return self.heading + "".join(self.lines[: self.shown]) if self.shown else ""


def digest(ctx: Context, *, max_chars: int) -> DigestResult:
    if max_chars < _LEAST_CHARS:
        raise UsageError("bad-argument", f"A digest needs {_LEAST_CHARS} characters or more.", "Try 2800.")
    sections = _sections(ctx, max_chars // len("- a: b\n"))
    total = sum(section.total for section in sections)
    waiting = _WAITING.format(count=count) if (count := count_proposals(ctx)) else ""
    room = budget = max_chars - len(_HEADER + waiting) - len(_FOOTER.format(count=total))
    for section in sections:
        room -= section.take(budget * section.share)
    for section in sections:
        room -= section.take(room)
    left_out = total - sum(section.shown for section in sections)
    text = (
        waiting
        + "".join(section.text() for section in sections)
        + _FOOTER.format(count=left_out) * bool(left_out)
    )
    ctx.warn_of_unreadable_pages()
    shown = [id_ for section in sections for id_ in section.ids[: section.shown] if id_]
    return DigestResult(text=text and _HEADER + text, truncated=left_out > 0, shown=shown)


def prepare_digest(ctx: Context) -> Result:
    """Builds the cache behind it, unless a hook has the time to catch up by itself."""
    if pages_behind(ctx) > haste.MOST_PAGES:
        current_facts(ctx)
    return Result()


def _sections(ctx: Context, most: int) -> list[_Section]:
    facts = current_facts(ctx)
    conflicts = open_conflicts(
        ctx, facts, current_verdicts(ctx, "recall" if ctx.index.hurried else "changes")
    )
    weigh = _page_weights(facts)
    pages = sorted(facts.pages.values(), key=weigh, reverse=True)

    clusters = disputes(ctx, conflicts.contradictions)
    clusters.sort(key=lambda dispute: -sum(weigh(side.page) for side in dispute.sides))
    disputed = [
        *map(_dispute_line, clusters),
        *(_line(page, claim.text, claim.id) for page, claim in conflicts.unopposed(facts)),
        *(_line(page, note.text) for page in pages for note in page.contradictions),
    ]
    left_out = conflicts.disputed()
    left_out |= {pair.b.key for pair in conflicts.duplicates if _is_held(pair.a, left_out)}
    today = ctx.today()

    def held_on(page: PageFacts) -> list[ClaimFacts]:
        return [
            claim
            for claim in page.claims
            if claim.status in _HELD
            and (page.path, claim.id) not in left_out
            and not (claim.valid_until and has_ended(claim, today))
        ]

    claims = [(page, held_on(page)) for page in pages]
    ranked, count = _ranked(ctx, claims, weigh, most), sum(len(held) for _, held in claims)
    ids = [claim.id if len(claim.text) <= _TEXT_CHARS else "" for _, claim in ranked]
    questions = [(page, note.text) for page in pages for note in page.questions]
    return [
        _Section("\n## In dispute\n", 0.3, disputed, len(disputed)),
        _Section("\n## Claims\n", 0.55, [_claim_line(ctx, held) for held in ranked], count, ids),
        _Section("\n## Open questions\n", 0.15, list(starmap(_line, questions[:most])), len(questions)),
    ]


def _is_held(held: Held, left_out: set[ClaimKey]) -> bool:
    return held.claim.status in _HELD and held.key not in left_out


def _page_weights(facts: VaultFacts) -> _Weigh:
    """A page that many others link to or cite matters more."""
    mentions = Counter(name for page in facts.pages.values() for name in page.names)
    weights = {
        path: 1 + math.log1p(sum(mentions[name] for name in {lookup_key(path), lookup_key(page.id)})) / 2
        for path, page in facts.pages.items()
    }
    return lambda page: weights[page.path]


def _ranked(
    ctx: Context, claims: list[tuple[PageFacts, list[ClaimFacts]]], weigh: _Weigh, most: int
) -> list[Held]:
    """By confidence, source, age and the page's weight. A page's nth claim counts 1/n, so none takes all."""
    today, half_life = ctx.today(), max(ctx.settings.lint.staleness_threshold_days, 1)

    @cache
    def recency(updated: str | None) -> float:
        age = age_in_days(updated, today)
        return 0.5 if age is None else 0.5 + 0.5 ** (1 + age / half_life)

    def score(claim: ClaimFacts) -> float:
        confidence = _UNSTATED_CONFIDENCE if claim.confidence is None else claim.confidence
        support = 1.0 if claim.provenance in ("vault", "outside") else 0.7
        return confidence * support * recency(claim.updated)

    # A page is shown only if its best claim is, so the others need no sorting.
    stated = (entry for entry in claims if entry[1])
    pages = heapq.nlargest(most, stated, key=lambda entry: weigh(entry[0]) * max(map(score, entry[1])))
    spread = [
        (score(claim) * weigh(page) / place, Held(page, claim))
        for page, held in pages
        for place, claim in enumerate(sorted(held, key=score, reverse=True), 1)
    ]
    return [held for _, held in heapq.nlargest(most, spread, key=itemgetter(0))]


def _claim_line(ctx: Context, held: Held) -> str:
    page, claim = held
    # A past event needs no review, but its reader still wants to know how old it is.
    age = freshness(age_in_days(claim.updated, ctx.today()), ctx.settings.lint.staleness_threshold_days)
    sure = "" if claim.confidence is None else f"{claim.confidence:.0%}"
    return _line(
        page,
        claim.text,
        sure,
        period_text(claim),
        f"as of {claim.updated}" if age == "stale" else "",
        claim.id,
    )


def _dispute_line(dispute: Dispute) -> str:
    sides = dispute.sides
    shown = [_statement(page, claim.text, claim.id) for page, claim in sides[:_SIDES_SHOWN]]
    more = [f"{len(sides) - _SIDES_SHOWN} more"] if len(sides) > _SIDES_SHOWN else []
    return f"- {' ⟷ '.join(shown + more)}\n"


def _line(page: PageFacts, text: str, *details: str) -> str:
    return f"- {_statement(page, text, *details)}\n"


def _statement(page: PageFacts, text: str, *details: str) -> str:
    detail = ", ".join(filter(None, details))
    return f"{_short(page.title, 60)}: {_short(text, _TEXT_CHARS)}" + (
        f" ({_short(detail, 120)})" if detail else ""
    )


def _short(text: str, length: int) -> str:
    """On one line, so that a page's words cannot pass for a heading of the prompt."""
    text = " ".join(text.split())
    return text if len(text) <= length else f"{text[: length - 1]}…"
