"""The local judge: a small inference model screens each pair, and a large one reads the suspicious ones."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from obsidian_bridge.conflicts.opinion import COMPATIBLE, Budget, Opinion, Question
from obsidian_bridge.models import hub
from obsidian_bridge.session.context import Context

if TYPE_CHECKING:
    from obsidian_bridge.models.nli.classifier import Classifier

SMALL = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
MULTILINGUAL = "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"
LARGE = "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"
MODELS = {SMALL: 378, MULTILINGUAL: 574, LARGE: 879}  # in MB

_NOT_LATIN = re.compile(r"[^\W\d_\x00-\u024f]")
_QUALIFIER = re.compile(r" ?[(（].*")


class Pass(NamedTuple):
    """One model reads the pair in one direction. Under `floor`, the pair passes and goes no further."""

    model: str
    backward: bool
    weight: float
    floor: float  # for the weighted sum of the log-odds of contradiction so far


# The floors are set for precision on the sets that docs/contradictions.md names. Other languages are given to
# the large English model too: it reads Chinese better than the multilingual one does, and errs elsewhere.
_ENGLISH = (Pass(SMALL, False, 0.01, -0.01), Pass(LARGE, True, 0.5, 2.0), Pass(LARGE, False, 0.5, 6.15))
_OTHER = (
    Pass(MULTILINGUAL, False, 0.15, -0.15),
    Pass(MULTILINGUAL, True, 0.15, 0.15),
    Pass(LARGE, True, 0.7, 5.0),
)


class NliJudge:
    batch_size = 96
    overrules = False
    is_remote = False

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._english: tuple[Pass, ...] = _ENGLISH
        self._other: tuple[Pass, ...] = _OTHER
        if name := ctx.settings.lint.judge_model:
            self._english = self._other = (Pass(name, False, 0.5, 1.5), Pass(name, True, 0.5, 5.5))
        self.identity = f"nli {self._english} {self._other}"
        self._loaded: dict[str, Classifier] = {}

    def close(self) -> None:
        self._loaded.clear()

    def ready_for(self, questions: Sequence[Question], budget: Budget) -> list[Question]:
        needed = {step.model for passes in set(map(self._passes, questions)) for step in passes}
        missing = sorted(name for name in needed if not hub.model_folder(name))
        while missing and budget.may_download:
            size = sum(MODELS.get(name, 0) for name in missing)
            note = f"The judge of contradictions lacks {size:,} MB in all. " if missing[1:] else ""
            note += "To do without a judge, set `lint.judge` to `rules`."
            hub.fetch_once(
                missing[0], self._ctx.progress, wait=True, retry_after=budget.retry_after, note=note
            )
            if not hub.model_folder(missing[0]):
                break  # the others would fail alike
            del missing[0]
        if missing:
            self._ctx.warn(f"Only the exact rules ran on some claims. {hub.absence(missing[0])}")
        return [q for q in questions if not any(step.model in missing for step in self._passes(q))]

    def ask(self, questions: Sequence[Question]) -> list[Opinion | None]:
        opinions: dict[Question, Opinion] = {}
        for passes in dict.fromkeys(map(self._passes, questions)):
            sums = {question: 0.0 for question in questions if self._passes(question) == passes}
            for step in passes:
                pairs = [sentences(question, backward=step.backward) for question in sums]
                odds = zip(sums, self._odds(step.model, pairs) if pairs else [], strict=True)
                sums = {q: total for q, odd in odds if (total := sums[q] + step.weight * odd) >= step.floor}
            for question, total in sums.items():
                score = round(min(0.85, 0.6 + (total - passes[-1].floor) / 10), 2)  # under an exact finding's
                opinions[question] = Opinion("contradiction", score, "the local model reads them as at odds")
        return [opinions.get(question, COMPATIBLE) for question in questions]

    def _passes(self, question: Question) -> tuple[Pass, ...]:
        """A foreign name or symbol leaves a claim English."""
        foreign = any(5 * len(_NOT_LATIN.findall(text)) > len(text) for text in (question.a, question.b))
        return self._other if foreign else self._english

    def _odds(self, name: str, pairs: list[tuple[str, str]]) -> list[float]:
        from obsidian_bridge.models.nli.classifier import Classifier

        if name not in self._loaded:
            if not (folder := hub.model_folder(name)):
                raise hub.absence(name)
            self._loaded[name] = Classifier(folder)
        return self._loaded[name].odds_of_contradiction(pairs)


def sentences(question: Question, *, backward: bool) -> tuple[str, str]:
    """The model takes two sentences to be about one thing, so those of two pages get their subjects."""

    def told(title: str, text: str) -> str:
        named = _QUALIFIER.sub("", title).casefold() in text.casefold()
        return text if named or question.a_page == question.b_page else f"{title}: {text}"

    a, b = told(question.a_page, question.a), told(question.b_page, question.b)
    return (b, a) if backward else (a, b)
