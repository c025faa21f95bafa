"""Takes one change out of a page that has changed again since: claim by claim, and key by key."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from obsidian_bridge.errors import WikiError
from obsidian_bridge.git.runner import Runner
from obsidian_bridge.history.edits import changed_fields, is_date_key, prose_of
from obsidian_bridge.history.undo_text import undo_text
from obsidian_bridge.pages.blocks import CLAIMS, find_block
from obsidian_bridge.pages.claims.diff import ClaimChange, pair_claims
from obsidian_bridge.pages.claims.edit import set_claims
from obsidian_bridge.pages.claims.entries import changed_entry, claim_nodes, read_claims
from obsidian_bridge.pages.frontmatter import find_fence, read_frontmatter, written_key
from obsidian_bridge.pages.model import Claim, Page, Style, fold_key
from obsidian_bridge.pages.parse import parse_page
from obsidian_bridge.pages.yaml.edit import rewrite_frontmatter
from obsidian_bridge.text.excerpts import excerpt

_ABSENT: Any = object()
_EDIT_DATE = re.compile(r"\bupdated(?:At)?::? \S+")
_Entry = dict[str, Any]


@dataclass
class ChangedSinceError(Exception):
    """What the commit changed has been changed again."""

    what: str
    claim_id: str | None = None
    key: str | None = None
    anywhere: bool = False  # any later change to the page is in the way


def says_the_same(one: Page, other: Page, style: Style) -> bool:
    """Whether they differ at most in spacing, in dates of editing, and in having a claims block."""

    def words(page: Page) -> list[str]:
        return _EDIT_DATE.sub("", set_claims(page, page.claims, style)).removeprefix("\ufeff").split()

    try:
        return words(one) == words(other)
    except WikiError:  # one of them cannot be read in full
        return False


def undo_page(git: Runner, before: Page, after: Page, now: Page, style: Style) -> str:
    """The text of `now` without the change from `before` to `after`. All three are reconciled."""
    written = read_frontmatter(now.text).value
    fields = _undo_mapping(before.fields, after.fields, now.fields, None)
    claims_key = written_key(written, "claims") or "claims"
    entries = _undo_claims(before, after, now, style)
    if entries or (entries is None and claims_key in written):
        fields[claims_key] = entries or written[claims_key]
    in_order = {key: fields[key] for key in (*written, *fields) if key in fields}
    page = parse_page(now.path, rewrite_frontmatter(now.text, in_order).encode())
    if entries is not None:
        # Against the claims that the block still shows, so that the lines of those that went are removed.
        page = parse_page(now.path, _with_block(page, now, style).encode())
    return page.text if prose_of(before) == prose_of(after) else _undo_prose(git, before, after, page, style)


def _with_block(page: Page, old: Page, style: Style) -> str:
    rendered = set_claims(old, page.claims, style)
    return page.text[: find_fence(page.text).body] + rendered[find_fence(rendered).body :]


def _undo_prose(git: Runner, before: Page, after: Page, now: Page, style: Style) -> str:
    """All three get the same claims block, emptied, so that only prose is compared."""
    texts = [set_claims(page, now.claims, style) for page in (before, after)] + [now.text]
    has_block = all(page.claims_block != "damaged" for page in (before, after, now))
    parts = [_cut_at_block(text) if has_block else (text, "", "") for text in texts]
    old, new, current = ((above + below)[find_fence(above).body :] for above, _, below in parts)
    body = undo_text(git, old, new, current)
    if body is None:
        raise ChangedSinceError("the same lines of its text were edited")
    text = now.text[: find_fence(now.text).body] + body
    above, _, below = _cut_at_block(text) if has_block else (text, "", "")
    return above + parts[2][1] + below


def _cut_at_block(text: str) -> tuple[str, str, str]:
    block = find_block(text, CLAIMS)
    start, end = (block.opening.end, block.closing.start) if block else (len(text), len(text))
    return text[:start], text[start:end], text[end:]


def _entries(page: Page, style: Style) -> tuple[list[_Entry], list[Any]]:
    """The entry of each claim, with its id written; and the entries that cannot be read."""
    root = read_frontmatter(page.text)
    nodes, claims = claim_nodes(root) or (), read_claims(root, page.id, [])
    entries = [changed_entry(nodes[at], claim, claim, style.claim_shape) for at, claim in claims.items()]
    return entries, [node.value for at, node in enumerate(nodes) if at not in claims]


def _undo_claims(before: Page, after: Page, now: Page, style: Style) -> list[Any] | None:
    """The entries that the page should have; None if they stay as they are."""
    (olds, _), (news, _), (current, unreadable) = (_entries(page, style) for page in (before, after, now))
    was = pair_claims(before.claims, after.claims)
    became = {new: at for at, new in pair_claims(after.claims, now.claims).items()}
    kept = dict(enumerate(current))
    for new, claim in enumerate(after.claims):
        old, at = was.get(new), became.get(new)
        if old is None:
            if at is not None:
                _require_same(claim, now.claims[at], "which it added, has been changed")
                del kept[at]
        elif _content(olds[old]) != _content(news[new]):
            if at is None:
                raise ChangedSinceError(f"the claim {claim.id} has been retracted or moved", claim.id)
            undone = _undo_mapping(
                _content(olds[old]), _content(news[new]), _content(current[at]), now.claims[at].id
            )
            ids = {key: value for key, value in current[at].items() if fold_key(key) == "id"}
            kept[at] = {
                key: (ids | undone)[key] for key in (*current[at], *undone) if key in ids or key in undone
            }

    # A claim comes back after the one that it followed.
    returning: dict[int, list[_Entry]] = {}
    stayed = {old: became.get(new) for new, old in was.items()}
    newcomers = [claim for at, claim in enumerate(now.claims) if at not in became.values()]
    back = {old: newcomers[at] for at, old in pair_claims(before.claims, newcomers).items()}
    place = -1
    for old, claim in enumerate(before.claims):
        if old in stayed:
            place = place if (at := stayed[old]) is None else at
        elif old in back:
            _require_same(claim, back[old], "which it retracted, has come back changed")
        else:
            returning.setdefault(place, []).append(olds[old])
    entries = list(returning.get(-1, []))
    for at in range(len(current)):
        entries += [kept[at], *returning.get(at, [])] if at in kept else returning.get(at, [])
    return None if entries == current else entries + unreadable


def _require_same(then: Claim, now: Claim, what: str) -> None:
    if changes := [c for c in changed_fields(ClaimChange(then, now)) if c.name != "updated"]:
        raise ChangedSinceError(f"the claim {now.id}, {what} in its {changes[0].name}", now.id)


def _content(entry: _Entry) -> _Entry:
    return {key: value for key, value in entry.items() if fold_key(key) != "id"}


def _undo_mapping(
    before: Mapping[str, Any], after: Mapping[str, Any], now: Mapping[str, Any], claim_id: str | None
) -> dict[str, Any]:
    """Of a page's properties, or of a claim's entry."""
    changed = [key for key in {**before, **after} if before.get(key, _ABSENT) != after.get(key, _ABSENT)]
    undone = dict(now)
    for key in changed:
        # Every edit sets the date, so it belongs to the last edit that stays.
        if is_date_key(key) and now != after and (len(changed) > 1 or claim_id is None):
            continue
        old, new, current = (side.get(key, _ABSENT) for side in (before, after, now))
        value = _undo_value(key, old, new, current, claim_id)
        if value is _ABSENT:
            undone.pop(key, None)
        else:
            undone[key] = value
    return undone


def _undo_value(key: str, before: Any, after: Any, now: Any, claim_id: str | None) -> Any:
    if now in (after, before):
        return before
    if isinstance(now, dict) and isinstance(after, dict) and (isinstance(before, dict) or before is _ABSENT):
        return _undo_mapping({} if before is _ABSENT else before, after, now, claim_id)
    if any(isinstance(value, list) for value in (before, after, now)):
        olds, news, current = map(_as_list, (before, after, now))
        added, removed = [i for i in news if i not in olds], [i for i in olds if i not in news]
        # An item that it put in another's place, and that is gone, was itself replaced.
        if not removed or all(item in current for item in added):
            items = [i for i in current if i not in added] + [i for i in removed if i not in current]
            return items or _ABSENT
    name = f"the `{key}` of the claim {claim_id}" if claim_id else f"its `{key}`"
    raise ChangedSinceError(f"{name} has gone from {_shown(after)} to {_shown(now)}", claim_id, key)


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is _ABSENT or value is None else [value]


def _shown(value: Any) -> str:
    text = ", ".join(map(str, _as_list(value)))
    return f"`{excerpt(text, 80)}`" if text else "nothing"
