"""What a query means: one vector for the whole and, with a local model, one for each token."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from obsidian_bridge.index.vectors import ROWS_IN_CACHE, Vector
from obsidian_bridge.models.embeddings.local import LocalModel
from obsidian_bridge.models.embeddings.provider import Provider, unit
from obsidian_bridge.search.query import Query

_UNLIKE = 0.2  # tokens whose cosine is lower have nothing to do with each other
_MOST_TOKENS = 64
_BLOCK = 16
_IN_NO_VOCABULARY = "\U00012400"  # a cuneiform numeral


@dataclass(frozen=True)
class Meaning:
    vector: Vector  # as long as `legible`, so that what the model cannot read counts for less
    is_noise: bool = False  # the model can only spell it out, so its vector is near things by chance
    legible: float = 1.0  # the share of the query's letters that the model has
    _model: LocalModel | None = None
    _tokens: Vector | None = None  # a row for each distinct token

    @classmethod
    def of(cls, query: Query, provider: Provider) -> Meaning:
        if not isinstance(provider, LocalModel):
            return cls(unit(provider.embed([query.text], "query")[0]), is_noise=not query.words)
        letters = [letter for letter in query.text if letter.isalpha()]
        doubtful = [letter for letter in letters if not letter.isascii()][:100]
        # Some tokenizers mark the start of a word even when they know nothing of it.
        row, ends = provider.tokenize([query.text, _IN_NO_VOCABULARY, *doubtful])
        tokens, mark, *spelt = (part.tolist() for part in np.split(row, ends[:-1]))
        unread = sum(set(part) <= set(mark) for part in spelt)
        legible = 1 - unread / (len(doubtful) + sum(map(str.isascii, letters)) or 1)
        words = query.text.split()
        in_crumbs = len(tokens) >= 2 * len(words) and 3 * len(tokens) > sum(map(len, words))
        is_noise = not query.words or (in_crumbs and query.text.isascii())
        rows = provider.token_vectors(row[: len(tokens)])
        distinct = list({token: place for place, token in enumerate(tokens)}.values())
        return cls(unit(rows.sum(axis=0)) * legible, is_noise, legible, provider, rows[distinct])

    @property
    def has_tokens(self) -> bool:
        return self._tokens is not None

    def alignments(self, passages: Sequence[NDArray[np.int32]]) -> list[float]:
        """For each passage's tokens: the share of the query that has a like token there.

        The mean vector of a passage blurs its details. Pairing token with token keeps them, and
        finds a synonym or a translation of each word.
        """
        assert self._tokens is not None
        sizes = np.array([len(tokens) for tokens in passages], np.intp)
        if not sizes.any():
            return [0.0] * len(passages)
        weights = np.linalg.norm(self._tokens, axis=1)
        heaviest = np.argsort(-weights)[:_MOST_TOKENS]
        distinct, places = _distinct(np.concatenate(passages, dtype=np.intp))
        cosines = self._cosines(unit(self._tokens[heaviest]), distinct)
        starts = (sizes.cumsum() - sizes)[sizes > 0]
        best = np.maximum.reduceat(cosines.take(places, axis=1), starts, axis=1)
        shares = np.zeros(len(passages))
        shares[sizes > 0] = weights[heaviest] @ ((best - _UNLIKE) / (1 - _UNLIKE)).clip(0, 1)
        aligned: list[float] = (shares / weights[heaviest].sum()).tolist()
        return aligned

    def _cosines(self, asked: Vector, tokens: NDArray[np.intp]) -> Vector:
        """A row for each asked token. In small products: a large one wakes threads that cost more."""
        assert self._model
        padded = np.concatenate([tokens, tokens[:1].repeat(-len(tokens) % _BLOCK)])
        columns, products, squares = asked.T.copy(), [], []
        for start in range(0, len(padded), ROWS_IN_CACHE):
            rows = self._model.token_vectors(padded[start : start + ROWS_IN_CACHE])
            products.append(rows.reshape(-1, _BLOCK, rows.shape[1]) @ columns)
            squares.append(np.vecdot(rows, rows))
        lengths = np.maximum(np.sqrt(np.concatenate(squares)), 1e-12)
        cosines: Vector = np.divide(np.concatenate(products).reshape(len(padded), -1).T, lengths, order="C")
        return cosines


def _distinct(tokens: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.int32]]:
    """As `np.unique` with its inverse, without the cost of sorting."""
    seen = np.zeros(tokens.max() + 1, bool)
    seen[tokens] = True
    distinct, places = np.flatnonzero(seen), np.empty(len(seen), np.int32)
    places[distinct] = np.arange(len(distinct))
    return distinct, places.take(tokens)
