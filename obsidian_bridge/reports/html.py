"""The dashboards as one HTML page that loads nothing from anywhere."""

from __future__ import annotations

from urllib.parse import quote

import jinja2

from obsidian_bridge.lint.facts import PageFacts
from obsidian_bridge.pages.model import Page
from obsidian_bridge.reports.health import PROVENANCE_LABELS, Health
from obsidian_bridge.reports.recent import recent_changes
from obsidian_bridge.session.context import Context
from obsidian_bridge.vault.assets import asset_dir


def html_page(ctx: Context, health: Health) -> str:
    name = ctx.settings.obsidian.vault_name or ctx.vault.root.name
    opener = f"obsidian://open?vault={quote(name, safe='', errors='replace')}&file="

    def link(page: PageFacts | Page, claim_id: str | None = None) -> str:
        block = (known := health.facts.pages.get(page.path)) and known.block_of(claim_id)
        return opener + quote(f"{page.path}#{block}" if block else page.path, safe="")

    loader = jinja2.FileSystemLoader(asset_dir("templates") / "reports")
    jinja = jinja2.Environment(
        loader=loader, autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined
    )
    jinja.filters["number"] = "{:,}".format
    jinja.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    return jinja.get_template("dashboard.html").render(
        name=name,
        today=ctx.today(),
        health=health,
        recent=recent_changes(ctx),
        provenance_labels=PROVENANCE_LABELS,
        link=link,
        listing=_listing(health, opener),
    )


def _listing(health: Health, opener: str) -> dict[str, object]:
    """Every claim, oldest first, for the page's script: 50,000 rows of HTML would stall a browser."""
    pages = [page for page in health.pages if page.claims]
    groups = {
        "disputed": health.disputed,
        "low": {held.key for held in health.low_confidence},
        "unsourced": {held.key for held in health.unsourced},
    }
    claims = [
        (
            claim.updated or "",
            claim.dated_text,
            number,
            page.block_of(claim.id),
            claim.status,
            claim.confidence,
            [
                health.age_of(health.since(claim))[1],
                *(g for g, keys in groups.items() if (page.path, claim.id) in keys),
            ],
        )
        for number, page in enumerate(pages)
        for claim in page.claims
    ]
    claims.sort(key=lambda row: row[0])
    return {"opener": opener, "pages": [(page.path, page.title) for page in pages], "claims": claims}
