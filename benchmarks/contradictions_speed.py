"""Times lint without its judge, and the check of a written claim. See docs/contradictions.md.

python -m benchmarks.contradictions_speed [--claims N]
"""

from __future__ import annotations

import argparse
import os
import random
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.contradiction_sets import OWN_SETS, ClaimSet, load_set
from benchmarks.contradictions import built_vault
from obsidian_bridge.changes.believed import as_believed
from obsidian_bridge.conflicts.detect import conflicts_with
from obsidian_bridge.session.context import Context
from obsidian_bridge.vault.folder import Vault

SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


def many_claims(count: int) -> ClaimSet:
    """Labelled claims with new numbers and an invented word: a tenth on one page, the rest five a page."""
    rng = random.Random(0)

    def word() -> str:
        return "".join(rng.choices(SYLLABLES, k=3))

    texts = [row for name in ("tidy-en", "tidy-zh") for row in load_set(name, OWN_SETS).claims.values()]
    made = ClaimSet()
    for number in range(count):
        if number == 0 or (number >= count // 10 and number % 5 == 0):
            subject = word().title()
        old_subject, text = rng.choice(texts)
        text = re.sub(r"\d\d", lambda _: str(rng.randint(10, 28)), text).replace(old_subject, subject)
        made.claims[f"c{number}"] = (subject, f"{text[:-1]} for {word()}{text[-1]}")
    return made


def timed(label: str, work: Callable[[], object], repeat: int = 1) -> None:
    """Prints the median. CPU time includes child processes."""
    runs = []
    for _ in range(repeat):
        wall, cpu = time.perf_counter(), sum(os.times()[:4])
        work()
        runs.append((time.perf_counter() - wall, sum(os.times()[:4]) - cpu))
    wall, cpu = map(statistics.median, zip(*runs, strict=True))
    print(f"{label:52} {wall:6.2f} s wall {cpu:6.2f} s CPU", flush=True)


def measure(root: Path) -> None:
    def run(*arguments: str) -> None:
        command = [sys.executable, "-m", "obsidian_bridge", "--vault", str(root), *arguments, "--json"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)

    pages = sorted((root / "entities").iterdir(), key=lambda file: file.stat().st_size)
    path = pages[len(pages) // 2].relative_to(root).as_posix()
    timed("status, which reads every page", lambda: run("status"))
    timed("lint, every claim new", lambda: run("lint"))
    run("apply", "claim", path, "The rent is 900 euros a month.")
    timed("lint after one new claim", lambda: run("lint"))
    timed("lint, nothing changed", lambda: run("lint"))
    timed("status", lambda: run("status"))

    ctx = Context(Vault(root), as_believed)
    ctx.refresh()
    ids = [claim.id for page in ctx.catalogue.pages([path]) for claim in page.claims]
    timed("Checking a written claim, first in its process", lambda: conflicts_with(ctx, path, ids[-1:]))
    timed("Checking a written claim, later", lambda: conflicts_with(ctx, path, [ids.pop()]), repeat=len(ids))
    ctx.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--claims", type=int, default=50_000)
    claims = many_claims(parser.parse_args().claims)
    os.environ.setdefault("OBSIDIAN_BRIDGE_MODEL", "none")
    with built_vault(claims, "auto") as root:
        measure(root)


if __name__ == "__main__":
    main()
