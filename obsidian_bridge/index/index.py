"""Keeps the catalogue level with a folder, at a cost that follows what changed."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path

from obsidian_bridge.index import haste
from obsidian_bridge.index.catalogue import Catalogue
from obsidian_bridge.index.parsing import File, parse_in_batches
from obsidian_bridge.pages.drive_copies import possible_originals
from obsidian_bridge.pages.model import Page, Problem, is_canvas
from obsidian_bridge.pages.names import derived_page_id, kind_of, revision_of, stem_of
from obsidian_bridge.pages.plugin_files import data_start
from obsidian_bridge.results.progress import Progress, silent, track
from obsidian_bridge.text import limits
from obsidian_bridge.vault.spelling import Spellings
from obsidian_bridge.vault.walk import UNSETTLED, file_status, is_page, settled_signature, walk

_MOST_GATHERED_CHARS = 20_000_000
_OPENING_BYTES = 1_000_000  # what is looked at of a page that is past the limit


class Index:
    """The catalogue of one folder: the vault, or an agent's memory."""

    def __init__(
        self,
        root: Path,
        cache_dir: Callable[[], Path],
        *,
        list_files: Callable[[Path], dict[str, int]] = walk,
        complete: Callable[[list[Page]], list[Page]] = list,
        hides: Callable[[str], bool] = lambda path: False,
        hides_any: Callable[[], bool] = lambda: True,
        progress: Progress = silent,
    ) -> None:
        """`complete` adds to newly parsed pages what only Git knows. `hides_any` is a shortcut."""
        self.root = root
        self.hurried = False
        self._cache_dir = cache_dir
        self._list_files = list_files
        self._complete = complete
        self._progress = progress
        self.catalogue = Catalogue(lambda: cache_dir() / "catalogue.sqlite", hides, hides_any)
        self._level_epoch: str | None = None

    @property
    def cache_dir(self) -> Path:
        """Where the stores that follow this catalogue keep their files."""
        return self._cache_dir()

    def refresh(self, changed: Collection[str] | None = None) -> None:
        """Catch up with the disk. `changed`, when known, spares the walk."""
        self.catalogue.healing(lambda: self._refresh(changed))

    @contextmanager
    def hurrying(self) -> Iterator[None]:
        """Meanwhile this store and its followers raise `index-behind` or `busy` rather than take long."""
        self.hurried = True
        try:
            yield
        finally:
            self.hurried = False

    def discard(self) -> None:
        """Throw the catalogue away. The next refresh builds a new one, which its followers notice."""
        self.catalogue.discard()

    def close(self) -> None:
        self.catalogue.close()

    def _refresh(self, changed: Collection[str] | None) -> None:
        self.catalogue.close_if_replaced()
        epoch, level_epoch = self.catalogue.stamp.epoch, self._level_epoch
        self._level_epoch = None  # should this fail, the next refresh walks
        # Windows reports a folder that was moved away as one deleted file.
        if changed is None or epoch != level_epoch or any(map(self.catalogue.has_folder, changed)):
            on_disk, known = self._list_files(self.root), self.catalogue.signatures()
            changed = [] if on_disk == known else {path for path, _ in on_disk.items() ^ known.items()}
        if changed:
            self._update(sorted(changed))
        self._level_epoch = epoch

    def _update(self, paths: list[str]) -> None:
        catalogue = self.catalogue
        # Files are read under the write lock, so a slower process cannot store an older reading.
        with catalogue.impatient() if self.hurried else nullcontext(), catalogue.transaction():
            generation = catalogue.stamp.generation + 1
            if self.hurried and generation == 1:
                raise haste.behind()
            paths = sorted(set(self._respelled(paths, generation)))
            if generation > 1:
                paths = sorted({*paths, *self._forget_copies(paths, generation)})
            with catalogue.loading() if generation == 1 else nullcontext():
                for pages in _gathered(parse_in_batches(self._changed_pages(paths, generation))):
                    self._store(pages, generation)

    def _respelled(self, paths: list[str], generation: int) -> Iterator[str]:
        """A name that was changed only in case still opens the file."""
        spellings = Spellings(self.root)
        for path in paths:
            if (spelled := spellings.of(path)) != path and self.catalogue.remove_file(path, generation):
                self.catalogue.remember("generation", generation)
            yield spelled

    def _forget_copies(self, paths: list[str], generation: int) -> Iterator[str]:
        """Whether `Kiln 2.md` is a conflict copy depends on `Kiln.md`, so it is read again with it."""
        for path in filter(is_page, paths):
            for other in self.catalogue.paths_extending(path[:-3]):
                if path in possible_originals(other):
                    self.catalogue.remove_file(other, generation)
                    yield other

    def _changed_pages(self, paths: list[str], generation: int) -> Iterator[File]:
        """The pages that need parsing. Every other change is stored on the way."""
        catalogue = self.catalogue
        count = size = 0
        for path in track(paths, "Reading pages", self._progress):
            status = file_status(self.root, path)
            if status is None:
                if catalogue.remove_file(path, generation):
                    catalogue.remember("generation", generation)
                continue
            catalogue.put_file(path, settled_signature(status))
            if not is_page(path) and not is_canvas(path):
                catalogue.remember("generation", generation)  # an attachment decides whether a link resolves
            elif isinstance(read := self._read(path, status), Page):
                self._store([read], generation)
            elif revision_of(read) != catalogue.revision(path):
                count, size = count + 1, size + len(read)
                if self.hurried and (count > haste.MOST_PAGES or size > haste.MOST_BYTES):
                    raise haste.behind()
                yield path, read

    def _store(self, pages: list[Page], generation: int) -> None:
        for page in self._complete(pages):
            self.catalogue.put_page(page, generation)
        self.catalogue.remember("generation", generation)

    def _read(self, path: str, status: os.stat_result) -> bytes | Page:
        """Its bytes, or a page that says why they were not read."""
        try:
            with open(f"{self.root}/{path}", "rb", buffering=0) as file:  # noqa: PTH123 - half a Path's cost
                if status.st_size <= limits.PAGE_BYTES:
                    return file.read()
                return _too_large(path, status.st_size, file.read(_OPENING_BYTES))
        except OSError as error:
            self.catalogue.put_file(path, UNSETTLED)
            return _skipped(path, "unreadable-page", f"The page cannot be read: {error.strerror}.")


