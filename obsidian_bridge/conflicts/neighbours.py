"""Finds the live claims nearest to a claim.

A bounded number of candidates is gathered, by page, rare words and vectors, and only those are scored.
So the work for one claim does not grow with the vault. Nothing here downloads a model or calls a provider.
"""

from __future__ import annotations

import heapq
import math
import time
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from obsidian_bridge.conflicts.neighbour_store import (
    LiveClaim,
    NeighbourStore,
    Profile,
    profiles_of,
    token_key,
    wording_key,
)
from obsidian_bridge.errors import WikiError
from obsidian_bridge.index.catalogue import Stamp
from obsidian_bridge.models.embeddings.local import LocalModel, local_model
from obsidian_bridge.session.context import Context
from obsidian_bridge.vault.policy import Policy

if TYPE_CHECKING:
    from obsidian_bridge.conflicts.nearness import Surroundings

__all__ = ["LiveClaim", "Neighbour", "file_claims", "nearest", "nearest_to_each"]

T = TypeVar("T")

NEIGHBOURS = 8
_MOST = 40  # that can be asked for
_BY_VECTOR, _BY_WORDS, _BY_PAGE = 24, 16, 16  # candidates
_SAME_PAGE = 0.04
_WORDS = 0.25  # their share beside meaning: they keep the names and numbers that a model blurs
_POSTINGS = 300  # looked at for one claim
_STRETCH = 2048  # claims on each side whose vectors are compared
SECONDS_TO_FILE = 5  # in a command that only needs it in passing


class Neighbour(NamedTuple):
    claim: LiveClaim
    nearness: float


def nearest(ctx: Context, claim: LiveClaim, count: int = NEIGHBOURS) -> list[Neighbour]:
    """Best first, without hidden pages. The claim need not be in the vault."""
    return nearest_to_each(ctx, [claim], count)[0]


def nearest_to_each(ctx: Context, claims: Sequence[LiveClaim], count: int) -> list[list[Neighbour]]:
    """A write asks twice, for `related` and for `conflicts`, so the last answers are kept."""
    last = ctx.part(_LastAnswers)
    if last.stamp != ctx.catalogue.stamp or not all(claim in last.found for claim in claims):
        last.found = dict(zip(claims, _look_up(ctx, claims), strict=True))
        last.stamp = ctx.catalogue.stamp
    return [last.found[claim][:count] for claim in claims]


class _LastAnswers:
    def __init__(self, ctx: Context) -> None:
        self.stamp: Stamp | None = None
        self.found: dict[LiveClaim, list[Neighbour]] = {}


def _look_up(ctx: Context, claims: Sequence[LiveClaim]) -> list[list[Neighbour]]:
    def find(store: NeighbourStore, model: LocalModel | None) -> list[list[Neighbour]]:
        paths, deadline = {claim.path for claim in claims}, time.monotonic() + SECONDS_TO_FILE
        if not store.catch_up(ctx.catalogue, model, ctx.progress, first=paths, deadline=deadline):
            ctx.warn("Only a part of the vault was searched for related claims. Run `compile` once.")
        finder, found = Finder(store, model, ctx.policy), []
        for claim in claims:
            number = store.number_of(claim)
            profile = finder.profiles([number])[number] if number else profiles_of([claim], model)[0]
            with finder.on_one_thread():
                near = finder.nearest(profile, number or store.last_number() + 1, _MOST)
            others = finder.profiles([other for other, _ in near])
            found.append([Neighbour(others[other].claim, nearness) for other, nearness in near])
        return found

    return with_store(ctx, find)


def file_claims(ctx: Context) -> None:
    """Does now what the next write would have to."""
    with_store(ctx, lambda store, model: store.catch_up(ctx.catalogue, model, ctx.progress))


def with_store(ctx: Context, work: Callable[[NeighbourStore, LocalModel | None], T]) -> T:
    def attempt(model: LocalModel | None) -> T:
        store = ctx.part(_OpenStore).of(model)
        return store.healing(lambda: work(store, model))

    try:
        return attempt(local_model(ctx.settings.search.model))
    except WikiError as error:
        if error.code != "bad-model":
            raise
        ctx.warn(f"Related claims are found by their words only. {error}")
        return attempt(None)


class _OpenStore:
    """Kept open, as closing a file that has changed waits for the disk."""

    def __init__(self, ctx: Context) -> None:
        self._index = ctx.index
        self._stores: dict[str | None, NeighbourStore] = {}

    def of(self, model: LocalModel | None) -> NeighbourStore:
        new = NeighbourStore(self._index.cache_dir, model)
        store = self._stores.setdefault(model.identity if model else None, new)
        store.close_if_replaced()
        return store

    def close(self) -> None:
        for store in self._stores.values():
            store.close()


