"""The Tantivy index of a catalogue: one document a section."""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable, Collection
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec
import tantivy

from obsidian_bridge.cache.recent import Recent
from obsidian_bridge.errors import WikiError
from obsidian_bridge.index import haste
from obsidian_bridge.index.catalogue import Changes, Stamp
from obsidian_bridge.index.index import Index
from obsidian_bridge.index.records import SectionRecord, labels_of, records_of
from obsidian_bridge.index.sections import FORMAT
from obsidian_bridge.pages.model import Page
from obsidian_bridge.results.progress import Progress, silent, track

if TYPE_CHECKING:
    from obsidian_bridge.index.workers import Job

T = TypeVar("T")

_VERSION = f"{FORMAT} {tantivy.__version__}"  # type: ignore[attr-defined]
_SEGMENT_LIST = "meta.json"
_PAGES_FOR_A_WORKER = 400  # fewer are indexed before one has started
# Reading a record maps in 64 KB around it, which stay part of the process until the index is opened anew.
_RECORDS_AN_OPENING = 1000
_decode_record = msgspec.msgpack.Decoder(SectionRecord).decode


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_integer_field("key", indexed=True, fast=True)
    builder.add_text_field("path", tokenizer_name="raw", index_option="basic")
    builder.add_text_field("label", tokenizer_name="raw", index_option="basic")
    builder.add_text_field("name", tokenizer_name="whitespace")
    builder.add_text_field("text", tokenizer_name="whitespace")
    builder.add_integer_field("day", fast=True)
    builder.add_float_field("confidence", fast=True)
    builder.add_bytes_field("record", stored=True)
    return builder.build()


SCHEMA = _schema()


class _State(msgspec.Struct):
    """Written after Tantivy's commit. A process killed between the two leaves other sizes on disk."""

    version: str
    stamp: Stamp
    sizes: dict[str, int]
    # Files of old segments, which Windows keeps while any process has them mapped. They may go at any time.
    leftovers: frozenset[str] = frozenset()


class KeywordIndex:
    def __init__(
        self, index: Index, progress: Progress, meanwhile: Callable[[], None] = lambda: None
    ) -> None:
        """`meanwhile` is work for this process while a worker catches up with many pages."""
        self._index = index
        self._progress = progress
        self._meanwhile = meanwhile
        self._opened: tuple[_State, tantivy.Searcher] | None = None
        self._recent: Recent[Any, SectionRecord] = Recent()
        self._records_read = 0
        self._job: Job[tuple[str, str], None] | None = None

    def start_update(self) -> bool:
        """Whether so many pages have changed that a worker now takes them. The next read waits for it."""
        if self._index.hurried or self._job:
            return False
        state = _sound_state(self._index.cache_dir / "keywords")
        if (
            len(self._index.catalogue.changes_since(state.stamp if state else None).changed)
            < _PAGES_FOR_A_WORKER
        ):
            return False
        from obsidian_bridge.index.workers import Job

        self._job = Job(_update_in_worker, (str(self._index.root), str(self._index.cache_dir)))
        return True

    def update(self) -> None:
        self.read(lambda searcher: None)

    def read(self, use: Callable[[tantivy.Searcher], T]) -> T:
        """Catch up with the catalogue and call `use`. An index that fails is built anew, once."""
        for rebuild in (False, True):
            try:
                return use(self._searcher(rebuild))
            except BaseException as error:
                # Tantivy raises ValueError, or a Rust panic that is no Exception and cannot be imported.
                if not isinstance(error, ValueError) and type(error).__name__ != "PanicException":
                    raise
                self._opened, cause = None, str(error)
        raise WikiError(
            "index-failed",
            f"The search index cannot be built: {cause}",
            f"Check that {self._index.cache_dir} can be written and that its disk has room.",
        )

    def records_at(
        self, searcher: tantivy.Searcher, addresses: list[tantivy.DocAddress]
    ) -> Collection[SectionRecord]:
        """For the searcher that `read` has given."""
        places = dict(zip(searcher.fast_field_values("key", addresses), addresses, strict=True))

        def read(keys: list[Any]) -> list[tuple[Any, SectionRecord, int]]:
            self._records_read += len(keys)
            stored = ((key, searcher.doc(places[key])["record"][0]) for key in keys)
            return [(key, _decode_record(data), len(data)) for key, data in stored]

        return self._recent.get(self._opened and self._opened[0], places, read).values()

    def close(self) -> None:
        self._opened = None

    def _searcher(self, rebuild: bool) -> tantivy.Searcher:
        folder = self._index.cache_dir / "keywords"
        state = None if rebuild else _sound_state(folder)
        if state is None or state.stamp != self._index.catalogue.stamp:
            if not rebuild and self.start_update():
                self._meanwhile()
            self._wait_for_worker()
            return self._catch_up(folder, rebuild)
        self._job = None
        if self._opened is None or self._opened[0] != state or self._records_read > _RECORDS_AN_OPENING:
            self._records_read = 0
            try:
                self._opened = state, _open(folder).searcher()
            except ValueError:  # another process may be merging its files
                return self._catch_up(folder, rebuild)
        return self._opened[1]

    def _wait_for_worker(self) -> None:
        """It works under the lock like any other process, so what it leaves undone is done as usual."""
        job, self._job = self._job, None
        if job and not job.future.cancel() and not self._index.hurried:
            while not job.future.done():
                self._progress("Indexing words", 0, 0)
                with suppress(TimeoutError):
                    job.future.exception(timeout=0.2)
            self._progress("Indexing words", 1, 1)

    def _catch_up(self, folder: Path, rebuild: bool) -> tantivy.Searcher:
        from obsidian_bridge.vault.atomic import write_atomic
        from obsidian_bridge.vault.lock import locked

        self._opened = None
        hurried = self._index.hurried
        with locked(folder.with_suffix(".lock"), timeout=haste.LOCK_SECONDS if hurried else 900):
            state = None if rebuild else _sound_state(folder)
            changes = self._index.catalogue.changes_since(state.stamp if state else None)
            if hurried and (changes.from_scratch or len(changes.changed) > haste.MOST_PAGES):
                raise haste.behind()
            if changes.from_scratch:
                folder.with_suffix(".json").unlink(missing_ok=True)
                _empty(folder)
            index = _open(folder)
            if changes.changed or changes.removed:
                self._write(index, changes)
            leftovers = _remove_leftovers(folder)
            state = _State(_VERSION, changes.stamp, _sizes(folder, leftovers), leftovers)
            write_atomic(folder.with_suffix(".json"), msgspec.json.encode(state), durable=False)
            self._opened = state, index.searcher()
        return self._opened[1]

    def _write(self, index: tantivy.Index, changes: Changes) -> None:
        writer = index.writer(heap_size=64_000_000, num_threads=1)
        try:
            if not changes.from_scratch:
                for path in (*changes.changed, *changes.removed):
                    writer.delete_documents_by_term("path", path)
            paths = track(changes.changed, "Indexing words", self._progress)
            for page in self._index.catalogue.pages(paths, text=True, everything=True):
                if page.is_knowledge:
                    _add(writer, page)
            writer.commit()
        finally:
            writer.wait_merging_threads()  # also gives up Tantivy's own lock
        index.reload()


