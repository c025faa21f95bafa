"""Pages as they were believed at a commit."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from obsidian_bridge.errors import WikiError
from obsidian_bridge.git.repo import Repo
from obsidian_bridge.history.file_changes import File
from obsidian_bridge.history.log import Log
from obsidian_bridge.pages.claims.reconcile import needs_reconcile, reconcile
from obsidian_bridge.pages.drive_copies import as_copy, is_copy, is_copy_of, possible_originals
from obsidian_bridge.pages.model import Page, Style
from obsidian_bridge.pages.names import claim_anchor
from obsidian_bridge.pages.parse import parse_page

_MOST_KEPT_BYTES = 30_000_000


class Versions:
    def __init__(self, repo: Repo, log: Log, style: Style, root: Path) -> None:
        self._root = root
        self._repo = repo
        self._log = log
        self._style = style
        self._data: dict[str, bytes] = {}
        self._kept_bytes = 0
        self._pages: dict[File, Page] = {}
        self._bases: dict[File, Page | None] = {}

    def fetch(self, files: Iterable[File]) -> None:
        """Read in one call to Git what is about to be asked for."""
        if self._kept_bytes > _MOST_KEPT_BYTES:
            self._data, self._pages, self._kept_bytes = {}, {}, 0
        self._read({file.blob: file.path for file in files if file.blob not in self._data})

    def data(self, file: File) -> bytes:
        if file.blob not in self._data:
            self._read({file.blob: file.path})
        return self._data[file.blob]

    def written(self, file: File) -> Page:
        if file not in self._pages:
            self._pages[file] = parse_page(file.path, self.data(file))
        return self._pages[file]

    def believed(self, commit: str, file: File) -> Page:
        """The page as written, with the claims that a reader was given then.

        Another Git client may have committed an edit to the claims block alone. And claims in
        frontmatter that cannot be read have not been retracted.
        """
        page = self.written(file)
        if is_copy(page) or self._has_original(commit, page):
            return as_copy(page)
        if not page.writable:
            for older, version in self._earlier(commit, file):
                if version.path == file.path and self.written(version).writable:
                    return replace(page, claims=self.believed(older, version).claims)
            return page
        settled = self.reconciled(commit, file, page)
        if settled is page:
            return page
        # An id that only reconciling gave to a claim changes with its words, so it must not tell two apart.
        claims = (
            replace(c, id_written=claim_anchor(c.id) in page.text or c.id in page.text)
            for c in settled.claims
        )
        return replace(page, claims=tuple(claims))

    def reconciled(self, commit: str, file: File, page: Page) -> Page:
        """`page`, which is `file`, with the edits to its claims block carried into its frontmatter."""
        if page.claims_block != "differs" or not needs_reconcile(page, self._style):
            return page
        try:
            return parse_page(
                page.path, reconcile(page, self._base(commit, file), None, self._style).encode()
            )
        except WikiError:  # the frontmatter cannot be edited safely, so sync left it as it was too
            return page

    def _has_original(self, commit: str, page: Page) -> bool:
        """Many names could be a copy's, so Git is asked only about originals that are still on disk."""
        if not (page.claims or page.value("id")):
            return False
        paths = [path for path in possible_originals(page.path) if os.path.lexists(self._root / path)]
        originals = zip(paths, self._repo.read_files(commit, paths), strict=True) if paths else ()
        return any(data and is_copy_of(page, parse_page(path, data)) for path, data in originals)

    def _base(self, commit: str, file: File) -> Page | None:
        """The last version in which block and frontmatter agreed."""
        passed, base = [file], None
        for _, version in self._earlier(commit, file):
            if version in self._bases:
                base = self._bases[version]
                break
            if self.written(version).claims_block == "agrees":
                base = self.written(version)
                break
            passed.append(version)
        self._bases |= dict.fromkeys(passed, base)
        return base

    def _earlier(self, commit: str, file: File) -> Iterator[tuple[str, File]]:
        file_changes = self._log.timeline(commit, file.path, file.blob, self.written(file).id)
        return ((each.commit, each.after) for each in file_changes if each.after)

    def _read(self, paths_by_blob: dict[str, str]) -> None:
        blobs = list(paths_by_blob.items())
        for (blob, _), data in zip(blobs, self._repo.filters.read(blobs), strict=True):
            if data is None:
                hint = "Run `git fsck`, and fetch what is missing from another clone."
                raise WikiError("git-failed", f"Git has lost the file version {blob[:7]}.", hint)
            self._data[blob] = data
            self._kept_bytes += len(data)
