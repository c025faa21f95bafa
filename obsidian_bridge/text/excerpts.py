"""Long texts and long lists, cut short for a message."""

from __future__ import annotations


def excerpt(text: str, length: int = 100) -> str:
    """Someone's words on one line, cut short."""
    line = " ".join(text.split())
    return line if len(line) <= length else line[: length - 1].rstrip() + "…"


def some_of(names: list[str], shown: int = 3) -> str:
    return ", ".join(names[:shown]) + (f" and {len(names) - shown:,} more" if len(names) > shown else "")
