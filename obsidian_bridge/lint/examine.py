"""Reads one page into its facts, with the findings that hold until it or what it refers to changes."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from obsidian_bridge.errors import UsageError
from obsidian_bridge.lint.facts import (
    LOW_CONFIDENCE,
    ClaimFacts,
    Finding,
    PageFacts,
    Provenance,
    is_anchored,
    mappings,
    outline_of,
)
from obsidian_bridge.lint.links import link_findings, offered_mend
from obsidian_bridge.lint.prose import holds_quote, prose_checksum
from obsidian_bridge.lint.vault_view import VaultView
from obsidian_bridge.pages.claims.validity import last_day_of_review
from obsidian_bridge.pages.merge.conflict_labels import RIVAL_KEY
from obsidian_bridge.pages.model import FOLDERS, Claim, Page, fold_key
from obsidian_bridge.pages.names import kind_of
from obsidian_bridge.pages.resolve import is_url, source_target
from obsidian_bridge.text.dates import read_date
from obsidian_bridge.text.excerpts import excerpt, some_of

_DIRECTORY_KEYS = {
    fold_key(key): key
    for key in ("personCard", "relationships", "privacyTier", "bestUsedFor", "notEnoughFor")
}
_OTHER_PERIOD = r"(?:in)?valid[ _-]?(?:to|till?|untill|thru|through|since|at|start|end)"
_OTHER_PERIOD_KEY = re.compile(rf"{_OTHER_PERIOD}|expir\w+|until", re.IGNORECASE)
_OTHER_PERIOD_FIELD = re.compile(rf"\[({_OTHER_PERIOD})::", re.IGNORECASE)
_PERSON_TYPES = ("person", "maintainer")


def examine(page: Page, around: VaultView) -> PageFacts:
    """`page` must come with its text."""
    around.begin_page()
    findings = [Finding(problem.code, problem.line, problem.message) for problem in page.problems]
    findings += link_findings(page, around)
    findings += _page_findings(page, around)
    claims = [_claim_facts(page, c, around, findings) for c in page.claims if not c.superseded_by]
    return PageFacts(
        path=page.path,
        id=page.id,
        id_written=bool(page.value("id")),
        title=page.title,
        aliases=page.aliases,
        tags=page.tags if claims else (),
        confidence=page.confidence,
        anchored=is_anchored(page),
        claims=claims,
        questions=page.questions,
        contradictions=page.contradictions,
        directory=_directory(page),
        findings=findings,
        names=tuple(around.names),
        reads=tuple(around.reads),
        prose=prose_checksum(page.text),
        revised=_revised(page),
        stale_after=_stale_after(page),
        outline=outline_of(page),
    )


def key_line(page: Page, key: str) -> int:
    """The line of a frontmatter key, in whatever letter case it is written."""
    for number, line in enumerate(page.text.split("\n", page.body_line)[: page.body_line - 1], 1):
        if line[:1] != " " and fold_key(line.partition(":")[0].strip("\"'")) == fold_key(key):
            return number
    return 1


def _page_findings(page: Page, around: VaultView) -> Iterator[Finding]:
    stated = str(page.value("pageType")).lower()
    if page.kind != "note" and stated in FOLDERS and stated != page.kind:
        message = f"`pageType` is {stated}, but the folder makes this page's kind {page.kind}."
        yield Finding("page-type-mismatch", key_line(page, "pageType"), message)
    if page.confidence is not None and page.confidence < LOW_CONFIDENCE:
        message = f"The page's confidence is {page.confidence:.0%}."
        yield Finding("low-confidence", key_line(page, "confidence"), message)
    for note in page.questions:
        yield Finding("open-question", note.line, excerpt(note.text, 300))
    for note in page.contradictions:
        yield Finding("contradiction-present", note.line, excerpt(note.text, 300))
    yield from _unread_periods(page)
    for source in page.source_ids:
        if not is_url(source) and around.resolve_source(source, page.path) is None:
            yield Finding("source-not-found", key_line(page, "sourceIds"), _not_found(source, page, around))
    if (
        page.kind in ("entity", "concept", "synthesis")
        and page.writable
        and not _cites_anything(page, around)
    ):
        message = "The page names no source. Add `sourceIds`, a link to a source, or claims."
        yield Finding("missing-source-ids", 1, message)


def _unread_periods(page: Page) -> Iterator[Finding]:
    """Under another name, such as `validTo`, a date is ignored, and the claim seems to hold for ever."""
    message = "`{}` is not read. A claim's period is `validFrom` and `validUntil`."
    for claim in page.claims:
        for key in filter(_OTHER_PERIOD_KEY.fullmatch, claim.extra):
            yield Finding("invalid-date", claim.line, message.format(key), claim.id)
    for found in _OTHER_PERIOD_FIELD.finditer(page.text if page.claims else ""):
        yield Finding("invalid-date", page.text.count("\n", 0, found.start()) + 1, message.format(found[1]))


def _cites_anything(page: Page, around: VaultView) -> bool:
    """A page with claims is judged claim by claim."""
    if page.claims or page.source_ids or any(map(page.value, ("source", "sources", "sourcePath"))):
        return True
    return any(kind_of(around.resolve(link.target, page.path) or "") == "source" for link in page.links)


def _claim_facts(page: Page, claim: Claim, around: VaultView, findings: list[Finding]) -> ClaimFacts:
    inside = {s: around.resolve_source(s, page.path) for s in claim.sources if not is_url(s)}
    provenance: Provenance
    if any(inside.values()):
        provenance = "vault"
    elif len(inside) < len(claim.sources) or (not inside and claim.extra.get("evidence")):
        provenance = "outside"
    else:
        provenance = "missing" if inside else "none"
    if claim.status != "stale":
        found = _claim_faults(page, claim, inside, provenance, around)
        findings += (Finding(code, claim.line, message, claim.id) for code, message in found)
    rival = claim.extra.get(RIVAL_KEY)
    return ClaimFacts(
        id=claim.id,
        text=claim.text,
        status=claim.status,
        confidence=claim.confidence,
        updated=claim.updated,
        line=claim.line,
        provenance=provenance,
        sources=tuple(dict.fromkeys(inside.get(source) or source for source in claim.sources)),
        rival=str(rival) if rival else None,
        valid_from=claim.valid_from,
        valid_until=claim.valid_until,
        last_review=last_day_of_review(claim),
    )


def _claim_faults(
    page: Page, claim: Claim, inside: dict[str, str | None], provenance: Provenance, around: VaultView
) -> Iterator[tuple[str, str]]:
    if provenance == "none":
        yield "claim-missing-evidence", f'No source for "{excerpt(claim.text)}"'
    for source, path in inside.items():
        if path is None:
            yield "source-not-found", _not_found(source, page, around)
    if claim.confidence is not None and claim.confidence < LOW_CONFIDENCE:
        yield "claim-low-confidence", f'Confidence {claim.confidence:.0%} in "{excerpt(claim.text)}"'
    paths = list(filter(None, inside.values()))
    # The quote may come from any one of the sources, so all of them must be there to be read.
    if claim.quote and paths and len(paths) == len(claim.sources):
        texts = [around.words(path) for path in paths]
        if not any(words is None or holds_quote(words, claim.quote) for words in texts):
            yield "quote-not-in-source", f'The quote "{excerpt(claim.quote)}" is not in {some_of(paths)}.'


def _not_found(source: str, page: Page, around: VaultView) -> str:
    mend = offered_mend(source_target(source), page.path, around) or " Ingest it, or cite a URL."
    return f"The source {excerpt(source, 200)} is not in the vault.{mend}"


def _revised(page: Page) -> str | None:
    """The day on which a page was brought into the vault does not count as a change."""
    if page.kind != "source" or not (page.value("updated") or page.value("updatedAt")):
        return None
    for key in ("ingestedAt", "importedAt", "createdAt", "created"):
        with suppress(UsageError):
            if (arrived := page.value(key)) and read_date(arrived) == page.updated:
                return None
    return page.updated


def _stale_after(page: Page) -> tuple[str, int] | None:
    with suppress(UsageError):
        if day := page.value("stale_after"):
            return read_date(day), key_line(page, "stale_after")
    return None


def _directory(page: Page) -> dict[str, Any]:
    fields = {
        _DIRECTORY_KEYS[fold_key(key)]: value
        for key, value in page.fields.items()
        if value and fold_key(key) in _DIRECTORY_KEYS
    }
    if any(str(page.value(key)).lower() in _PERSON_TYPES for key in ("entityType", "pageType")):
        fields.setdefault("personCard", {})
    evidence = (item for claim in page.claims for item in mappings(claim.extra.get("evidence")))
    if tiers := [item["privacytier"] for item in evidence if item.get("privacytier")]:
        fields["evidenceTiers"] = tiers
    return fields
