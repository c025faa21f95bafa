"""What a caller may ask of the server. `docs/remote.md` lists these for users."""

from __future__ import annotations

import time
from collections import deque
from typing import TypeVar

from starlette.exceptions import HTTPException

T = TypeVar("T")

CALL_BYTES = 10_000_000  # the largest page, with room for JSON's escapes
FORM_BYTES = 16_000  # every other body
FAILURES_A_MINUTE = 20
REGISTRATIONS_A_MINUTE = 20
UNUSED_CLIENTS = 100
WAITING_CONSENTS = 200
TRIES_A_CONSENT = 5
GRANTS_A_TOKEN = 50
CONSENT_SECONDS = 600
CODE_SECONDS = 120
ACCESS_SECONDS = 3600
REPEAT_SECONDS = 60  # within it, a used refresh token is taken for a retry and not for a theft


class Throttle:
    """One count for all callers, since behind a tunnel they all come from one address."""

    def __init__(self, most_a_minute: int, what: str) -> None:
        self._times: deque[float] = deque(maxlen=most_a_minute)
        self._what = what

    def count(self) -> None:
        """Past the limit, it ends the request with 429."""
        now, most = time.monotonic(), self._times.maxlen
        if len(self._times) == most and (wait := self._times[0] + 60 - now) > 0:
            message = f"Too many {self._what}: the limit is {most} a minute."
            raise HTTPException(429, message, {"Retry-After": str(int(wait) + 1)})
        self._times.append(now)


def add_bounded(entries: dict[str, T], key: str, value: T, most: int) -> None:
    """The oldest gives way."""
    entries[key] = value
    if len(entries) > most:
        del entries[next(iter(entries))]
