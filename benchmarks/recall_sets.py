"""Vaults of claims, and the prompts that are put to them."""

from __future__ import annotations

import json
import os
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from pathlib import Path

from benchmarks.retrieval_sets import SETS, Record, read_lines
from obsidian_bridge import Wiki

_OWN = Path(__file__).parent / "recall_data"
FACTS_A_PAGE = 25


@contextmanager
def opened(pages: dict[str, str], model: Path | str) -> Iterator[Wiki]:
    """With default settings, whatever this machine's own are."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(OBSIDIAN_BRIDGE_MODEL=str(model), XDG_CONFIG_HOME=folder)
        for path, text in pages.items():
            file = Path(folder, "vault", path)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text, encoding="utf-8")
        with Wiki(Path(folder, "vault"), watch=True) as wiki:
            wiki.init()
            yield wiki


def by_subject(claims: Iterable[Record]) -> dict[str, str]:
    about = defaultdict(list)
    for claim in claims:
        about[claim["subject"]].append(claim)
    return {f"entities/e{n}.md": _page(subject, own) for n, (subject, own) in enumerate(about.items())}


def day_by_day(facts: list[Record]) -> dict[str, str]:
    """In order, each page's claims dated a day after the last's."""
    pages = {}
    for n, start in enumerate(range(0, len(facts), FACTS_A_PAGE)):
        day = str(date.today() - timedelta(days=len(facts) // FACTS_A_PAGE - n))
        own = [{**fact, "id": f"f{fact['n']}", "date": day} for fact in facts[start : start + FACTS_A_PAGE]]
        pages[f"sources/notes-{n}.md"] = _page(f"Notes {n}", own)
    return pages


def memory(data: Path, *names: str) -> dict[str, str]:
    """An agent's memory, or Obsidian's help, which is all prose."""
    if names[0].startswith("obsidian-help"):
        return next(SETS[f"help-{names[0][-2:]}"].load(data)).pages
    return by_subject(
        {**claim, "id": f"{name}-{claim['id']}"}
        for name in names
        for claim in read_lines(data / name / "claims.jsonl")
    )


def prompts(half: str, language: str) -> list[tuple[str | None, str]]:
    """Words of the claim that must come back, or None if nothing may; and the prompt."""
    lines = (_OWN / f"{half}-{language}.txt").read_text(encoding="utf-8").splitlines()
    rows = (line.split(" | ", 1) for line in lines if not line.startswith("#"))
    return [(None if words == "-" else words, text.replace("\\n", "\n")) for words, text in rows]


def _page(title: str, claims: list[Record]) -> str:
    entries = [{"id": c["id"], "claim": c["text"], "updated": c.get("date", "2026-01-01")} for c in claims]
    listed = "".join(f"  - {json.dumps(entry, ensure_ascii=False)}\n" for entry in entries)
    return f"---\ntitle: {json.dumps(title, ensure_ascii=False)}\nclaims:\n{listed}---\n"
