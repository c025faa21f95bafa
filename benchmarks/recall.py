"""Scores `recall`. See docs/search.md.

python -m benchmarks.recall [claims] [newest] [prompts] [speed] [--half tuning] [--pages N] [--shared DIR]
"""

from __future__ import annotations

import argparse
import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import mean, median

from benchmarks import speed_vault
from benchmarks.recall_sets import by_subject, day_by_day, memory, opened, prompts
from benchmarks.retrieval_sets import SETS, read_lines
from obsidian_bridge import Wiki
from obsidian_bridge.results import RecallResult

# The prompts that must find a claim were written for the first vault of their language.
VAULTS = {
    "en": [("memory-work-en", "memory-life-en"), ("agent-claims-en",), ("obsidian-help/en",)],
    "zh": [("memory-mixed-zh",), ("agent-claims-zh",), ("obsidian-help/zh",)],
}
MODELS = {"en": ("en", "none"), "zh": ("en-zh", "en", "none")}


def claims(options: argparse.Namespace) -> None:
    folder = options.shared / "data" / "locomo-claims"
    known, asked = read_lines(folder / "claims.jsonl"), read_lines(folder / "queries.jsonl")
    for model in MODELS["en"]:
        shares = []
        for group in dict.fromkeys(claim["group"] for claim in known):
            with opened(by_subject(c for c in known if c["group"] == group), _model(options, model)) as wiki:
                for question in (q for q in asked if q["group"] == group):
                    found = {claim.id for claim in wiki.recall(question["text"]).claims}
                    shares.append(mean(claim_id in found for claim_id in question["relevant"]))
        print(f"locomo-claims, {model}: {mean(shares):.3f} of the relevant claims in the first ten")


def newest(options: argparse.Namespace) -> None:
    for name in ("changing-facts-6k", "changing-facts-32k"):
        folder = options.shared / "data" / name
        for model in MODELS["en"]:
            with opened(day_by_day(read_lines(folder / "facts.jsonl")), _model(options, model)) as wiki:
                right = [
                    any(
                        answer.lower() in claim.text.lower()
                        for claim in wiki.recall(question["text"]).claims[:1]
                        for answer in question["answers"]
                    )
                    for question in read_lines(folder / "queries.jsonl")
                ]
            print(f"{name}, {model}: the newest answer is first in {mean(right):.0%}")


def prompts_answered(options: argparse.Namespace) -> None:
    for language, vaults in VAULTS.items():
        asked = prompts(options.half, language)
        for model in MODELS[language]:
            for names in vaults:
                with opened(memory(options.shared / "data", *names), _model(options, model)) as wiki:
                    off = [bool(wiki.recall(text).text) for words, text in asked if not words]
                    on = [w in wiki.recall(text).text for w, text in asked if w and names is vaults[0]]
                    if names is vaults[-1]:
                        asked_of_help = next(SETS[f"help-{language}"].load(options.shared / "data")).questions
                        on = [_cites(wiki.recall(q.text), q.relevant) for q in asked_of_help]
                found = f"; {sum(on)} of {len(on)} on-topic get their answer" if on else ""
                print(f"{names[0]}, {model}: {sum(off)} of {len(off)} off-topic get something{found}")


def speed(options: argparse.Namespace) -> None:
    """Each question goes to both in turn, so that a busy machine slows them alike."""
    data = options.shared / "data"
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(OBSIDIAN_BRIDGE_MODEL=_model(options, "en"), XDG_CONFIG_HOME=folder)
        vault = options.vault or Path(folder, "vault")
        if not vault.exists():
            speed_vault.write_vault(vault, options.pages, data)
        with Wiki(vault, watch=True) as wiki:
            wiki.init()
            titles = [page.title for page in speed_vault.plan(options.pages)[:: options.pages // 100]]
            for kind, texts in {
                "questions": speed_vault.questions(data, 200),
                "questions that name a page": [f"Where was {title} born?" for title in titles],
                "prompts": [text for _, text in prompts("test", "en")],
            }.items():
                times = [(_cpu_ms(wiki.search, text), _cpu_ms(wiki.recall, text)) for text in texts * 2]
                search, recall = map(median, zip(*times[len(texts) :], strict=True))
                print(f"{kind}: search {search:.1f} ms, recall {recall:.1f} ms, {recall / search:.2f} times")


def _cites(found: RecallResult, paths: list[str]) -> bool:
    return any(passage.page_path in paths for passage in found.passages)


def _cpu_ms(call: Callable[[str], object], text: str) -> float:
    start = time.process_time()
    call(text)
    return 1000 * (time.process_time() - start)


def _model(options: argparse.Namespace, name: str) -> str:
    return name if name == "none" else str(options.shared / "models" / name)


MEASURES = {"claims": claims, "newest": newest, "prompts": prompts_answered, "speed": speed}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measures", nargs="*", metavar="MEASURE", help=", ".join(MEASURES))
    parser.add_argument("--half", choices=("tuning", "test"), default="test")
    parser.add_argument("--pages", type=int, default=10_000)
    parser.add_argument("--vault", type=Path, help="keep the vault for `speed` here, and reuse it")
    parser.add_argument("--shared", type=Path, default=speed_vault.DATA.parent)
    given = parser.parse_args()
    for measure in given.measures or MEASURES:
        MEASURES[measure](given)
