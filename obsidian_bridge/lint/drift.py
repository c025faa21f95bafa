"""Claims that are older than the last change to their source."""

from __future__ import annotations

from collections.abc import Iterator

from obsidian_bridge.git.lineage import page_versions
from obsidian_bridge.lint.cache import CacheFile
from obsidian_bridge.lint.facts import PageFacts
from obsidian_bridge.lint.issues import issue
from obsidian_bridge.lint.prose import prose_checksum
from obsidian_bridge.lint.store import VaultFacts
from obsidian_bridge.results.lint import Issue
from obsidian_bridge.session.context import Context
from obsidian_bridge.text.excerpts import excerpt

_BLOBS_AT_ONCE = 200

# By path: a checksum of the prose, and the day on which it became that; empty if it never was another.
_Changes = dict[str, tuple[int, str]]


def drift_issues(ctx: Context, facts: VaultFacts) -> Iterator[Issue]:
    cited = {source for page in facts.pages.values() for claim in page.claims for source in claim.sources}
    sources = [facts.pages[path] for path in cited & facts.pages.keys()]
    in_git: dict[str, str] = {}
    with ctx.optional("Sources were not checked for changes"):
        in_git = _changed_on(ctx, sources)
    changed = {s.path: day for s in sources if (day := max(in_git.get(s.path, ""), s.revised or ""))}
    for page in facts.pages.values() if changed else ():
        misquoted = {found.claim_id for found in page.findings if found.code == "quote-not-in-source"}
        for claim in page.claims:
            if not claim.updated or not claim.believed or claim.id in misquoted:
                continue
            for source in claim.sources:
                if source != page.path and changed.get(source, "") > claim.updated:
                    when = f"changed on {changed[source]}, after the claim's date of {claim.updated}"
                    message = f'{source} {when}: "{excerpt(claim.text)}"'
                    yield issue("source-changed", page.path, claim.line, message, claim.id)
                    break


def _changed_on(ctx: Context, sources: list[PageFacts]) -> dict[str, str]:
    file = CacheFile(ctx, "drift", _Changes)
    known = file.load() or {}
    unknown = [page for page in sources if page.path not in known or known[page.path][0] != page.prose]
    found = _ask_git(ctx, unknown) if unknown and ctx.repo.exists else {}
    if committed := {path: (prose, day) for path, (prose, day) in found.items() if day is not None}:
        file.save(known | committed)
    today = ctx.today().isoformat()
    return {path: today if day is None else day for path, (_, day) in (known | found).items()}


def _ask_git(ctx: Context, sources: list[PageFacts]) -> dict[str, tuple[int, str | None]]:
    """Walks back through each source's versions until the prose differs. None: the edit is uncommitted."""
    versions = page_versions(ctx.repo, [page.path for page in sources])
    found: dict[str, tuple[int, str | None]] = {page.path: (page.prose, "") for page in sources}
    depth = 0
    while sources := [page for page in sources if depth < len(versions[page.path])]:
        unchanged = []
        for start in range(0, len(sources), _BLOBS_AT_ONCE):
            batch = sources[start : start + _BLOBS_AT_ONCE]
            olds = [versions[page.path][depth] for page in batch]
            blobs = ctx.repo.filters.read([(old.blob, old.path) for old in olds])
            for page, blob in zip(batch, blobs, strict=True):
                if blob is None or prose_checksum(blob.decode(errors="replace")) == page.prose:
                    unchanged.append(page)
                else:
                    found[page.path] = (page.prose, versions[page.path][depth - 1].date if depth else None)
        sources, depth = unchanged, depth + 1
    return found
