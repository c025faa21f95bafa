"""The forward pass of a DeBERTa-v3 classifier in numpy, straight from the hub's safetensors file.

A whole batch goes through one layer before the next is read, so only one layer's weights are in memory at a
time, and none between batches. The texts lie end to end in one matrix: there is no padding and no mask.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import accumulate, chain, pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from obsidian_bridge.models.tensors import mapped_tensors

Matrix = NDArray[np.float32]

_SUPPORTED = {
    "model_type": "deberta-v2",
    "hidden_act": "gelu",
    "norm_rel_ebd": "layer_norm",
    "position_biased_input": False,
    "position_buckets": 256,
    "share_att_key": True,
    "type_vocab_size": 0,
}
_ROWS_IN_CACHE = 16


def is_supported(config: Mapping[str, Any]) -> bool:
    return _SUPPORTED.items() <= config.items() and not config.get("conv_kernel_size")


class Deberta:
    def __init__(self, config: Mapping[str, Any], file: Path) -> None:
        self._config, self._file = config, file

    def logits(self, texts: Sequence[Sequence[int]]) -> Matrix:
        """A row for each text, which is given as its tokens."""
        spans = [slice(*ends) for ends in pairwise(accumulate(map(len, texts), initial=0))]
        outer = self._weights("deberta.")
        words = outer.rows("embeddings.word_embeddings", list(chain(*texts)))
        hidden = outer.norm("embeddings", words)
        distances = outer.rows("encoder.rel_embeddings", self._distance_rows(max(map(len, texts))))
        distances = outer.norm("encoder", distances)
        del outer
        layers = self._config["num_hidden_layers"]
        for number in range(layers):
            layer = self._weights(f"deberta.encoder.layer.{number}.")
            attended = self._attention(layer, hidden, distances, spans)
            if number == layers - 1:  # only each text's first token is classified
                firsts = [span.start for span in spans]
                hidden, attended = hidden[firsts], attended[firsts]
            hidden = layer.norm("attention.output", hidden + layer.linear("attention.output.dense", attended))
            wide = _gelu(layer.linear("intermediate.dense", hidden))
            hidden = layer.norm("output", hidden + layer.linear("output.dense", wide))
        head = self._weights("")
        return head.linear("classifier", _gelu(head.linear("pooler.dense", hidden)))

    def _weights(self, prefix: str) -> _Weights:
        return _Weights(self._file, prefix, self._config["layer_norm_eps"])

    def _distance_rows(self, longest: int) -> NDArray[np.int64]:
        """For each distance from `1 - longest` up. Near ones have a row each; far ones share rows."""
        distances = np.arange(1 - longest, longest)
        buckets, size = self._config["position_buckets"], np.abs(distances)
        near, farthest = buckets // 2, self._config["max_position_embeddings"] - 1
        beyond = np.ceil(np.log(np.maximum(size, near) / near) / np.log(farthest / near) * (near - 1))
        bucket = np.sign(distances) * (np.minimum(size, near) + beyond.astype(np.int64))
        rows: NDArray[np.int64] = np.clip(bucket + buckets, 0, 2 * buckets - 1)
        return rows

    def _attention(self, layer: _Weights, hidden: Matrix, distances: Matrix, spans: list[slice]) -> Matrix:
        """A score has three parts: word to word, word to distance, and distance to word."""
        heads = self._config["num_attention_heads"]
        both = np.concatenate([hidden, distances])
        queries, keys, values = (
            layer.linear(f"attention.self.{part}_proj", rows).reshape(len(rows), heads, -1).swapaxes(0, 1)
            for part, rows in (("query", both), ("key", both), ("value", hidden))
        )
        queries *= (3 * queries.shape[2]) ** -0.5
        no_distance = len(hidden) + len(distances) // 2
        attended = np.empty_like(hidden)
        for span in spans:
            count = span.stop - span.start
            reach, at = slice(no_distance - count + 1, no_distance + count), np.arange(count)
            apart = at[:, None] - at + count - 1
            scores = queries[:, span] @ keys[:, span].mT
            scores += (queries[:, span] @ keys[:, reach].mT)[:, at[:, None], apart]
            scores += (keys[:, span] @ queries[:, reach].mT)[:, at, apart]
            scores = np.exp(np.maximum(scores - scores.max(axis=2, keepdims=True), -40))  # no denormals
            scores /= scores.sum(axis=2, keepdims=True)
            attended[span] = (scores @ values[:, span]).swapaxes(0, 1).reshape(count, -1)
        return attended


class _Weights:
    """The tensors whose names start alike. The memory that they took is given back with this object."""

    def __init__(self, file: Path, prefix: str, epsilon: float) -> None:
        self._tensors, self._prefix, self._epsilon = mapped_tensors(file), prefix, epsilon

    def rows(self, name: str, numbers: Any) -> Matrix:
        return _widened(self._tensors[f"{self._prefix}{name}.weight"][numbers])

    def linear(self, name: str, rows: Matrix) -> Matrix:
        result = rows @ self._read(f"{name}.weight").T
        result += self._read(f"{name}.bias")
        return result

    def norm(self, name: str, rows: Matrix) -> Matrix:
        """In place."""
        rows -= rows.mean(axis=1, keepdims=True)
        rows /= np.sqrt(np.vecdot(rows, rows)[:, None] / rows.shape[1] + self._epsilon)
        rows *= self._read(f"{name}.LayerNorm.weight")
        rows += self._read(f"{name}.LayerNorm.bias")
        return rows

    def _read(self, name: str) -> Matrix:
        return _widened(self._tensors[self._prefix + name])


def _widened(tensor: NDArray[Any]) -> Matrix:
    return tensor.astype(np.float32)


def _gelu(rows: Matrix) -> Matrix:
    """In place. numpy has no erf; this logistic curve is within 0.00003 of the exact function."""
    for start in range(0, len(rows), _ROWS_IN_CACHE):
        part = rows[start : start + _ROWS_IN_CACHE]
        near = np.clip(part, -7, 7)
        square = near * near
        part /= 1 + np.exp(near * ((0.000703 * square - 0.074011) * square - 1.595016))
    return rows
