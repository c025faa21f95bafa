"""Fills a vector file: embeds the pending pages, a batch at a time, so that a build resumes."""

from __future__ import annotations

import time
from array import array
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from obsidian_bridge.index.catalogue import Catalogue
from obsidian_bridge.index.sections import hash_of, section_key, sections_of, text_to_embed
from obsidian_bridge.index.vector_file import VectorFile
from obsidian_bridge.index.vectors import signs_of
from obsidian_bridge.models.embeddings.local import LocalModel
from obsidian_bridge.models.embeddings.provider import Provider, unit
from obsidian_bridge.pages.model import Page
from obsidian_bridge.results.progress import Progress, track

# Models differ in how alike they find texts that have nothing in common. These show how much.
_UNRELATED = (
    "The kettle was left on the stove until the water had boiled away.",
    "Glaciers carved the valley during the last ice age.",
    "The committee postponed its vote on the harbour budget.",
    "A violin has four strings, tuned in fifths.",
    "The goalkeeper saved a penalty in the second half.",
    "Sparrows build their nests under the eaves in spring.",
)

_Texts = list[list[str]]  # of one page: by section, then by passage


def embed_pending(
    file: VectorFile,
    catalogue: Catalogue,
    provider: Provider,
    *,
    withheld: Callable[[str], bool],
    progress: Progress,
    deadline: float | None,
) -> None:
    """Raises `TimeoutError` past a `time.monotonic` deadline, keeping what is done."""
    paths = track(file.pending(), "Embedding pages", progress)
    pages = catalogue.pages(paths, text=True, everything=True)
    for batch in _batches(pages, withheld, provider.batch_size):
        texts = [text for _, sections in batch for section in sections for text in section if text]
        if texts and not file.recall("unrelated"):
            mean = unit(_vectors(file, provider, _UNRELATED, deadline).astype(np.float32)).mean(axis=0)
            file.remember("unrelated", mean.tobytes())
        vectors = _vectors(file, provider, texts, deadline) if texts else np.zeros((0, 0), np.int8)
        tokens = provider.tokenize(texts) if texts and isinstance(provider, LocalModel) else None
        with file.transaction():
            _save(file, catalogue, batch, vectors, tokens)
    if provider.hosted:
        _forget_unused(file)


def _batches(
    pages: Iterator[Page], withheld: Callable[[str], bool], size: int
) -> Iterator[list[tuple[Page, _Texts]]]:
    batch: list[tuple[Page, _Texts]] = []
    count = 0
    for page in pages:
        sections = [] if withheld(page.path) else sections_of(page)
        texts = [[text_to_embed(page, passage) for passage in section] for section in sections]
        more = sum(bool(text) for section in texts for text in section)
        if batch and count + more > size:
            yield batch
            batch, count = [], 0
        batch.append((page, texts))
        count += more
    if batch:
        yield batch


def _vectors(
    file: VectorFile, provider: Provider, texts: Sequence[str], deadline: float | None
) -> NDArray[np.int8]:
    """A hosted provider is asked for each text once. A local model is quicker than looking it up."""
    if not provider.hosted:
        return _quantised(provider.embed(texts, "document"))
    known: dict[str, bytes] = {}
    for text in texts:
        if row := file.db.execute("SELECT vector FROM bought WHERE hash = ?", (hash_of(text),)).fetchone():
            known[text] = row[0]
    missing = [text for text in dict.fromkeys(texts) if text not in known]
    for start in range(0, len(missing), provider.batch_size):
        batch = missing[start : start + provider.batch_size]
        if deadline is not None and time.monotonic() > deadline:
            raise TimeoutError
        vectors = _quantised(provider.embed(batch, "document", patient=deadline is None))
        known.update(zip(batch, (vector.tobytes() for vector in vectors), strict=True))
        with file.transaction():
            file.check_width(vectors.shape[1])
            rows = [(hash_of(text), known[text]) for text in batch]
            file.db.executemany("INSERT OR REPLACE INTO bought VALUES (?, ?)", rows)
    return np.frombuffer(b"".join(known[text] for text in texts), np.int8).reshape(len(texts), -1)


def _quantised(vectors: NDArray[np.float32]) -> NDArray[np.int8]:
    """A byte a dimension. Only the direction matters, so each row uses the whole range."""
    largest = np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-12)
    quantised: NDArray[np.int8] = np.rint(vectors * (127 / largest)).astype(np.int8)
    return quantised


def _save(
    file: VectorFile,
    catalogue: Catalogue,
    batch: list[tuple[Page, _Texts]],
    vectors: NDArray[np.int8],
    tokens: tuple[NDArray[np.int32], NDArray[np.int64]] | None,
) -> None:
    signs, run = signs_of(vectors), file.db.execute
    offsets = [0, *tokens[1].tolist()] if tokens else []
    end = 0
    for page, sections in batch:
        # A page that another process changed meanwhile stays pending.
        current = catalogue.revision(page.path) == page.revision
        wanted = current and run("DELETE FROM pending WHERE path = ?", (page.path,)).rowcount
        for place, texts in enumerate(sections):
            # For each passage and for the end: the row of the batch at which it starts.
            rows = list(accumulate(map(bool, texts), initial=end))
            start, end = end, rows[-1]
            if not wanted or end == start:
                continue
            section = section_key(page.path, place), page.path, signs[start:end].tobytes()
            number = run("INSERT OR REPLACE INTO sections VALUES (NULL, ?, ?, ?)", section).lastrowid
            # A hash a passage; 0 for one that has no vector.
            hashes = array("q", [hash_of(text) if text else 0 for text in texts])
            run("INSERT INTO vectors VALUES (?, ?, ?)", (number, hashes, vectors[start:end].tobytes()))
            if tokens:
                ends = array("i", [offsets[row] - offsets[start] for row in rows])
                ids = tokens[0][offsets[start] : offsets[end]].tobytes()
                run("INSERT INTO tokens VALUES (?, ?, ?)", (number, ends, ids))


def _forget_unused(file: VectorFile) -> None:
    """Vectors of old text are kept for a revert or a move, until they outnumber those in use."""
    (kept,) = file.db.execute("SELECT count(*) FROM bought").fetchone()
    if kept < 2 * (file.recall("in_use") or 0) + 1000:
        return
    with file.transaction():
        hashes = b"".join(row[0] for row in file.db.execute("SELECT hashes FROM vectors"))
        in_use = set(np.frombuffer(hashes, np.int64).tolist())
        unused = [row for row in file.db.execute("SELECT hash FROM bought") if row[0] not in in_use]
        file.db.executemany("DELETE FROM bought WHERE hash = ?", unused)
        file.remember("in_use", len(in_use))
