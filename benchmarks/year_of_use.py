"""Times what reads Git's history, on a vault with a year of commits. See docs/speed.md.

    python -m benchmarks.year_of_use [--commits N] [--pages N] [--keep DIR]

A tenth of the commits are the owner's. A call is one of a `Wiki` that stays open.
"""

from __future__ import annotations

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from itertools import count
from pathlib import Path

from benchmarks.approval import SHAPES, build
from benchmarks.history import timed
from benchmarks.speed_vault import DATA
from obsidian_bridge import Wiki, ops


def measure(folder: Path) -> None:
    numbers = count(1)

    def run(*arguments: str) -> None:
        line = [sys.executable, "-m", "obsidian_bridge", "--vault", str(folder), *arguments, "--json"]
        json.loads(subprocess.run(line, capture_output=True, check=True).stdout)

    def question() -> str:
        return f"How many replicas does service {next(numbers)} keep?"

    def recall(wiki: Wiki) -> None:
        assert wiki.recall(question()).claims

    def history(wiki: Wiki) -> None:
        assert wiki.history(f"c-{next(numbers)}-1").events

    def change() -> ops.UpdateClaim:
        return ops.UpdateClaim(f"c-{next(numbers)}-1", confidence=round(random.random(), 6))

    def update(wiki: Wiki) -> None:
        assert wiki.apply(change()).commit

    def update_first() -> None:
        op = change()
        code = "import sys; from obsidian_bridge import Wiki, ops; Wiki(sys.argv[1], as_agent=True).apply"
        code += f"(ops.UpdateClaim({op.claim_id!r}, confidence={op.confidence}))"
        subprocess.run([sys.executable, "-c", code, folder], check=True)

    run("sync")
    works: dict[str, tuple[Callable[[], object], Callable[[Wiki], object]]] = {
        "`recall`": (lambda: run("recall", question()), recall),
        "`history` of one claim": (lambda: run("history", f"c-{next(numbers)}-1"), history),
        "An agent's update of a claim, with the owner's check": (update_first, update),
    }
    print("| Seconds: wall (CPU) | New process | Call | Call, after a write |\n|---|---|---|---|")
    with Wiki(folder, as_agent=True, watch=True) as wiki:
        for name, (command, call) in works.items():
            figures = [timed(command, lambda: None)]
            call(wiki)
            figures += [
                timed(lambda call=call: call(wiki), before) for before in (lambda: None, lambda: update(wiki))
            ]
            print(f"| {name} | {' | '.join(figures)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--commits", type=int, default=20_000)
    parser.add_argument("--pages", type=int, default=1000)
    parser.add_argument("--keep", type=Path, help="build the vault here, or use the one that is here")
    options = parser.parse_args()
    os.environ.setdefault("OBSIDIAN_BRIDGE_MODEL", str(DATA.parent / "models" / "en"))
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["HF_HUB_CACHE"] = scratch  # with no judge at hand, none works beside us
        folder = options.keep or Path(scratch, "vault")
        if not folder.exists():
            build(folder, options.commits, options.pages, *SHAPES["a tenth by the owner"])
        measure(folder)


if __name__ == "__main__":
    main()
