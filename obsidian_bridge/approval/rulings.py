"""Which commits are the person's, and which changes to a claim are rulings on it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar, get_args

from obsidian_bridge.approval.resemblance import unlinked
from obsidian_bridge.git.repo import Identity
from obsidian_bridge.history.commits import Commit, trailer_pattern
from obsidian_bridge.history.reader import HistoryReader, ask
from obsidian_bridge.history.timelines import Change, Place, claim_changes
from obsidian_bridge.ops import Op
from obsidian_bridge.pages.blocks import CLAIMS
from obsidian_bridge.pages.claims.diff import ClaimChange
from obsidian_bridge.pages.claims.fields import differing
from obsidian_bridge.pages.model import Claim, Page
from obsidian_bridge.pages.names import new_claim_id
from obsidian_bridge.session.context import Context
from obsidian_bridge.vault.policy import Policy

T = TypeVar("T")

_ACTORS_DOMAIN = Identity.named("a").email.removeprefix("a")
BY_HAND = ("edit", "git")  # what sync found on the disk, and what another Git client committed
# An import or a merge may carry the person's name, and holds none of their words.
_DELIBERATE = {*BY_HAND, "batch", *(shape.op for shape in get_args(Op))}


@dataclass(frozen=True)
class Ruling:
    claim: Claim  # as the person left it
    day: str


def is_persons(commit: Commit) -> bool:
    """Told by the address, which no actor can choose, and never by the name.

    A person without a Git identity has an address like an actor's, but is the committer too.
    """
    if len(commit.parents) > 1 or commit.op not in _DELIBERATE:
        return False
    if commit.op in ("edit", "approve") or not commit.email.endswith(_ACTORS_DOMAIN):
        return True
    return commit.committer == f"{commit.author} <{commit.email}>"


def ask_in_full(ctx: Context, question: Callable[[HistoryReader], T]) -> T:
    """With the past of hidden folders too: the person may have ruled while the page was in one."""
    policy, ctx.policy = ctx.policy, Policy(None)
    try:
        return ask(ctx, question)
    finally:
        ctx.policy = policy


def last_ruling(reader: HistoryReader, page: Page, claim: Claim) -> Ruling | None:
    """For a claim as last committed. None also if its present words came from someone else since."""
    head, words = reader.log.commits[0].id, unlinked(claim.text)
    file = reader.file_at(head, page.path)
    for found in claim_changes(
        reader, Place(head, page.path, file.blob if file else None, page.id, claim.id)
    ):
        commit, change = reader.log[found.file_change.commit], found.claim
        if change is None or change.after is None or len(commit.parents) > 1:
            continue
        if unlinked(change.after.text) != words:  # on the other side of a merge
            continue
        if is_persons(commit) and _is_ruling(reader, commit, found, change):
            return Ruling(change.after, commit.date[:10])
        if change.before and unlinked(change.before.text) != words:
            return None
    return None


def is_judged(change: ClaimChange, *, pages_moved: bool) -> bool:
    """Whether more happened to a claim than that its sources followed a renamed page."""
    assert change.before and change.after
    names = set(differing(change.before, change.after))
    return bool(names) and not (pages_moved and names - {"updated"} == {"sources"})


def _is_ruling(reader: HistoryReader, commit: Commit, found: Change, change: ClaimChange) -> bool:
    assert change.after
    if change.before:
        return commit.op != "rename_page" and is_judged(change, pages_moved=_moves_pages(reader, commit))
    if commit.op not in BY_HAND:
        return commit.op in ("approve", "revert")
    return not found.came_from and _was_typed(reader, commit, found, change.after)


def _was_typed(reader: HistoryReader, commit: Commit, found: Change, claim: Claim) -> bool:
    """A file that arrives with claims in its frontmatter may be any program's, so those do not count."""
    before, after = found.file_change.before, found.file_change.after
    assert after is not None
    if trailer_pattern("Typed", [claim.id]).search(commit.message):
        return True
    if trailer_pattern("Carried", [claim.id]).search(commit.message):
        return False
    if before and CLAIMS.encode() in reader.versions.data(before):
        return True
    if all(claim.text != written.text for written in reader.versions.written(after).claims):
        return True  # committed before the block was reconciled
    # The first release wrote no trailer. This is what it made of a bare bullet.
    bare = Claim(new_claim_id(found.edit.page_id, claim.text), claim.text, updated=commit.date[:10])
    return commit.op == "edit" and claim == bare


def _moves_pages(reader: HistoryReader, commit: Commit) -> bool:
    return any(each.left for each in reader.log.file_changes(commit))
