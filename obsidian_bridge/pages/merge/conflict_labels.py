"""How a page shows what a merge could not settle, and finding those labels again."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator, Sequence
from itertools import count

from obsidian_bridge.pages.frontmatter import FIRST_LINE
from obsidian_bridge.pages.markdown import Lines
from obsidian_bridge.pages.model import Claim, Problem
from obsidian_bridge.pages.yaml.read import Node

RIVAL_KEY = "conflictsWith"  # on the second version of a claim: the id of the first

_FIRST = "**Merge conflict: keep one version and delete these labels. Version 1:**"
_SECOND = "**Version 2:**"
_END = "**End of merge conflict.**"
_KEY = re.compile(r"(.*) \(merge conflict(?: \d+)?\)", re.DOTALL)


def labelled_versions(first: str, second: str, newline: str) -> str:
    """Two versions of some lines, one after the other. If one is empty, the edit beats the deletion."""
    if first.strip() == second.strip():
        return first
    if not first.strip() or not second.strip():
        return first if first.strip() else second
    first, second = (text if text.endswith("\n") else text + newline for text in (first, second))
    gap = newline * 2
    return f"{newline}{_FIRST}{gap}{first}{newline}{_SECOND}{gap}{second}{newline}{_END}{gap}"


def labelled_key(key: str, taken: Container[str]) -> str:
    """The key under which the second version of a value is kept."""
    names = (f"{key} (merge conflict{f' {n}' if n > 1 else ''})" for n in count(1))
    return next(name for name in names if name not in taken)


def unlabelled_key(key: str) -> str:
    return found[1] if (found := _KEY.fullmatch(key)) else key


def find_conflicts(text: str, lines: Lines, root: Node, claims: Sequence[Claim]) -> Iterator[Problem]:
    def problem(line: int, what: str, mend: str) -> Problem:
        return Problem("merge-conflict", line, f"{what} was changed in two ways, and both were kept. {mend}")

    for found in re.finditer(f"^{re.escape(_FIRST)}", text, re.MULTILINE) if _FIRST in text else ():
        yield problem(lines.number(found.start()), "This text", "Keep one version and delete the labels.")
    for name, (key, _) in (root.pairs or {}).items():
        if labelled := _KEY.fullmatch(name):
            yield problem(key.line + FIRST_LINE, f"`{labelled[1]}`", "Keep one value and delete this key.")
    contested = {claim.id for claim in claims if claim.status == "contested"}
    for claim in claims:
        for name in filter(_KEY.fullmatch, claim.extra):
            yield problem(claim.line, f"A key of claim {claim.id}", f"Keep one value and delete `{name}`.")
        if claim.id in contested and (rival := str(claim.extra.get(RIVAL_KEY))) in contested:
            yield problem(
                claim.line, f"Claim {rival}", f"Settle it with `apply resolve`, against {claim.id}."
            )
