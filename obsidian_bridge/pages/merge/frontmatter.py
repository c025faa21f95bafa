"""Merges frontmatter by key and its claims by identity, keeping both sides' comments and spelling."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from obsidian_bridge.errors import WikiError
from obsidian_bridge.pages.claims.diff import pair_claims
from obsidian_bridge.pages.claims.edit import write_entries
from obsidian_bridge.pages.claims.entries import (
    KNOWN_KEYS,
    IdPool,
    changed_entry,
    claim_nodes,
    read_claims,
)
from obsidian_bridge.pages.claims.fields import FIRST_FIELDS
from obsidian_bridge.pages.claims.merge import merge_claim
from obsidian_bridge.pages.frontmatter import find_fence, read_frontmatter, written_key
from obsidian_bridge.pages.markdown import newline_of, splice
from obsidian_bridge.pages.merge.body import MergeText, merge_runs
from obsidian_bridge.pages.merge.conflict_labels import RIVAL_KEY, labelled_key, unlabelled_key
from obsidian_bridge.pages.model import Claim, Page, Style, fold_key
from obsidian_bridge.pages.names import claim_anchor
from obsidian_bridge.pages.parse import parse_page
from obsidian_bridge.pages.yaml.edit import comments_in, rewrite_frontmatter, same

_ABSENT: Any = object()
_STAMP_KEY = re.compile(r"(?i:updated|modified)|.*(?:[a-z]At|_at)")
_STAMP = re.compile(r"\d{4}-\d\d-\d\d")


class _Version(NamedTuple):
    claim: Claim
    entry: dict[str, Any]


def merge_frontmatter(base: Page, first: Page, second: Page, style: Style, merge_text: MergeText) -> str:
    """The merged frontmatter with its fences; empty if there is none."""
    newline = newline_of(first.text or second.text)
    heads = [
        page.text[: find_fence(page.text).body] if page.writable else "" for page in (base, first, second)
    ]
    heads = [head + newline if head and not head.endswith("\n") else head for head in heads]
    values = [dict(read_frontmatter(head).value) for head in heads]
    claims: list[Claim] = []
    if all(claim_nodes(read_frontmatter(head)) is not None for head in heads[1:]):
        key = written_key([*values[1], *values[2]], "claims") or "claims"
        claims, entries = _merge_claims(heads, [base.id, first.id, second.id], style)
        # The same list on both sides, under one spelling, passes through the merge by key.
        values = [
            {key if k == written_key(v, "claims") else k: item for k, item in v.items()} for v in values
        ]
        for side in values[1:]:
            if entries or side.get(key):
                side[key] = entries
    fields = _merge_mappings(values[0], values[1], values[2])
    head = rewrite_frontmatter(_line_merged(heads, merge_text) + newline, fields).removesuffix(newline)
    if claims:
        head, _ = write_entries(parse_page(base.path, head.encode()), claims, style)
    return _with_comments(_respelled(head, heads[1:]), heads, newline)


def _line_merged(heads: Sequence[str], merge_text: MergeText) -> str:
    """A text to start from, that has both sides' layout wherever their lines do not clash."""
    runs = merge_runs(heads[0], heads[1], heads[2], merge_text)
    head = "".join(run if isinstance(run, str) else run[0] or run[1] for run in runs)
    with suppress(WikiError):
        read_frontmatter(head)
        if find_fence(head).body == len(head):
            return head
    return heads[1] or heads[2]


def _merge_mappings(
    base: Mapping[str, Any], first: Mapping[str, Any], second: Mapping[str, Any], claim: bool = False
) -> dict[str, Any]:
    """In a claim's entry, a clash in a known field is not labelled here: it makes a second claim."""
    merged: dict[str, Any] = {}
    taken = {*first, *second}
    for key in _merge_order(list(first), list(second)):
        old, one, other = (side.get(key, _ABSENT) for side in (base, first, second))
        value, *rival = _merge_values(key, old, one, other)
        if value is not _ABSENT:
            merged[key] = value
        if rival and not (claim and fold_key(key) in KNOWN_KEYS):
            label = labelled_key(key, taken)
            taken.add(label)
            merged[label] = rival[0]
    return merged


def _merge_values(key: str, old: Any, one: Any, other: Any) -> list[Any]:
    """The merged value, or both if they clash."""

    def equal(a: Any, b: Any) -> bool:
        return a is b or same(a, b)

    if equal(one, old):
        return [other]
    if equal(other, old) or equal(one, other):
        return [one]
    if one is _ABSENT or other is _ABSENT:  # an edit beats a deletion
        return [other if one is _ABSENT else one]
    if isinstance(one, dict) and isinstance(other, dict):
        return [_merge_mappings(old if isinstance(old, dict) else {}, one, other)]
    if isinstance(one, list) and isinstance(other, list):
        return [
            _merge_lists(old if isinstance(old, list) else [old] if old is not _ABSENT else [], one, other)
        ]
    if _STAMP_KEY.fullmatch(key) and all(isinstance(v, str) and _STAMP.match(v) for v in (one, other)):
        return [max(one, other)]
    return [one, other]


def _merge_lists(base: Sequence[Any], first: Sequence[Any], second: Sequence[Any]) -> list[Any]:
    """What either side added stays, and what either removed goes."""
    olds, ones, others = ({json.dumps(i, sort_keys=True): i for i in side} for side in (base, first, second))
    items = ones | others
    keys = _merge_order(list(ones), list(others))
    return [items[key] for key in keys if key not in olds or (key in ones and key in others)]


