"""The second version of a page that a cloud drive keeps after a conflict. Its claims must not count twice."""

from __future__ import annotations

import re
from dataclasses import replace

from obsidian_bridge.pages.model import Page, Problem
from obsidian_bridge.pages.names import derived_page_id, stem_of

CODE = "conflict-copy"

_LABEL = re.compile(
    r"""(?ix) \.sync-conflict-\d{8}-\d{6}  # Syncthing
    # Dropbox, Nextcloud, Obsidian Sync and Seafile, with the date that a title would lack
    | [(（] [^()（）]{0,80}? (?: conflicted\ copy | SFConflict | 冲突副本 | 衝突的?複本 | 競合コピー
        | Konflikt\ stehende\ Kopie | copie\ en\ conflit | copia\ en\ conflicto ) [^()（）]{0,80}? \d{4}
    | \(conflicted\ copy\) | \(case\ conflict(?:\ \d+)?\)
    | _conflict-\d{8}-\d{6} | -\d{4}_(?:Case)?Conflict$  # ownCloud; Synology
    | \.conflict\d*$  # Resilio
    | (?-i: -(?:DESKTOP|LAPTOP)-[A-Z0-9]{7,8} (?:-\d+)? $ )  # OneDrive, with a default host name"""
)
# iCloud's `Kiln 2`, Google Drive's `Kiln (1)`, and OneDrive's `Kiln-Studio PC`. People name notes so too.
_SUFFIX = re.compile(r" (?:[2-9]|\d\d)$| ?\(\d{1,2}\)$|-(?=[A-Z])")


def is_labelled_copy(path: str) -> bool:
    return _LABEL.search(stem_of(path)) is not None


def possible_originals(path: str) -> list[str]:
    """Where the name alone does not tell, the pages of which this may be a copy."""
    start = path.rfind("/") + 2
    return [path[: suffix.start()] + path[-3:] for suffix in _SUFFIX.finditer(path[:-3], start)]


def is_copy_of(page: Page, original: Page) -> bool:
    """Two pages that a person wrote apart share no id."""
    own = {claim.id for claim in page.claims if claim.id_written}
    shares_claim = any(claim.id in own for claim in original.claims if claim.id_written)
    if page.value("id") and original.value("id"):
        return page.id == original.id
    return shares_claim


def as_copy(page: Page) -> Page:
    """Searchable as text, but with no claims, and no name that the original answers to."""
    message = "This is a sync program's conflict copy. Carry what you need into the original, and delete it."
    return replace(
        page,
        id=derived_page_id(page.path),
        title=stem_of(page.path),
        fields={},
        aliases=(),
        claims=(),
        questions=(),
        contradictions=(),
        machine_lines=(),
        claims_block="none",
        problems=(Problem(CODE, 1, message, blocks_writes=True),),
    )


def is_copy(page: Page) -> bool:
    return any(problem.code == CODE for problem in page.problems)
