"""Writes `errors.md` from the table of error codes. A test fails when it is out of date."""

from __future__ import annotations

from pathlib import Path

from obsidian_bridge.error_codes import ERROR_CODES

PAGE = Path(__file__).with_name("errors.md")

_INTRODUCTION = """\
# Error codes

<!-- Written by `python docs/make_errors.py`. -->

A failure has a `code`, which stays the same in later releases, a `message`, and a `hint` with the next step.
[Lint's findings](health.md) have codes of their own.
"""


def reference() -> str:
    lines = [_INTRODUCTION]
    for topic, codes in ERROR_CODES.items():
        rows = [f"| `{code}` | {meaning} |" for code, meaning in codes.items()]
        lines += [f"## {topic}\n", "| Code | Meaning |", "|---|---|", *rows, ""]
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
