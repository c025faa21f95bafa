"""What the keyword index stores with each section: all that ranking needs, so it loads no page."""

from __future__ import annotations

from collections.abc import Iterator

import msgspec

from obsidian_bridge.index.sections import Passage, Role, searchable, section_key, sections_of
from obsidian_bridge.index.tables import name_key
from obsidian_bridge.pages.claims.validity import ALWAYS, days_held
from obsidian_bridge.pages.model import Page
from obsidian_bridge.text.dates import Days, day_number, days_named
from obsidian_bridge.text.terms import terms_of


class PassageRecord(msgspec.Struct, array_like=True, gc=False):
    role: Role
    terms_end: int  # how many of the section's terms lie in it and before it
    heading: str  # as terms
    start: int  # of its text in the page; for a claim, its place among the page's claims
    end: int
    line: int
    end_line: int
    day: int  # a claim's date, else the page's; 0 if unknown
    confidence: float | None
    status: str  # a claim's status or `superseded`, else the page's
    held: Days = ALWAYS  # when a claim was true


class SectionRecord(msgspec.Struct, array_like=True, gc=False):
    key: int
    path: str
    kind: str
    person: bool
    title_day: int  # a date in the title says when it happened, whenever the page was saved
    names: list[str]  # the terms of the title, the file name and each alias
    terms: str
    passages: list[PassageRecord]

    def holds(self, terms: str) -> bool:
        return any(f" {terms} " in f" {text} " for text in (*self.names, self.terms))


def records_of(page: Page) -> Iterator[SectionRecord]:
    file_name = page.path.rpartition("/")[2].rpartition(".")[0]
    names = list(dict.fromkeys(terms_of(name[:300]) for name in (page.title, file_name, *page.aliases[:50])))
    period = days_named(page.title[:300])
    title_day = period.first if period and period.first == period.last else 0
    places = {id(claim): place for place, claim in enumerate(page.claims)}
    day, status = day_number(page.updated), str(page.value("status") or "").strip().lower()[:40]
    person = _is_person(page)

    def record(passage: Passage, terms_end: int) -> PassageRecord:
        lines = passage.line, passage.end_line
        if claim := passage.claim:
            state = "superseded" if claim.superseded_by else claim.status
            place, dated = places[id(claim)], day_number(claim.updated)
            return PassageRecord(
                passage.role,
                terms_end,
                "",
                place,
                0,
                *lines,
                dated,
                claim.confidence,
                state,
                days_held(claim),
            )
        span = passage.start, passage.start + len(passage.text)
        heading = terms_of(passage.heading)
        return PassageRecord(passage.role, terms_end, heading, *span, *lines, day, page.confidence, status)

    for number, passages in enumerate(sections_of(page)):
        terms = [terms_of(searchable(passage.text)) for passage in passages]
        records, count = [], 0
        for passage, text in zip(passages, terms, strict=True):
            count += text.count(" ") + bool(text)
            records.append(record(passage, count))
        key = section_key(page.path, number)
        yield SectionRecord(
            key, page.path, page.kind, person, title_day, names, " ".join(filter(None, terms)), records
        )


def labels_of(page: Page) -> list[str]:
    """What filters can ask for. A folder or tag also answers to each of its parents."""
    labels = [f"kind:{page.kind}", *(f"folder:{folder}" for folder in lineage(name_key(page.path)))]
    labels += [f"tag:{parent}" for tag in page.tags for parent in lineage(name_key(tag))]
    return [*labels, "person"] if _is_person(page) else labels


def lineage(path: str) -> list[str]:
    """`a/b/c` gives `a`, `a/b` and `a/b/c`."""
    parts = path.split("/", 64)
    return ["/".join(parts[: depth + 1]) for depth in range(len(parts))]


def _is_person(page: Page) -> bool:
    kinds = {str(page.value(key)).lower() for key in ("entityType", "pageType", "type")}
    tags = {tag.lower() for tag in page.tags}
    return bool(page.value("personCard") or (kinds | tags) & {"person", "people", "maintainer"})
