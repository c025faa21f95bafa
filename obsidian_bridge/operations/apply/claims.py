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
from obsidian_bridge.pages.claims.validity import check_period, overlap
from obsidian_bridge.pages.model import Claim, Page
from obsidian_bridge.pages.names import new_claim_id
from obsidian_bridge.pages.values import read_status
from obsidian_bridge.session.lookup import claims_named
from obsidian_bridge.text import limits
from obsidian_bridge.text.dates import days_of


def add_claim(draft: Draft, op: AddClaim) -> Target:
    page, text = draft.find(op.lookup), _claim_text(op.text)
    replaced = [op.supersedes] if isinstance(op.supersedes, str) else op.supersedes or ()
    replaced = [name for name in replaced if name.strip()]
    op = replace(op, updated=op.updated or None)
    claim_id = new_claim_id(page.id, text, {claim.id for claim in page.claims})
    new = _with_fields(Claim(claim_id, text, updated=draft.today), op)
    if same := _said_already(page, new, draft.today if replaced else None):
        new = _restate(draft, page, same, op)
    else:
        save_claims(draft, page, [*page.claims, new])
    for name in replaced:
        supersede(draft, name, page, new, changed=True)
    return Target(page.path, new.id)


def _said_already(page: Page, new: Claim, start: str | None) -> Claim | None:
    """The claim in these words for this time. What was true, ended and is true again is a new claim."""
    dated = replace(new, valid_from=new.valid_from or (None if new.valid_until else start))
    words = new.text.split()
    same = [claim for claim in page.claims if claim.text.split() == words and overlap(claim, dated)]
    return min(same, key=lambda claim: claim.status == "stale", default=None)


def _restate(draft: Draft, page: Page, same: Claim, op: AddClaim) -> Claim:
    """A retry, or a second source for a known claim. An old source makes the claim no older."""
    new = _with_fields(same, op)
    day = max(same.updated or "", new.updated or "") if op.updated else None
    new = replace(
        new, sources=tuple(dict.fromkeys((*same.sources, *new.sources))), updated=day or same.updated
    )
    if same.status == "stale" and op.status is None:
        hint = "Give a status of `active` to believe it again, or a validFrom if it is true once more."
        draft.ctx.warn(f"{same.id} already says this, and is marked stale. {hint}")
    replace_claim(draft, page, same, new, day=day)
    return new


def supersede(draft: Draft, name: str, home: Page, successor: Claim, *, changed: bool) -> Claim:
    """Retire the named claim. If the fact `changed`, it gets an end; one that was wrong has none."""
    page, old = draft.find_claim(name)
    if (page.path, old.id) == (home.path, successor.id):
        raise same_claim(old.id)
    is_shared = len(claims_named(draft.ctx, successor.id, draft.staged_pages)[0]) > 1
    reference = f"{home.path}#{successor.id}" if is_shared else successor.id
    end = (successor.valid_from or draft.today) if changed else None
    if end and old.valid_until and days_of(old.valid_until).last <= days_of(end).first:
        end = old.valid_until  # it was over before its successor began
        if old.superseded_by not in (None, reference):
            draft.ctx.warn(f"{old.id} stays as it is: {old.superseded_by} replaced it before.")
            return old
    new = replace(old, status="stale", superseded_by=reference, valid_until=end)
    check_period(new)
    replace_claim(draft, page, old, new)
    return new


def same_claim(claim_id: str) -> UsageError:
    hint = "Give two different claims. Where pages share an id, write PAGE#ID."
    return UsageError("same-claim", f"Both sides are the claim {claim_id}.", hint)


def update_claim(draft: Draft, op: UpdateClaim) -> Target:
    if op == UpdateClaim(op.claim_id):
        hint = "Give a text, source, quote, confidence, status or period, or confirm it."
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


def replace_claim(draft: Draft, page: Page, old: Claim, new: Claim, *, day: str | None = None) -> Target:
    """Put `new`, dated `day` or today, in place of `old`, unless the two are the same."""
    if new != old:
        new = replace(new, updated=day or draft.today, date_unreadable=False)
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
        if claim.superseded_by:  # its end came with its replacement
            values.setdefault("valid_until", None)
    new = replace(claim, **values)
    if values.keys() & {"valid_from", "valid_until"}:
        check_period(new)
    return new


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
