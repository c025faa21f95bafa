"""How often this device's searches and recalls gave each claim. It orders the review queue."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress

from obsidian_bridge.errors import WikiError
from obsidian_bridge.results.claims import ClaimInfo
from obsidian_bridge.session.context import Context

# When the current file is full it replaces the older one, so old uses stop counting.
_FILE_BYTES = 500_000
_OLDER, _CURRENT = "claim-uses.old.log", "claim-uses.log"
_BEST = 3  # of one reply; what comes after them is seldom read


def record_uses(ctx: Context, claims: Iterable[ClaimInfo]) -> None:
    """Takes no lock and never fails: an answer matters more than its count."""
    if lines := "".join([f"{use_key(claim)}\n" for claim in claims][:_BEST]):
        with suppress(OSError, WikiError):
            file = ctx.vault.local_dir / _CURRENT
            if file.is_symlink():
                return
            with file.open("a", encoding="utf-8") as stream:
                stream.write(lines)
                full = stream.tell() > _FILE_BYTES
            if full:
                file.replace(file.with_name(_OLDER))


def count_uses(ctx: Context) -> Counter[str]:
    """By `use_key`."""
    uses: Counter[str] = Counter()
    for name in (_OLDER, _CURRENT):
        with suppress(OSError, WikiError):
            uses.update(
                (ctx.vault.local_dir / name).read_text(encoding="utf-8", errors="replace").split("\n")
            )
    return uses


def use_key(claim: ClaimInfo) -> str:
    return " ".join(f"{claim.page_id}#{claim.id}".split())
