"""The `nli` judge: a natural language inference model, run on this machine."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from obsidian_bridge.conflicts.opinion import Opinion, Question
from obsidian_bridge.errors import MissingExtraError, WikiError
from obsidian_bridge.session.context import Context

DEFAULT_MODEL = "cross-encoder/nli-deberta-v3-xsmall"
_SURE = 0.98  # in both directions
_SCORE = 0.6  # the model is as sure of its false alarms, so its own figure would mislead


class NliJudge:
    batch_size = 16
    overrules = False  # it vetoes as many right findings of the rules as wrong ones
    is_remote = False

    def __init__(self, ctx: Context) -> None:
        self._name = ctx.settings.lint.judge_model or DEFAULT_MODEL
        self.identity = f"nli {self._name} {_SURE}"

    def ask(self, questions: Sequence[Question]) -> list[Opinion | None]:
        both_ways = [(q.a, q.b) for q in questions] + [(q.b, q.a) for q in questions]
        chances = self._chances(both_ways)
        return [
            Opinion("contradiction", _SCORE, "the NLI model reads each as denying the other")
            if min(forward, backward) >= _SURE
            else Opinion("compatible", 0, "")
            for forward, backward in zip(chances, chances[len(questions) :], strict=False)
        ]

    def _chances(self, pairs: list[tuple[str, str]]) -> list[float]:
        tokenizer, model, label = self._model
        import torch

        premises, hypotheses = map(list, zip(*pairs, strict=True))
        batch = tokenizer(
            premises, hypotheses, padding=True, truncation=True, max_length=256, return_tensors="pt"
        )
        with torch.inference_mode():
            return list(model(**batch).logits.softmax(-1)[:, label].tolist())

    @cached_property
    def _model(self) -> tuple[Any, Any, int]:
        try:
            import torch  # noqa: F401  (transformers imports without it, and fails later)
            import transformers
        except ImportError:
            raise MissingExtraError("The NLI judge is not installed.", "nli") from None
        transformers.logging.disable_progress_bar()
        transformers.logging.set_verbosity_error()
        hint = "Check the network and `lint.judgeModel`."
        try:
            tokenizer = transformers.AutoTokenizer.from_pretrained(self._name)
            model = transformers.AutoModelForSequenceClassification.from_pretrained(self._name).eval()
        except (OSError, ValueError) as error:
            cause = str(error).partition("\n")[0].rstrip(".")
            raise WikiError("model-unavailable", f"{self._name} cannot be loaded: {cause}.", hint) from None
        labels = {name.lower(): number for number, name in model.config.id2label.items()}
        if "contradiction" not in labels:
            raise WikiError("model-unavailable", f"{self._name} has no `contradiction` label.", hint)
        return tokenizer, model, labels["contradiction"]
