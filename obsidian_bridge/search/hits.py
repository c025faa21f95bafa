"""Turns a ranked passage into a hit: its snippet, the words to highlight, and its claim."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from itertools import accumulate

from obsidian_bridge.index.catalogue import PlacedClaim
from obsidian_bridge.index.records import PassageRecord
from obsidian_bridge.index.sections import evidence_of, labelled_values, searchable
from obsidian_bridge.pages.model import Claim, Page
from obsidian_bridge.results.search import SearchHit
from obsidian_bridge.search.backend import Candidate
from obsidian_bridge.search.ranking import Ranked
from obsidian_bridge.search.weights import Term
from obsidian_bridge.session.claim_info import claim_info
from obsidian_bridge.session.context import Context
from obsidian_bridge.text.terms import find_words, fold_unspaced, is_unspaced, stem, terms_of_word

_SNIPPET_CHARS = 300
_LEAD_IN = 60
_LONGEST_PASSAGE = 20_000
_LEADING_HEADINGS = re.compile(r"\A(?:\s*#{1,6} [^\n]*)+")
_LINK = re.compile(
    r"(?:!\[|\[)(?:\[(?P<target>[^][|\n]{1,300})(?:\|(?P<label>[^][\n]{1,300}))?]]"
    r"|(?P<text>[^][\n]{1,300})]\([^()\s]{1,2000}\))"
)
_BOLD = re.compile(r"\*\*([^*/\s](?:[^*\n]{0,300}[^*/\s])?)\*\*")  # but not the globs in `**/a/**`
_LINE_MARKS = re.compile(r"(?m)^(?:#{1,6} |> ?(?:\[![\w-]+][+-]?)?|```.*)")

_Span = tuple[int, int]


def make_hit(ctx: Context, page: Page, ranked: Ranked, terms: list[Term], explain: bool) -> SearchHit:
    passage = ranked.passage
    claim = _claim(page, passage)
    snippet, highlights = make_snippet(passage_text(page, passage), terms)
    above = [] if passage.role != "text" else [h.text for h in page.headings if h.line <= passage.line]
    return SearchHit(
        id=page.id,
        path=page.path,
        title=page.title[:_SNIPPET_CHARS],
        kind=page.kind,
        corpus=ranked.corpus,
        score=round(ranked.score, 4),
        snippet=snippet,
        highlights=highlights,
        start_line=passage.line,
        end_line=passage.end_line,
        updated=page.updated,
        heading=above[-1][:_SNIPPET_CHARS] if above and above[-1] != page.title else None,
        claim=claim_info(ctx, PlacedClaim.on(page, claim)) if claim else None,
        explain={k: round(v, 4) for k, v in (ranked.parts | ranked.factors).items()} if explain else None,
    )


def as_written(term: str, hits: list[SearchHit]) -> str:
    """The word that a stem stands for in these hits."""
    words = (word[0] for hit in hits for word in find_words(f"{hit.snippet} {hit.title} {hit.heading or ''}"))
    return next((word for word in words if stem(word) == term), term)


def external_hit(candidate: Candidate, terms: list[Term], explain: bool) -> SearchHit:
    snippet, highlights = make_snippet(candidate.text, terms)
    return SearchHit(
        id=candidate.path,
        path=candidate.path,
        title=candidate.title or candidate.path,
        kind="note",
        corpus="external",
        score=round(candidate.score, 4),
        snippet=snippet,
        highlights=highlights,
        start_line=candidate.line or 1,
        end_line=candidate.line or 1,
        explain={"backend": round(candidate.score**2, 4)} if explain else None,
    )


def passage_text(page: Page, passage: PassageRecord) -> str:
    if claim := _claim(page, passage):
        return claim.text if passage.role == "claim" else f"{claim.text} ({evidence_of(claim)})"
    if passage.role == "text":
        return _without_markup(page.text[passage.start : passage.end][:_LONGEST_PASSAGE]) or page.title
    return "; ".join(f"{label}: {value}" for label, value in labelled_values(page, passage.role))


def make_snippet(text: str, terms: list[Term]) -> tuple[str, list[_Span]]:
    """One line around the densest run of matching words."""
    text = " ".join(searchable(text[:_LONGEST_PASSAGE]).replace("\ufeff", "").split())
    weights = {form: term.weight for term in terms for form in term.forms}
    matches = list(_matches(text, weights))
    start, end = 0, len(text)
    if end > _SNIPPET_CHARS:

        def worth(first: int) -> float:
            seen = {form for a, b, form in matches if first <= a and b <= first + _SNIPPET_CHARS}
            return math.fsum(weights[form] for form in seen)  # a plain sum would depend on the set's order

        starts = [0, *(min(max(0, a - _LEAD_IN), end - _SNIPPET_CHARS) for a, _, _ in matches[:40])]
        start = max(starts, key=worth)
        start, end = _whole_words(text, start, start + _SNIPPET_CHARS)
    before, after = "…" * (start > 0), "…" * (end < len(text))
    spans: list[_Span] = []
    for a, b in ((a, b) for a, b, _ in matches if start <= a and b <= end):
        a, b = a - start + len(before), b - start + len(before)
        if spans and a <= spans[-1][1]:
            a = spans.pop()[0]
        spans.append((a, b))
    return before + text[start:end] + after, spans


def _claim(page: Page, passage: PassageRecord) -> Claim | None:
    is_claim = passage.role in ("claim", "evidence") and passage.start < len(page.claims)
    return page.claims[passage.start] if is_claim else None


def _matches(text: str, forms: dict[str, float]) -> Iterator[tuple[int, int, str]]:
    # Single characters are marked only when the query has no pairs: they are everywhere.
    size = 2 if any(len(form) == 2 and not form.isascii() for form in forms) else 1
    pieces = text.split(" ")
    letters_before = [0, *accumulate(map(len, pieces))]
    numbers = [
        number
        for number, terms in enumerate(map(terms_of_word, pieces))
        if terms in forms or (" " in terms and not forms.keys().isdisjoint(terms.split()))
    ]
    for number in numbers:
        piece, first = pieces[number], letters_before[number] + number
        for word in find_words(piece):
            start, run = first + word.start(), word[0]
            if not is_unspaced(word):
                if stem(run) in forms:
                    yield start, start + len(run), stem(run)
                continue
            for offset in range(len(run) - size + 1):
                if (gram := fold_unspaced(run[offset : offset + size])) in forms:
                    yield start + offset, start + offset + size, gram


def _without_markup(text: str) -> str:
    """As it reads in Obsidian. A hit names its heading, so that is left out unless it is all there is."""
    text = _LEADING_HEADINGS.sub("", text).strip() or text
    text = _LINK.sub(lambda link: link["label"] or link["target"] or link["text"] or "", text)
    text = _BOLD.sub(r"\1", text) if "**" in text else text
    return _LINE_MARKS.sub("", text) if "#" in text or ">" in text or "```" in text else text


def _whole_words(text: str, start: int, end: int) -> _Span:
    if start:
        start = text.find(" ", start - 1, start + 20) + 1 or start
    if end < len(text):
        end = max(text.rfind(" ", end - 20, end + 1), 0) or end
    return start, end
