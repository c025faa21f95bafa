"""Times history on a vault of many commits. See docs/auditing.md.

python -m benchmarks.history [--commits N] [--pages N] [--keep DIR]
"""

from __future__ import annotations

import argparse
import json
import os
import random
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from obsidian_bridge import Wiki
from obsidian_bridge.changes.message import PageChange, commit_message
from obsidian_bridge.pages.claims.bullets import render_line
from obsidian_bridge.pages.claims.diff import ClaimChange
from obsidian_bridge.pages.model import Claim, Page

CLAIMS_A_PAGE = 5
START = 1_700_000_000
RUNS = 5
# The claim that is asked for changes this often. Its page is renamed half-way.
WATCHED, WATCHED_CHANGES = "c-0-0", 40
# The share of commits made by plain Git, and the share that land on the watched claim's page.
SHAPES = {"ours": (0.0, 0.0), "mixed": (0.2, 0.05), "plain": (1.0, 0.0), "one-page": (1.0, 1.0)}


def page_text(page: Page) -> str:
    entries = "".join(
        f"  - id: {c.id}\n    claim: {c.text}\n    confidence: {c.confidence}\n"
        f"    source: {c.sources[0]}\n    updated: {c.updated}\n    status: active\n"
        for c in page.claims
    )
    lines = "".join(f"- {render_line(claim, False)}\n" for claim in page.claims)
    return (
        f"---\nid: {page.id}\ntitle: {page.title}\nclaims:\n{entries}---\n\n# {page.title}\n\n"
        + "It runs in the eastern cluster, and the platform team answers for it.\n\n" * 8
        + f"## Claims\n<!-- openclaw:wiki:claims:start -->\n{lines}<!-- openclaw:wiki:claims:end -->\n"
    )


def first_page(number: int) -> Page:
    claims = tuple(
        Claim(
            f"c-{number}-{n}",
            f"Service {number} keeps {n + 2} replicas of store {n}",
            confidence=0.5,
            sources=("https://example.com/runbook",),
            updated="2023-11-14",
        )
        for n in range(CLAIMS_A_PAGE)
    )
    title = f"Service {number}"
    return Page(
        f"entities/service-{number}.md", f"entity.service-{number}", "entity", title, "", claims=claims
    )


def changes(commits: int, pages: list[Page], busy: float) -> Iterator[list[PageChange]]:
    chance = random.Random(0)
    yield [PageChange(None, page, [ClaimChange(None, claim) for claim in page.claims]) for page in pages]
    for number in range(1, commits):
        watched = number % max(1, commits // WATCHED_CHANGES) == 0
        renames = number == commits // 2 + 1
        at = 0 if watched or renames or chance.random() < busy else chance.randrange(len(pages))
        old = pages[at]
        if renames:
            pages[at] = replace(old, path="entities/gateway.md")
            yield [PageChange(old, pages[at], [])]
            continue
        claim = old.claims[0 if watched else chance.randrange(1, CLAIMS_A_PAGE)]
        day = datetime.fromtimestamp(START + 3600 * number, UTC).date().isoformat()
        new = replace(claim, confidence=round(0.1 + number % 8999 / 10_000, 4), updated=day)
        pages[at] = replace(old, claims=tuple(new if one is claim else one for one in old.claims))
        yield [PageChange(old, pages[at], [ClaimChange(claim, new)])]


def build(folder: Path, commits: int, pages: int, plain: float, busy: float) -> None:
    """Through `git fast-import`, with the messages that `apply` writes."""

    def data(text: str) -> str:
        return f"data {len(text.encode())}\n{text}\n"

    chance, stream = random.Random(1), []
    for number, changed in enumerate(changes(commits, list(map(first_page, range(pages))), busy)):
        ours = commit_message("update_claim", "agent", changed, other_paths=[], reason="Read the runbook")
        stream.append(
            f"commit refs/heads/main\ncommitter agent <a@example.com> {START + 3600 * number} +0000\n"
        )
        stream.append(data("vault backup\n" if chance.random() < plain else ours))
        for change in changed:
            if change.before and change.before.path != change.page.path:
                stream.append(f"D {change.before.path}\n")
            stream.append(f"M 100644 inline {change.page.path}\n{data(page_text(change.page))}")
    subprocess.run(["git", "init", "-q", "-b", "main", folder], check=True)
    subprocess.run(["git", "fast-import", "--quiet"], cwd=folder, input="".join(stream).encode(), check=True)
    subprocess.run(["git", "reset", "-q", "--hard"], cwd=folder, check=True)
    with Wiki(folder) as wiki:
        wiki.init()


def timed(work: Callable[[], object], prepare: Callable[[], object]) -> str:
    """The medians of wall time and of CPU time, Git's included."""

    def cpu() -> float:
        return sum(
            sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
        )

    walls, cpus = [], []
    for _ in range(RUNS):
        prepare()
        wall, used = time.perf_counter(), cpu()
        work()
        walls.append(time.perf_counter() - wall)
        cpus.append(cpu() - used)
    return f"{statistics.median(walls):.3f} ({statistics.median(cpus):.3f})"


def measure(folder: Path) -> list[str]:
    cache = folder / ".openclaw-wiki/cache"

    def forget_history() -> None:
        for file in cache.glob("history-*"):
            file.unlink()

    def command() -> None:
        arguments = ["-m", "obsidian_bridge", "--vault", str(folder), "history", WATCHED, "--json"]
        reply = json.loads(
            subprocess.run([sys.executable, *arguments], capture_output=True, check=True).stdout
        )
        assert reply["events"][-1]["change"] == "added" and len(reply["events"]) >= WATCHED_CHANGES

    with Wiki(folder) as wiki:
        calls = [timed(lambda: wiki.history(WATCHED), prepare) for prepare in (forget_history, lambda: None)]
    return [
        *calls,
        *(timed(command, step) for step in (forget_history, lambda: None, lambda: shutil.rmtree(cache))),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", default=list(SHAPES), help=", ".join(SHAPES))
    parser.add_argument("--commits", type=int, default=10_000)
    parser.add_argument("--pages", type=int, default=1000)
    parser.add_argument("--keep", type=Path, help="build the vaults here, or use those that are here")
    options = parser.parse_args()
    os.environ["OBSIDIAN_BRIDGE_MODEL"] = "none"
    print(
        f"One claim's history in {options.commits:,} commits on {options.pages:,} pages. Seconds: wall (CPU)."
    )
    print("| Commits | Call, cold | Call, warm | Command, cold | Command, warm | Command, no cache at all |")
    with tempfile.TemporaryDirectory() as scratch:
        # An installed package has its bytecode.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = scratch
        for shape in options.shapes:
            folder = (options.keep or Path(scratch)) / f"{shape}-{options.commits}-{options.pages}"
            if not folder.exists():
                build(folder, options.commits, options.pages, *SHAPES[shape])
            print(f"| {shape} | {' | '.join(measure(folder))} |", flush=True)


if __name__ == "__main__":
    main()
