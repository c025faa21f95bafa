"""The text of `Review.md`: a list of questions with a checkbox for each answer, among the owner's own words.

Every line of ours ends in a mark, `<!-- review:ITEM:PART:CHECK -->`. CHECK sums up the mark and the line,
so a line that the owner typed in is known as theirs without any earlier version to compare it with.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar
from zlib import crc32

from obsidian_bridge.text.runnable import disarm

T = TypeVar("T")

PATH = "Review.md"

_MARK = re.compile(r" ?<!-- review:([\w-]+):([\w-]+):([0-9a-f]{10}) -->")
_BOX = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+\[(?P<tick>[^\]]{0,3})\]\s*")
_TICKS = frozenset([*"xX✓✔☑✅√×ｘＸ", "✔\ufe0f", "☑\ufe0f"])
# What a formatter or a page's move changes, and the date that the Tasks plugin adds to a ticked line.
_UNSAID = re.compile(r"[\s\\*_+-]|\[\[[^\[\]|]*\||\]\([^()\s]*\)")
_DONE_ON = re.compile(r"\s*(?:✅ ?\d{4}-\d\d-\d\d|\[completion:: [\d-]+\])")
_FRAME = "note"  # the item of the lines that belong to no question

Tick = tuple[str, str]  # the item's key, and the answer's


@dataclass(frozen=True)
class Item:
    """Its texts are Markdown, each of one line, in which other people's words are escaped."""

    key: str
    title: str
    details: Sequence[str]
    answers: dict[str, str]  # the label by the answer's key


@dataclass
class Note:
    head: str = ""  # the owner's text above the list
    tail: str = ""  # and below it
    lines: list[tuple[str, str, str]] = field(default_factory=list)  # ours: item, part and unticked text
    ticks: set[Tick] = field(default_factory=set)
    remarks: dict[str, list[str]] = field(default_factory=dict)  # the owner's lines within it, by item
    newline: str = "\n"

    @property
    def keys(self) -> list[str]:
        return [key for key in dict.fromkeys(line[0] for line in self.lines) if key != _FRAME]

    def answers(self, key: str) -> list[str]:
        return sorted(answer for ticked, answer in self.ticks if ticked == key)


def is_review_note(path: str, text: str) -> bool:
    """A file of that name without our marks is a note like any other."""
    return path == PATH and bool(_MARK.search(text))


def read_note(text: str) -> Note:
    note = Note(newline="\r\n" if "\r\n" in text else "\n")
    lines = text.replace("\r\n", "\n").split("\n")
    marked = [number for number, line in enumerate(lines) if _mark_in(line)]
    if not marked:
        note.head = "\n".join(lines)
        return note
    note.head = "".join(f"{line}\n" for line in lines[: marked[0]])
    note.tail = "\n".join(lines[marked[-1] + 1 :])
    key = _FRAME
    for line in lines[marked[0] : marked[-1] + 1]:
        line = line.removeprefix("\ufeff")
        if mark := _mark_in(line):
            key, line = mark[1], _read_marked(note, line, mark)
        if line.strip():
            note.remarks.setdefault(key, []).append(line)
    return note


def _mark_in(line: str) -> re.Match[str] | None:
    """One that was typed into is no mark."""
    return next((m for m in _MARK.finditer(line) if m[3][:4] == _checksum(m[1] + m[2])[:4]), None)


def _read_marked(note: Note, line: str, mark: re.Match[str]) -> str:
    """Returns the owner's words in the line."""
    key, part, check = mark.groups()
    text, after = (_DONE_ON.sub("", each) for each in (line[: mark.start()], line[mark.end() :]))
    if box := _BOX.match(text):
        text = text[box.end() :]
        if box["tick"].strip() in _TICKS:
            note.ticks.add((key, part))
        elif box["tick"].strip():
            text = f"{box['tick']} {text}"
    note.lines.append((key, part, f"- [ ] {text}" if box else text))
    return _MARK.sub("", after if _checksum(text) == check[4:] else text + after).strip()


def write_note(old: Note, items: Sequence[Item], intro: str, notices: dict[str, str], outro: str) -> str:
    """`old` with these items for its list. An item that stays keeps its ticks, and shows its notice."""
    lines = [(_FRAME, "intro", intro)]
    for item in items:
        lines.append((item.key, "title", f"### {item.title}"))
        lines += [(item.key, f"detail{n}", f"- {text}") for n, text in enumerate(item.details)]
        lines += [(item.key, answer, f"- [ ] {label}") for answer, label in item.answers.items()]
        if item.key in notices:
            lines.append((item.key, "notice", f"**Not done.** {notices[item.key]}"))
    lines = [(key, part, disarm(text)) for key, part, text in lines]  # a proposal is an agent's raw text
    return _joined(old, [*lines, (_FRAME, "outro", outro)])


def merge_notes(versions: Sequence[str], merge_prose: Callable[[str, str, str], str]) -> str:
    """Given the base and two sides: their items, ticks and words. The next sync drops what is settled."""
    old, first, second = map(read_note, versions)
    lines = {(key, part): text for note in (second, first) for key, part, text in note.lines}
    order = {key: number for number, key in enumerate(dict.fromkeys([*first.keys, *second.keys]), 1)}
    merged = Note(
        merge_prose(old.head, first.head, second.head),
        merge_prose(old.tail, first.tail, second.tail),
        [*first.lines, *second.lines],
        set(_merged(old.ticks, first.ticks, second.ticks)),
        {
            key: _merged(*(note.remarks.get(key, []) for note in (old, first, second)))
            for key in {**first.remarks, **second.remarks}
        },
        first.newline,
    )
    places = sorted(lines, key=lambda at: order.get(at[0], 0 if at[1] == "intro" else len(order) + 1))
    return _joined(merged, [(*at, lines[at]) for at in places])


def _merged(base: Iterable[T], first: Iterable[T], second: Iterable[T]) -> list[T]:
    """What either side has, but for what the other side took away."""
    old, ones, others = set(base), list(first), list(second)
    both = [*ones, *(each for each in others if each not in ones)]
    return [each for each in both if each not in old or (each in ones and each in others)]


def _joined(note: Note, lines: list[tuple[str, str, str]]) -> str:
    remarks, out = dict(note.remarks), list[str]()
    for number, (key, part, text) in enumerate(lines):
        box = _BOX.match(text)
        check = _checksum(key + part)[:4] + _checksum(text[box.end() :] if box else text)
        mark = f"<!-- review:{key}:{part}:{check} -->"
        shown = text.replace("[ ]", "[x]", 1) if box and (key, part) in note.ticks else text
        follows_in_list = text.startswith("- ") and out and out[-1].startswith("- ")
        out += [*([] if follows_in_list or not out else [""]), f"{shown} {mark}"]
        if number + 1 < len(lines) and lines[number + 1][0] != key and (own := remarks.pop(key, None)):
            out += ["", *own]
    tail = note.tail
    titles = {key: text.lstrip("# ") for key, part, text in note.lines if part == "title"}
    for key, own in remarks.items():  # their item is gone, so they say what they were about
        about = [f"On {titles[key]}:", ""] if key in titles else []
        tail = "\n".join([*([tail.rstrip("\n")] if tail.strip() else []), "", *about, *own, ""])
    head = (
        note.head if not note.head.strip() or note.head.endswith("\n\n") else note.head.rstrip("\n") + "\n\n"
    )
    return (head + "\n".join(out) + "\n" + tail).replace("\n", note.newline)


def _checksum(text: str) -> str:
    return f"{crc32(_UNSAID.sub('', text).encode(errors='replace')) & 0xFFFFFF:06x}"
