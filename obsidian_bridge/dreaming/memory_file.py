"""The text of `MEMORY.md`, with promoted entries in OpenClaw's form. All else in it is the person's."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

from obsidian_bridge.conflicts.exact.reading import WEAK, read_claim
from obsidian_bridge.dreaming.candidates import Candidate
from obsidian_bridge.dreaming.facts import Fact, read_facts
from obsidian_bridge.pages.markdown import newline_of, with_newlines
from obsidian_bridge.text.runnable import disarm

_HEADING = "## Promoted From Short-Term Memory"
_MARKER = "<!-- openclaw-memory-promotion:"
_SIGNALS = re.compile(r" \[score=\d[^\n]*")
_FLATTENED = re.compile(r" (?=#{1,6} |- )")
_SPEAKER = re.compile(r"^(?:User|Assistant): ")


@dataclass(frozen=True)
class Entry:
    text: str
    statement: str  # the text without its speaker
    day: str  # of its promotion
    lines: str  # the marker and the bullet, as we wrote them


def new_entry(candidate: Candidate, day: str) -> Entry:
    fact, count = candidate.fact, len(candidate.recall_matches)
    key = f"memory:{fact.path}:{fact.first_line}:{fact.last_line}"
    signals = f"score={candidate.score:.3f} signals={count} recalls={count} avg={candidate.relevance:.3f}"
    importance = min(10, max(3, round(10 * candidate.score)))
    bullet = f"- {as_text(fact.text)} [{signals} source={as_text(fact.source)}]"
    if triggers := _triggers(candidate):
        bullet += f" <!-- trigger: {', '.join(triggers)} -->"
    lines = f"{_MARKER}{as_text(key).replace('>', '&gt;')} -->\n{bullet} <!-- importance: {importance} -->\n"
    return Entry(fact.text, fact.statement, day, lines)


def as_text(words: str) -> str:
    """On one line, and unable to open a comment or to run, as the workspace may be open in Obsidian."""
    return disarm(" ".join(words.split()).replace("<!--", "&lt;!--").replace("%%", r"%\%"))


def statements(memory: str, path: str) -> list[Fact]:
    """What the file says, whoever wrote it."""
    plain = re.sub(rf"{_HEADING}.*", "", _SIGNALS.sub("", memory))
    facts = read_facts(plain, path)
    # OpenClaw promotes whole passages, flattened into one line with their headings and bullets.
    for number, line in enumerate(memory.split("\n"), 1):
        if _SIGNALS.search(line) and _FLATTENED.search(line):
            passage = _FLATTENED.sub("\n", _SIGNALS.sub("", line)).removeprefix("-")
            facts += [replace(fact, first_line=number) for fact in read_facts(passage, path)]
    return [replace(fact, body=_SPEAKER.sub("", fact.body)) for fact in facts]


def has_entry(memory: str, entry: Entry) -> bool:
    """Only while it stands as we wrote it: once edited, it is the person's."""
    return _place(memory, entry) is not None


def add_entry(memory: str, entry: Entry) -> str:
    newline, heading = newline_of(memory), f"{_HEADING} ({entry.day})"
    section = rf"^\ufeff?{re.escape(heading)}\r?\n\r?\n(?:{_MARKER}.*\n- .*\n)+"
    if found := re.search(section, memory, re.MULTILINE):
        return memory[: found.end()] + with_newlines(entry.lines, newline) + memory[found.end() :]
    gap = "\n" if memory.removeprefix("\ufeff") else ""
    return memory + with_newlines(f"{gap}{heading}\n\n{entry.lines}", newline)


def remove_entry(memory: str, entry: Entry) -> str:
    """The inverse of `add_entry`, to the byte. A heading goes with its last entry."""
    found = _place(memory, entry)
    if found is None:
        return memory
    above, below = memory[: found.start()], memory[found.end() :]
    heading = re.search(rf"(?:\r?\n)?{_HEADING} \([\d-]+\)\r?\n\r?\n\Z", above)
    if heading and re.match(r"\s*(?:#|\Z)", below):
        above = above[: heading.start()]
        if below and above.removeprefix("\ufeff") and not above.endswith("\n"):
            above += newline_of(memory)
    return above + below


def _place(memory: str, entry: Entry) -> re.Match[str] | None:
    marker, bullet = map(re.escape, entry.lines.splitlines())
    return re.search(rf"^{marker}\r?\n{bullet}[ \t]*(?:\r?\n|\Z)", memory, re.MULTILINE)


def _triggers(candidate: Candidate) -> list[str]:
    """The fact's words that its queries used most."""
    queries = [query.lower() for query in candidate.queries]
    terms = read_claim(candidate.fact.statement).terms
    words = dict.fromkeys(
        t.text.lower() for t in terms if t.key not in WEAK and t.text.isalnum() and t.text[1:]
    )
    return sorted(words, key=lambda word: -sum(word in query for query in queries))[:3]
