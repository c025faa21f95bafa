"""Joins two edited versions of one claim."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from obsidian_bridge.pages.claims.fields import FIELDS, FIRST_FIELDS
from obsidian_bridge.pages.merge.conflict_labels import RIVAL_KEY
from obsidian_bridge.pages.model import Claim
from obsidian_bridge.pages.names import new_claim_id


def merge_claim(base: Claim | None, first: Claim, second: Claim) -> list[Claim]:
    """One claim with both sides' changes, or two contested ones if a field was changed both ways.

    `first` keeps the id. With no `base`, a field that only one side gives is taken from that side.
    """
    agreed: dict[str, Any] = {}
    clashing: dict[str, Any] = {}
    for name, field in FIELDS.items():
        one, other = getattr(first, name), getattr(second, name)
        old = getattr(base, name) if base else () if name == "sources" else None
        if one == old or other in (old, one):
            agreed[name] = other if one == old else one
        elif field.join and (joined := field.join(old, one, other)) is not None:
            agreed[name] = joined
        else:
            clashing[name] = other
    merged = replace(first, **agreed)
    if not clashing:
        return [merged]
    if first.updated and second.updated and "text" in clashing:  # each wording keeps its own date
        merged, clashing["updated"] = replace(merged, updated=first.updated), second.updated
    rival = replace(merged, **clashing)
    # The first release sees no clash in later fields alone, so only then may they count for the id.
    hashed = [*FIRST_FIELDS, *(clashing if clashing.keys().isdisjoint(FIRST_FIELDS) else ())]
    rival_id = new_claim_id(first.id, repr([getattr(rival, name) for name in hashed]))
    extra = second.extra | {RIVAL_KEY: first.id}
    return [replace(merged, status="contested"), replace(rival, id=rival_id, status="contested", extra=extra)]
