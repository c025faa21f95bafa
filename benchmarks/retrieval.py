"""Scores search beside SQLite FTS5, QMD and OpenClaw. See docs/search.md.

python -m benchmarks.retrieval [SET...] [--system NAME]... [--sample N] [--shared DIR]
"""

from __future__ import annotations

import argparse
import json
import math
import os
import random
import re
import sqlite3
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from statistics import mean

from benchmarks.peers import OpenClaw, Qmd
from benchmarks.retrieval_sets import SETS, Collection, Question, RetrievalSet
from obsidian_bridge import Wiki
from obsidian_bridge.config.settings import SearchSettings
from obsidian_bridge.models import hub
from obsidian_bridge.results.progress import silent
from obsidian_bridge.search.rerank import RERANKER_FILES

Search = Callable[[str], list[str]]  # a query's best paths


@contextmanager
def ours(vault: Path, model: Path, *, vectors: bool = True, rerank: bool = False) -> Iterator[Search]:
    """With default settings, whatever this machine's own are."""
    os.environ["OBSIDIAN_BRIDGE_MODEL"] = str(model) if vectors else "none"
    os.environ["XDG_CONFIG_HOME"] = str(vault.parent)
    if rerank:  # a watching `Wiki` would not wait for the download
        hub.fetch_once(SearchSettings().reranker, silent, RERANKER_FILES, wait=True)
    with Wiki(vault, watch=True) as wiki:
        wiki.init()

        def search(query: str) -> list[str]:
            found = wiki.search(query, rerank=rerank)
            if found.semantic != vectors or any("reranked" in warning for warning in found.warnings):
                raise RuntimeError(found.warnings)
            return [hit.path for hit in found.results]

        yield search


@contextmanager
def fts5(vault: Path, model: Path) -> Iterator[Search]:
    """BM25 over any of the query's words, with the default tokenizer."""
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE VIRTUAL TABLE pages USING fts5(path UNINDEXED, name, text)")
        for file in vault.rglob("*.md"):
            row = file.relative_to(vault).as_posix(), file.stem, file.read_text(encoding="utf-8")
            db.execute("INSERT INTO pages VALUES (?, ?, ?)", row)

        def search(query: str) -> list[str]:
            words = " OR ".join(map(json.JSONEncoder(ensure_ascii=False).encode, re.findall(r"\w+", query)))
            rows = db.execute("SELECT path FROM pages WHERE pages MATCH ? ORDER BY rank LIMIT 10", (words,))
            return [path for (path,) in rows]

        yield search


@contextmanager
def qmd(vault: Path, model: Path) -> Iterator[Search]:
    peer = Qmd(vault, vault.parent / "qmd")
    peer.index()
    yield peer.search


@contextmanager
def openclaw(vault: Path, model: Path) -> Iterator[Search]:
    with OpenClaw(vault, vault.parent / "openclaw") as peer:
        # Its own generated reports are no answer, and are not held against it.
        yield lambda query: [path for path in peer.search(query, 20) if path.startswith("sources/")]


SYSTEMS = {
    "hybrid": ours,
    "keyword": partial(ours, vectors=False),
    "reranked": partial(ours, rerank=True),
    "fts5": fts5,
    "qmd": qmd,
    "openclaw": openclaw,
}
SLOW = ("reranked", "qmd", "openclaw")


def ndcg(found: list[str], question: Question, depth: int) -> float:
    relevant = set(question.relevant)
    if not relevant:
        return float(not found)
    gain = sum(1 / math.log2(place + 2) for place, path in enumerate(found[:depth]) if path in relevant)
    return gain / sum(1 / math.log2(place + 2) for place in range(min(len(relevant), depth)))


def score(system: str, collections: list[Collection], model: Path, depth: int) -> dict[int, float]:
    """By the identity of each question."""
    scores = {}
    for collection in collections:
        with tempfile.TemporaryDirectory() as scratch:
            vault = Path(scratch) / "vault"
            for path, text in collection.pages.items():
                (vault / path).parent.mkdir(parents=True, exist_ok=True)
                (vault / path).write_text(text, encoding="utf-8")
            with SYSTEMS[system](vault, model) as search:
                scores |= {id(q): ndcg(search(q.text), q, depth) for q in collection.questions}
    return scores


def rows(name: str, chosen: RetrievalSet, systems: list[str], shared: Path, size: int) -> Iterator[list[str]]:
    """One for all the questions and, where the slow systems get only a sample, one for that."""
    whole = list(chosen.load(shared / "data"))
    questions = [question for collection in whole for question in collection.questions]
    drawn = set(map(id, random.Random(0).sample(questions, min(size, len(questions)))))
    sample = [Collection(c.pages, [q for q in c.questions if id(q) in drawn]) for c in whole]
    model = shared / "models" / chosen.model
    results = [score(system, sample if system in SLOW else whole, model, chosen.depth) for system in systems]
    for asked in sorted({frozenset(scores) for scores in results}, key=len, reverse=True):
        cells = [
            f"{mean(map(scores.__getitem__, asked)):.3f}" if asked <= scores.keys() else ""
            for scores in results
        ]
        yield [name, str(len(asked)), *cells]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", metavar="SET", help=", ".join(SETS))
    parser.add_argument(
        "--system", action="append", choices=SYSTEMS, help="By default, all that are installed."
    )
    parser.add_argument(
        "--sample", type=int, default=60, help="Questions of a set that the slow systems get."
    )
    parser.add_argument("--shared", type=Path, default=Path(__file__).resolve().parents[2] / "shared")
    options = parser.parse_args()
    if unknown := set(options.sets) - SETS.keys():
        parser.error(f"no such set: {', '.join(unknown)}")
    installed = {
        "reranked": find_spec("torch"),
        "qmd": Qmd.is_installed(),
        "openclaw": OpenClaw.is_installed(),
    }
    systems = []
    for system in options.system or SYSTEMS:
        if installed.get(system, True):
            systems.append(system)
        else:
            print(f"Left out, as not installed: {system}", file=sys.stderr)
    print("| Set | Questions |", " | ".join(systems), f"|\n{'|---' * (len(systems) + 2)}|")
    for name in options.sets or SETS:
        for row in rows(name, SETS[name], systems, options.shared.resolve(), options.sample):
            print("|", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main()
