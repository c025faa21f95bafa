"""Finds what a person typed into imported text, so that an update does not take it away."""

from __future__ import annotations

import re
from difflib import SequenceMatcher

from obsidian_bridge.text.sentences import sentences


def typed_text(imported: str, current: str, incoming: str) -> str:
    """The passages of `current` that were not in `imported`. Of a changed line, the changed sentences.

    Sentences that the `incoming` text has too are left out.
    """
    coming = {part for part in _sentences(incoming.split("\n")) if re.search(r"\w", part)}
    old, new = imported.split("\n"), current.split("\n")
    passages = []
    for change, old_start, old_end, start, end in SequenceMatcher(None, old, new).get_opcodes():
        if change in ("insert", "replace"):
            known = _sentences(old[old_start:old_end])
            lines = (_without(line, known, coming) for line in new[start:end])
            passages.append("\n".join(lines).strip("\n"))
    return "\n\n".join(passage for passage in passages if passage.strip())


def _sentences(lines: list[str]) -> set[str]:
    return {sentence.strip() for line in lines for sentence in sentences(line, "stop")}


def _without(line: str, *known: set[str]) -> str:
    parts = sentences(line, "stop")
    kept = [part for part in parts if not any(part.strip() in group for group in known)]
    return line if kept == parts else "".join(kept).strip()
