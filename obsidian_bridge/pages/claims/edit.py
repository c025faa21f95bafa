"""Writes a page's claims, to the frontmatter and to the claims block at once."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from obsidian_bridge.errors import UsageError, WikiError
from obsidian_bridge.pages.blocks import CLAIMS, find_block
from obsidian_bridge.pages.claims.block import Row, by_anchor, read_rows, without_empty_block, write_rows
from obsidian_bridge.pages.claims.entries import changed_entry, claim_nodes, new_entry, read_claims, shape_of
from obsidian_bridge.pages.claims.fields import FIELDS
from obsidian_bridge.pages.edit import require_writable, set_fields
from obsidian_bridge.pages.frontmatter import read_frontmatter
from obsidian_bridge.pages.model import Claim, Page, Style
from obsidian_bridge.text import limits


def set_claims(page: Page, claims: Sequence[Claim], style: Style) -> str:
    """The page's text with just these claims, paired with those that it has by id.

    Reconcile the page first: an edit to a claim's line that is still waiting would be overwritten.
    """
    require_writable(page)
    text, written = write_entries(page, claims, style)
    if page.claims_block == "damaged" or (page.claims_block == "differs" and not style.claims_block):
        return text
    block = find_block(text, CLAIMS)
    anchored = by_anchor([*page.claims, *written])
    owners: dict[Row, str] = {}
    for row in read_rows(text, block, anchored) if block else ():
        if claim := anchored.pop(row.line.anchor or "", None):
            owners[row] = claim.id
    takes_block = page.takes_claims_block or (block is not None and not page.plugin)
    shown = written if style.claims_block and takes_block else ()
    text = write_rows(text, block, shown, owners, plain=style.render_mode == "plain")
    if owners and not shown and (block := find_block(text, CLAIMS)):
        return without_empty_block(text, block)
    return text


def write_entries(page: Page, claims: Sequence[Claim], style: Style) -> tuple[str, list[Claim]]:
    """The text with these claims in its frontmatter, and the claims as they are now read from it."""
    root = read_frontmatter(page.text)
    nodes = claim_nodes(root)
    if nodes is None:
        raise WikiError(
            "invalid-claim", f"`claims` in {page.path} is not a list.", "Rename or mend that key."
        )
    if len(by_anchor(claims)) < len(claims):
        raise UsageError(
            "duplicate-claim-id", f"Two claims of {page.path} have one id.", "Give each its own."
        )
    current = read_claims(root, page.id, [])
    positions = {claim.id: position for position, claim in current.items()}
    shape = next(filter(None, (shape_of(node.value) for node in nodes)), None) or style.claim_shape
    entries: list[tuple[int | None, Any]] = []
    for claim in claims:
        if (at := positions.get(claim.id)) is None:
            entries.append((None, new_entry(_checked(claim), shape)))
        else:
            new = claim if claim == current[at] else _checked(claim)
            entries.append((at, changed_entry(nodes[at], current[at], new, shape)))
    unreadable = {at: node.value for at, node in enumerate(nodes) if at not in current}
    values = _interleave(entries, unreadable)
    if values == [node.value for node in nodes]:
        return page.text, list(current.values())
    text = set_fields(page.text, {"claims": values or None})
    return text, list(read_claims(read_frontmatter(text), page.id, []).values())


def _checked(claim: Claim) -> Claim:
    if not claim.text.strip() or not claim.id.strip():
        raise UsageError("invalid-claim", "A claim's text and id cannot be empty.", "State the claim.")
    if len(claim.text) > limits.CLAIM_CHARS:
        message = f"The claim is longer than the limit of {limits.CLAIM_CHARS:,} characters."
        raise UsageError("too-large", message, "Split it, or put the detail in the page's body.")
    values = {
        name: read(value)
        for name, value in claim.values().items()
        if (read := FIELDS[name].read) and value is not None
    }
    return replace(claim, **values, sources=tuple(dict.fromkeys(filter(None, map(str.strip, claim.sources)))))


def _interleave(entries: list[tuple[int | None, Any]], unreadable: Mapping[int, Any]) -> list[Any]:
    """The entries in order, with each one that we could not read where it was."""
    values: list[Any] = []
    waiting = sorted(unreadable, reverse=True)
    for position, entry in entries:
        while waiting and (position is None or waiting[-1] < position):
            values.append(unreadable[waiting.pop()])
        values.append(entry)
    return values + [unreadable[position] for position in reversed(waiting)]
