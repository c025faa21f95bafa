"""What a file change did to a page: to its claims, its properties and its prose."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from obsidian_bridge.history.file_changes import File, FileChange
from obsidian_bridge.history.log import Log
from obsidian_bridge.history.versions import Versions
from obsidian_bridge.pages import blocks
from obsidian_bridge.pages.claims.block import HEADING
from obsidian_bridge.pages.claims.diff import ClaimChange, diff_claims, pair_claims
from obsidian_bridge.pages.claims.fields import FIRST_FIELDS, fields_led_by
from obsidian_bridge.pages.claims.merge import merge_claim
from obsidian_bridge.pages.frontmatter import find_fence, read_frontmatter
from obsidian_bridge.pages.model import Claim, Page, fold_key
from obsidian_bridge.pages.yaml.edit import comments_in
from obsidian_bridge.results.base import camel_case
from obsidian_bridge.results.history import FieldChange


@dataclass(frozen=True)
class PageEdit:
    page_id: str
    title: str
    generated: bool
    claims: list[ClaimChange] = field(default_factory=list)
    # The old id by the new, of the claims whose derived id changed with their words or their page's path.
    earlier_ids: dict[str, str] = field(default_factory=dict)
    fields: list[FieldChange] = field(default_factory=list)
    lines_added: int = 0
    lines_removed: int = 0
    obscured: bool = False  # its frontmatter or its block cannot be read, so a change may show only later


def read_edit(log: Log, versions: Versions, file_change: FileChange) -> PageEdit:
    def believed(commit: str, file: File | None) -> Page | None:
        return versions.believed(commit, file) if file else None

    commit = log[file_change.commit]
    after = believed(commit.id, file_change.after)
    sides = [
        believed(parent, file) for parent, file in zip(commit.parents, file_change.parents, strict=False)
    ]
    if len(sides) < 2:
        return edit_between(sides[0] if sides else None, after)
    base = log.merge_base(commit)
    return _merge_edit(believed(base.id, file_change.base) if base else None, sides, after)


def edit_between(before: Page | None, after: Page | None) -> PageEdit:
    page = after or before
    assert page is not None
    claims = diff_claims(_claims(before), _claims(after))
    if before and before.claims_block == "differs":
        # Reconciling dates an edit that an earlier commit made. That is no change of its own.
        claims = [change for change in claims if not is_confirmation(change)]
    old_lines, new_lines = _prose_lines(before), _prose_lines(after)
    comparable = before and after and before.writable and after.writable
    return PageEdit(
        page.id,
        page.title,
        page.generated,
        claims,
        _earlier_ids(before, after),
        _changed_properties(before.fields, after.fields) if before and after and comparable else [],
        (new_lines - old_lines).total(),
        (old_lines - new_lines).total(),
        not page.writable or page.claims_block == "damaged",
    )


def changed_fields(change: ClaimChange) -> list[FieldChange]:
    if change.before is None or change.after is None:
        return []
    names = fields_led_by(*FIRST_FIELDS)
    values = ((name, getattr(change.before, name), getattr(change.after, name)) for name in names)
    return [
        FieldChange(camel_case(name), *(list(v) if isinstance(v, tuple) else v for v in (old, new)))
        for name, old, new in values
        if old != new
    ]


def is_confirmation(change: ClaimChange) -> bool:
    """Whether only the claim's date changed."""
    return [changed.name for changed in changed_fields(change)] == ["updated"]


def is_date_key(key: str) -> bool:
    return fold_key(key) in ("updated", "updatedat")


def prose_of(page: Page) -> list[str]:
    """The lines of the body that hold words, without the claims block."""
    body = blocks.strip_blocks(page.text, [blocks.CLAIMS])[find_fence(page.text).body :]
    return [line for line in map(str.rstrip, body.split("\n")) if line and line != HEADING]


def _prose_lines(page: Page | None) -> Counter[str]:
    """A comment in the frontmatter counts too: it is the person's writing."""
    if page is None:
        return Counter()
    source = page.text[slice(*find_fence(page.text)[:2])]
    has_comments = page.writable and "#" in source
    comments = comments_in(source, 0, len(source), read_frontmatter(page.text)) if has_comments else []
    return Counter([*prose_of(page), *map(str.strip, comments)])


def _claims(page: Page | None) -> Sequence[Claim]:
    return page.claims if page else ()


def _changed_properties(old: dict[str, Any], new: dict[str, Any]) -> list[FieldChange]:
    keys = (key for key in old | new if not is_date_key(key) and old.get(key) != new.get(key))
    return [FieldChange(key, old.get(key), new.get(key)) for key in keys]


def _earlier_ids(before: Page | None, after: Page | None) -> dict[str, str]:
    olds, news = _claims(before), _claims(after)
    pairs = pair_claims(olds, news).items()
    return {news[new].id: olds[old].id for new, old in pairs if news[new].id != olds[old].id}


def _merge_edit(base: Page | None, sides: Sequence[Page | None], merged: Page | None) -> PageEdit:
    """Only what the merge itself decided. What each side changed is told by that side's own commits."""
    page = merged or next(filter(None, sides))
    earlier_ids = {new: old for side in sides for new, old in _earlier_ids(side, merged).items()}
    claims = list(_decided_claims(*(_by_identity(base, version) for version in (base, *sides[:2], merged))))
    olds, (ones, others), news = _prose_lines(base), map(_prose_lines, sides[:2]), _prose_lines(merged)
    joined = olds + ((ones - olds) | (others - olds)) - ((olds - ones) | (olds - others))
    added, removed = (news - joined).total(), (joined - news).total()
    return PageEdit(page.id, page.title, page.generated, claims, earlier_ids, [], added, removed)


def _by_identity(base: Page | None, page: Page | None) -> dict[str, Claim]:
    """Its claims, each under the id that it had in `base`."""
    earlier = _earlier_ids(base, page)
    return {earlier.get(claim.id, claim.id): claim for claim in _claims(page)}


def _decided_claims(
    base: dict[str, Claim], first: dict[str, Claim], second: dict[str, Claim], merged: dict[str, Claim]
) -> Iterator[ClaimChange]:
    for key in merged | first | second:
        old, one, other, result = (
            replace(version[key], id=key) if key in version else None
            for version in (base, first, second, merged)
        )
        if one == old or other in (old, one):
            joined = other if one == old else one
        elif one and other and len(together := merge_claim(old, one, other)) == 1:
            joined = together[0]
        else:  # they clashed, and whatever came of it overrode one side
            joined = other if result == one else one
        change = ClaimChange(joined, merged.get(key))
        if joined != result and not is_confirmation(change):
            yield change
