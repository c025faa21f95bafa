"""Brings the claims block and the frontmatter into agreement after either was edited by hand."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from obsidian_bridge.pages.blocks import CLAIMS, find_block
from obsidian_bridge.pages.claims.block import (
    Row,
    by_anchor,
    is_claim,
    read_rows,
    with_joined_lines_parted,
    with_split_lines_rejoined,
    write_rows,
)
from obsidian_bridge.pages.claims.diff import pair_claims
from obsidian_bridge.pages.claims.edit import set_claims, write_entries
from obsidian_bridge.pages.claims.entries import IdPool
from obsidian_bridge.pages.claims.merge import merge_claim
from obsidian_bridge.pages.frontmatter import find_fence
from obsidian_bridge.pages.model import Claim, Page, Style
from obsidian_bridge.pages.names import claim_anchor

# What Obsidian leaves of each claim when its Properties view saves the list as text.
_FLATTENED = "[object Object]"


def needs_reconcile(page: Page, style: Style) -> bool:
    return page.writable and style.claims_block and page.out_of_step


def reconcile(page: Page, base: Page | None, today: str | None, style: Style) -> str:
    """The page's text with edits from both places applied.

    `base` is the last version in which the two agreed; it tells which place changed. Without one
    nothing is retracted, and where the two differ both versions are kept.
    """
    if not needs_reconcile(page, style):
        return page.text
    block = find_block(page.text, CLAIMS)
    if block is None:
        return set_claims(page, page.claims, style)
    before = by_anchor(base.claims) if base and base.claims_block == "agrees" else {}
    known = before | by_anchor(page.claims)
    if (parted := with_joined_lines_parted(page.text, block, known)) != page.text:
        page, block = replace(page, text=parted), find_block(parted, CLAIMS) or block
    rows = [row for row in read_rows(page.text, block, known) if is_claim(row, known)]
    rows = with_split_lines_rejoined(rows, known)
    claims, owners = _settle(_with_lost_entries(page, before), before, rows, today)
    text, written = write_entries(page, claims, style)
    # The rows were found in the old text, so the block is written there and the two halves joined.
    body = write_rows(page.text, block, written, owners, plain=style.render_mode == "plain")
    return text[: find_fence(text).body] + body[find_fence(body).body :]


def _with_lost_entries(page: Page, before: Mapping[str, Claim]) -> Page:
    """Frontmatter that was wiped or flattened retracts nothing, just as a missing block does not."""
    kept = [claim for claim in page.claims if _FLATTENED not in claim.text.split(",")]
    fence = find_fence(page.text)
    if fence.start == fence.body or len(kept) < len(page.claims):
        return replace(page, claims=tuple({**before, **by_anchor(kept)}.values()))
    return page


def _settle(
    page: Page, before: Mapping[str, Claim], rows: Sequence[Row], today: str | None
) -> tuple[list[Claim], dict[Row, str]]:
    """The claims that the page should have, and the id of the claim that each line stands for."""
    current = by_anchor(page.claims)
    known = {**before, **current}
    row_of = _rows_by_anchor(rows, known, before)
    claims: list[Claim] = []
    for anchor in dict.fromkeys([*current, *before]):
        claims += _settle_claim(before.get(anchor), current.get(anchor), row_of.get(anchor), today)
    owners = {row: known[anchor].id for anchor, row in row_of.items()}
    claims = list({claim.id: claim for claim in reversed(claims)}.values())[::-1]  # a rival may be there
    taken = {*known, *by_anchor(claims)}
    ids = IdPool(page.id, [*taken, *(row.line.anchor for row in rows if row.line.anchor)])
    for row in rows:
        if row not in owners and "text" in row.line.values:
            # A pasted claim keeps its id, and so does a bullet that Obsidian gave one: links lead there.
            anchor = row.line.anchor or ""
            owners[row] = anchor if anchor and anchor not in taken else ids.new(row.line.values["text"])
            taken.add(owners[row])
            new = row.line.applied_to(Claim(owners[row], "", updated=today))
            copied = known.get(anchor)
            reworded = copied and copied.text != new.text and copied.updated == new.updated
            claims.append(replace(new, updated=today) if reworded and today else new)
        elif row not in owners:
            owners[row] = ""  # a spare line with no text stands for nothing
    return claims, owners


def _rows_by_anchor(
    rows: Sequence[Row], known: Mapping[str, Claim], before: Mapping[str, Claim]
) -> dict[str, Row]:
    """The line of each known claim. Of several with one anchor, that is the one that was not edited."""

    def edits(row: Row) -> tuple[bool, bool]:
        anchor = row.line.anchor or ""
        old = before.get(anchor, known[anchor])
        return row.line.values.get("text") not in (old.text, known[anchor].text), not row.line.shows(old)

    row_of: dict[str, Row] = {}
    for row in sorted((row for row in rows if row.line.anchor in known), key=edits):
        row_of.setdefault(row.line.anchor or "", row)
    # A line that lost its anchor, or was typed again, is still its claim's.
    lineless = [claim for anchor, claim in known.items() if anchor not in row_of]
    bare = [row for row in rows if row.line.anchor is None and "text" in row.line.values]
    typed = [Claim("", row.line.values["text"], id_written=False) for row in bare]
    for new, old in pair_claims(lineless, typed).items():
        anchor = claim_anchor(lineless[old].id)
        # A bare bullet that merely resembles a claim must not inherit its source and confidence.
        if typed[new].text == lineless[old].text or (anchor in before and bare[new].line.has_fields):
            row_of[anchor] = bare[new]
    return row_of


def _settle_claim(old: Claim | None, entry: Claim | None, row: Row | None, today: str | None) -> list[Claim]:
    """What becomes of a claim, given its last agreed version, its frontmatter entry and its line."""
    if row is None:
        return [entry] if entry and entry != old else []  # an edit beats a deletion
    if old is None:
        return merge_claim(None, entry, row.line.applied_to(entry)) if entry else []
    typed = row.line.applied_to(old)
    if typed == old or (entry and row.line.applied_to(entry) == entry and entry != old):
        # A bare bullet has yet to get its entry: it was saved by a window that missed our adding one.
        return [entry] if entry else [] if row.line.anchor or row.line.has_fields else [old]
    if typed.updated == old.updated:
        typed = replace(typed, updated=today or old.updated)
    return merge_claim(old, entry, typed) if entry else [typed]
