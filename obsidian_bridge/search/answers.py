"""Ranks single claims and passages for a prompt, with the index and the parts of a score that search uses."""

from __future__ import annotations

import math
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from tantivy import Searcher

from obsidian_bridge.index.records import PassageRecord, SectionRecord
from obsidian_bridge.models.embeddings.provider import Provider
from obsidian_bridge.pages.claims.validity import ALWAYS
from obsidian_bridge.search import bearing
from obsidian_bridge.search.candidates import Candidates
from obsidian_bridge.search.engine import Engine
from obsidian_bridge.search.matching import Matcher
from obsidian_bridge.search.query import Query
from obsidian_bridge.search.ranking import Ranked, Ranker, Weights
from obsidian_bridge.search.semantic import Embedder
from obsidian_bridge.search.weights import Term, weigh
from obsidian_bridge.session.context import Context
from obsidian_bridge.text.dates import Days
from obsidian_bridge.text.past_events import asks_about_the_past

if TYPE_CHECKING:
    from obsidian_bridge.index.vectors import Likeness, VectorSearch

_MOST_QUESTIONS = 4
_PAGES = 20  # that the first stage proposes by words, at least
_ALIGNED = 40  # claims that go on to be aligned with the question, at least
_PASSAGES = 10

# What else is on its page says little about a claim, so the page counts for less than in search.
_BY_KEYWORD = Weights(page=0.2, passage=0.45, words=0.2, meaning=0.0)
_WITH_TOKENS = Weights(page=0.1, passage=0.2, words=0.3, meaning=0.22)
_WITH_VECTORS = Weights(page=0.1, passage=0.33, words=0.1, meaning=0.4)
_DATE = 2  # times its weight in search: a claim's date is more exact than a page's
_SAME_DAY, _NEXT_TO = 0.3, 0.45  # of the way up to a better claim that was written with it


@dataclass(slots=True)
class Answers:
    """To one question of a prompt."""

    terms: list[Term]
    claims: list[Ranked]  # best first
    passages: list[Ranked]
    understood: bool = False  # a model could read the question
    bearing: float = -math.inf  # above 0 if the best of them bears on it
    time: Days = ALWAYS  # that it asks about

    @property
    def prose_is_best(self) -> bool:
        return bool(self.passages) and not (
            self.claims and self.claims[0].strength > self.passages[0].strength
        )

    def cut(self, least_of_claim: float, least_of_passage: float) -> None:
        self.claims = [entry for entry in self.claims if entry.relevance >= least_of_claim]
        self.passages = [entry for entry in self.passages if entry.relevance >= least_of_passage]


def find_answers(
    ctx: Context, engine: Engine, questions: list[Query], ranker: Ranker, count: int
) -> list[Answers]:
    """For each question that the wiki bears on, the surest first."""

    def find(searcher: Searcher) -> list[Answers]:
        if not searcher.num_docs or not questions:
            return []
        # A long prompt is full of names from its code, which are no typos.
        is_real = ctx.part(Embedder).knows if len(questions) == 1 else None
        weighed = [(question, weigh(searcher, question.words, is_real)) for question in questions]
        weighed.sort(key=lambda pair: -bearing.promise(pair[1]))
        finder = _Finder(ctx, engine, searcher, count)
        found = [
            finder.answer(question, terms, replace(ranker, period=question.period))
            for question, terms in weighed[:_MOST_QUESTIONS]
        ]
        least = bearing.least(len(questions))
        return sorted((answers for answers in found if answers.bearing > least), key=lambda a: -a.bearing)

    return engine.keywords.read(find)


