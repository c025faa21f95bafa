"""Adds, changes and retracts claims."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from obsidian_bridge.changes.draft import Draft, Target
from obsidian_bridge.errors import UsageError
from obsidian_bridge.ops import AddClaim, ClaimEntry, ClaimFields, RetractClaim, Sources, UpdateClaim
from obsidian_bridge.pages.claims.edit import set_claims
from obsidian_bridge.pages.claims.fields import FIELDS, FIRST_FIELDS, ClaimField
from obsidian_bridge.pages.model import Claim, Page
from obsidian_bridge.pages.names import new_claim_id
from obsidian_bridge.pages.values import read_status
from obsidian_bridge.text import limits


def add_claim(draft: Draft, op: AddClaim) -> Target:
    page, text = draft.find(op.lookup), _claim_text(op.text)
    if same := _worded(page.claims, text):  # a retry, or a second source for a known claim
        new = _with_fields(same, op)
        new = replace(new, sources=tuple(dict.fromkeys((*same.sources, *new.sources))))
        if same.status == "stale" and op.status is None:
            hint = "Give a status of `active` to believe it again."
            draft.ctx.warn(f"{same.id} already says this, and is marked stale. {hint}")
        return replace_claim(draft, page, same, new)
    claim_id = new_claim_id(page.id, text, {claim.id for claim in page.claims})
    save_claims(draft, page, [*page.claims, _with_fields(Claim(claim_id, text, updated=draft.today), op)])
    return Target(page.path, claim_id)


def update_claim(draft: Draft, op: UpdateClaim) -> Target:
    if op == UpdateClaim(op.claim_id):
        hint = "Give a text, source, quote, confidence or status, or confirm it."
        raise UsageError("nothing-to-change", "The update names nothing to change.", hint)
    page, old = draft.find_claim(op.claim_id)
    new = _with_fields(old, op)
    if op.text is not None:
        new = replace(new, text=_claim_text(op.text))
    return replace_claim(draft, page, old, replace(new, updated=draft.today) if op.confirm else new)


def retract_claim(draft: Draft, op: RetractClaim) -> Target:
    page, retracted = draft.find_claim(op.claim_id)
    save_claims(draft, page, [claim for claim in page.claims if claim is not retracted])
    return Target(page.path, retracted.id)


def replace_claim(draft: Draft, page: Page, old: Claim, new: Claim) -> Target:
    """Put `new`, dated today, in place of `old`, unless the two are the same."""
    if new != old:
        new = replace(new, updated=draft.today, date_unreadable=False)
        save_claims(draft, page, [new if claim is old else claim for claim in page.claims])
    return Target(page.path, old.id)


def replace_all_claims(draft: Draft, page: Page, entries: Sequence[ClaimEntry]) -> None:
    """An entry with the id or the words of a present claim changes that claim; the others go."""
    unmatched = {claim.id: claim for claim in page.claims}
    named = [entry.id for entry in entries if entry.id]
    if len(set(named)) < len(named):
        raise UsageError("duplicate-claim-id", "Two claims in the list have one id.", "Give each its own id.")
    taken = {*unmatched, *named}
    by_words = {claim.text: claim.id for claim in page.claims if claim.id not in named}
    claims = []
    for entry in entries:
        text = _claim_text(entry.text)
        old = unmatched.pop(entry.id or by_words.get(text, ""), None)
        claim_id = old.id if old else entry.id or new_claim_id(page.id, text, taken)
        taken.add(claim_id)
        entry = replace(entry, status=_known_status(draft, entry.status), updated=entry.updated or None)
        claim = _from_entry(replace(old, text=text) if old else Claim(claim_id, text), entry)
        if entry.updated:
            claim = replace(claim, date_unreadable=False)
        elif claim != old:
            claim = replace(claim, updated=draft.today, date_unreadable=False)
        claims.append(claim)
    if tuple(claims) != page.claims:
        save_claims(draft, page, claims)


def save_claims(draft: Draft, page: Page, claims: Sequence[Claim]) -> None:
    draft.write(page.path, set_claims(page, claims, draft.style))


def _known_status(draft: Draft, status: str | None) -> str | None:
    """In OpenClaw's lists a status is free text, and one that it does not know counts as healthy."""
    try:
        return status and read_status(status)
    except UsageError as error:
        draft.ctx.warn(f"{error.message} The claim is `active` instead. {error.hint}")
        return "active"


def _from_entry(claim: Claim, entry: ClaimEntry) -> Claim:
    source = entry.source
    if entry.evidence is not None:
        cited = [str(name) for item in entry.evidence if (name := item.get("sourceId") or item.get("path"))]
        source = [*_sources(source or ()), *cited]
        claim = replace(claim, extra={**claim.extra, "evidence": list(entry.evidence)})
    return _with_fields(claim, replace(entry, source=source))


def _with_fields(claim: Claim, given: ClaimFields | ClaimEntry) -> Claim:
    """Sets each field, but for the text, that the op has under the same name."""
    values = {
        name: _read(field, value)
        for name, field in FIELDS.items()
        if name != "text" and (value := getattr(given, name, None)) is not None
    }
    if given.source is not None:
        values["sources"] = _sources(given.source)
    if values.get("status", "stale") != "stale":
        values["superseded_by"] = None
    return replace(claim, **values)


def _read(field: ClaimField, value: Any) -> Any:
    """An empty text clears a field, but is refused as a status, a confidence or the claim's date."""
    if field.read is None:
        return _within_limit(value.strip(), field.keys[0]) or None
    return None if value == "" and field.name not in FIRST_FIELDS else field.read(value)


def _sources(given: Sources) -> tuple[str, ...]:
    sources = [given] if isinstance(given, str) else given
    return tuple(
        dict.fromkeys(_within_limit(source.strip(), "source") for source in sources if source.strip())
    )


def _claim_text(text: str) -> str:
    if not text.strip():
        raise UsageError("empty-claim", "The claim has no text.", "State it in one sentence.")
    return _within_limit(text.strip(), "claim")


def _within_limit(text: str, what: str) -> str:
    if len(text) > limits.CLAIM_CHARS:
        raise UsageError(
            "claim-too-long",
            f"The {what} has {len(text):,} characters; the limit is {limits.CLAIM_CHARS:,}.",
            "Keep a claim to one fact, and put longer text in a page.",
        )
    return text


def _worded(claims: Sequence[Claim], text: str) -> Claim | None:
    words = text.split()
    return next((claim for claim in claims if claim.text.split() == words), None)
