"""Pairs of claims that someone has found not to conflict.

Each is one small tracked file, named after both ids and both texts. So a dismissal lapses when a text
changes, and two devices that dismiss the same pair write the same file, which plain Git merges.
"""

from __future__ import annotations

import hashlib
import json
import unicodedata
from typing import Protocol

from obsidian_bridge.pages.model import Claim
from obsidian_bridge.vault.folder import STATE_FOLDER, Vault

_FOLDER = f"{STATE_FOLDER}/dismissed"


class _Worded(Protocol):
    @property
    def id(self) -> str: ...
    @property
    def text(self) -> str: ...


def dismissal_path(a: _Worded, b: _Worded) -> str:
    sides = sorted([claim.id, *unicodedata.normalize("NFC", claim.text).split()] for claim in (a, b))
    return f"{_FOLDER}/{hashlib.sha256(json.dumps(sides).encode()).hexdigest()[:20]}.txt"


def dismissal_text(a: Claim, b: Claim) -> str:
    first, second = sorted((a.id, b.id))
    return f"{first} and {second} do not conflict. Delete this file to have them reported again.\n"


def dismissed_paths(vault: Vault) -> set[str]:
    return {f"{_FOLDER}/{file.name}" for file in (vault.root / _FOLDER).glob("*.txt")}


def dismissed_with(vault: Vault, claim_id: str) -> set[str]:
    """The ids that a dismissal pairs with this one, whether or not it has lapsed."""
    texts = ((vault.read(path) or b"").decode(errors="replace") for path in dismissed_paths(vault))
    pairs = (text.partition(" do not conflict.")[0].partition(" and ")[::2] for text in texts)
    return {b if a == claim_id else a for a, b in pairs if claim_id in (a, b)}
