"""A confidence or a status, in the spellings that people and other tools use."""

from __future__ import annotations

import re
import reprlib

from obsidian_bridge.errors import UsageError
from obsidian_bridge.results.claims import Status
from obsidian_bridge.text.dates import as_typed

_STATUSES: dict[str, Status] = {
    "active": "active",
    "supported": "active",
    "contested": "contested",
    "contradicted": "contested",
    "disputed": "contested",
    "refuted": "contested",
    "resolved": "resolved",
    "stale": "stale",
    "superseded": "stale",
}
_NUMBER = re.compile(r"\+?((?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e-\d+)?) ?(%?)")


def read_confidence(value: object) -> float:
    """A number from 0 to 1, also from `85%` or `0,85`."""
    if found := _NUMBER.fullmatch(as_typed(value)):
        number = float(found[1].replace(",", "."))
        number = round(number / 100, 12) if found[2] else number
        if number <= 1:
            return number
    raise UsageError(
        "invalid-confidence",
        f"The confidence {reprlib.repr(value)} is not a number from 0 to 1.",
        "Write it like 0.85 or 85%.",
    )


def read_status(value: object) -> Status:
    """One of the four statuses, also from OpenClaw's words for them."""
    if status := _STATUSES.get(as_typed(value).lower()):
        return status
    raise UsageError(
        "invalid-status",
        f"The status {reprlib.repr(value)} is unknown.",
        "Use active, contested, resolved or stale.",
    )
