"""Measures whether a search credits the fact that it was after. See docs/dreaming.md.

python -m benchmarks.dreaming [--shared DIR]

Each XQuAD article is a daily note of four paragraphs. Its fifth is withheld, so the questions on that one
have neighbours on the same subject, but no answer.
"""

from __future__ import annotations

import argparse
import os
import tempfile
import time
from datetime import date, timedelta
from itertools import groupby
from pathlib import Path

from benchmarks.retrieval_sets import read_lines
from obsidian_bridge import Wiki
from obsidian_bridge.changes.believed import as_believed
from obsidian_bridge.dreaming.meaning import Meaning
from obsidian_bridge.dreaming.recall_matching import recall_matches
from obsidian_bridge.dreaming.sources import collect, recent_recalls
from obsidian_bridge.session.context import Context
from obsidian_bridge.vault.folder import Vault

_STEP = 3  # every third question


def write_notes(corpus: Path, workspace: Path) -> dict[tuple[str, int], str]:
    """Returns the id of the paragraph at each path and line."""
    (workspace / "memory").mkdir(parents=True)
    places: dict[tuple[str, int], str] = {}
    articles = groupby(read_lines(corpus), lambda document: document["id"].partition("-")[0])
    for number, (_, documents) in enumerate(articles):
        kept = list(documents)[:-1]
        path = f"memory/{date.today() - timedelta(days=number)}.md"
        paragraphs = [" ".join(document["text"].split()) for document in kept]
        (workspace / path).write_text("\n\n".join(paragraphs), encoding="utf-8")
        places |= {(path, 1 + 2 * at): document["id"] for at, document in enumerate(kept)}
    return places


def measure(data: Path, model: str, folder: Path) -> str:
    os.environ["OBSIDIAN_BRIDGE_MODEL"] = model
    os.environ["OBSIDIAN_BRIDGE_WORKSPACE"] = str(folder / "workspace")
    os.environ["XDG_CONFIG_HOME"] = str(folder)
    places = write_notes(data / "corpus.jsonl", folder / "workspace")
    asked = {
        query["text"].strip(): query["relevant"][0] for query in read_lines(data / "queries.jsonl")[::_STEP]
    }
    with Wiki(folder / "vault", watch=True) as wiki:
        wiki.init()
        for query in asked:
            wiki.search(query, corpus="memory", max_results=6)
        started = time.process_time()
        wiki.dream()
        seconds = time.process_time() - started

    ctx = Context(Vault(folder / "vault"), as_believed)
    credited: dict[str, set[str]] = {query: set() for query in asked}
    for recall_match in recall_matches(collect(ctx, None), recent_recalls(ctx), Meaning(ctx)):
        credited[recall_match.query].add(places[recall_match.fact.path, recall_match.fact.first_line])
    ctx.close()
    answered = [query for query, paragraph in asked.items() if paragraph in places.values()]
    right = sum(credited[query] == {asked[query]} for query in answered) / len(answered)
    wrong = sum(bool(credited[query] - {asked[query]}) for query in answered) / len(answered)
    stray = sum(bool(credited[query]) for query in asked.keys() - answered) / (len(asked) - len(answered))
    return f"{right:.0%} | {wrong:.0%} | {stray:.0%} | {seconds:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, default=Path(__file__).resolve().parents[2] / "shared")
    shared = parser.parse_args().shared.resolve()
    print("| Set | Model | Right | Wrong | Stray | CPU seconds |\n|---|---|---|---|---|---|")
    for name, model in (
        ("xquad-en", "none"),
        ("xquad-en", "en"),
        ("xquad-zh", "none"),
        ("xquad-zh", "en-zh"),
    ):
        with tempfile.TemporaryDirectory() as folder:
            chosen = model if model == "none" else str(shared / "models" / model)
            print(
                f"| {name} | {model} | {measure(shared / 'data' / name, chosen, Path(folder))} |", flush=True
            )


if __name__ == "__main__":
    main()
