"""The way to the write path for every change that an agent can cause: it lands, or becomes a proposal."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any, TypeVar

from obsidian_bridge.changes.draft import Draft
from obsidian_bridge.changes.locking import writing
from obsidian_bridge.changes.person import mend_outdated
from obsidian_bridge.changes.transaction import Applied, apply_change
from obsidian_bridge.errors import WikiError
from obsidian_bridge.pages.names import revision_of
from obsidian_bridge.session.context import Context
from obsidian_bridge.vault.atomic import FileChangedError

if TYPE_CHECKING:
    from obsidian_bridge.approval.effects import Effects
    from obsidian_bridge.approval.proposals import Proposal
    from obsidian_bridge.ops import Op

T = TypeVar("T")

_MOST_CHANGES_LISTED = 200


@dataclass
class _HeldError(Exception):
    value: Any
    effects: Effects
    reasons: list[str]


def apply_or_propose(
    ctx: Context,
    op: str,
    plan: Callable[[Draft], T],
    *,
    ops: Sequence[Op] = (),
    as_json: Callable[[Op], dict[str, Any]] = asdict,
    by_agent: bool = False,
    actor: str | None = None,
    reason: str | None = None,
    dry_run: bool = False,
) -> Applied[T]:
    """As `apply_change`. A proposal keeps the `ops` that `plan` stages, `as_json`; with none, the files.

    `by_agent` is for an agent's words that the owner's own command brings in.
    """
    if not (by_agent or ctx.policy.is_agent):
        return apply_change(ctx, op, plan, actor=actor, reason=reason, dry_run=dry_run)
    actor = _agents_name(ctx, actor)

    def checked(draft: Draft) -> T:
        value = plan(draft)
        if ctx.settings.agents.approval != "none" and ctx.repo.exists and draft.changes():
            _check(draft, value, {each.op for each in ops}, dry_run)
        return value

    with nullcontext() if dry_run else writing(ctx):
        try:
            return apply_change(ctx, op, checked, actor=actor, reason=reason, dry_run=dry_run)
        except _HeldError as error:
            held = error
        applied = Applied(held.value, held.effects.draft, False, [], None, pending=[])
        why = " ".join(held.reasons)
        if dry_run:
            ctx.warn(f"This would wait for the owner's approval. {why}")
            return applied
        from obsidian_bridge.approval.proposals import read_proposals

        proposal = _proposal(held, op, list(map(as_json, ops)), actor, reason)
        same = (each for each in read_proposals(ctx) if _is_same(each, proposal))
        proposal = next(same, proposal)  # a retry makes no second proposal
        apply_change(ctx, "propose", lambda draft: _stage(draft, proposal), actor=actor, reason=reason)
        ctx.warn(
            f"The wiki was not changed: this waits for the owner's approval, as {proposal.id}. {why}"
            + " Tell the user, and do not try another way." * ctx.policy.is_agent
        )
        return replace(applied, pending=[proposal.id])


def _agents_name(ctx: Context, actor: str | None) -> str:
    """Never the person's own, so that neither `git log` nor the check takes one for the other."""
    from obsidian_bridge.git.repo import Identity

    name = actor or ctx.actor or "agent"
    given, persons = (Identity.named(each).name for each in (name, ctx.repo.person.name))
    return f"{given[:80]} (agent)" if given.casefold() == persons.casefold() else name


def _check(draft: Draft, value: object, op_names: set[str], dry_run: bool) -> None:
    from obsidian_bridge.approval.effects import Effects
    from obsidian_bridge.approval.ledger import current_ledger
    from obsidian_bridge.approval.objections import objections

    if op_names == {"dispute"}:
        return
    ctx, effects = draft.ctx, Effects(draft)
    if ctx.settings.agents.approval == "all":
        reasons = ["The owner approves every change in this vault."]
    else:
        reasons = objections(effects, disputing="dispute" in op_names)
    if not reasons:
        return
    # An outdated file from a cloud drive would pass for the person's edit.
    if not dry_run and (dirty := ctx.repo.dirty_paths(effects.paths)) and mend_outdated(ctx, dirty):
        raise FileChangedError(dirty[0])
    if day := current_ledger(ctx).rejected_on(effects.fingerprint()):
        reasons.insert(0, f"The owner rejected the same change on {day}.")
    raise _HeldError(value, effects, reasons)


def _proposal(
    held: _HeldError, op: str, ops: list[dict[str, Any]], actor: str, reason: str | None
) -> Proposal:
    from obsidian_bridge.approval.proposals import Proposal, ProposedFile

    effects = held.effects
    changes, fingerprint = effects.in_words(), effects.fingerprint()
    if len(changes) > _MOST_CHANGES_LISTED:
        changes[_MOST_CHANGES_LISTED:] = [f"And {len(changes) - _MOST_CHANGES_LISTED:,} more changes"]
    files = [
        ProposedFile(file.path, None if file.before is None else revision_of(file.before), file.after)
        for file in ([] if ops else effects.files)
    ]
    # Of all that the file holds, so that two devices never give one name to different files.
    identity = ascii((fingerprint, actor, reason, effects.draft.today, held.reasons, ops, files))
    return Proposal(
        id=f"p-{hashlib.sha256(identity.encode()).hexdigest()[:8]}",
        actor=actor,
        date=effects.draft.today,
        reason=reason,
        operation=op,
        held_because=held.reasons,
        changes=changes,
        paths=[file.path for file in effects.files],
        claims=[f"{page.path}#{change.before.id}" for page, change in effects.claims if change.before],
        fingerprint=fingerprint,
        ops=ops,
        files=files,
    )


def _is_same(one: Proposal, other: Proposal) -> bool:
    replaced = [[(file.path, file.revision) for file in each.files] for each in (one, other)]
    return one.fingerprint == other.fingerprint and replaced[0] == replaced[1]


def _stage(draft: Draft, proposal: Proposal) -> None:
    from obsidian_bridge.approval.proposals import FOLDER, MOST_BYTES, proposal_path

    path, data = proposal_path(proposal.id), proposal.encoded()
    why = f"This needs the owner's approval. {proposal.held_because[0]}"
    if len(data) > MOST_BYTES:
        message = f"{why} A proposal may have {MOST_BYTES // 10**6} MB at most."
        raise WikiError("too-large", message, "Make the change in parts, or ask the owner to make it.")
    require_as_secret(draft.ctx, path, proposal.paths, f"{FOLDER}/**")
    if draft.read(path) is None:
        draft.write_unchecked(path, data)
    draft.subject = (
        f"Propose {proposal.id}: {proposal.changes[0] if proposal.changes else proposal.operation}"
    )


def require_as_secret(ctx: Context, path: str, quoted: Sequence[str], pattern: str) -> None:
    """A file that quotes encrypted pages must be encrypted too."""
    filters = {at: name for at, name in ctx.repo.filters.names([path, *quoted]).items() if name != "lfs"}
    if filters and path not in filters:
        page, name = min(filters.items())
        raise WikiError(
            "filter-missing",
            f"{path} would quote {page} in the clear, though it has the Git filter `{name}`.",
            f"The vault's owner can add `{pattern} filter={name}` to .gitattributes.",
        )
