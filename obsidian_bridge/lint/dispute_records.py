"""Pairs of claims that someone has found to conflict.

Each is one small tracked file, named after its content, so two devices never write different bytes
to one path. It names no text: a dispute outlasts a rewording.
"""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache

import msgspec

from obsidian_bridge.errors import WikiError
from obsidian_bridge.pages.model import Claim, Page
from obsidian_bridge.session.context import Context
from obsidian_bridge.session.lookup import Staged
from obsidian_bridge.vault.folder import STATE_FOLDER, Vault

FOLDER = f"{STATE_FOLDER}/disputed/"

Located = tuple[Page, Claim]


class Party(msgspec.Struct, frozen=True, order=True, omit_defaults=True):
    claim: str
    page: str  # its id
    shared: bool = False  # other pages have a claim with this id, so only that on `page` is meant


Record = tuple[Party, Party]


def record_file(a: Party, b: Party) -> tuple[str, bytes]:
    """Its path and its content."""
    content = msgspec.json.encode(sorted((a, b))) + b"\n"
    return f"{FOLDER}{hashlib.sha256(content).hexdigest()[:20]}.json", content


def record_paths(vault: Vault) -> set[str]:
    return {FOLDER + file.name for file in (vault.root / FOLDER).glob("*.json")}


def read_records(paths: Iterable[str], read: Callable[[str], bytes | None]) -> dict[str, Record]:
    """A file that is no record is passed over; its claims are then reported as marked contested."""
    records = {}
    for path in sorted(paths):
        with suppress(msgspec.MsgspecError, ValueError, OSError, WikiError):
            records[path] = msgspec.json.decode(read(path) or b"", type=Record)
    return records


def locator(ctx: Context, staged: Staged) -> Callable[[Party], Located | None]:
    """Finds a party's claim as it is now, also if it has moved. It may be on a hidden page."""

    @cache
    def stored(path: str) -> Page | None:
        return ctx.catalogue.page(path, text=False, everything=True)

    def holding(party: Party, paths: list[str]) -> list[Located]:
        pages = [*(stored(path) for path in paths if path not in staged), *staged.values()]
        return [(page, claim) for page in pages if page for claim in page.claims if claim.id == party.claim]

    def locate(party: Party) -> Located | None:
        at_home = holding(party, ctx.catalogue.paths_with_id(party.page))
        found = [(page, claim) for page, claim in at_home if page.id == party.page]
        if not found and not party.shared:
            found = holding(party, ctx.catalogue.paths_with_claim(party.claim))
        return found[0] if found else None

    return locate


def recorded_pairs(ctx: Context) -> Iterator[tuple[Located, Located]]:
    """Those whose claims both exist, are knowledge and may be seen, whatever their status."""
    locate = locator(ctx, {})
    for first, second in read_records(record_paths(ctx.vault), ctx.vault.read).values():
        a, b = locate(first), locate(second)
        if a and b and a != b and not any(page.aside or ctx.policy.hides(page.path) for page, _ in (a, b)):
            yield a, b
