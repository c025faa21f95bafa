"""Search, and the upkeep of its indexes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar, get_args

from obsidian_bridge.config.settings import Backend, Corpus
from obsidian_bridge.errors import UsageError, WikiError
from obsidian_bridge.index.index import Index
from obsidian_bridge.operations.indexing import wants_vectors
from obsidian_bridge.results.search import Mode, SearchFilters, SearchHit, SearchResults, SearchStatus
from obsidian_bridge.search.backend import Candidate
from obsidian_bridge.search.engine import DEPTH, Engine, Found
from obsidian_bridge.search.filters import Filter
from obsidian_bridge.search.hits import as_written, external_hit, make_hit
from obsidian_bridge.search.query import Query, parse_query
from obsidian_bridge.search.ranking import Ranked, Ranker
from obsidian_bridge.search.semantic import Embedder
from obsidian_bridge.search.stores import Stores
from obsidian_bridge.search.when import read_when
from obsidian_bridge.session.claim_uses import record_uses
from obsidian_bridge.session.context import Context

T = TypeVar("T")

_BACKEND_DEPTH = 48  # pages asked of another backend, at least
_OPENCLAW_BACKENDS = {"shared": "builtin", "local": "builtin"}


class _Engines:
    """What stays warm between searches."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._engines: dict[Index, Engine] = {}

    def of(self, index: Index) -> Engine:
        if index not in self._engines:
            self._engines[index] = Engine(self._ctx, index)
        return self._engines[index]


@dataclass
class _Answer:
    """What the corpora gave, before it is cut to one page of hits."""

    found: dict[str, tuple[Engine, Found]] = field(default_factory=dict)
    external: list[Candidate] = field(default_factory=list)
    backend: str = "builtin"


def search(
    ctx: Context,
    query: str,
    *,
    max_results: int = 10,
    offset: int = 0,
    corpus: Corpus | None = None,
    mode: str = "auto",
    backend: str | None = None,
    filters: SearchFilters | None = None,
    explain: bool = False,
    rerank: bool | None = None,
    at: str | None = None,
) -> SearchResults:
    settings = ctx.settings.search
    parsed = parse_query(query)
    wanted = _wanted(max_results, offset)
    corpus = _one_of("bad-corpus", corpus or settings.corpus, get_args(Corpus))
    backend = (backend or settings.backend).lower()
    chosen = _one_of("bad-backend", _OPENCLAW_BACKENDS.get(backend, backend), get_args(Backend))
    ranker = _ranker(ctx, _one_of("bad-mode", mode, get_args(Mode)), filters, parsed)
    ranker = replace(ranker, at=read_when(ctx, at))

    answer = _Answer()
    if corpus != "memory":
        _search_wiki(ctx, answer, parsed, ranker, wanted, chosen)
    if corpus != "wiki":
        from obsidian_bridge.memory.corpus import memory_index

        engine = ctx.part(_Engines).of(memory_index(ctx))
        answer.found["memory"] = engine, engine.find(parsed, ranker, wanted)
    if settings.rerank if rerank is None else rerank:
        from obsidian_bridge.search.rerank import rerank_best

        rerank_best(ctx, parsed, list(answer.found.values()))

    results = _results(ctx, answer, parsed.text, offset, max_results, explain)
    if not results.results and corpus != "memory":
        from obsidian_bridge.operations.left_out import set_aside

        if message := set_aside(ctx):
            ctx.warn(message)
    record_uses(ctx, (hit.claim for hit in results.results if hit.claim and hit.corpus == "wiki"))
    if recalled := [hit for hit in results.results if hit.corpus == "memory"]:
        from obsidian_bridge.memory.recalls import RecallHit, record_recalls

        hits = [RecallHit(h.path, h.start_line, h.end_line, h.score, h.snippet) for h in recalled]
        record_recalls(ctx, parsed.text, hits)
    return results


def related(ctx: Context, lookup: str, *, max_results: int = 10) -> SearchResults:
    """The pages most like a given one."""
    from obsidian_bridge.session.lookup import find_page

    page = find_page(ctx, lookup)
    page = ctx.catalogue.page(page.path) or page
    engine = vault_engine(ctx)
    found = engine.like(page, default_ranker(ctx), max(DEPTH, 2 * _wanted(max_results, 0)))
    del found.ranked[max_results:]  # there is no paging here
    return _results(ctx, _Answer({"wiki": (engine, found)}), page.title, 0, max_results, explain=False)


