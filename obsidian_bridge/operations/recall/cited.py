"""Writes recalled claims and passages as Markdown that fits a budget."""

from __future__ import annotations

from obsidian_bridge.pages.claims.validity import period_text
from obsidian_bridge.pages.resolve import source_target
from obsidian_bridge.results.recall import RecalledClaim, RecalledPassage

_MOST_NAMED = 3  # sources, or other claims, on one line
_LONGEST_SOURCE = 120
_LOW_CONFIDENCE = 0.5


def cited_text(
    claims: list[RecalledClaim], passages: list[RecalledPassage], max_chars: int, *, prose_first: bool
) -> tuple[str, list[str]]:
    """The text, and the ids of what it shows. Nothing is cut: what does not fit is left out and counted."""
    lines = [(claim.id, _claim_line(claim)) for claim in claims]
    prose = [(passage.id, _passage_line(passage)) for passage in passages]
    lines = prose[:1] + lines + prose[1:] if prose_first else lines + prose
    ahead = {claim.id: [*(claim.conflicts_with or ()), *(claim.newer_than or ())] for claim in claims}
    text, shown, outdone = "", list[str](), set[str]()
    for id_, line in lines:
        if id_ not in outdone and len(text) + len(line) <= max_chars:
            text += line
            shown.append(id_)
        else:  # an old answer must not stand alone because the new one is longer
            outdone.update(ahead.get(id_, ()))
    footer = f"({len(lines) - len(shown)} more did not fit.)\n"
    return text + footer * (len(shown) < len(lines) and len(text) + len(footer) <= max_chars), shown


def _claim_line(claim: RecalledClaim) -> str:
    marks = [f"true {period}"] if (period := period_text(claim)) else []
    if claim.superseded_by:
        marks.append(f"superseded by {claim.superseded_by}")
    elif claim.status in ("contested", "stale"):
        marks.append(claim.status)
    if others := [id_ for id_ in claim.conflicts_with or () if id_ != claim.superseded_by]:
        marks.append(f"conflicts with {_some(others)}")
    if claim.newer_than:
        marks.append(f"newer than {_some(claim.newer_than)}")
    if claim.confidence is not None and claim.confidence < _LOW_CONFIDENCE:
        marks.append(f"confidence {claim.confidence:.0%}")
    sources = _some([source_target(source)[:_LONGEST_SOURCE] for source in claim.sources])
    cited = [f"{claim.page_path}#{claim.id}", claim.updated, sources and f"source: {sources}"]
    return _line(marks, claim.text, cited)


def _passage_line(passage: RecalledPassage) -> str:
    doubts = {"outdated": passage.outdated, "contested": passage.contested}
    marks = [f"source of {doubt} {_some(ids)}" for doubt, ids in doubts.items() if ids]
    return _line(marks, f"“{passage.text}”", [f"{passage.page_path}:{passage.start_line}", passage.updated])


def _line(marks: list[str], text: str, cited: list[str | None]) -> str:
    """On one line, so that a page's words cannot pass for a heading or for another claim."""
    marked = f"**{'; '.join(marks)}:** {text}" if marks else text
    return " ".join(f"- {marked} ({', '.join(filter(None, cited))})".split()) + "\n"


def _some(names: list[str]) -> str:
    return ", ".join(names[:_MOST_NAMED]) + (
        f" and {more} more" if (more := len(names[_MOST_NAMED:])) else ""
    )
