"""Loads the labelled sets of claims that `contradictions.py` scores."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field
from pathlib import Path

OWN_SETS = Path(__file__).parent / "contradictions_data"


@dataclass
class ClaimSet:
    claims: dict[str, tuple[str, str]] = field(default_factory=dict)  # id: subject and text
    conflicts: set[frozenset[str]] = field(default_factory=set)
    duplicates: set[frozenset[str]] = field(default_factory=set)
    either: set[frozenset[str]] = field(default_factory=set)  # these count neither way


def load_set(name: str, data: Path) -> ClaimSet:
    """`locomo-claims/conv-26` is one group of a set. A Markdown file is read as a changelog."""
    if name.endswith(".md"):
        return _read_changelog(Path(name))
    if (own := OWN_SETS / f"{name}.txt").exists():
        return _read_pairs(own)
    name, _, group = name.partition("/")
    return _read_folder(OWN_SETS / name if (OWN_SETS / name).is_dir() else data / name, group)


def _read_folder(folder: Path, group: str) -> ClaimSet:
    def rows(name: str) -> list[dict[str, str]]:
        lines = (folder / name).read_text(encoding="utf-8").splitlines() if (folder / name).exists() else []
        return [json.loads(line) for line in lines]

    def labelled(label: str) -> set[frozenset[str]]:
        pairs = rows("planted.jsonl") + rows("pairs.jsonl")
        return {frozenset((p["a"], p["b"])) for p in pairs if p.get("label", "contradiction") == label}

    claims = [row for row in rows("claims.jsonl") if not group or row["group"] == group]
    return ClaimSet(
        {row["id"]: (row["subject"], row["text"]) for row in claims},
        labelled("contradiction"),
        labelled("duplicate"),
        labelled("either"),
    )


def _read_changelog(path: Path) -> ClaimSet:
    """The first hundred entries, each with its release in one of three places. None conflict."""
    found, name, release = ClaimSet(), path.stem, ""
    for line in path.read_text(encoding="utf-8").splitlines():
        if heading := re.match(r"## .*?(\d+\.\d+\.\d+)", line):
            release = heading[1]
        elif release and line[:2] in ("- ", "* ") and len(found.claims) < 100:
            entry = re.sub(r" ?\((?:Pull )?#[^)]*\)", "", line[2:]).strip()
            forms = (
                f"In {name} {release}: {entry}",
                f"{entry.rstrip('.')} (version {release}).",
                f"Release {release}: {entry}",
            )
            found.claims[f"c{len(found.claims)}"] = (name, forms[len(found.claims) % 3])
    return found


def _read_pairs(path: Path) -> ClaimSet:
    """`# Subject` starts a page. `!` marks a conflicting pair, `=` a restatement and `~` a look-alike.

    A claim that starts with `@Page:` stands on that page instead.
    """
    found = ClaimSet()
    subject = ""
    for line in path.read_text(encoding="utf-8").splitlines():
        label, _, rest = line.partition(" ")
        if label == "#":
            subject = rest
            continue
        ids = []
        for text in rest.split(" | "):
            page, _, moved = text[1:].partition(": ")
            ids.append(f"c{len(found.claims):04}")
            found.claims[ids[-1]] = (page, moved) if text.startswith("@") else (subject, text)
        if label != "~":
            (found.conflicts if label == "!" else found.duplicates).add(frozenset(ids))
    return found
