"""The judge's last findings. Most edits change no claim, and then the judge need not even be loaded."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal
from zlib import crc32

import msgspec

from obsidian_bridge.lint.cache import CacheFile
from obsidian_bridge.session.context import Context

if TYPE_CHECKING:
    from obsidian_bridge.conflicts.survey import Entry
    from obsidian_bridge.lint.store import VaultFacts

Effort = Literal[
    "recall",  # compare nothing
    "rules",  # compare what changed; of an NLI or chat judge, only earlier verdicts count
    "ask",  # also consult that judge
]


class Side(msgspec.Struct, array_like=True, gc=False):
    path: str
    id: str
    text: int  # its checksum


class Verdict(msgspec.Struct, array_like=True, gc=False):
    kind: str
    a: Side
    b: Side
    score: float
    reason: str


class _Saved(msgspec.Struct):
    beliefs: int  # a checksum of the claims and settings that these were found with
    verdicts: list[Verdict]


def text_checksum(text: str) -> int:
    return crc32(text.encode(errors="replace"))


def current_verdicts(ctx: Context, facts: VaultFacts, effort: Effort) -> tuple[list[Verdict], bool]:
    """Also whether they are behind the claims, as only recalled ones can be."""
    file = _file(ctx)
    beliefs = sum(page.beliefs for page in facts.pages.values()) + crc32(ascii(ctx.settings.lint).encode())
    known = file.load()
    ask = effort == "ask" and ctx.settings.lint.judge != "rules"
    if known and known.beliefs == beliefs and not ask:
        return known.verdicts, False
    if effort == "recall":
        return known.verdicts if known else [], True
    verdicts = []
    if any(page.claims for page in facts.pages.values()):
        from obsidian_bridge.conflicts.detect import conflicts_in_vault

        found = conflicts_in_vault(ctx, ask=ask)
        verdicts = [Verdict(c.kind, _side(c.a), _side(c.b), c.score, c.reason) for c in found]
    if (saved := _Saved(beliefs, verdicts)) != known:
        file.save(saved)
    return verdicts, False


def saved_verdicts(ctx: Context) -> list[Verdict]:
    """As last found. A claim may have changed or gone since."""
    known = _file(ctx).load()
    return known.verdicts if known else []


def verdicts_version(ctx: Context) -> bytes:
    return _file(ctx).version()


def _file(ctx: Context) -> CacheFile[_Saved]:
    return CacheFile(ctx, "disputes", _Saved)


def _side(claim: Entry) -> Side:
    return Side(claim.path, claim.id, text_checksum(claim.text))
