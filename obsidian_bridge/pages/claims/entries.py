"""A claim as an entry of the frontmatter's `claims` list, in our shape or OpenClaw's."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import lru_cache
from typing import Any, TypeVar

from obsidian_bridge.errors import UsageError
from obsidian_bridge.pages.claims.fields import FIELDS, FIRST_FIELDS, fields_led_by
from obsidian_bridge.pages.claims.validity import check_period
from obsidian_bridge.pages.frontmatter import FIRST_LINE, child, items_of, text_of, texts_of, written_key
from obsidian_bridge.pages.model import FOLDERS, Claim, ClaimShape, Problem, fold_key
from obsidian_bridge.pages.names import claim_anchor, new_claim_id
from obsidian_bridge.pages.yaml.read import Node
from obsidian_bridge.text import limits
from obsidian_bridge.text.dates import read_date

T = TypeVar("T")

KEYS = {"id": ("id",)} | {name: field.keys for name, field in fields_led_by(*FIRST_FIELDS).items()}
EVIDENCE_SOURCE_KEYS = ("sourceId", "path", "source", "url")

KNOWN_KEYS = {fold_key(key) for keys in KEYS.values() for key in keys}
_FREE_TEXT = ("id", *(name for name, field in FIELDS.items() if not field.read and name != "text"))
_OPENCLAW_STATUS = {"active": "supported", "stale": "superseded"}  # it would rank `stale` as healthy
_PAGE_ID = re.compile(rf"(?:{'|'.join(FOLDERS)}|note)\.[^/\s]+(?<!\.md)")


def claim_nodes(root: Node) -> tuple[Node, ...] | None:
    """The entries under `claims`; None if that key holds something else, such as a number."""
    node = child(root, "claims")
    if node is None or isinstance(node.value, list):
        return node.items if node else ()
    return (node,) if child(node, *KEYS["text"]) else None


def read_value(node: Node | None, read: Callable[[object], T], problems: list[Problem]) -> T | None:
    """The node's value through one of the readers of `values`, whose refusal becomes a problem."""
    if node is None:
        return None
    try:
        return read(text_of(node) or node.value)
    except UsageError as error:
        problems.append(Problem(error.code, node.line + FIRST_LINE, str(error)))
        return None


def read_claims(root: Node, page_id: str, problems: list[Problem]) -> dict[int, Claim]:
    """The readable claims, each under its position in the list, with ids that are unique on the page."""
    nodes = claim_nodes(root)
    if nodes is None:
        line = (child(root, "claims") or root).line + FIRST_LINE
        problems.append(Problem("invalid-claim", line, "`claims` is not a list. Start each claim with `- `."))
        return {}
    claims = {at: claim for at, node in enumerate(nodes) if (claim := _read_entry(node, problems))}
    ids = IdPool(page_id, (claim.id for claim in claims.values() if claim.id))
    seen: set[str] = set()
    for position, claim in claims.items():
        if claim.id and (anchor := claim_anchor(claim.id)) not in seen:
            seen.add(anchor)
            continue
        claims[position] = replace(claim, id=ids.new(claim.text), id_written=False)
        if claim.id:
            message = f"An earlier claim has the id {claim.id}, so this one is {claims[position].id}."
            problems.append(Problem("duplicate-claim-id", claim.line, message))
    return claims


class IdPool:
    """Hands out derived ids that no other claim of the page has."""

    def __init__(self, page_id: str, taken: Iterable[str]) -> None:
        self._page_id = page_id
        self._anchors = set(map(claim_anchor, taken))
        self._last: dict[str, str] = {}

    def new(self, text: str) -> str:
        # A repeat is derived from the one before it, so a thousand equal texts cost a thousand hashes.
        self._last[text] = claim_id = new_claim_id(self._page_id, self._last.get(text, text), self._anchors)
        self._anchors.add(claim_id)
        return claim_id


def _read_entry(node: Node, problems: list[Problem]) -> Claim | None:
    if node.value in (None, "", {}):
        return None
    line = node.line + FIRST_LINE
    text = text_of(node if node.pairs is None else child(node, *KEYS["text"]))
    if text is None or len(text) > limits.CLAIM_CHARS:
        cause = (
            f"is longer than the limit of {limits.CLAIM_CHARS:,} characters. Split it."
            if text
            else 'has no text. Write it as `claim: "..."`, with the quotes.'
        )
        problems.append(Problem("invalid-claim", line, f"This claim {cause}"))
        return None
    return _read_fields(node, text, problems) if node.pairs else Claim("", text, line=line)


@lru_cache(maxsize=256)  # a vault's claims have few different sets of keys
def _sorted_keys(written: tuple[str, ...]) -> tuple[dict[str, list[str]], list[str]]:
    """An entry's keys for each field that it has and for its evidence, and those that are no field's."""
    named = {
        name: found
        for name, keys in (KEYS | {"evidence": ("evidence",)}).items()
        if (found := [spelling for key in keys if (spelling := written_key(written, key))])
    }
    return named, [key for key in written if fold_key(key) not in KNOWN_KEYS]


