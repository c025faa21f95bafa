"""The first stage of a search: Tantivy's BM25 picks the sections that are worth a closer look."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import cast

from tantivy import Occur, Query, Searcher

from obsidian_bridge.index.keywords import SCHEMA, KeywordIndex
from obsidian_bridge.index.records import SectionRecord, lineage
from obsidian_bridge.index.tables import name_key
from obsidian_bridge.search.filters import dated, labelled
from obsidian_bridge.search.weights import Term, sequence_query
from obsidian_bridge.text.dates import Days


class Candidates:
    """Gathers sections that the filters, the quoted phrases and the caller's policy allow."""

    def __init__(
        self, index: KeywordIndex, searcher: Searcher, required: list[Query], hides: Callable[[str], bool]
    ) -> None:
        self.sections: dict[int, SectionRecord] = {}
        self._index = index
        self._searcher = searcher
        self._required = [(Occur.Must, Query.const_score_query(query, 0.0)) for query in required]
        self._hides = hides
        self._hidden: set[str] = set()

    def add_by_words(self, terms: list[Term], pages: int, label: str | None, period: Days | None) -> None:
        """Pages with the `label`, or dated in the `period`, rank higher later, so each get a turn here."""
        words = _any_of(terms, "text")
        self._add(words, pages)
        self._add(_any_of(terms, "name"), pages // 8)
        for favoured in filter(None, (labelled([label]) if label else None, period and dated(period))):
            self._add(words.and_must_match(Query.const_score_query(favoured, 0.0)), pages // 3)

    def add_by_keys(self, keys: Collection[int]) -> None:
        if missing := [key for key in keys if key not in self.sections]:
            # A `term_set_query` takes longer to build than all of this takes to run.
            each = [(Occur.Should, Query.term_query(SCHEMA, "key", key)) for key in missing]
            self._add(Query.const_score_query(Query.boolean_query(each), 1.0), len(missing))

    def add_by_paths(self, paths: Collection[str], terms: list[Term]) -> None:
        among = Query.const_score_query(Query.term_set_query(SCHEMA, "path", list(paths)), 0.0)
        self._add(
            Query.boolean_query([(Occur.Must, among), (Occur.Should, _any_of(terms, "text"))]), len(paths)
        )

    def allowed_keys(self) -> list[int] | None:
        """None if there is no filter."""
        if not self._required:
            return None
        hits = self._searcher.search(Query.boolean_query(self._required), self._searcher.num_docs + 1).hits
        return cast(list[int], self._searcher.fast_field_values("key", [address for _, address in hits]))

    def _add(self, query: Query, pages: int) -> None:
        """Asks again, without them, when hidden pages or the sections of long ones took the places."""
        found: set[str] = set()
        while (limit := min(pages - len(found), self._searcher.num_docs)) > 0:
            clauses = [(Occur.Must, query), *self._required]
            if found:
                clauses.append((Occur.MustNot, Query.term_set_query(SCHEMA, "path", list(found))))
            if self._hidden:
                clauses.append((Occur.MustNot, labelled(self._hidden)))
            narrowed = Query.boolean_query(clauses) if len(clauses) > 1 else query
            addresses = [address for _, address in self._searcher.search(narrowed, limit, count=False).hits]
            known = len(found) + len(self._hidden)
            for section in self._index.records_at(self._searcher, addresses):
                if self._hides(section.path):
                    folder = next(filter(self._hides, lineage(section.path)))
                    self._hidden.add(f"folder:{name_key(folder)}")
                else:
                    found.add(section.path)
                    self.sections[section.key] = section
            enough = not self._hidden and 4 * len(found) >= 3 * pages
            if enough or len(addresses) < limit or known == len(found) + len(self._hidden):
                return


def _any_of(terms: list[Term], field: str) -> Query:
    clauses = []
    for term in terms:
        for form, strength in term.forms.items():
            query = sequence_query(term.word.terms if term.is_identifier else [form], field)
            clauses.append((Occur.Should, Query.boost_query(query, term.word.share * strength**2)))
    return Query.boolean_query(clauses)
