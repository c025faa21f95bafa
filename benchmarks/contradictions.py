"""Scores a whole `lint --thorough` run. See docs/contradictions.md.

python -m benchmarks.contradictions [--data DIR] [--models DIR] [--judge rules|nli] [--show] [SET...]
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
from datetime import date
from pathlib import Path

from benchmarks.contradiction_sets import OWN_SETS, ClaimSet, load_set
from obsidian_bridge import Wiki
from obsidian_bridge.pages.names import file_stem

SHARED_SETS = [
    "memory-work-en",
    "memory-life-en",
    "memory-mixed-zh",
    "agent-claims-en",
    "agent-claims-zh",
    "fever-vault",
]


@contextmanager
def built_vault(claims: ClaimSet, judge: str) -> Iterator[Path]:
    """A vault with one entity page a subject, its claims shuffled."""
    rows = list(claims.claims.items())
    random.Random(0).shuffle(rows)
    provenance = {"source": "https://example.com/notes", "updated": date.today().isoformat()}
    pages = defaultdict(list)
    for claim_id, (subject, text) in rows:
        pages[subject].append({"id": claim_id, "claim": text} | provenance)
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder) / "vault"
        with Wiki(root) as wiki:
            wiki.init()
        (root / ".openclaw-wiki/local").mkdir(exist_ok=True)
        (root / ".openclaw-wiki/local/config.yaml").write_text(
            f"lint: {{judge: {judge}}}\n", encoding="utf-8"
        )
        for number, (subject, entries) in enumerate(pages.items()):
            lines = [f"title: {json.dumps(subject, ensure_ascii=False)}", "claims:"]
            lines += [f"  - {json.dumps(entry, ensure_ascii=False)}" for entry in entries]
            page = root / "entities" / f"{file_stem(subject)}-{number}.md"
            page.write_text("\n".join(["---", *lines, "---", ""]), encoding="utf-8")
        yield root


def score(name: str, claims: ClaimSet, judge: str, show: bool) -> None:
    with built_vault(claims, judge) as root, Wiki(root) as wiki:
        began = time.process_time()
        report = wiki.lint(thorough=True).to_json()
        seconds = (time.process_time() - began) / len(claims.claims)
    found = {frozenset((pair["a"], pair["b"])): pair["reason"] for pair in report["contradictions"]}
    counted = found.keys() - claims.either
    right, conflicts = len(counted & claims.conflicts), len(claims.conflicts)
    figures = (
        f"precision {right / max(len(counted), 1):.2f}  recall {right / conflicts:.2f}" if conflicts else ""
    )
    print(
        f"{name:18} {figures}  ({right} of {conflicts} found, {len(counted) - right} false alarms"
        f" among {len(claims.claims)} claims, {seconds:.2f} CPU s a claim)",
        *report["warnings"],
        flush=True,
    )
    for pair in sorted(counted ^ claims.conflicts, key=sorted) if show else ():
        label = f"false alarm ({found[pair]})" if pair in found else "missed"
        print(f"  {label}:", " | ".join(claims.claims[claim_id][1] for claim_id in sorted(pair)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sets", nargs="*", help="default: every set")
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument(
        "--models", type=Path, default=Path("../shared/models"), help="holds `en` and `en-zh`"
    )
    parser.add_argument("--judge", choices=["rules", "nli"], default="nli")
    parser.add_argument("--show", action="store_true", help="list the misses and false alarms")
    options = parser.parse_args()
    present = [name for name in SHARED_SETS if (options.data / name).is_dir()]
    for name in options.sets or present + sorted(file.stem for file in OWN_SETS.iterdir()):
        model = options.models.resolve() / ("en-zh" if name.endswith("zh") else "en")
        os.environ["OBSIDIAN_BRIDGE_MODEL"] = str(model) if model.is_dir() else "none"
        score(name, load_set(name, options.data), options.judge, options.show)


if __name__ == "__main__":
    main()
