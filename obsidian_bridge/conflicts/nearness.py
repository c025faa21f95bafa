"""How near two claims are in meaning, by a static embedding model."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import lru_cache
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from obsidian_bridge.models.blas import blas_threads
from obsidian_bridge.models.embeddings.local import LocalModel
from obsidian_bridge.models.embeddings.provider import unit

if TYPE_CHECKING:
    from obsidian_bridge.conflicts.neighbour_store import Profile

Vector = NDArray[np.float32]

# The weights are round numbers from a broad plateau; `benchmarks.neighbours` measures a change.
_WHOLE = 0.3  # the cosine of the whole claims, beside the alignment of their tokens
_CROWDING, _CROWD = 0.8, 5  # a claim that is near to many says less by being near to this one
_OTHER_SCRIPT = 0.07  # a translation scores lower than a paraphrase
_CHANCE = 0.1  # the cosine of unrelated tokens
_FORTH = 0.7  # that the claim is covered counts for more than that it covers the other
_PRIOR = 20  # claims' worth of doubt about what is usual, which a small vault needs


def on_one_thread() -> AbstractContextManager[object]:
    """The matrices are small, and on a busy machine BLAS's threads wait longer than they work."""
    limited: AbstractContextManager[object] = blas_threads().limit(limits=1)
    return limited


def meanings_of(texts: list[str], latin: list[bool], model: LocalModel) -> list[tuple[Sequence[int], bytes]]:
    """The distinct tokens and the vector of each text; neither where the model cannot read its script."""
    if not all(latin) and not _is_multilingual(model):
        texts = [text if is_latin else "" for text, is_latin in zip(texts, latin, strict=True)]
    tokens, ends = model.tokenize(texts)
    meanings: list[tuple[Sequence[int], bytes]] = []
    for own in np.split(tokens, ends[:-1]):
        vector = model.token_vectors(own).sum(axis=0)
        largest = np.abs(vector).max()
        packed = np.rint(vector * (127 / largest)).astype(np.int8).tobytes() if largest else b""
        meanings.append((sorted(set(own.tolist())) if packed else (), packed))
    return meanings


@lru_cache(maxsize=2)
def _is_multilingual(model: LocalModel) -> bool:
    """An English model has the letters of other scripts and a few Chinese characters, but no words."""
    return len(model.tokenize(["订单缓"])[0]) > 0


class Surroundings:
    """A stretch of the vault's claims as vectors, less what all claims in a script have in common."""

    def __init__(self, rows: Sequence[tuple[int, bytes, bool]], width: int) -> None:
        self._numbers = np.array([row[0] for row in rows], np.int64)
        latin = self._latin = np.array([row[2] for row in rows], np.intp)
        # Each write builds this, so the vectors stay as stored, and their products are scaled instead.
        vectors = self._vectors = _unpacked([row[1] for row in rows], width)
        self._scales = 1 / np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
        scripts = np.stack([1 - latin, latin]).astype(np.float32)
        usual = self._usual = (scripts * self._scales) @ vectors / (scripts.sum(axis=1)[:, None] + _PRIOR)
        along = (scripts * (usual @ vectors.T)).sum(axis=0) * self._scales
        self._lengths = np.sqrt(np.maximum(1 - 2 * along + (usual**2).sum(axis=1)[latin], 1e-12))

    def distinct(self, profiles: Sequence[Profile]) -> Vector:
        vectors = unit(_unpacked([profile.vector for profile in profiles], self._usual.shape[1]))
        return unit(vectors - self._usual[[int(profile.latin) for profile in profiles]])

    def closest(self, profile: Profile, count: int) -> list[int]:
        own = self.distinct([profile])[0]
        distances = ((self._usual @ own)[self._latin] - self._vectors @ own * self._scales) / self._lengths
        places = np.argpartition(distances, count)[:count] if len(distances) > count else slice(None)
        return list(self._numbers[places].tolist())


def nearness_in_meaning(
    profile: Profile,
    others: Sequence[Profile],
    around: Surroundings,
    model: LocalModel,
    rarity: Callable[[list[int]], list[float]],
) -> list[float]:
    """About 0.2 for unrelated claims and over 1 for equal ones. All of them must have a vector."""
    vectors = around.distinct([profile, *others])
    cosines = vectors @ vectors.T
    np.fill_diagonal(cosines, 0)
    crowding = np.sort(cosines[1:], axis=1)[:, -_CROWD:].sum(axis=1) / _CROWD
    foreign = np.array([other.latin != profile.latin for other in others])
    nearness = _alignment(profile, others, model, rarity) + _WHOLE * (cosines[0, 1:] - _CROWDING * crowding)
    return list((nearness + _OTHER_SCRIPT * foreign).tolist())


def _alignment(
    profile: Profile, others: Sequence[Profile], model: LocalModel, rarity: Callable[[list[int]], list[float]]
) -> NDArray[np.float64]:
    """How much of each claim has a counterpart in the other, token by token.

    One vector for a whole sentence drowns the two or three words on which claims meet.
    """
    lengths = [len(other.tokens) for other in (profile, *others)]
    tokens = np.fromiter(chain(profile.tokens, *(other.tokens for other in others)), np.int32)
    distinct, places = np.unique(tokens, return_inverse=True)
    vectors = model.token_vectors(distinct)
    norms = np.maximum(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)), 1e-12)
    weights = norms * np.array(rarity(distinct.tolist()))
    own, theirs, starts = places[: lengths[0]], places[lengths[0] :], np.cumsum(lengths[:-1]) - lengths[0]
    cosines = (vectors @ vectors[own].T) / norms[:, None] / norms[own]
    likeness = np.maximum(cosines - _CHANCE, 0)[theirs] / (1 - _CHANCE)
    forth = np.maximum.reduceat(likeness, starts) @ weights[own] / weights[own].sum()
    back = np.add.reduceat(likeness.max(axis=1) * weights[theirs], starts)
    back /= np.add.reduceat(weights[theirs], starts)
    both: NDArray[np.float64] = _FORTH * forth + (1 - _FORTH) * back
    return both


def _unpacked(vectors: Sequence[bytes], width: int) -> Vector:
    return np.frombuffer(b"".join(vectors), np.int8).reshape(-1, width).astype(np.float32)
