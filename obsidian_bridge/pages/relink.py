"""Points a page's links and sources at files that have moved."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from obsidian_bridge.pages.blocks import CLAIMS, find_block
from obsidian_bridge.pages.claims.block import by_anchor, read_rows, write_rows
from obsidian_bridge.pages.claims.entries import EVIDENCE_SOURCE_KEYS, KEYS
from obsidian_bridge.pages.edit import require_writable
from obsidian_bridge.pages.frontmatter import find_fence, read_frontmatter, text_of
from obsidian_bridge.pages.links import find_links, whole_link, write_target
from obsidian_bridge.pages.markdown import BLANK, splice, without_code
from obsidian_bridge.pages.model import Page, fold_key
from obsidian_bridge.pages.parse import parse_page
from obsidian_bridge.pages.resolve import is_url, source_target
from obsidian_bridge.pages.yaml.edit import rewrite_frontmatter
from obsidian_bridge.pages.yaml.read import Node

NewTarget = Callable[[str], str | None]
# Takes a target and a fragment, and gives both anew.
NewPlace = Callable[[str, str], tuple[str, str] | None]

_SOURCE_KEYS = {fold_key(key) for key in (*KEYS["sources"], *EVIDENCE_SOURCE_KEYS, "evidence")}


def retarget(page: Page, new_target: NewTarget) -> str:
    """Rewrites each target for which the callback gives a new one. Labels and fragments stay."""
    return repoint(page, lambda old, part: (new, part) if old and (new := new_target(old)) else None)


def repoint(page: Page, new_place: NewPlace) -> str:
    """`retarget`, for links within the page too, and for a `^block` that gets another name."""
    require_writable(page)
    body = find_fence(page.text).body
    text = page.text[:body] + in_markdown(page.text[body:], new_place)
    pairs = read_frontmatter(text).pairs or {}
    fields = {key: _in_node(node, new_place, fold_key(key) == "claims") for key, (_, node) in pairs.items()}
    text = rewrite_frontmatter(text, fields)
    return (
        _with_block_in_step(page.path, text) if page.claims_block == "agrees" and text != page.text else text
    )


def in_markdown(text: str, new_place: NewPlace) -> str:
    edits = []
    for link in find_links(without_code(text)):
        if BLANK not in link.target and (new := new_place(link.target, link.fragment)):
            edits.append((link.start, link.end, write_target(new[0], link.wiki)))
            if new[1] != link.fragment and text.startswith(f"#{link.fragment}", link.end):
                edits.append((link.end + 1, link.end + 1 + len(link.fragment), new[1]))
    return splice(text, edits)


def _in_node(node: Node, new_place: NewPlace, in_claims: bool, key: str = "") -> Any:
    if node.pairs is not None:
        return {name: _in_node(value, new_place, in_claims, name) for name, (_, value) in node.pairs.items()}
    text = text_of(node)
    if text is None:
        return [_in_node(item, new_place, in_claims, key) for item in node.items] or node.value
    new = text
    if in_claims and fold_key(key) in _SOURCE_KEYS and not whole_link(text.strip()):
        target, (_, mark, fragment) = source_target(text), text.partition("#")
        if target and not is_url(text) and (moved := new_place(target, fragment)):
            new = mark.join(moved)
    elif whole_link(text.strip()) or (in_claims and re.search(r"\]\]|\]\(", text)):
        new = in_markdown(text, new_place)  # a claim's words are shown in the body, where links work
    return node.value if new == text else new


def _with_block_in_step(path: str, text: str) -> str:
    """Renders again the lines whose source is a bare path, which no link syntax marks."""
    page = parse_page(path, text.encode())
    block = find_block(text, CLAIMS)
    if block is None or page.claims_block == "agrees":
        return text
    anchored = by_anchor(page.claims)
    rows = [row for row in read_rows(text, block, anchored) if row.line.anchor in anchored]
    owners = {row: anchored[row.line.anchor or ""].id for row in rows}
    return write_rows(text, block, page.claims, owners, plain=any(row.line.plain for row in rows))
