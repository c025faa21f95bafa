"""Commits what the person changed outside this program, under their own name."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Collection, Sequence

from obsidian_bridge.changes.first_blocks import first_blocks
from obsidian_bridge.changes.gate import Gate
from obsidian_bridge.changes.journal import FileChange, land
from obsidian_bridge.changes.late_files import restore_late_files
from obsidian_bridge.changes.message import OtherPath, PageChange, commit_message, counted, page_changes
from obsidian_bridge.changes.stale_edits import arrived_whole, merge_stale_edits
from obsidian_bridge.errors import WikiError
from obsidian_bridge.git.lineage import agreed_bases, committed_pages
from obsidian_bridge.git.repo import Identity
from obsidian_bridge.pages.claims.reconcile import needs_reconcile, reconcile
from obsidian_bridge.pages.model import Page
from obsidian_bridge.pages.parse import parse_page
from obsidian_bridge.results.progress import track
from obsidian_bridge.session.context import Context
from obsidian_bridge.text import limits
from obsidian_bridge.vault.walk import is_listed_page

PROGRAM = Identity.named("obsidian-bridge")

# Pages reconciled in one commit. The journal holds them all, so this bounds memory.
_BATCH_PAGES = 5000


def mend_outdated(ctx: Context, dirty: Collection[str]) -> bool:
    """Before a write commits these as the person's. Returns whether the disk has changed."""
    arrival = restore_late_files(ctx)
    return bool(arrival.restored) or merge_stale_edits(ctx, dirty, own_history=not arrival.is_foreign)


def commit_edits(ctx: Context, dirty: Collection[str], rewrites: Sequence[FileChange]) -> list[str]:
    """Commit `dirty` as the person's, and each reconciled page under the name of whoever edited it.

    A page that is not dirty was committed by another Git client, perhaps on someone else's device.
    """
    authors = ctx.repo.last_authors({file.path for file in rewrites}.difference(dirty))
    by_author: defaultdict[Identity, list[FileChange]] = defaultdict(list)
    for file in rewrites:
        by_author[ctx.repo.person if file.path in dirty else authors.get(file.path, ctx.repo.person)].append(
            file
        )
    own = by_author.pop(ctx.repo.person, [])
    commits = [commit_as_person(ctx, (), files, person=author) for author, files in by_author.items()]
    if dirty or own:
        commits.append(commit_as_person(ctx, dirty, own))
    return list(filter(None, commits))


def commit_as_person(
    ctx: Context,
    paths: Collection[str],
    rewrites: Sequence[FileChange],
    subject: str | None = None,
    person: Identity | None = None,
) -> str | None:
    """Commit `paths` as they stand, after the `rewrites` that reconcile some of them."""
    rewritten = {file.path: file.after for file in rewrites}
    page_paths = sorted(path for path in {*paths, *rewritten} if is_listed_page(path))
    before = committed_pages(ctx.repo, page_paths)
    undated = {claim.text for page in before.values() for claim in page.claims if claim.updated is None}
    after = {}
    for path in page_paths:
        if data := rewritten.get(path):
            after[path] = parse_page(path, data)
        elif page := ctx.catalogue.page(path, text=False, everything=True):
            # The catalogue dates such a claim from Git, which would read as the person's change.
            has_undated = any(claim.text in undated for claim in page.claims)
            data = ctx.vault.read(path) if has_undated else None
            after[path] = parse_page(path, data) if data else page
    changes = page_changes(before, after)
    person = person or ctx.repo.person
    files = sorted(path for path in paths if not is_listed_page(path))
    committed = ctx.repo.committed(files)
    others = [OtherPath(path, path in committed, os.path.lexists(ctx.vault.root / path)) for path in files]
    typed = [("Typed", claim_id) for file in rewrites for claim_id in _typed(file, before, after)]
    carried = [("Carried", claim_id) for change in changes for claim_id in _carried(ctx, change)]
    message = commit_message(
        "edit", person.name, changes, other_paths=others, subject=subject, trailers=typed + carried
    )
    return land(ctx, rewrites, message, person, also=paths)


def _typed(rewrite: FileChange, before: dict[str, Page], after: dict[str, Page]) -> list[str]:
    """The claims that a page's first block brought. Once reconciled, nothing else tells them apart."""
    path = rewrite.path
    if path not in after or not rewrite.before or (path in before and before[path].claims_block != "none"):
        return []
    written = {claim.text for claim in parse_page(path, rewrite.before).claims}
    return [claim.id for claim in after[path].claims if claim.text not in written]


def _carried(ctx: Context, change: PageChange) -> list[str]:
    added = [each.after for each in change.claims if each.after and not each.before]
    if not (added and change.before):  # a new page's claims are not taken for typed
        return []
    on_disk = parse_page(change.page.path, ctx.vault.read(change.page.path) or b"")
    whole = arrived_whole(ctx, on_disk)
    return [claim.id for claim in added if claim.id in whole]


def commit_passed(ctx: Context, gate: Gate, commits: list[str]) -> None:
    """With every claims block reconciled. Adds to `commits` as it goes, since it may be tried again."""
    dirty = gate.passed
    unsettled = ctx.catalogue.unsettled_paths() if ctx.settings.render.claims_block else []
    unsettled = [path for path in unsettled if not gate.reason(path)]
    edited: list[FileChange] = []
    for start in range(0, len(unsettled), _BATCH_PAGES):
        paths = unsettled[start : start + _BATCH_PAGES]
        blocks = first_blocks(ctx, paths)
        others = _read(ctx, [path for path in paths if path not in blocks])
        edited += [change for change in blocks.values() if change.path in dirty]
        edited += _reconciled(ctx, others)
        rendered = [change for change in blocks.values() if change.path not in dirty]
        if rendered:  # nobody edited these; they only lacked the block
            subject = f"Show the claims of {counted(len(rendered), 'page')} as a list"
            message = commit_message("render", PROGRAM.name, [], subject=subject)
            commits += filter(None, [land(ctx, rendered, message, PROGRAM)])
    commits += commit_edits(ctx, dirty, edited)
    ctx.index.refresh(unsettled)


def _read(ctx: Context, paths: list[str]) -> list[Page]:
    """From the disk: the catalogue's claims already include the edits that are to be reconciled."""
    files = ((path, ctx.vault.read(path)) for path in paths)
    pages = (parse_page(path, data) for path, data in files if data and len(data) <= limits.PAGE_BYTES)
    return [page for page in pages if needs_reconcile(page, ctx.settings.style)]


def _reconciled(ctx: Context, pages: list[Page]) -> list[FileChange]:
    bases = agreed_bases(ctx.repo, [page for page in pages if page.claims_block == "differs"])
    rewrites = []
    for page in track(pages, "Reconciling claims", ctx.progress):
        try:
            text = reconcile(page, bases.get(page.path), ctx.today().isoformat(), ctx.settings.style)
        except WikiError as error:
            ctx.warn(f"{page.path} was left as it is. {error}")
            continue
        if text != page.text:
            rewrites.append(FileChange(page.path, page.text.encode(), text.encode()))
    return rewrites