def _update_in_worker(folders: tuple[str, str]) -> None:
    root, cache = map(Path, folders)
    with closing(Index(root, lambda: cache)) as index:
        KeywordIndex(index, silent)._catch_up(cache / "keywords", rebuild=False)


def _add(writer: tantivy.IndexWriter, page: Page) -> None:
    labels = labels_of(page)
    for record in records_of(page):
        document = tantivy.Document()
        document.add_integer("key", record.key)
        document.add_text("path", page.path)
        document.add_text("text", record.terms)
        document.add_bytes("record", msgspec.msgpack.encode(record))
        for name in record.names:
            document.add_text("name", name)
            document.add_text("text", name)
        standing = {f"status:{passage.status}" for passage in record.passages}
        for label in (*labels, *standing, *{f"role:{passage.role}" for passage in record.passages}):
            document.add_text("label", label)
        for day in {record.title_day, *(passage.day for passage in record.passages)} - {0}:
            document.add_integer("day", day)
        if confidences := [p.confidence for p in record.passages if p.confidence is not None]:
            document.add_float("confidence", max(confidences))
        writer.add_document(document)


def _open(folder: Path) -> tantivy.Index:
    index = tantivy.Index(SCHEMA, str(folder))
    index.config_reader("manual")
    return index


def _empty(folder: Path) -> None:
    if folder.is_dir() and not folder.is_symlink():
        shutil.rmtree(folder, ignore_errors=True)  # what stays is a leftover
        (folder / _SEGMENT_LIST).unlink(missing_ok=True)
    else:
        folder.unlink(missing_ok=True)
    folder.mkdir(exist_ok=True)


def _remove_leftovers(folder: Path) -> frozenset[str]:
    """Tries to, and names them. A segment has files `ID.kind`, and its deletions are in `ID.opstamp.del`."""
    used = {Path(_SEGMENT_LIST).stem}
    for segment in msgspec.json.decode((folder / _SEGMENT_LIST).read_bytes())["segments"]:
        name = segment["segment_id"].replace("-", "")
        used |= {name, f"{name}.{(segment.get('deletes') or {}).get('opstamp')}"}
    files = [file for file in folder.iterdir() if not file.name.startswith(".") and file.stem not in used]
    for file in files:
        with suppress(OSError):
            file.unlink()
    return frozenset(file.name for file in files)


def _sizes(folder: Path, but: Collection[str]) -> dict[str, int]:
    with os.scandir(folder) as entries:
        files = (entry for entry in entries if not entry.name.startswith(".") and entry.name not in but)
        return {file.name: file.stat(follow_symlinks=False).st_size for file in files}


def _sound_state(folder: Path) -> _State | None:
    """None unless the files are as they were left: reading a mapped file that was cut short is fatal."""
    try:
        state = msgspec.json.decode(folder.with_suffix(".json").read_bytes(), type=_State)
        sound = state.version == _VERSION and not folder.is_symlink()
        sound = sound and state.sizes == _sizes(folder, state.leftovers)
    except (OSError, msgspec.DecodeError):
        return None
    return state if sound else None
