"""The owner's answer to an agent's proposal."""

from __future__ import annotations

from obsidian_bridge.approval.effects import Effects
from obsidian_bridge.approval.proposals import Proposal, proposal_path, read_proposal, require_pending
from obsidian_bridge.changes.draft import Draft, Target
from obsidian_bridge.errors import WikiError
from obsidian_bridge.operations.apply.batch import stage_all
from obsidian_bridge.operations.apply.from_json import read_op
from obsidian_bridge.ops import Approve, Reject
from obsidian_bridge.pages.names import revision_of
from obsidian_bridge.text.dates import read_date
from obsidian_bridge.vault.policy import Policy


def approve(draft: Draft, op: Approve) -> Target:
    """The proposal is carried out anew, and lands only if it still does just what the owner was shown."""
    proposal = read_proposal(draft.ctx, _pending(draft, op))
    target = _run_ops(draft, proposal) if proposal.ops else _write_files(draft, proposal)
    _close(draft, "Approve", proposal.id, proposal)
    draft.trailers.append(("Approver", draft.ctx.repo.person.name))
    return target


def reject(draft: Draft, op: Reject) -> Target:
    proposal_id = _pending(draft, op)
    try:
        proposal = read_proposal(draft.ctx, proposal_id)
    except WikiError:  # this is how an unreadable one is cleared away
        proposal = None
    _close(draft, "Reject", proposal_id, proposal)
    if proposal:  # so that the agent is told, should it try again
        draft.trailers.append(("Rejected", proposal.fingerprint))
    return Target()


def _pending(draft: Draft, op: Approve | Reject) -> str:
    if draft.ctx.policy.is_agent:
        hint = "Tell the user that it waits: they settle it with `obsidian-bridge review`."
        raise WikiError("forbidden", f"Agents may not {op.op} a proposal.", hint)
    proposal_id = require_pending(draft.ctx, op.proposal_id)
    if draft.read(proposal_path(proposal_id)) is None:
        raise WikiError("bad-argument", f"{proposal_id} is named twice.", "Give one answer to each proposal.")
    return proposal_id


def _run_ops(draft: Draft, proposal: Proposal) -> Target:
    operations = list(map(read_op, proposal.ops))
    if any(isinstance(op, Approve | Reject) for op in operations):
        raise WikiError("bad-proposal", f"{proposal.id} would settle another proposal.", "Reject it.")
    earlier = {file.path: file.after for file in draft.changes()}
    for path in proposal.paths:
        draft.read(path)  # the person's own edits there are dated today
    today, draft.today = draft.today, read_date(proposal.date)
    try:
        targets = stage_all(draft, operations)
    except WikiError as error:
        if error.code not in ("not-found", "exists", "ambiguous", "revert-conflict", "nothing-to-change"):
            raise
        raise _outdated(proposal, error.message) from None
    finally:
        draft.today = today
    effects = Effects(draft, earlier)
    if effects.files and effects.fingerprint() != proposal.fingerprint:
        raise _outdated(proposal, f"Now it would do this: {'; '.join(effects.in_words()[:3])}.")
    return targets[0]


def _write_files(draft: Draft, proposal: Proposal) -> Target:
    for file in proposal.files:
        Policy(draft.ctx.settings.agents).check_write(file.path)  # it came by `git pull`, like any file
        now = draft.read(file.path)
        if (None if now is None else revision_of(now)) != file.revision:
            raise _outdated(proposal, f"{file.path} is no longer as it was.")
        if file.content is None:
            draft.delete(file.path)
        else:
            draft.write(file.path, file.content)
    return Target(next((file.path for file in proposal.files if draft.staged_pages.get(file.path)), None))


def _close(draft: Draft, verb: str, proposal_id: str, proposal: Proposal | None) -> None:
    draft.delete(proposal_path(proposal_id))
    draft.subject = f"{verb} {proposal_id}"
    draft.trailers.append(("Proposal", proposal_id))
    if proposal:
        draft.subject += f", proposed by {proposal.actor}: {''.join(proposal.changes[:1])}"
        draft.trailers.append(("Proposer", proposal.actor))
        draft.reasons.append(
            f"Proposed by {proposal.actor}" + (f": {proposal.reason}" if proposal.reason else "")
        )


def _outdated(proposal: Proposal, detail: str) -> WikiError:
    return WikiError(
        "proposal-outdated",
        f"What {proposal.id} is about has changed since it was proposed, so it was not applied. {detail}",
        "Reject it, and make the change yourself if it still holds.",
    )