class Finder:
    """Remembers what it reads, so it serves one state of the store."""

    def __init__(self, store: NeighbourStore, model: LocalModel | None, policy: Policy) -> None:
        self._store = store
        self._model = model
        self._hides = policy.hides
        self._widening = 4 if policy.hides_any else 1  # hidden claims take the places of candidates
        self._size = store.size()
        self._profiles: dict[int, Profile] = {}
        self._uses: dict[int, int] = {}
        self._rarity: dict[int, float] = {}
        self._squares: dict[int, float] = {}
        self._weights: dict[int, float] = {}
        self._postings: dict[int, list[int]] = {}
        self._stretch: tuple[int, Surroundings] | None = None

    def on_one_thread(self) -> AbstractContextManager[object]:
        """Wanted around `nearest`. It loads numpy, if there is a model."""
        if self._model is None:
            return nullcontext()
        from obsidian_bridge.conflicts.nearness import on_one_thread

        return on_one_thread()

    def profiles(self, numbers: Collection[int]) -> dict[int, Profile]:
        if missing := [number for number in numbers if number not in self._profiles]:
            read = self._store.profiles(missing)
            self._profiles |= read
            self._weigh(read.values())
            for number, profile in read.items():
                self._weights[number] = self._weight(profile.words)
        return {number: self._profiles[number] for number in numbers if number in self._profiles}

    def nearest(self, profile: Profile, number: int, count: int) -> list[tuple[int, float]]:
        """`number` is the claim's own, or one after the last."""
        self._weigh([profile])
        around = self._surroundings(profile, number) if profile.vector else None
        candidates = {
            *self._store.on_page(profile.claim.path, number, _BY_PAGE),
            *self._store.holding([wording_key(profile.claim)], number, (NEIGHBOURS + 1) * self._widening),
            *self._sharing_words(profile, number),
            *(around.closest(profile, _BY_VECTOR * self._widening) if around else ()),
        }
        others = {
            other: found
            for other, found in self.profiles(sorted(candidates - {number})).items()
            if not self._hides(found.claim.path)
        }
        scores = self._nearness(profile, others, around)
        return [(other, scores[other]) for other in heapq.nlargest(count, scores, key=scores.__getitem__)]

    def _nearness(
        self, profile: Profile, others: dict[int, Profile], around: Surroundings | None
    ) -> dict[int, float]:
        words, weight = set(profile.words), self._weight(profile.words)
        scores = {
            number: self._weight(words.intersection(other.words))
            / (math.sqrt(weight * self._weights[number]) or 1)
            for number, other in others.items()
        }
        read = {number: other for number, other in others.items() if other.vector}
        if around and read and self._model:
            from obsidian_bridge.conflicts.nearness import nearness_in_meaning

            meaning = nearness_in_meaning(profile, [*read.values()], around, self._model, self._of_tokens)
            scores |= {n: near + _WORDS * scores[n] for n, near in zip(read, meaning, strict=True)}
        path = profile.claim.path
        return {n: score + _SAME_PAGE * (others[n].claim.path == path) for n, score in scores.items()}

    def _sharing_words(self, profile: Profile, number: int) -> list[int]:
        """The claims that have the most of its rare words."""
        shared: dict[int, float] = {}
        words = sorted((word for word in profile.words if self._uses[word]), key=self._uses.__getitem__)
        left = _POSTINGS
        for place, word in enumerate(words):
            if self._uses[word] > left:
                # Words that are each too common may be rare together.
                together = words[place : place + 3]
                for other in self._store.holding(together, number, NEIGHBOURS + 1):
                    shared[other] = shared.get(other, 0) + self._weight(together)
                break
            left -= self._uses[word]
            if word not in self._postings:
                self._postings[word] = self._store.holding([word], number, _POSTINGS)
            weight = self._squares[word]
            for other in self._postings[word]:
                shared[other] = shared.get(other, 0) + weight
        return heapq.nlargest(_BY_WORDS * self._widening, shared, key=shared.__getitem__)

    def _surroundings(self, profile: Profile, number: int) -> Surroundings:
        from obsidian_bridge.conflicts.nearness import Surroundings

        middle = number // (_STRETCH // 2) * (_STRETCH // 2) + _STRETCH // 4
        if self._stretch is None or self._stretch[0] != middle:
            self._stretch = middle, Surroundings(self._store.vectors(middle, _STRETCH), len(profile.vector))
        return self._stretch[1]

    def _weigh(self, profiles: Iterable[Profile]) -> None:
        keys = {key for p in profiles for key in (*p.words, *map(token_key, p.tokens))}
        if missing := [key for key in keys if key not in self._uses]:
            uses = self._store.uses(missing)
            for key in missing:
                self._uses[key] = uses.get(key, 0)
                self._rarity[key] = math.log(1 + (self._size + 1) / (self._uses[key] + 0.5))
                self._squares[key] = self._rarity[key] ** 2

    def _weight(self, words: Iterable[int]) -> float:
        return sum(map(self._squares.__getitem__, words))

    def _of_tokens(self, tokens: list[int]) -> list[float]:
        return [self._rarity[token_key(token)] for token in tokens]