def _read_fields(node: Node, text: str, problems: list[Problem]) -> Claim:
    named, others = _sorted_keys(tuple(node.pairs or ()))
    found = {name: given for name, keys in named.items() if (given := child(node, *keys))}
    evidence = items_of(found.get("evidence"))
    cited = filter(None, (_source_in(item.value) for item in evidence))
    sources = [*texts_of(found.get("sources")), *cited]
    dated = [found["updated"]] if "updated" in found else [child(item, *KEYS["updated"]) for item in evidence]
    updated = max(filter(None, (read_value(date, read_date, problems) for date in dated)), default=None)
    values: dict[str, Any] = {"text": text, "sources": tuple(dict.fromkeys(sources)), "updated": updated}
    for name in filter(found.__contains__, _FREE_TEXT):
        for item in items_of(found[name]) if name == "sources" else (found[name],):
            if item.value and item.text is None and text_of(item) is None:
                message = f"This claim's `{KEYS[name][0]}` is not text. Put it in quotes."
                problems.append(Problem("invalid-claim", item.line + FIRST_LINE, message))
    for name, field in FIELDS.items():
        if name in found and name not in values:
            value = read_value(found[name], field.read, problems) if field.read else text_of(found[name])
            values[name] = field.default if value is None else value
    claim = Claim(
        id=(text_of(found.get("id")) or "").strip(),
        **values,
        extra={key: node.value[key] for key in others},
        line=node.line + FIRST_LINE,
        date_unreadable=updated is None and any(dated),
    )
    try:
        check_period(claim)
    except UsageError as error:
        problems.append(Problem(error.code, claim.line, str(error)))
    return claim


def shape_of(entry: object) -> ClaimShape | None:
    if not isinstance(entry, dict):
        return None
    return "brief" if written_key(entry, "claim") else "openclaw" if written_key(entry, "text") else None


def new_entry(claim: Claim, shape: ClaimShape) -> dict[str, Any]:
    entry: dict[str, Any] = {}
    extra = {key: value for key, value in claim.extra.items() if fold_key(key) not in KNOWN_KEYS}
    evidence = written_key(extra, "evidence")
    for name in ("id", *FIELDS) if shape == "openclaw" else KEYS:
        if name == "sources" and evidence:
            entry[evidence] = extra.pop(evidence)
        _set_field(entry, name, getattr(claim, name), shape)
    return entry | extra


def changed_entry(node: Node, old: Claim, new: Claim, shape: ClaimShape) -> dict[str, Any]:
    """The entry with the fields that differ set, and all its other keys as they are."""
    if node.pairs is None:
        return new_entry(new, shape)
    entry = dict(node.value)
    shape = shape_of(entry) or shape
    for name in KEYS:
        if getattr(old, name) != getattr(new, name) or (name == "id" and not old.id_written):
            _set_field(entry, name, getattr(new, name), shape)
    return entry


def _set_field(entry: dict[str, Any], name: str, value: Any, shape: ClaimShape) -> None:
    if name == "sources":
        _set_sources(entry, value, shape)
        return
    if name == "status" and shape == "openclaw":
        value = _OPENCLAW_STATUS.get(value, value)
    present = [key for spelling in KEYS[name] if (key := written_key(entry, spelling))]
    # An entry may carry both shapes' keys, for both readers. One that says something else is left alone.
    copies = [key for key in present if name != "text" or entry[key] == entry[present[0]]]
    for key in copies or [KEYS[name][-1 if shape == "openclaw" else 0]]:
        if value is None:
            entry.pop(key, None)
        else:
            entry[key] = value


def _set_sources(entry: dict[str, Any], sources: tuple[str, ...], shape: ClaimShape) -> None:
    """Evidence for a source that stays is kept whole, with its lines, weight and note."""
    key = next(filter(None, (written_key(entry, name) for name in KEYS["sources"])), None)
    evidence_key = written_key(entry, "evidence")
    in_evidence = shape == "openclaw" and key is None
    if evidence_key or in_evidence:
        before = entry.get(evidence_key or "evidence") or []
        items = [(_source_in(item), item) for item in (before if isinstance(before, list) else [before])]
        kept = [(source, item) for source, item in items if source is None or source in sources]
        cited = {source for source, _ in kept}
        added = [source for source in sources if source not in cited]
        if in_evidence:
            kept += [(s, {"sourceId" if _PAGE_ID.fullmatch(s) else "path": s}) for s in added]
            if tuple(dict.fromkeys(source for source, _ in kept if source)) != sources:
                kept.sort(key=lambda pair: sources.index(pair[0]) if pair[0] else len(sources))
        if kept != items or not evidence_key:
            entry[evidence_key or "evidence"] = [item for _, item in kept]
        if in_evidence or (not added and key is None):
            return
    key = key or "source"
    if not sources:
        entry.pop(key, None)
    else:
        entry[key] = list(sources) if len(sources) > 1 or isinstance(entry.get(key), list) else sources[0]


def _source_in(item: object) -> str | None:
    """The source that an item of `evidence` names."""
    if isinstance(item, dict):
        values = (item[key] for name in EVIDENCE_SOURCE_KEYS if (key := written_key(item, name)))
        item = next(filter(None, values), None)
    if isinstance(item, list) and len(item) == 1 and isinstance(item[0], list):
        return f"[[{', '.join(map(str, item[0]))}]]"
    return (str(item).strip() or None) if isinstance(item, str | int | float) else None