def _merge_order(first: list[str], second: list[str]) -> list[str]:
    """The first's order, with each item of the second alone placed before what follows it there."""
    known = set(first)
    waiting: list[str] = []
    before: dict[str, list[str]] = {}
    for key in second:
        if key in known:
            before[key], waiting = waiting, []
        else:
            waiting.append(key)
    return [item for key in first for item in (*before.get(key, ()), key)] + waiting


def _read_versions(head: str, page_id: str, style: Style) -> tuple[list[_Version], list[Any]]:
    """The claims, each with its entry as a mapping that holds its id; and the unreadable entries."""
    root = read_frontmatter(head)
    nodes, claims = claim_nodes(root) or (), read_claims(root, page_id, [])
    versions = [_Version(c, changed_entry(nodes[at], c, c, style.claim_shape)) for at, c in claims.items()]
    return versions, [node.value for at, node in enumerate(nodes) if at not in claims]


def _merge_claims(
    heads: Sequence[str], page_ids: Sequence[str], style: Style
) -> tuple[list[Claim], list[Any]]:
    """The merged claims, and entries that hold all that either side wrote in them."""
    read = [_read_versions(head, page_id, style) for head, page_id in zip(heads, page_ids, strict=True)]
    olds = {f"old {at}": version for at, version in enumerate(read[0][0])}
    sides = []
    for versions, _ in read[1:]:
        pairs = pair_claims([old.claim for old in olds.values()], [version.claim for version in versions])
        sides.append(
            {f"old {pairs[at]}" if at in pairs else f"new {v.claim.id}": v for at, v in enumerate(versions)}
        )
    merged = [
        version
        for key in _merge_order(list(sides[0]), list(sides[1]))
        for version in _merge_versions(olds.get(key), [side[key] for side in sides if key in side])
    ]
    merged = list(_with_unique_ids(merged, page_ids[1]))
    entries = [entry | {written_key(entry, "id") or "id": claim.id} for claim, entry in merged]
    return [claim for claim, _ in merged], entries + _merge_lists(read[0][1], read[1][1], read[2][1])


def _merge_versions(old: _Version | None, versions: list[_Version]) -> list[_Version]:
    if len(versions) == 1:
        return [] if old and _content(old) == _content(versions[0]) else versions
    # Ordered by content alone, so that the same version keeps the id on every device.
    first, second = sorted(versions, key=_content)
    written = [v.claim.id for v in (first, second) if v.claim.id_written]
    changed = [claim_id for claim_id in written if not old or claim_id != old.claim.id]
    claim_id = [*changed, *written, (old or first).claim.id][0]
    claims = merge_claim(old.claim if old else None, replace(first.claim, id=claim_id), second.claim)
    entries = [_merge_mappings(old.entry if old else {}, first.entry, second.entry, claim=True)]
    entries.append(second.entry | {RIVAL_KEY: claim_id})
    return [_Version(claim, entry) for claim, entry in zip(claims, entries, strict=False)]


def _content(version: _Version) -> str:
    entry = {key: value for key, value in version.entry.items() if fold_key(key) != "id"}
    return json.dumps([[getattr(version.claim, name) for name in FIRST_FIELDS], entry], sort_keys=True)


def _with_unique_ids(versions: Sequence[_Version], page_id: str) -> Iterator[_Version]:
    """A clash that is merged a second time finds its second version already there."""
    ids = IdPool(page_id, (version.claim.id for version in versions))
    seen: dict[str, Claim] = {}
    for claim, entry in versions:
        earlier = seen.setdefault(claim_anchor(claim.id), claim)
        if earlier is claim:
            yield _Version(claim, entry)
        elif earlier != claim:
            yield _Version(replace(claim, id=ids.new(claim.text)), entry)


def _spellings(head: str) -> Iterator[tuple[str, Any, int, int]]:
    """Each key and value, and the span from the key's end to the value's."""
    start = find_fence(head).start
    for name, (key, node) in (read_frontmatter(head).pairs or {}).items():
        yield name, node.value, start + key.end, start + node.end


def _respelled(head: str, sides: Sequence[str]) -> str:
    """Gives a value that had to be emitted the text that its side had: `0123` is not `123` to a person."""
    typed: dict[tuple[str, str], list[str]] = {}
    for side in sides:
        for name, value, start, end in _spellings(side):
            typed.setdefault((unlabelled_key(name), repr(value)), []).append(side[start:end])
    edits = [
        (start, end, texts[0])
        for name, value, start, end in _spellings(head)
        if (texts := typed.get((unlabelled_key(name), repr(value))))
        and head[start:end] not in texts
        and "#" not in head[start:end]
    ]
    with suppress(WikiError):  # the sides may differ in indentation
        if same(read_frontmatter(result := splice(head, edits)).value, read_frontmatter(head).value):
            return result
    return head


def _with_comments(head: str, versions: Sequence[str], newline: str) -> str:
    """Adds, at the end, each comment that a side wrote on a line that clashed."""

    def comments(text: str) -> list[str]:
        source = text[slice(*find_fence(text)[:2])]
        return [comment.rstrip() for comment in comments_in(source, 0, len(source), read_frontmatter(text))]

    present = {*comments(versions[0]), *comments(head)}
    missing = dict.fromkeys(c for side in versions[1:] for c in comments(side) if c not in present)
    if not missing:
        return head
    head = head or f"---{newline}---{newline}"
    end = find_fence(head).end
    return head[:end] + "".join(comment + newline for comment in missing) + head[end:]