@dataclass
class _Finder:
    ctx: Context
    engine: Engine
    searcher: Searcher
    count: int

    def answer(self, question: Query, terms: list[Term], ranker: Ranker) -> Answers:
        pages = max(_PAGES, 2 * self.count)
        candidates = Candidates(self.engine.keywords, self.searcher, [], self.ctx.policy.hides)
        candidates.add_by_words(terms, pages, "role:claim", question.period)

        def rank(near: dict[int, Likeness], weights: Weights) -> Answers:
            return self._rank(candidates.sections.values(), question, terms, ranker, near, weights)

        def with_meaning(provider: Provider, vectors: VectorSearch) -> Answers | None:
            from obsidian_bridge.search.meaning import Meaning

            meaning = Meaning.of(question, provider)
            if meaning.legible < 0.5 or not meaning.vector.any():
                return None
            count = max(pages // 3, pages - len(candidates.sections))
            near = vectors.nearest(meaning.vector, count, also=candidates.sections)
            candidates.add_by_keys(near)
            weights = _WITH_TOKENS if meaning.has_tokens else _WITH_VECTORS
            answers = rank(near, weights)
            if meaning.has_tokens:
                entries = [*answers.claims, *answers.passages]
                tokens = vectors.tokens([(entry.section.key, entry.place) for entry in entries])
                for entry, own, share in zip(entries, tokens, meaning.alignments(tokens), strict=True):
                    if len(own):
                        entry.align(meaning.legible * share + (1 - meaning.legible) * entry.coverage, weights)
                answers.claims.sort(key=_order)
                answers.passages.sort(key=_order)
            answers.understood = meaning.has_tokens and meaning.legible > 0.9
            return answers

        # To a model, one number is much like another.
        answers = None if question.only_identifiers else self.engine.semantic.read(with_meaning)
        answers = answers or rank({}, _BY_KEYWORD)
        best = [*answers.claims[:5], *answers.passages[:3]]
        answers.bearing = bearing.of_best(question, terms, best, self.searcher.num_docs, answers.understood)
        answers.claims = _in_context(answers.claims)
        answers.time = _time_asked(question, ranker)
        return answers

    def _rank(
        self,
        sections: Collection[SectionRecord],
        question: Query,
        terms: list[Term],
        ranker: Ranker,
        likeness: dict[int, Likeness],
        weights: Weights,
    ) -> Answers:
        terms = _by_passage(terms, sections)
        length = sum(section.passages[-1].terms_end for section in sections) / (len(sections) or 1)
        matcher = Matcher(question, terms, length)
        ranked: list[Ranked] = []
        for section in sections:
            near = likeness.get(section.key)
            if near and len(near.plain) != len(section.passages):  # another process is between the two stores
                near = None
            match = matcher.match(section)
            places = [
                place
                for place, passage in enumerate(section.passages)
                if _may_answer(passage)
                and (not ranker.at or ranker.at.admits(section.path, passage))
                and (place in match.passages or match.name or (near and near.distinct[place] > 0.2))
            ]
            ranked += ranker.scored(section, places, match, near, weights)
        if ranker.period:
            for entry in ranked:
                entry.parts["date"] *= _DATE
        ranked.sort(key=_order)
        claims = [entry for entry in ranked if entry.passage.role == "claim"]
        passages = [entry for entry in ranked if entry.passage.role != "claim"]
        return Answers(terms, claims[: max(_ALIGNED, 3 * self.count)], passages[:_PASSAGES])


def _in_context(claims: list[Ranked]) -> list[Ranked]:
    """Claims written together are about one thing, though only one of them may name it."""
    best_of_day = {entry.passage.day: entry.strength for entry in reversed(claims)}
    placed = {(e.section.path, e.passage.day, e.passage.start): e.strength for e in claims}

    def lifted(entry: Ranked) -> float:
        own, day, place = entry.strength, entry.passage.day, entry.passage.start
        beside = max(placed.get((entry.section.path, day, place + step), 0.0) for step in (-1, 1))
        return own + max(_SAME_DAY * (best_of_day[day] - own), _NEXT_TO * (beside - own))

    return sorted(claims, key=lifted, reverse=True)


def _may_answer(passage: PassageRecord) -> bool:
    return passage.role in ("claim", "text")


def _time_asked(question: Query, ranker: Ranker) -> Days:
    if named := ranker.at.days if ranker.at else question.period:
        return named
    return ALWAYS if asks_about_the_past(question.text) else Days(ranker.today, ALWAYS.last)


def _by_passage(terms: list[Term], sections: Collection[SectionRecord]) -> list[Term]:
    """Weighed by how few passages hold each, where the index counts sections.

    On a page with a hundred claims, its subject and a word of just one claim are both in one section.
    """
    texts = [
        (f" {s.terms} ", f" {' '.join(s.names)} ", sum(p.role != "evidence" for p in s.passages))
        for s in sections
    ]
    rarities: list[float | None] = []
    for term in terms:
        forms = term.sought
        holding = total = 0
        for text, names, passages in texts:
            if any(form in names for form in forms):
                holding, total = holding + passages, total + passages
            elif times := sum(map(text.count, forms)):
                holding, total = holding + min(times, passages), total + passages
        rarities.append(term.rarity + math.log(total / holding) if holding else None)
    known = [rarity for rarity in rarities if rarity is not None]
    growth = sum(known) / sum(t.rarity for t, r in zip(terms, rarities, strict=True) if r) if known else 1.0
    weights = [
        term.weight * (growth if rarity is None else rarity / term.rarity)
        for term, rarity in zip(terms, rarities, strict=True)
    ]
    return [replace(term, weight=weight / sum(weights)) for term, weight in zip(terms, weights, strict=True)]


def _order(entry: Ranked) -> tuple[float, str, int]:
    return -entry.strength, entry.section.path, entry.passage.start
