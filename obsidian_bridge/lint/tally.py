"""The disputes for `status`, which must stay quick in a large vault."""

from __future__ import annotations

from obsidian_bridge.lint.dispute_records import recorded_pairs
from obsidian_bridge.lint.disputes import OpenConflicts, dispute_count, open_conflicts
from obsidian_bridge.lint.examine import examine
from obsidian_bridge.lint.store import VaultFacts, current_facts
from obsidian_bridge.lint.vault_view import VaultView
from obsidian_bridge.lint.verdicts import current_verdicts
from obsidian_bridge.session.context import Context

_MOST_COMPARED = 2000  # claims


def count_disputes(ctx: Context, claims: int) -> int:
    return dispute_count(ctx, *_known_conflicts(ctx, claims)) if claims else 0


def _known_conflicts(ctx: Context, claims: int) -> tuple[VaultFacts, OpenConflicts]:
    """Those that lint reports. Among many `claims` it looks for no new ones, and reads only their pages."""
    if claims <= _MOST_COMPARED:
        facts = current_facts(ctx)
        return facts, open_conflicts(ctx, facts, "rules")
    verdicts = current_verdicts(ctx, VaultFacts(), "recall")[0]
    paths = {side.path for found in verdicts if found.kind == "contradiction" for side in (found.a, found.b)}
    paths.update(page.path for pair in recorded_pairs(ctx) for page, _ in pair)
    paths.update(ctx.catalogue.paths_with_status("contested"))
    around = VaultView(ctx)
    pages = {page.path: examine(page, around) for page in ctx.catalogue.pages(sorted(paths), text=True)}
    facts = VaultFacts(pages=pages)
    return facts, open_conflicts(ctx, facts, "recall")
