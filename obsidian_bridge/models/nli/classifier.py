"""A natural language inference model in a folder: how surely does one sentence deny another?"""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from obsidian_bridge.errors import MissingExtraError, WikiError
from obsidian_bridge.models.blas import blas_threads
from obsidian_bridge.models.nli.deberta import Deberta, Matrix, is_supported

_LONGEST_PAIR = 256  # in tokens
_MOST_WORKERS = 2  # each holds a layer of its own
_WORTH_SHARING = 200  # tokens
_TOKENS_AT_ONCE = 1500  # enough to make up for reading the weights; memory grows with it


class Classifier:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        try:
            config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
            labels = {name.lower(): int(number) for number, name in config["id2label"].items()}
            self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        except Exception as error:  # tokenizers raises nothing narrower
            raise self._unsound(error) from None
        if "contradiction" not in labels:
            raise self._unsound("it has no `contradiction` label")
        self._label = labels["contradiction"]
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_LONGEST_PAIR)
        if is_supported(config):
            network = Deberta(config, folder / "model.safetensors")
            self._run: Callable[[list[Any]], Matrix] = lambda pairs: network.logits([p.ids for p in pairs])
        else:
            self._run = _through_transformers(folder)

    def logits(self, pairs: Sequence[tuple[str, str]]) -> Matrix:
        """A row for each premise and hypothesis."""
        encoded = [self._tokenizer.encode(*pair) for pair in pairs]
        blas = blas_threads()
        workers = min([_MOST_WORKERS, *(library["num_threads"] for library in blas.info())])
        try:
            # A batch a thread. BLAS's own threads spin while they wait, which on a busy machine is most of
            # the time: a pass then takes many times as long.
            with blas.limit(limits=1), ThreadPoolExecutor(workers) as pool:
                return np.concatenate(list(pool.map(self._run, _batches(encoded, workers))))
        except (OSError, ValueError, KeyError, IndexError) as error:
            raise self._unsound(error) from None

    def odds_of_contradiction(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """As natural logarithms, since the probabilities that matter all lie above 0.99."""
        logits = self.logits(pairs)
        others = np.logaddexp.reduce(np.delete(logits, self._label, axis=1), axis=1)
        return list((logits[:, self._label] - others).tolist())

    def _unsound(self, cause: object) -> WikiError:
        return WikiError(
            "model-unavailable",
            f"{self._folder} does not hold a sound NLI model ({cause}).",
            "Fetch it again with `obsidian-bridge model download NAME`, or check `lint.judgeModel`.",
        )


def _batches(encoded: list[Any], workers: int) -> Iterator[list[Any]]:
    """Of equal size, and as many for each worker, unless there is too little to share."""
    tokens = sum(map(len, encoded))
    count = -(-tokens // (_TOKENS_AT_ONCE * workers)) * workers if tokens > _WORTH_SHARING else 1
    size = -(-len(encoded) // count)
    return (encoded[at : at + size] for at in range(0, len(encoded), size))


def _through_transformers(folder: Path) -> Callable[[list[Any]], Matrix]:
    if not (find_spec("torch") and find_spec("transformers")):
        raise MissingExtraError("An NLI model other than a DeBERTa-v3 needs torch and transformers.", "nli")
    import torch
    import transformers

    transformers.logging.disable_progress_bar()
    transformers.logging.set_verbosity_error()
    model = transformers.AutoModelForSequenceClassification.from_pretrained(folder).float()
    has_segments = getattr(model.config, "type_vocab_size", 0) > 1

    def run(pair: Any) -> Any:
        segments = {"token_type_ids": torch.tensor([pair.type_ids])} if has_segments else {}
        with torch.inference_mode():
            return model(input_ids=torch.tensor([pair.ids]), **segments).logits[0].numpy()

    return lambda pairs: np.array(list(map(run, pairs)))
