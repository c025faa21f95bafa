"""Proposals: an agent's changes that wait for the owner. Each is one tracked file, so they merge."""

from __future__ import annotations

import re
from dataclasses import fields
from typing import Any

import msgspec

from obsidian_bridge.errors import NotFoundError, WikiError
from obsidian_bridge.results.review import ProposalInfo
from obsidian_bridge.session.context import Context
from obsidian_bridge.vault.folder import STATE_FOLDER

FOLDER = f"{STATE_FOLDER}/pending"
MOST_BYTES = 20_000_000

_ID = re.compile(r"p-[0-9a-f]{8}")


class ProposedFile(msgspec.Struct, frozen=True):
    path: str
    revision: str | None  # of the file that it replaces
    content: bytes | None


class Proposal(msgspec.Struct, frozen=True, rename="camel", kw_only=True):
    id: str
    actor: str
    date: str
    reason: str | None = None
    operation: str
    held_because: list[str]
    changes: list[str]  # in words
    paths: list[str]
    claims: list[str]  # those that it changes, as `PAGE#ID`
    fingerprint: str  # of its effects
    ops: list[dict[str, Any]]
    files: list[ProposedFile] = []  # for an import or a dream, which no op can make again

    def encoded(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self)) + b"\n"


def proposal_path(proposal_id: str) -> str:
    return f"{FOLDER}/{proposal_id}.json"


def pending_ids(ctx: Context) -> list[str]:
    return sorted(
        file.stem for file in (ctx.vault.root / FOLDER).glob("p-*.json") if _ID.fullmatch(file.stem)
    )


def require_pending(ctx: Context, proposal_id: str) -> str:
    """The id as it is stored."""
    name = proposal_id.strip().lower()
    if name not in pending_ids(ctx):
        hint = "It may have been settled already. `review --json` lists those that wait."
        raise NotFoundError(f"No proposal has the id `{name[:50]}`.", hint)
    return name


def read_proposal(ctx: Context, proposal_id: str) -> Proposal:
    path = proposal_path(proposal_id)
    try:
        if ctx.vault.file(path).stat().st_size > MOST_BYTES:
            raise ValueError(f"It is past the limit of {MOST_BYTES // 10**6} MB")
        proposal = msgspec.json.decode(
            (ctx.vault.read(path) or b"").removeprefix(b"\xef\xbb\xbf"), type=Proposal
        )
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        hint = f"Remove it with `apply reject {proposal_id}`."
        raise WikiError("bad-proposal", f"{path} cannot be read: {error}.", hint) from None
    return msgspec.structs.replace(proposal, id=proposal_id)


def read_proposals(ctx: Context) -> list[Proposal]:
    """Those that the caller may see, oldest first. One that cannot be read is named in a warning."""
    proposals = []
    for proposal_id in pending_ids(ctx):
        with ctx.optional("A proposal was left out"):
            proposals.append(read_proposal(ctx, proposal_id))
    visible = (each for each in proposals if not any(map(ctx.policy.hides, each.paths)))
    return sorted(visible, key=lambda each: each.date)


def listed_proposals(ctx: Context) -> list[ProposalInfo]:
    names = [field.name for field in fields(ProposalInfo)]
    return [ProposalInfo(**{name: getattr(each, name) for name in names}) for each in read_proposals(ctx)]


def count_proposals(ctx: Context) -> int:
    return len(read_proposals(ctx) if ctx.policy.hides_any else pending_ids(ctx))