def search_status(ctx: Context) -> SearchStatus:
    """Loads no model and downloads nothing."""
    settings, embedder = ctx.settings, ctx.part(Embedder)
    provider = embedder.present()
    semantic = vault_engine(ctx).semantic
    share = semantic.embedded_share(provider) if provider and ctx.vault.exists else 0.0
    model = provider.identity if provider and provider.hosted else settings.search.model
    return SearchStatus(
        backend=settings.search.backend,
        provider=settings.embeddings.provider,
        model=model if wants_vectors(ctx) else None,
        model_present=provider is not None,
        embedded=int(share * 1000) / 1000,  # never rounded up to all
        problem=str(embedder.absence()) if wants_vectors(ctx) and not provider else None,
    )


def vault_engine(ctx: Context) -> Engine:
    return ctx.part(_Engines).of(ctx.index)


def default_ranker(ctx: Context) -> Ranker:
    return _ranker(ctx, "auto", None, None)


def _one_of(code: str, value: str, choices: Sequence[T]) -> T:
    for choice in choices:
        if choice == value.strip().lower().replace("_", "-"):
            return choice
    name = code.removeprefix("bad-")
    raise UsageError(code, f"There is no {name} `{value}`.", f"Use {', '.join(map(str, choices))}.")


def _wanted(max_results: int, offset: int) -> int:
    """One more than is shown, which tells whether there is another page of results."""
    if max_results < 1 or offset < 0:
        raise UsageError(
            "bad-range", "The number of results must be 1 or more, and the offset 0 or more.", "Try 10 and 0."
        )
    return offset + max_results + 1


def _ranker(ctx: Context, mode: Mode, filters: SearchFilters | None, query: Query | None) -> Ranker:
    today, weight = ctx.today(), ctx.settings.search.freshness_weight
    period = query.period if query else None
    return Ranker(today.toordinal(), weight, mode, Filter(filters or SearchFilters(), today), period)


def _search_wiki(
    ctx: Context, answer: _Answer, query: Query, ranker: Ranker, wanted: int, name: Backend
) -> None:
    engine = vault_engine(ctx)
    ctx.warn_of_unreadable_pages()
    if not ctx.policy.hides_any:  # or the warning's absence would give a hidden folder away
        for what, _, value in (label.partition(":") for label in engine.unused(ranker.filter.labels)):
            ctx.warn(f"Nothing in the wiki has the {what} `{value[:80]}`.")
    if name != "builtin":
        try:
            backend = ctx.part(Stores).backend(name)
            backend.update()
            proposed = backend.candidates(query.text, max(_BACKEND_DEPTH, 3 * wanted // 2))
        except WikiError as error:
            ctx.warn(f"The builtin search answered in place of {name}. {error}")
        else:
            answer.backend = name
            answer.found["wiki"] = (
                engine,
                engine.adopt([c for c in proposed if not c.external], query, ranker),
            )
            if ranker.filter.sections is None:  # nothing is known of an outside file to filter it by
                answer.external = [candidate for candidate in proposed if candidate.external]
            return
    answer.found["wiki"] = engine, engine.find(query, ranker, wanted)


def _results(
    ctx: Context, answer: _Answer, query: str, offset: int, count: int, explain: bool
) -> SearchResults:
    entries: list[Ranked | Candidate] = [*answer.external]
    for corpus, (_, found) in answer.found.items():
        for ranked in found.ranked:
            ranked.corpus = corpus
        entries += found.ranked
    entries.sort(key=lambda entry: -entry.score)

    shown = entries[offset : offset + count]
    pages = {
        corpus: engine.pages([e.section.path for e in shown if isinstance(e, Ranked) and e.corpus == corpus])
        for corpus, (engine, _) in answer.found.items()
    }
    hits: list[SearchHit] = []
    for entry in shown:
        if isinstance(entry, Candidate):
            hits.append(external_hit(entry, answer.found["wiki"][1].terms, explain))
        elif page := pages[entry.corpus].get(entry.section.path):
            hits.append(make_hit(ctx, page, entry, answer.found[entry.corpus][1].terms, explain))
    corrected = {
        typed: as_written(term, hits)
        for _, found in answer.found.values()
        for typed, term in found.corrections().items()
    }
    return SearchResults(
        query=query,
        results=hits,
        backend=answer.backend,
        semantic=any(found.semantic for _, found in answer.found.values()),
        next_offset=offset + count if len(entries) > offset + count else None,
        corrected=corrected or None,
    )
