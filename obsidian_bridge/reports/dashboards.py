"""The Markdown of the dashboards."""

from __future__ import annotations

from obsidian_bridge.lint.disputes import Dispute
from obsidian_bridge.lint.facts import LOW_CONFIDENCE, Held
from obsidian_bridge.reports.directory import directories
from obsidian_bridge.reports.files import current_reports, report_path
from obsidian_bridge.reports.health import PROVENANCE_LABELS, Health
from obsidian_bridge.reports.markdown import MOST_ROWS, NOTHING, Links, and_more, fill, percent, plain, table
from obsidian_bridge.reports.recent import recent_dashboard
from obsidian_bridge.results.lint import AgeBand, Area
from obsidian_bridge.session.context import Context

_MOST_DISPUTES = 30
_MOST_SIDES = 10
_BAND_COLOURS = ("#3f9d78", "#a5d6b9", "#f2b263", "#e08a3c", "#d1603d", "#b23a3a")


def all_dashboards(ctx: Context, health: Health) -> dict[str, str]:
    """By stem."""
    links, present = Links(health.facts.pages, ctx.settings.vault.render_mode), current_reports(ctx)
    return {
        "staleness": _staleness(health, links),
        "contradictions": _contradictions(health, links),
        "open-questions": _open_questions(health, links),
        "low-confidence": _low_confidence(health, links),
        "provenance-coverage": _provenance(health, links),
        **recent_dashboard(ctx),
        **directories(health.facts.pages, links, present),
        # Lint is too slow for every sync, but the home page links to its report.
        **({} if ctx.vault.file(report_path("lint")).exists() else {"lint": fill("lint-not-run")}),
    }


def _staleness(health: Health, links: Links) -> str:
    def claim(held: Held) -> tuple[str, ...]:
        level = health.age_of(health.since(held.claim))[1]
        return held.claim.updated or "unknown", level, plain(held.claim.dated_text), links.claim(held)

    def page(area: Area) -> tuple[str | int, ...]:
        return links.page(health.facts.pages[area.name]), area.stale, area.disputed, area.claims

    counts, total = ("Stale", "Disputed", "Claims"), len(health.claims)
    oldest = health.oldest(MOST_ROWS)
    return fill(
        "staleness",
        total=total,
        threshold=health.threshold_days,
        **health.freshness,
        chart=_age_chart(health.age_bands),
        areas=table(
            ("Area", *counts), health.areas, lambda a: (plain(a.name), a.stale, a.disputed, a.claims)
        ),
        pages=table(("Page", *counts), health.pages_in_need, page),
        claims=table(("Updated", "Freshness", "Claim", "Page"), oldest, claim, total=total),
    )


def _age_chart(bands: list[AgeBand]) -> str:
    """Mermaid, which Obsidian and GitHub both draw, and the same figures as a table."""
    if not any(band.claims for band in bands):
        return NOTHING
    # A pie, since the bar chart draws a stub for zero. Mermaid hands out the colours largest slice first.
    slices = [(band, colour) for band, colour in zip(bands, _BAND_COLOURS, strict=True) if band.claims]
    slices.sort(key=lambda coloured: -coloured[0].claims)
    chart = fill(
        "age-chart",
        colours=", ".join(f'pie{number}: "{colour}"' for number, (_, colour) in enumerate(slices, 1)),
        slices="\n".join(f'  "{b.label} days{", stale" * b.stale}" : {b.claims}' for b, _ in slices),
    )
    headers = ("Age in days", *(band.label for band in bands))
    return f"{chart}\n{table(headers, [bands], lambda row: ('Claims', *(band.claims for band in row)))}"


def _contradictions(health: Health, links: Links) -> str:
    shown = health.disputes[:_MOST_DISPUTES]
    sections = "\n\n".join(_dispute(number, dispute, links) for number, dispute in enumerate(shown, 1))
    notes = [(page, note.text) for page in health.pages for note in page.contradictions]
    waiting = health.conflicts.queue.claims
    return fill(
        "contradictions",
        count=health.dispute_count,
        behind=f"\n{fill('contradictions-behind', claims=waiting)}" if waiting else "",
        disputes=(sections or NOTHING) + and_more(len(health.disputes) - len(shown)),
        contested=table(("Claim", "Page"), health.contested, lambda h: (plain(h.claim.text), links.claim(h))),
        notes=table(("Note", "Page"), notes, lambda note: (plain(note[1]), links.page(note[0]))),
    )


def _dispute(number: int, dispute: Dispute, links: Links) -> str:
    def side(held: Held) -> tuple[str, ...]:
        claim = held.claim
        about = (links.sources(held), claim.updated or "unknown", percent(claim.confidence), plain(claim.id))
        return plain(claim.text), links.claim(held), *about

    sides = table(
        ("Claim", "Page", "Source", "Updated", "Confidence", "Id"), dispute.sides, side, most=_MOST_SIDES
    )
    return f"#### {number}. {plain(dispute.pairs[0].reason, 120)}\n\n{sides}"


def _open_questions(health: Health, links: Links) -> str:
    questions = table(("Question", "Page"), health.questions, lambda q: (plain(q[1]), links.page(q[0])))
    return fill("open-questions", count=len(health.questions), questions=questions)


def _low_confidence(health: Health, links: Links) -> str:
    def claim(held: Held) -> tuple[str, ...]:
        return percent(held.claim.confidence), plain(held.claim.text), links.claim(held), links.sources(held)

    pages = [
        page for page in health.pages if page.confidence is not None and page.confidence < LOW_CONFIDENCE
    ]
    pages.sort(key=lambda page: page.confidence or 0)
    return fill(
        "low-confidence",
        limit=percent(LOW_CONFIDENCE),
        count=len(health.low_confidence),
        claims=table(("Confidence", "Claim", "Page", "Source"), health.low_confidence, claim),
        pages=table(("Confidence", "Page"), pages, lambda page: (percent(page.confidence), links.page(page))),
    )


def _provenance(health: Health, links: Links) -> str:
    def gap(held: Held) -> tuple[str, ...]:
        return plain(held.claim.text), links.claim(held), links.sources(held)

    total = sum(health.provenance.values())
    kinds = [(PROVENANCE_LABELS[kind], count) for kind, count in health.provenance.items() if count]
    return fill(
        "provenance-coverage",
        total=total,
        sourced=total - len(health.unsourced),
        kinds=table(("Source", "Claims", "Share"), kinds, lambda kind: (*kind, percent(kind[1] / total))),
        gaps=table(("Claim", "Page", "Cites"), health.unsourced, gap),
        cited=table(("Source", "Claims"), health.most_cited(), lambda row: (links.source(row[0]), row[1])),
    )
