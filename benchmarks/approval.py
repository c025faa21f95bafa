"""Times an agent's writes on a vault of many commits, with and without the check. See docs/review.md.

python -m benchmarks.approval [--commits N] [--pages N]
"""

from __future__ import annotations

import argparse
import os
import random
import resource
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import replace
from itertools import count
from pathlib import Path

from benchmarks.history import START, first_page, page_text
from obsidian_bridge import Wiki, ops
from obsidian_bridge.changes.message import PageChange, commit_message
from obsidian_bridge.pages.claims.diff import ClaimChange

RUNS = 9
# The shares of commits that are the person's: through `sync`, and through plain Git. Each rewords a claim.
SHAPES = {"a tenth by the owner": (0.05, 0.05), "all by plain Git": (0.0, 1.0)}
AGENT, OWNER = "agent <agent@obsidian-bridge.invalid>", "Owner <owner@example.com>"


def build(folder: Path, commits: int, count_of_pages: int, synced: float, plain: float) -> None:
    """The owner rewords each page's first claim, and the agent changes the confidence of its second."""

    def commit(number: int, author: str, message: str, changed: list[PageChange]) -> str:
        texts = [message, *(page_text(change.page) for change in changed)]
        data = [f"data {len(text.encode())}\n{text}\n" for text in texts]
        files = (
            f"M 100644 inline {change.page.path}\n{text}"
            for change, text in zip(changed, data[1:], strict=True)
        )
        when = f"{START + 3600 * number} +0000"
        head = f"commit refs/heads/main\nauthor {author} {when}\ncommitter {OWNER} {when}\n"
        return head + data[0] + "".join(files)

    chance, pages = random.Random(0), list(map(first_page, range(count_of_pages)))
    created = [PageChange(None, page, []) for page in pages]
    stream = [commit(0, AGENT, commit_message("ingest", "a", created), created)]
    for number in range(1, commits):
        at, draw = chance.randrange(len(pages)), chance.random()
        by_owner, old = draw < synced + plain, pages[at]
        claim = old.claims[0 if by_owner else 1]
        text = f"Service {at} keeps {number} replicas of store 0"
        new = replace(claim, text=text) if by_owner else replace(claim, confidence=number % 9999 / 10_000)
        pages[at] = replace(old, claims=tuple(new if each is claim else each for each in old.claims))
        changed = [PageChange(old, pages[at], [ClaimChange(claim, new)])]
        message = (
            "backup\n"
            if draw < plain
            else commit_message("edit" if by_owner else "update_claim", "a", changed)
        )
        stream.append(commit(number, OWNER if by_owner else AGENT, message, changed))
    subprocess.run(["git", "init", "-q", "-b", "main", folder], check=True)
    subprocess.run(["git", "fast-import", "--quiet"], cwd=folder, input="".join(stream).encode(), check=True)
    subprocess.run(["git", "reset", "-q", "--hard"], cwd=folder, check=True)
    with Wiki(folder) as wiki:
        wiki.init()


def cpu_ms(work: Callable[[], object]) -> float:
    """Git's included."""

    def used() -> float:
        return sum(
            sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
        )

    start = used()
    work()
    return 1000 * (used() - start)


def measure(folder: Path) -> dict[str, float]:
    numbers = count(1)
    writes: dict[str, Callable[[int], ops.Op]] = {
        "add": lambda n: ops.AddClaim(f"Service {n}", f"Service {n} keeps {n} logs of store 9"),
        "update": lambda n: ops.UpdateClaim(f"c-{n}-1", confidence=0.99999),
    }
    unchecked = folder.parent / "unchecked.yaml"
    unchecked.write_text("agents: {approval: none}", encoding="utf-8")
    with (
        Wiki(folder, as_agent=True, watch=True) as checked,
        Wiki(folder, as_agent=True, watch=True, config=unchecked) as free,
    ):

        def write(wiki: Wiki, name: str) -> float:
            wiki.get("Service 0")  # takes in what the other wrote
            return cpu_ms(lambda: wiki.apply(writes[name](next(numbers))))

        def held() -> None:
            assert checked.apply(ops.RetractClaim(f"c-{next(ruled)}-0")).pending

        write(free, "add")
        figures = {"first write, with no cache": write(checked, "add")}
        for name in writes:
            runs = [(write(free, name), write(checked, name)) for _ in range(RUNS)]
            figures[f"{name}, approval: none"], figures[name] = map(
                statistics.median, zip(*runs, strict=True)
            )
        ruled = (
            n for n in count() if checked.get(f"Service {n}").claims[0].text != first_page(n).claims[0].text
        )
        figures["a write that is held"] = statistics.median(cpu_ms(held) for _ in range(RUNS))
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--commits", type=int, default=20_000)
    parser.add_argument("--pages", type=int, default=1000)
    options = parser.parse_args()
    os.environ["OBSIDIAN_BRIDGE_MODEL"] = "none"
    for shape, shares in SHAPES.items():
        with tempfile.TemporaryDirectory() as scratch:
            build(folder := Path(scratch, "vault"), options.commits, options.pages, *shares)
            for name, milliseconds in measure(folder).items():
                print(f"{shape}: {name}: {milliseconds:,.0f} ms of CPU", flush=True)


if __name__ == "__main__":
    main()
