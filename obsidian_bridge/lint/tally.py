"""The disputes for `status`, which must stay quick in a large vault: only their pages are read."""

from __future__ import annotations

from collections.abc import Iterable

from obsidian_bridge.lint.dispute_records import recorded_pairs
from obsidian_bridge.lint.disputes import dispute_count, open_conflicts
from obsidian_bridge.lint.examine import examine
from obsidian_bridge.lint.store import VaultFacts
from obsidian_bridge.lint.vault_view import VaultView
from obsidian_bridge.lint.verdicts import Verdicts
from obsidian_bridge.session.context import Context


def count_disputes(ctx: Context, verdicts: Verdicts) -> int:
    paths = {side.path for v in verdicts.found if v.kind == "contradiction" for side in (v.a, v.b)}
    paths.update(page.path for pair in recorded_pairs(ctx) for page, _ in pair)
    facts = facts_of(ctx, paths.union(ctx.catalogue.paths_with_status("contested")))
    return dispute_count(ctx, facts, open_conflicts(ctx, facts, verdicts))


def facts_of(ctx: Context, paths: Iterable[str]) -> VaultFacts:
    around = VaultView(ctx)
    pages = ctx.catalogue.pages(sorted(paths), text=True)
    return VaultFacts(pages={page.path: examine(page, around) for page in pages})
