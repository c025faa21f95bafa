"""Finds the passages nearest to a vector.

Memory holds one bit a dimension: the sign. Comparing signs picks a few hundred sections, and only
their full vectors are read from the file.
"""

from __future__ import annotations

from array import array
from collections.abc import Collection, Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from obsidian_bridge.cache.recent import Recent
from obsidian_bridge.index.vector_file import VectorFile
from obsidian_bridge.models.embeddings.provider import unit

Vector = NDArray[np.float32]
_Signs = NDArray[np.uint64]  # of many passages: a row for each 64 dimensions
_Row = tuple[int, bytes, bytes]  # a section's key, its passages' hashes, and their vectors
_Tokens = tuple[Sequence[int], NDArray[np.int32]]  # where each passage's end, and all of them

# Vectors are widened to floats so many at a time: they stay in the processor's cache, and need no new memory.
ROWS_IN_CACHE = 256

_SHORTLIST = 6  # passages picked by their signs for each section that is wanted
_SAMPLE, _PRIOR = 128, 20  # sections, and passages' worth of unrelated text, behind the usual passage
_SECTIONS_A_BLOCK = 2048
_NO_TOKENS = np.zeros(0, np.int32)


def signs_of(vectors: NDArray[Any]) -> NDArray[np.uint64]:
    bits = np.zeros((len(vectors), -(-vectors.shape[1] // 64) * 64), bool)
    bits[:, : vectors.shape[1]] = vectors > 0
    return np.packbits(bits, axis=1).view(np.uint64)


class Likeness(NamedTuple):
    """How near each passage of a section is to a vector, from 0 to 1."""

    distinct: list[float]  # leaving out what all of the vault has in common; this is what ranks
    plain: list[float]  # 0 if as far as unrelated text; this says whether it is related at all


class VectorSearch:
    def __init__(self, file: VectorFile) -> None:
        self._file = file
        self._build = None
        self._usual: tuple[object, Vector] | None = None
        self._recent_rows: Recent[int, _Row] = Recent()
        self._recent_tokens: Recent[int, _Tokens] = Recent()
        self._clear()

    def nearest(
        self, vector: Vector, count: int, among: Collection[int] | None = None, also: Collection[int] = ()
    ) -> dict[int, Likeness]:
        """The sections that hold the nearest passages, and those in `also`, however far they are."""
        self._catch_up(-(-len(vector) // 64))
        if not len(self._keys):
            return {}
        usual = self._usual_passage()
        aim = (vector - (vector @ usual) * usual)[None]
        # Where the query is near zero its sign says little, so only its larger dimensions vote.
        query, strong = signs_of(
            np.vstack([aim, np.abs(aim) - np.sort(np.abs(aim[0]))[len(vector) * 2 // 5]])
        )
        distances = np.concatenate([_distances(block, query, strong) for block in self._signs])
        keys = self._keys
        if among is not None:
            allowed = np.isin(keys, np.fromiter(among, np.int64))
            keys, distances = keys[allowed], distances[allowed]
        if len(keys) > (size := count * _SHORTLIST):
            farthest = np.partition(distances, size - 1)[size - 1]
            near = np.flatnonzero(distances <= farthest)
            keys = keys[near[np.argsort(distances[near], kind="stable")[:size]]]
        shortlist = set(keys.tolist())
        spans, scores = self._scores(vector, shortlist.union(also))
        if not spans:
            return {}
        peaks = np.maximum.reduceat(scores[0], [span.start for span in spans.values()])
        best = sorted([pair for pair in zip((-peaks).tolist(), spans, strict=True) if pair[1] in shortlist])
        wanted = [key for _, key in best[:count]] + [key for key in also if key in spans]
        return {key: Likeness(*scores[:, spans[key]].tolist()) for key in wanted}

    def centre(self, keys: Collection[int]) -> Vector | None:
        """The direction that the passages of these sections share."""
        rows = self._rows(keys)
        return unit(unit(_unscaled(rows, len(self._unrelated()))).mean(axis=0)) if rows else None

    def tokens(self, passages: Sequence[tuple[int, int]]) -> list[NDArray[np.int32]]:
        """A local model's tokens for each passage, given as its section's key and its place there."""
        known = self._recent_tokens.get(self._version(), [key for key, _ in passages], self._read_tokens)
        found = []
        for key, place in passages:
            ends, ids = known.get(key, ((), _NO_TOKENS))
            found.append(ids[ends[place] : ends[place + 1]] if place + 1 < len(ends) else _NO_TOKENS)
        return found

    def _scores(self, vector: Vector, keys: Collection[int]) -> tuple[dict[int, slice], NDArray[np.float64]]:
        """Where each section's passages stand in two rows, which are those of a `Likeness`."""
        rows, usual = self._rows(keys), self._usual_passage()
        stored = np.frombuffer(b"".join([row[2] for row in rows]), np.int8).reshape(-1, len(vector))
        products = np.empty((3, len(stored)), np.float32)
        for start in range(0, len(stored), ROWS_IN_CACHE):
            part = stored[start : start + ROWS_IN_CACHE].astype(np.float32)
            for other, product in zip((part, vector, usual), products, strict=True):
                np.vecdot(part, other, out=product[start : start + ROWS_IN_CACHE])
        cosines, to_usual = products[1:] / np.maximum(np.sqrt(products[0]), 1e-12)
        # The cosine to each passage less the usual one, without making that matrix.
        lengths = np.sqrt(np.maximum(1 - 2 * to_usual + usual @ usual, 1e-6))
        floor = min(0.95, max(0.0, float(self._unrelated() @ vector)))
        embedded = np.frombuffer(b"".join([row[1] for row in rows]), np.int64) != 0
        scores = np.zeros((2, len(embedded)))
        scores[:, embedded] = (cosines - usual @ vector) / lengths, (cosines - floor) / (1 - floor)
        ends = pairwise(accumulate((len(row[1]) // 8 for row in rows), initial=0))
        return {row[0]: slice(*span) for row, span in zip(rows, ends, strict=True)}, scores.clip(0, 1)

    def _unrelated(self) -> Vector:
        return np.frombuffer(self._file.recall("unrelated"), np.float32)

    def _usual_passage(self) -> Vector:
        """The mean passage: the vault's language and subject. In a small vault, unrelated text fills in."""
        state = self._build, self._last_number
        if self._usual is None or self._usual[0] != state:
            # Keys are hashes, so the first are a fair sample, and the same one on every device.
            keys = self._file.db.execute("SELECT key FROM sections ORDER BY key LIMIT ?", (_SAMPLE,))
            unrelated = self._unrelated()
            sample = unit(_unscaled(self._rows([key for (key,) in keys]), len(unrelated)))
            self._usual = state, (sample.sum(axis=0) + _PRIOR * unrelated) / (len(sample) + _PRIOR)
        return self._usual[1]

    def _rows(self, keys: Collection[int]) -> list[_Row]:
        return list(self._recent_rows.get(self._version(), keys, self._read_rows).values())

    def _read_rows(self, keys: list[int]) -> list[tuple[int, _Row, int]]:
        return [(row[0], row, len(row[2])) for row in self._select("hashes, vectors", "vectors", keys)]

    def _read_tokens(self, keys: list[int]) -> list[tuple[int, _Tokens, int]]:
        rows = self._select("ends, tokens", "tokens", keys)
        return [(key, (array("i", ends), np.frombuffer(ids, np.int32)), len(ids)) for key, ends, ids in rows]

    def _select(self, columns: str, table: str, keys: list[int]) -> list[_Row]:
        return self._file.db.execute(
            f"SELECT key, {columns} FROM sections JOIN {table} USING (number)"
            " WHERE key IN (SELECT value FROM json_each(?))",
            (str(keys),),
        ).fetchall()

    def _version(self) -> object:
        """Changes when this process or another writes to the file, or it is replaced."""
        db = self._file.db
        return db, db.total_changes, self._file.value("PRAGMA data_version")

    def _clear(self) -> None:
        self._last_number = self._loaded = 0
        self._keys: NDArray[np.int64] = np.zeros(0, np.int64)  # of each passage's section
        self._signs: list[_Signs] = []  # in blocks, so that none is ever copied whole

    def _catch_up(self, words: int) -> None:
        """New sections are appended. The signs of old ones only waste a place until they are many."""
        db, build = self._file.db, self._file.recall("build")
        (last,) = db.execute("SELECT coalesce(max(number), 0) FROM sections").fetchone()
        if (build, last) == (self._build, self._last_number):
            return
        if (
            build != self._build
            or self._loaded > 1.1 * db.execute("SELECT count(*) FROM sections").fetchone()[0]
        ):
            self._clear()
        found = db.execute(
            "SELECT key, signs FROM sections WHERE number > ? AND number <= ?", (self._last_number, last)
        )
        keys, blocks, loaded = [self._keys], self._signs.copy(), self._loaded
        while rows := found.fetchmany(_SECTIONS_A_BLOCK):
            signs = np.frombuffer(b"".join(row[1] for row in rows), np.uint64).reshape(-1, words).T
            if blocks and blocks[-1].shape[1] < _SECTIONS_A_BLOCK:
                signs = np.hstack([blocks.pop(), signs])
            blocks.append(np.ascontiguousarray(signs))
            counts = [len(row[1]) // (8 * words) for row in rows]
            keys.append(np.repeat(np.array([row[0] for row in rows], np.int64), counts))
            loaded += len(rows)
        self._keys, self._signs = np.concatenate(keys), blocks
        self._build, self._last_number, self._loaded = build, last, loaded


def _distances(block: _Signs, query: _Signs, strong: _Signs) -> NDArray[np.uint16]:
    """In how many of the `strong` dimensions each passage's sign differs from the query's."""
    distances = np.zeros(block.shape[1], np.uint16)
    for word, signs in enumerate(block):
        differing = signs ^ query[word]
        differing &= strong[word]
        distances += np.bitwise_count(differing)
    return distances


def _unscaled(rows: list[_Row], width: int) -> Vector:
    return np.frombuffer(b"".join(row[2] for row in rows), np.int8).reshape(-1, width).astype(np.float32)
