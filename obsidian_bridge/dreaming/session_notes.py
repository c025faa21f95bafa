"""The notes that hold imported conversations: one a day, with each turn quoted under its speaker."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace

from obsidian_bridge.dreaming.facts import Fact, read_facts
from obsidian_bridge.dreaming.transcripts.turns import Turn
from obsidian_bridge.memory.workspace import SESSION_CORPUS
from obsidian_bridge.pages.blocks import inert
from obsidian_bridge.pages.markdown import Lines, newline_of, with_newlines

_TURN_ID = re.compile(r"^<!-- openclaw:turn:(\w+) -->", re.MULTILINE)
_SPEAKER = re.compile(r"^## \d\d:\d\d (User|Assistant)( \(unverified\))?[ \t\r]*$", re.MULTILINE)
_UNVERIFIED = "from a turn that is not marked as the owner's (see `dreaming.trustUnmarkedTurns`)"


def note_path(turn: Turn) -> str:
    return f"{SESSION_CORPUS}{turn.at.date()}.md"


def missing_turns(note: str, turns: Iterable[Turn]) -> list[Turn]:
    """A hook's event and the transcript may both give one turn, in either order."""
    present = set(_TURN_ID.findall(note))
    words = {name.partition("_")[0] for name in present}
    missing = []
    for turn in turns:
        if not (turn.id in present or turn.id in words or turn.words_id in present):
            missing.append(turn)
            present.add(turn.id)
            words.add(turn.words_id)
    return sorted(missing, key=lambda turn: turn.at)


def with_turns(note: str, turns: Iterable[Turn]) -> str:
    """Only appends, so that the lines which a promoted fact cites stay where they are."""
    added: list[str] = []
    for turn in missing_turns(note, turns):
        if not note and not added:
            added.append(f"# Conversations {turn.at.date()}\n")
        speaker = ("Assistant" if turn.by_agent else "User") + ("" if turn.verified else " (unverified)")
        quoted = "".join(f"> {line}".rstrip() + "\n" for line in inert(turn.text).split("\n"))
        added.append(f"\n<!-- openclaw:turn:{turn.id} -->\n## {turn.at:%H:%M} {speaker}\n{quoted}")
    return note + with_newlines("".join(added), newline_of(note))


def session_facts(note: str, path: str, day: str, *, trust_unmarked: bool) -> list[Fact]:
    """Each turn is read alone, so that nothing which it leaves open can reach into the next."""
    lines, speakers = Lines(note), list(_SPEAKER.finditer(note))
    starts = [*(speaker.start() for speaker in speakers), len(note)]
    facts = []
    for speaker, end in zip(speakers, starts[1:], strict=True):
        above = lines.number(speaker.start()) - 1
        flaw = _UNVERIFIED if speaker[2] and not trust_unmarked else None
        for fact in read_facts(note[speaker.end() : end], path, day):
            first, last = above + fact.first_line, above + fact.last_line
            facts.append(
                replace(fact, first_line=first, last_line=last, speaker=speaker[1], flaw=flaw or fact.flaw)
            )
    return facts
