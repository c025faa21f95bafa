"""Splits text into sentences."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal

_ENDS = {
    "sentence": r"(?<!\b[A-Za-z])(?<!\b[DM]r)(?<!\bMs)(?<!\bSt)(?<!\bvs)(?<!\bNo)(?<!\bMrs)(?<!\bProf)"
    r"""[.!?]["'”)]?\s+(?![a-z])|[。！？]+[”」）]?\s*""",
    "stop": r"[.!?]\s+|[。！？]",
    "clause": r"[.!?;।؟]\s+|[。！？；]",
}
Cut = Literal["sentence", "stop", "clause"]


def sentence_spans(text: str, at: Cut = "sentence") -> Iterator[tuple[int, int]]:
    """Where each piece starts and ends. Together they are the whole text.

    `sentence` gives pieces that can be read alone, so it passes over `Dr.` and a stop before lower case.
    `stop` cuts at those too, and `clause` also at semicolons.
    """
    start = 0
    for found in re.finditer(_ENDS[at], text):
        yield start, found.end()
        start = found.end()
    if start < len(text):
        yield start, len(text)


def sentences(text: str, at: Cut = "sentence") -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text, at)]
