"""Finds what a person typed into text that a program writes, so that an update does not take it away."""

from __future__ import annotations

import re
from difflib import SequenceMatcher

from obsidian_bridge.pages.blocks import HUMAN, read_block, write_block
from obsidian_bridge.text.sentences import sentences

# What a formatter changes, and a rename: the bullet, escapes, spaces and a link's target.
_NOT_TYPED = re.compile(r"\A\s*+[-*+] |\\(?=\W|_)|\s++|(?<=\[\[)[^\[\]]++(?=\]\])")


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


def with_kept_text(page_text: str, label: str, typed: str) -> str:
    """The page with `typed` at the end of its Notes."""
    notes = [read_block(page_text, HUMAN), label, typed]
    return write_block(page_text, HUMAN, "\n\n".join(filter(None, notes)), "Notes")


def _gist(sentence: str) -> str:
    return _NOT_TYPED.sub("", sentence).replace("*", "_")


def _sentences(lines: list[str]) -> set[str]:
    return {_gist(sentence) for line in lines for sentence in sentences(line, "stop")}


def _without(line: str, *known: set[str]) -> str:
    parts = sentences(line, "stop")
    kept = [part for part in parts if not any(_gist(part) in group for group in known)]
    return line if kept == parts else "".join(kept).strip()
