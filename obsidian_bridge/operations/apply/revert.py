"""Undoes one commit as a new change, and keeps what was changed later."""

from __future__ import annotations

from obsidian_bridge.approval import proposals
from obsidian_bridge.changes.draft import Draft, Target
from obsidian_bridge.history.undo_commit import Undo, plan_undo
from obsidian_bridge.lint.dispute_records import FOLDER, read_records
from obsidian_bridge.operations.apply.link_mending import mend_links
from obsidian_bridge.operations.apply.settling import keep_contested
from obsidian_bridge.ops import Revert
from obsidian_bridge.pages.model import Page
from obsidian_bridge.pages.parse import parse_page
from obsidian_bridge.vault.walk import is_listed_page


def revert(draft: Draft, op: Revert) -> Target:
    commit, undos, target = plan_undo(draft, op.commit)
    if not draft.changes():
        draft.subject = f"Revert {commit.short}: {commit.subject}"
    if commit.op == "approve" or draft.ctx.policy.is_agent:  # the change is undone, and not proposed again
        undos = [undo for undo in undos if not undo.path.startswith(proposals.FOLDER)]
    records = [undo for undo in undos if undo.path.startswith(FOLDER)]
    _stage(draft, [undo for undo in undos if undo not in records])
    _stage_records(draft, records)
    if not draft.changes():
        draft.ctx.warn(f"Nothing is left to undo of {commit.short}.")
    return target


def _stage_records(draft: Draft, undos: list[Undo]) -> None:
    """Of disputes, which whoever may open one may also take back."""
    undone = read_records((undo.path for undo in undos), draft.read)
    for undo in undos:
        draft.delete_unchecked(undo.path)
        if undo.data is not None:
            draft.write_unchecked(undo.new_path, undo.data)
    if undone:
        keep_contested(draft, {party.claim for record in undone.values() for party in record})


def _stage(draft: Draft, undos: list[Undo]) -> None:
    removals = [undo for undo in undos if undo.data is None and draft.read(undo.path) is not None]
    for undo in undos:
        if undo.data is not None and undo.new_path == undo.path and undo.data != draft.read(undo.path):
            draft.write(undo.path, undo.data)
    for undo in removals:
        if is_listed_page(undo.path):
            draft.delete(undo.path)
    as_before = {path for undo in undos if undo.exact for path in (undo.path, undo.new_path)}
    for undo in undos:
        if undo.data is not None and undo.new_path != undo.path:
            page = parse_page(undo.path, draft.read(undo.path) or b"")
            mend_links(draft, page, undo.new_path, skip=as_before)  # those that were written since
            draft.move(undo.path, undo.new_path, undo.data)
    for undo in removals:
        users = _linking_to(draft, undo.path)
        named = ", ".join([path for path in users if not draft.ctx.policy.hides(path)][:3]) or "another page"
        if is_listed_page(undo.path):
            if users:
                draft.ctx.warn(f"{undo.path} goes, but {named} still links to it or cites it.")
        elif users:
            draft.ctx.warn(f"{undo.path} stays, as {named} uses it.")
        else:
            draft.delete(undo.path)


def _linking_to(draft: Draft, path: str) -> list[str]:
    """The pages that will still link to the file, or cite it, once the draft has landed."""
    catalogue = draft.ctx.catalogue
    target = catalogue.page(path, text=False) or Page(path, path, "note", path, "")

    def still_links(other: str) -> bool:
        if other not in draft.staged_pages:
            return True
        page = draft.staged_pages[other]
        return bool(
            page and any(catalogue.resolver.resolve(link.target, other) == path for link in page.links)
        )

    return list(filter(still_links, catalogue.backlinks(target, everything=True)))
