"""Search over one corpus: gathers candidates by words and by meaning, and ranks their passages."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field, replace
from operator import methodcaller
from typing import TYPE_CHECKING

from tantivy import Searcher

from obsidian_bridge.cache.recent import Recent
from obsidian_bridge.index.index import Index
from obsidian_bridge.index.records import SectionRecord, records_of
from obsidian_bridge.models.embeddings.provider import Provider
from obsidian_bridge.pages.model import Page
from obsidian_bridge.search.backend import Candidate
from obsidian_bridge.search.candidates import Candidates
from obsidian_bridge.search.matching import Matcher
from obsidian_bridge.search.query import Query, Word
from obsidian_bridge.search.ranking import (
    BY_KEYWORD,
    MODE_LABELS,
    WITH_TOKENS,
    WITH_VECTORS,
    Ranked,
    Ranker,
    Weights,
)
from obsidian_bridge.search.relatedness import is_related, near_the_best
from obsidian_bridge.search.semantic import Embedder
from obsidian_bridge.search.stores import Stores
from obsidian_bridge.search.weights import Term, sequence_query, weigh
from obsidian_bridge.session.context import Context

if TYPE_CHECKING:
    from obsidian_bridge.index.vectors import Likeness, VectorSearch
    from obsidian_bridge.search.meaning import Meaning

_MeaningOf = Callable[[Provider, "VectorSearch"], "Meaning | None"]

DEPTH = 32  # pages that the first stage proposes at first
_NEAREST_SHARE = 3  # one candidate by meaning for this many by words
_WORDS_OF_A_PAGE = 20


@dataclass(slots=True)
class Found:
    ranked: list[Ranked]  # best first, one a page
    terms: list[Term] = field(default_factory=list)
    semantic: bool = False  # vectors could take part
    understood: bool = False  # and the model could read the query
    proposed: int = 0  # pages that the first stage gave
    sections: int = 0  # in the whole corpus

    def corrections(self) -> dict[str, str]:
        """Only those that a hit holds, so a word of a hidden page is never given away."""
        return {
            term.word.typed: form
            for term in self.terms
            for form in term.forms
            if term.misspelt and any(entry.section.holds(form) for entry in self.ranked)
        }


class Engine:
    def __init__(self, ctx: Context, index: Index) -> None:
        self.index = index
        self.keywords, self.semantic = ctx.part(Stores).of(index)
        self._ctx = ctx
        self._recent_pages: Recent[str, Page] = Recent()
        self._hides = ctx.policy.hides if index is ctx.index else lambda path: False

    def find(self, query: Query, ranker: Ranker, count: int) -> Found:
        """At least `count` pages, if so many match. Asking for more never changes the first ones."""

        known: list[Meaning] = []  # a deeper look does not ask the provider again

        def meaning(provider: Provider, vectors: VectorSearch) -> Meaning | None:
            from obsidian_bridge.search.meaning import Meaning

            if query.only_identifiers:  # to a model, one number is much like another
                return None
            if not known:
                known.append(Meaning.of(query, provider))
            return known[0]

        def look(depth: int) -> Found:
            return self.keywords.read(lambda searcher: self._find(searcher, query, ranker, depth, meaning))

        found = look(depth := DEPTH)
        if query.phrases and not found.proposed and not query.only_phrases:
            self._ctx.warn("No page holds the quoted words in that order, so the quotes were ignored.")
            return self.find(replace(query, phrases=[]), ranker, count)
        related = is_related(query, found.terms, found.ranked, found.sections, understood=found.understood)
        if not related and not query.phrases:
            return replace(found, ranked=[])
        latest, ranked = found, list[Ranked]()
        while True:
            kept = latest.ranked if query.phrases else near_the_best(latest.ranked)
            _append_below(ranked, kept)
            exhausted = latest.proposed - (len(latest.ranked) - len(kept)) < 0.75 * depth
            if exhausted or len(ranked) >= count:
                return replace(found, ranked=ranked)
            latest = look(depth := depth * 4)

    def like(self, page: Page, ranker: Ranker, depth: int) -> Found:
        """Other pages that share this one's most telling words, or its meaning."""
        sections = list(records_of(page))[:20]

        def meaning(provider: Provider, vectors: VectorSearch) -> Meaning | None:
            from obsidian_bridge.search.meaning import Meaning

            centre = vectors.centre([section.key for section in sections])
            return None if centre is None else Meaning(centre)

        def find(searcher: Searcher) -> Found:
            query = Query(
                page.title, sections[0].names[0], _telling_words(searcher, sections), [], False, None
            )
            return self._find(searcher, query, ranker, depth, meaning)

        found = self.keywords.read(find)
        found.ranked = near_the_best([entry for entry in found.ranked if entry.section.path != page.path])
        return found

    def adopt(self, proposed: list[Candidate], query: Query, ranker: Ranker) -> Found:
        """Rank the pages that another backend found. Their relevance is that backend's."""
        best = {candidate.path: candidate for candidate in sorted(proposed, key=lambda c: c.score)}

        def find(searcher: Searcher) -> Found:
            terms, candidates = weigh(searcher, query.words), self._candidates(searcher, query, ranker)
            candidates.add_by_paths(best, terms)
            return Found(_one_a_page(_rank(candidates.sections.values(), query, terms, ranker, {})), terms)

        found = self.keywords.read(find)
        for entry in found.ranked:
            entry.parts = {"backend": best[entry.section.path].score ** 2}
        found.ranked.sort(key=_order)
        return found

    def pages(self, paths: Collection[str]) -> dict[str, Page]:
        """Those of the hits, with their text."""
        catalogue = self.index.catalogue

        def read(missing: list[str]) -> list[tuple[str, Page, int]]:
            return [(page.path, page, 2 * len(page.text)) for page in catalogue.pages(missing, text=True)]

        return self._recent_pages.get(catalogue.stamp, paths, read)

    def unused(self, labels: list[str]) -> list[str]:
        """The labels that no section carries."""
        return [label for label in labels if not self.keywords.read(methodcaller("doc_freq", "label", label))]

    def _find(
        self, searcher: Searcher, query: Query, ranker: Ranker, depth: int, meaning_of: _MeaningOf
    ) -> Found:
        if not searcher.num_docs:
            return Found([])
        terms = weigh(searcher, query.words, self._ctx.part(Embedder).knows)
        candidates = self._candidates(searcher, query, ranker)
        candidates.add_by_words(terms, depth, MODE_LABELS.get(ranker.mode), query.period)

        def by_keyword() -> Found:
            return Found(_rank(candidates.sections.values(), query, terms, ranker, {}))

        def with_meaning(provider: Provider, vectors: VectorSearch) -> Found:
            meaning = meaning_of(provider, vectors)
            if meaning is None or not meaning.vector.any() or (meaning.is_noise and not candidates.sections):
                return replace(by_keyword(), semantic=True)
            count = max(depth // _NEAREST_SHARE, depth - len(candidates.sections))
            near = vectors.nearest(meaning.vector, count, candidates.allowed_keys(), also=candidates.sections)
            candidates.add_by_keys(near)
            weights = WITH_TOKENS.trusted(meaning.legible**3) if meaning.has_tokens else WITH_VECTORS
            ranked = _rank(candidates.sections.values(), query, terms, ranker, near, weights)
            if meaning.has_tokens:
                tokens = vectors.tokens([(entry.section.key, entry.place) for entry in ranked])
                for entry, own, share in zip(ranked, tokens, meaning.alignments(tokens), strict=True):
                    if len(own):
                        entry.align(meaning.legible * share + (1 - meaning.legible) * entry.coverage, weights)
            return Found(ranked, semantic=True, understood=meaning.legible > 0.9)

        found = self.semantic.read(with_meaning) or by_keyword()
        found.ranked, found.terms, found.sections = _one_a_page(found.ranked), terms, searcher.num_docs
        found.proposed = len({section.path for section in candidates.sections.values()})
        return found

    def _candidates(self, searcher: Searcher, query: Query, ranker: Ranker) -> Candidates:
        required = [sequence_query(phrase.split()) for phrase in query.phrases]
        if ranker.filter.sections:
            required.append(ranker.filter.sections)
        return Candidates(self.keywords, searcher, required, self._hides)


def _rank(
    sections: Iterable[SectionRecord],
    query: Query,
    terms: list[Term],
    ranker: Ranker,
    likeness: dict[int, Likeness],
    weights: Weights = BY_KEYWORD,
) -> list[Ranked]:
    sections = list(sections)
    matcher = Matcher(query, terms, sum(s.passages[-1].terms_end for s in sections) / (len(sections) or 1))
    ranked = []
    for section in sections:
        near = likeness.get(section.key)
        if near and len(near.plain) != len(section.passages):  # another process is between the two stores
            near = None
        ranked += ranker.best_passages(section, matcher.match(section), near, weights)
    return ranked


def _one_a_page(ranked: list[Ranked]) -> list[Ranked]:
    best: dict[str, Ranked] = {}
    for entry in sorted(ranked, key=_order):
        best.setdefault(entry.section.path, entry)
    return list(best.values())


def _append_below(ranked: list[Ranked], more: list[Ranked]) -> None:
    """Pages that only a deeper look found come after the others, so that paging skips and repeats none."""
    known = {entry.section.path for entry in ranked}
    ceiling = ranked[-1].strength if ranked else math.inf
    for entry in more:
        if entry.section.path not in known:
            if entry.strength >= ceiling:
                entry.factors["depth"] = 0.9999 * ceiling / entry.strength
                ceiling = entry.strength  # or the next would tie with it, and rounding would order them
            ranked.append(entry)


def _order(entry: Ranked) -> tuple[float, str]:
    return -entry.strength, entry.section.path


def _telling_words(searcher: Searcher, sections: list[SectionRecord]) -> list[Word]:
    """Frequent on this page, and on some other pages but not many."""
    counts = Counter(term for section in sections for term in section.terms.split())
    counts.update(sections[0].names[0].split() * 3)
    words = [Word(term, (term,), min(3.0, count**0.5), exact=True) for term, count in counts.most_common(400)]
    shared = [word for word in words if searcher.doc_freq("text", word.typed) > len(sections)]
    return [term.word for term in sorted(weigh(searcher, shared), key=lambda t: -t.weight)[:_WORDS_OF_A_PAGE]]
