"""How often a claim's opponent is among its eight nearest, and what finding them costs.

python -m benchmarks.neighbours [--data DIR] [--models DIR] [--model NAME] [--among N] [SET...]
python -m benchmarks.neighbours --speed 1000 10000 100000
"""

from __future__ import annotations

import argparse
import json
import os
import random
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any

from obsidian_bridge import Wiki
from obsidian_bridge.conflicts.docket import near_pairs
from obsidian_bridge.conflicts.neighbours import LiveClaim, file_claims, nearest
from obsidian_bridge.session.context import Context

Row = dict[str, Any]


def read_rows(file: Path) -> list[Row]:
    return [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]


@contextmanager
def opened(rows: list[Row]) -> Iterator[tuple[Context, dict[str, LiveClaim]]]:
    """A vault with one entity page a subject, and its claims by id."""
    pages = defaultdict(list)
    for row in rows:
        pages[row["subject"]].append(row)
    subjects = sorted(pages)
    random.Random(0).shuffle(subjects)
    with tempfile.TemporaryDirectory() as folder, Wiki(Path(folder) / "vault") as wiki:
        wiki.init()
        claims = {}
        for number, subject in enumerate(subjects):
            path = f"entities/{number}.md"
            claims |= {row["id"]: LiveClaim(path, row["id"], subject, row["text"]) for row in pages[subject]}
            entries = [{"id": row["id"], "claim": row["text"]} for row in pages[subject]]
            fields = json.dumps({"title": subject, "claims": entries}, ensure_ascii=False)
            (Path(folder) / "vault" / path).write_text(f"---\n{fields}\n---\n", encoding="utf-8")
        wiki._ctx.refresh()  # a command would also file the claims, which `speed` times
        yield wiki._ctx, claims


def other_claims(data: Path, count: int) -> list[Row]:
    """Real sentences, joined in twos so that there are enough, five to a page."""
    rows = read_rows(data / "locomo-claims/claims.jsonl") + read_rows(data / "fever-vault/claims.jsonl")
    pick = random.Random(0).choice
    return [
        {"id": f"x{n}", "subject": f"Note {n // 5}", "text": f"{pick(rows)['text']} {pick(rows)['text']}"}
        for n in range(count)
    ]


def reach(folder: Path, others: list[Row]) -> str:
    pairs = [
        (row["a"], row["b"]) for row in read_rows(folder / "pairs.jsonl") if row["label"] == "contradiction"
    ]
    with opened(read_rows(folder / "claims.jsonl") + others) as (ctx, claims):
        file_claims(ctx)

        def finds(written: str, held: str) -> bool:
            return claims[held] in [found.claim for found in nearest(ctx, claims[written])]

        found = [(finds(a, b), finds(b, a)) for a, b in pairs]
        first = [] if others else [{pair.a.id, pair.b.id} for pair in near_pairs(ctx)[:100]]
    each, either = sum(map(sum, found)) / 2 / len(found), sum(map(any, found)) / len(found)
    early = f"  in the first 100 pairs {sum(set(pair) in first for pair in pairs) / len(pairs):.2f}"
    return f"from one side {each:.2f}  from either {either:.2f}{early if first else ''}  ({len(found)} pairs)"


def speed(rows: list[Row]) -> str:
    """CPU time."""
    with opened(rows) as (ctx, claims):
        sample = random.Random(0).sample(sorted(claims.values()), 20)
        times = [time.process_time()]
        for step in (
            lambda: file_claims(ctx),
            lambda: [nearest(ctx, claim._replace(id="")) for claim in sample],
            lambda: near_pairs(ctx),
            lambda: near_pairs(ctx),
        ):
            step()
            times.append(time.process_time())
    filing, one, every, again = (end - start for start, end in pairwise(times))
    return f"filing {filing:.1f} s  one {one / len(sample):.3f} s  all {every:.1f} s  again {again:.2f} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sets", nargs="*", help="default: every memory-* set")
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--models", type=Path, default=Path("../shared/models"))
    parser.add_argument("--model", help="a folder in --models, or none; default: en, and en-zh for Chinese")
    parser.add_argument("--among", type=int, default=0, help="add this many unrelated claims")
    parser.add_argument("--speed", type=int, nargs="+", metavar="CLAIMS")
    options = parser.parse_args()

    def use(default: str) -> None:
        name = options.model or default
        os.environ["OBSIDIAN_BRIDGE_MODEL"] = name if name == "none" else str(options.models.resolve() / name)

    if options.speed:
        use("en")
        for count in options.speed:
            print(f"{count:7} varied ", speed(other_claims(options.data, count)), flush=True)
            alike = [
                {
                    "id": f"x{n}",
                    "subject": f"Hosts {n // 1000}",
                    "text": f"Host {n} listens on port {n % 50}.",
                }
                for n in range(count)
            ]
            print(f"{count:7} alike  ", speed(alike), flush=True)
        return
    others = other_claims(options.data, options.among) if options.among else []
    for name in options.sets or sorted(folder.name for folder in options.data.glob("memory-*")):
        use("en-zh" if name.endswith("zh") else "en")
        print(f"{name:18}", reach(options.data / name, others), flush=True)


if __name__ == "__main__":
    main()
