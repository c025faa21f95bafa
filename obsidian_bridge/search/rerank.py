"""An optional cross-encoder that reads the query together with each of the best passages."""

from __future__ import annotations

import math
from importlib.util import find_spec
from typing import Any

from obsidian_bridge.errors import MissingExtraError, WikiError
from obsidian_bridge.models import hub
from obsidian_bridge.search.engine import Engine, Found
from obsidian_bridge.search.hits import passage_text
from obsidian_bridge.search.query import Query
from obsidian_bridge.session.context import Context

RERANKER_FILES = (*hub.MODEL_FILES, "tokenizer_config.json")

_PAGES = 10
_LONGEST_TOKENS = 384
_WEIGHT = 0.4


class _Reranker:
    def __init__(self, ctx: Context) -> None:
        if not (find_spec("torch") and find_spec("transformers")):
            raise MissingExtraError("The reranker needs torch and transformers.", "nli")
        name = ctx.settings.search.reranker
        if not hub.model_folder(name, RERANKER_FILES):
            hub.fetch_once(name, ctx.progress, RERANKER_FILES, wait=not ctx.long_running)
        if not (folder := hub.model_folder(name, RERANKER_FILES)):
            raise hub.absence(name)

        import transformers

        transformers.logging.disable_progress_bar()
        transformers.logging.set_verbosity_error()
        try:
            self._tokenizer: Any = transformers.AutoTokenizer.from_pretrained(folder)
            self._model: Any = transformers.AutoModelForSequenceClassification.from_pretrained(folder)
        except Exception as error:  # the errors of its loaders share no base
            hint = "Name a cross-encoder in `search.reranker`."
            raise WikiError("bad-model", f"The reranker {name} cannot be loaded ({error}).", hint) from None

    def score(self, query: str, text: str) -> float:
        """From 0 to 1. One pair at a time: on a CPU, padding costs more than batching saves."""
        import torch

        pair = self._tokenizer(query, text, truncation=True, max_length=_LONGEST_TOKENS, return_tensors="pt")
        with torch.inference_mode():
            return 1 / (1 + math.exp(-float(self._model(**pair).logits[0, -1]) / 4))


def rerank_best(ctx: Context, query: Query, corpora: list[tuple[Engine, Found]]) -> None:
    """Blend the cross-encoder's opinion into the best pages. The others keep their order below them."""
    try:
        reranker = ctx.part(_Reranker)
    except WikiError as error:
        ctx.warn(f"The results were not reranked. {error}")
        return
    entries = [(engine, ranked) for engine, found in corpora for ranked in found.ranked]
    for place, (engine, ranked) in enumerate(sorted(entries, key=lambda entry: -entry[1].strength)):
        ranked.parts = {name: (1 - _WEIGHT) * part for name, part in ranked.parts.items()}
        if place < _PAGES and (page := engine.index.catalogue.page(ranked.section.path)):
            text = f"{page.title}\n{passage_text(page, ranked.passage)}"
            ranked.parts["reranker"] = _WEIGHT * reranker.score(query.text, text[:4000])
