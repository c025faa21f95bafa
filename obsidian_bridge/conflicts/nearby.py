"""Finds the claims to hold a new one against, by searching their text. It needs no survey of the vault."""

from __future__ import annotations

import heapq
import re
from collections.abc import Iterable

import msgspec

from obsidian_bridge.conflicts.lexicon import stem
from obsidian_bridge.conflicts.reading import WEAK, Reading
from obsidian_bridge.index.catalogue import Stamp
from obsidian_bridge.pages.model import Page
from obsidian_bridge.session.context import Context

_MOST_NEARBY = 40
_MOST_WORDS = 16
_NAME_SCORE = 2  # a word in common scores 1
_LONGEST_NAME = 12  # in words or Chinese characters
_ATOM = re.compile(r"[^\W\u3400-\u9fff]+|[\u3400-\u9fff]")


class _Line(msgspec.Struct, rename="camel", gc=False, eq=False):
    id: str
    page_path: str
    page_title: str
    text: str
    status: str


class ClaimTexts:
    """Every claim's page title and text in lower case. It stays in memory while the vault is open."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._stamp: Stamp | None = None
        self._lines: list[_Line] = []

    def near(self, reading: Reading, subjects: Iterable[Page]) -> list[tuple[str, str]]:
        """Paths and ids of claims on or about the subjects, or with long words in common; closest first."""
        self._catch_up()
        names = {name.lower() for page in subjects for name in (page.title, *page.aliases)}
        # A stem ends in `i` where the word has `y`.
        roots = {stem(term.text.lower()).removesuffix("i") for term in reading.terms if term.key not in WEAK}
        words = sorted(roots, key=lambda word: (-len(word), word))[:_MOST_WORDS]
        scores = {line: 0 for word in words[:2] for line in self._holding(word)}
        scores |= {line: _NAME_SCORE for name in names for line in self._holding(name)}
        for word in words:
            for line in scores:
                scores[line] += word in line.text
        close = [
            (score, line.page_path, line.id)
            for line, score in scores.items()
            if score >= min(len(words), _NAME_SCORE) and not self._ctx.policy.hides(line.page_path)
        ]
        return [(path, claim_id) for _, path, claim_id in heapq.nlargest(_MOST_NEARBY, close)]

    def _holding(self, word: str) -> list[_Line]:
        return [line for line in self._lines if word in line.text]

    def _catch_up(self) -> None:
        catalogue = self._ctx.catalogue
        changes = catalogue.changes_since(self._stamp)
        if changes.stamp == self._stamp:
            return
        if changes.from_scratch:
            kept, new = [], msgspec.json.Decoder(_Line).decode_lines(b"\n".join(catalogue.claim_lines()))
        else:
            touched = {*changes.removed, *changes.changed}
            kept = [line for line in self._lines if line.page_path not in touched]
            new = [
                _Line(claim.id, page.path, page.title, claim.text, claim.status)
                for page in catalogue.pages(changes.changed, everything=True)
                for claim in page.claims
            ]
        for line in new:
            line.text = f"{line.page_title}\n{line.text}".lower()
        self._lines = kept + [line for line in new if line.status != "stale"]
        self._stamp = changes.stamp


def pages_named_in(ctx: Context, text: str) -> list[Page]:
    """The pages whose title or alias is some run of the text's words."""
    atoms = list(_ATOM.finditer(text))
    runs = {
        text[first.start() : last.end()]
        for at, first in enumerate(atoms)
        for last in atoms[at : at + _LONGEST_NAME]
    }
    paths = {path for run in runs for path in ctx.catalogue.paths_named(run)}
    return list(ctx.catalogue.pages(sorted(paths)))