def _gathered(batches: Iterator[list[Page]]) -> Iterator[list[Page]]:
    """Completing a batch may take a pass over all of Git's log, so such batches are joined."""
    waiting: list[Page] = []
    size = 0
    for batch in batches:
        waiting += batch
        size += sum(len(page.text) for page in batch)
        if size > _MOST_GATHERED_CHARS or not any(page.needs_history for page in waiting):
            yield waiting
            waiting, size = [], 0
    if waiting:
        yield waiting


def _too_large(path: str, size: int, opening: bytes) -> Page:
    """A plugin's file, such as a drawing, is large for its data. The words before that are still read."""
    from obsidian_bridge.pages.parse import parse_page

    message = f"The page has {size / 1e6:.1f} MB; the limit is {limits.PAGE_BYTES / 1e6:.0f} MB."
    page = parse_page(path, opening.decode(errors="ignore").encode())
    if data_start(page.text, page.plugin) == len(page.text):
        return _skipped(path, "page-too-large", message)
    problem = Problem("page-too-large", 1, f"{message} Its text is searched.", blocks_writes=True)
    return replace(page, problems=(problem,))


def _skipped(path: str, code: str, message: str) -> Page:
    title = stem_of(path)
    problem = Problem(code, 1, message, blocks_writes=True)
    return Page(path, derived_page_id(path), kind_of(path), title, revision="", problems=(problem,))
