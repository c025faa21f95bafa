"""How near a query is to a fact in meaning, by the embedding model that search uses."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from obsidian_bridge.errors import WikiError
from obsidian_bridge.models.embeddings.provider import Provider, Role, unit
from obsidian_bridge.search.semantic import Embedder
from obsidian_bridge.session.context import Context

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Meaning:
    """With no model, nothing is near anything, and words alone decide."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._queries: dict[str, NDArray[np.float32]] = {}
        self._facts: dict[str, NDArray[np.float32]] = {}
        self._unrelated = 0.0

    def learn(self, queries: Iterable[str], facts: Iterable[str]) -> None:
        if not (facts := list(facts)):
            return
        embedder = self._ctx.part(Embedder)
        try:
            if provider := embedder.present():
                self._queries = _vectors(provider, queries, "query")
                self._facts = _vectors(provider, facts, "document")
                self._unrelated = self._usual_cosine() if provider.hosted else 0.0
            elif self._ctx.settings.search.model.lower() != "none":
                raise embedder.absence()
        except WikiError as error:
            self._ctx.warn(f"Searches were matched to facts by their words alone. {error}")

    def nearness(self, query: str, fact: str) -> float:
        """From 0 to 1."""
        if query not in self._queries or fact not in self._facts:
            return 0.0
        cosine = float(self._queries[query] @ self._facts[fact])
        return min(1.0, max(0.0, cosine - self._unrelated) / (1 - self._unrelated))

    def _usual_cosine(self) -> float:
        """Some hosted models put even unrelated texts at 0.7."""
        import numpy as np

        queries, facts = (np.array(list(known.values())[:200]) for known in (self._queries, self._facts))
        return min(0.9, float(np.quantile(queries @ facts.T, 0.25)))


def _vectors(provider: Provider, texts: Iterable[str], role: Role) -> dict[str, NDArray[np.float32]]:
    distinct = [text for text in dict.fromkeys(texts) if text.strip()]
    vectors: dict[str, NDArray[np.float32]] = {}
    for start in range(0, len(distinct), provider.batch_size):
        batch = distinct[start : start + provider.batch_size]
        rows = provider.embed([text[:1500] for text in batch], role, patient=True)
        vectors.update(zip(batch, unit(rows), strict=True))
    return vectors
