"""Something from outside the vault, ready to become a page."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from obsidian_bridge.pages.model import Kind
from obsidian_bridge.text.excerpts import excerpt

_TITLE_CHARS = 200
_JOINERS = "\u200c\u200d"  # emoji and Persian are spelled with them


@dataclass(frozen=True, kw_only=True)
class Source:
    type: str  # the page's `sourceType`
    origin: str  # its `sourcePath`: an absolute path, or a URL. With `type`, it says which page is meant.
    content_hash: str  # `hash_of` the original
    title: str
    text: str  # Markdown, without frontmatter
    kind: Kind = "source"
    name: str | None = None  # what a new page's file is named after; by default, the title
    page_id: str | None = None  # a page with this id is the one meant, whatever its origin
    retitle: bool = False  # the title was asked for, so it replaces the one that the page has
    updated: datetime | None = None  # the original's own date; by default, the time of the import
    as_of: str | None = None  # an ISO time in UTC; a page that was imported as of a later one is left alone
    adds_claims: bool = False  # `claims` among the properties become claims of the page
    fields: Mapping[str, Any] = field(default_factory=dict)  # the importer's keys, set at each update
    properties: Mapping[str, Any] = field(default_factory=dict)  # the original's own frontmatter


def short_title(words: str) -> str:
    """On one line, and of a length that a list can show."""
    return excerpt(
        "".join(c if c.isprintable() or c in _JOINERS else " " for c in words[:1000]), _TITLE_CHARS
    )


def hash_of(content: bytes | str) -> str:
    data = content.encode(errors="replace") if isinstance(content, str) else content
    return f"sha256:{hashlib.sha256(data).hexdigest()}"
