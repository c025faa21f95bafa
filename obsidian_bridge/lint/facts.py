"""What lint and the dashboards keep of each page. None of it depends on today's date or on settings."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple
from zlib import crc32

import msgspec

from obsidian_bridge.pages.claims.validity import period_text
from obsidian_bridge.pages.model import Note, Page, fold_key
from obsidian_bridge.pages.names import claim_anchor
from obsidian_bridge.results.claims import Status

LOW_CONFIDENCE = 0.5  # as in OpenClaw

# Where a claim's sources lead. `missing`: it names some, and none of them exists.
Provenance = Literal["vault", "outside", "missing", "none"]


class Finding(msgspec.Struct, array_like=True, gc=False):
    code: str
    line: int
    message: str
    claim_id: str | None = None


class ClaimFacts(msgspec.Struct, array_like=True, gc=False):
    id: str
    text: str
    status: Status
    confidence: float | None
    updated: str | None
    line: int
    provenance: Provenance
    sources: tuple[str, ...]  # the path of each that is in the vault; the others as written
    rival: str | None  # the version that a merge could not reconcile with this one
    valid_from: str | None
    valid_until: str | None
    last_review: int  # the day after which its age no longer matters

    @property
    def superseded_by(self) -> None:
        """No facts are kept of a superseded claim."""

    @property
    def dated_text(self) -> str:
        return f"{self.text} ({period_text(self)})" if self.valid_from or self.valid_until else self.text

    @property
    def believed(self) -> bool:
        return self.status != "stale"


class PageFacts(msgspec.Struct, array_like=True, gc=False):
    path: str
    id: str
    id_written: bool
    title: str
    aliases: tuple[str, ...]
    tags: tuple[str, ...]
    confidence: float | None
    anchored: bool  # its claims are shown as a list, so a link can lead to one
    claims: list[ClaimFacts]  # without the superseded ones
    questions: tuple[Note, ...]
    contradictions: tuple[Note, ...]
    directory: dict[str, Any]  # the fields for the reports on people, relationships and privacy
    findings: list[Finding]
    # What the findings rest on: the names that were looked up, and the pages whose content was read.
    names: tuple[str, ...]
    reads: tuple[str, ...]
    prose: int  # a checksum of the text that a claim could cite
    revised: str | None  # the date on which a source says that it was changed
    stale_after: tuple[str, int] | None  # the day from which it says that it is stale, and that line
    outline: int

    def block_of(self, claim_id: str | None) -> str:
        return claim_fragment(claim_id, self.anchored)


class Held(NamedTuple):
    """A claim, and the page that holds it."""

    page: PageFacts
    claim: ClaimFacts

    @property
    def key(self) -> tuple[str, str]:
        return self.page.path, self.claim.id


def claim_fragment(claim_id: str | None, anchored: bool) -> str:
    """The fragment of a link that leads to the claim; empty where only the page can be linked."""
    return f"^{claim_anchor(claim_id)}" if claim_id and anchored else ""


def is_anchored(page: Page) -> bool:
    return page.claims_block in ("agrees", "differs")


def outline_of(page: Page) -> int:
    """A checksum of all that the dashboards take from the page, which is no prose, link or line number."""
    claims = [(claim.id, claim.values(), claim.extra) for claim in page.claims]
    notes = [[note.text for note in each] for each in (page.questions, page.contradictions)]
    return crc32(
        msgspec.json.encode((page.id, page.title, page.fields, page.tags, page.claims_block, claims, notes))
    )


def mappings(value: object) -> list[dict[str, Any]]:
    """The mappings in a field that holds one or a list of them, with their keys folded."""
    items = value if isinstance(value, list) else [value]
    return [{fold_key(key): entry for key, entry in item.items()} for item in items if isinstance(item, dict)]
