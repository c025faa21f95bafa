"""Loads the word lists in `language/` into one lexicon, since a claim may mix languages."""

from __future__ import annotations

import tomllib
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

from obsidian_bridge.text.terms import stem

LANGUAGE_FILES = sorted((Path(__file__).parent / "language").glob("*.toml"))


class Sense(NamedTuple):
    """What a word means: a grammatical `role`, or else a `key` that its synonyms share."""

    role: str = ""
    key: str = ""
    opposite: bool = False  # `forbid` has the key of `allow`, and means its opposite


class Unit(NamedTuple):
    dimension: str
    size: float
    offset: float = 0.0


class Lexicon:
    def __init__(self, languages: list[dict[str, Any]]) -> None:
        self._languages = languages
        self.exact: dict[str, Sense] = {}
        self._by_stem: dict[str, list[str]] = defaultdict(list)
        for line in self._lines("meanings"):
            self._add_meaning(line)
        for word in sorted(self.exact, key=len, reverse=True):
            self._by_stem[stem(word)].append(word)
        for role, words in self._table("grammar").items():
            self.exact.update((word, Sense(role=role)) for word in words)
        classes = self._table("classes")
        self.classes = {
            name: frozenset(self._listed(word).key for word in words) for name, words in classes.items()
        }
        self.scopes = {
            self._listed(word).key: number
            for number, line in enumerate(self._lines("scopes"))
            for word in _words(line)
        }
        self.phrase_starts = frozenset(start for word in self.exact for start in _starts(word))
        self.affixes = self._table("affixes")
        self.numbers = self._table("numbers")
        self.calendar = self._table("calendar")
        self.units = self._measures("units")
        self.amounts = self._measures("amounts")

    def sense(self, word: str) -> Sense:
        """The sense of a lower-case word or phrase. An unlisted word is known by its stem."""
        if word in self.exact:
            return self.exact[word]
        if word.startswith("un") and word.endswith(("ed", "ly", "ble")) and len(word) > 7:
            return self.sense(word[2:])._replace(opposite=not self.sense(word[2:]).opposite)
        root = stem(word)
        # Only a word's own inflections follow it: `expenses` shares no more than a stem with `expensive`.
        bases = (base for base in self._by_stem.get(root, ()) if word.startswith(base.rstrip("ey")))
        base = next((base for base in bases if len(word) > len(base)), None)
        return self.exact[base] if base else Sense(key=root)

    def _listed(self, word: str) -> Sense:
        """Enters a word, so that a phrase is joined and a Chinese word is not cut."""
        return self.exact.setdefault(word, self.sense(word))

    def _add_meaning(self, line: str) -> None:
        same, _, opposite = line.partition(" / ")
        key = same.split()[0]
        for side, words in enumerate((same, opposite)):
            for word in _words(words):
                self.exact.setdefault(word, Sense(key=key, opposite=bool(side)))

    def _lines(self, name: str) -> list[str]:
        return [line for language in self._languages for line in language.get(name, "").splitlines() if line]

    def _table(self, name: str) -> dict[str, list[str]]:
        merged: dict[str, list[str]] = defaultdict(list)
        for language in self._languages:
            for key, words in language.get(name, {}).items():
                merged[key] += _words(words)
        return dict(merged)

    def _measures(self, name: str) -> dict[str, Unit]:
        measures = {}
        for definition, words in self._table(name).items():
            dimension, *numbers = definition.split()
            measures.update(dict.fromkeys(words, Unit(dimension, *map(float, numbers))))
        return measures


def _words(text: str) -> list[str]:
    return [word.replace("_", " ") for word in text.split()]


def _starts(entry: str) -> list[str]:
    """The unfinished beginnings of an entry, by word in English and by character in Chinese."""
    if entry.isascii():
        return [entry[:at] for at, letter in enumerate(entry) if letter == " "]
    return [entry[:at] for at in range(1, len(entry))]


def numbered(entries: list[str]) -> dict[str, float]:
    """Reads entries of the form `word=number`."""
    return {word: float(number) for word, number in (entry.split("=") for entry in entries)}


LEXICON = Lexicon([tomllib.loads(path.read_text(encoding="utf-8")) for path in LANGUAGE_FILES])
