"""Finds the commits that a wrong clock dated, and when they must really have been made."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence

from obsidian_bridge.history.commits import Commit
from obsidian_bridge.text.limits import CLOCK_SKEW_SECONDS

_YEAR_SECONDS = 365 * 86_400


def corrected_times(commits: Sequence[Commit], now: int) -> dict[str, int]:
    """A time for each commit whose own contradicts its ancestry. `commits` are newest first."""
    times = {commit.id: commit.time for commit in commits}
    in_future = {commit.id for commit in commits if commit.time > now + CLOCK_SKEW_SECONDS}
    if not in_future and all(times[p] <= c.time + CLOCK_SKEW_SECONDS for c in commits for p in c.parents):
        return {}
    if len(in_future) * 2 > len(commits):  # then it is this device that is behind
        in_future, now = set(), max(times.values())
    # Setting a vault up has no say: older history is often replayed on top of it.
    trusted = _most_in_order([c for c in commits if c.id not in in_future and c.op != "init"])

    latest = dict.fromkeys(times, now)
    for commit in commits:
        bound = min(latest[commit.id], commit.time) if commit.id in trusted else latest[commit.id]
        for parent in commit.parents:
            latest[parent] = min(latest[parent], bound)
    corrected = {}
    for commit in reversed(commits):
        start, end = max((times[parent] for parent in commit.parents), default=0), latest[commit.id]
        if commit.id in trusted or _is_between(commit.time, start, end):
            continue
        # Most often only the year is wrong. Otherwise, the time by which it had surely been made.
        guesses = (commit.time + years * _YEAR_SECONDS for years in (1, -1))
        guess = next((time for time in guesses if _is_between(time, start, end)), end)
        guess = commit.time if commit.op == "init" else guess
        times[commit.id] = corrected[commit.id] = min(max(guess, start), end)
    return corrected


def _is_between(time: int, start: int, end: int) -> bool:
    return start - CLOCK_SKEW_SECONDS <= time <= end + CLOCK_SKEW_SECONDS


def _most_in_order(commits: Sequence[Commit]) -> set[str]:
    """The longest run, with gaps, whose dates agree with its order. In a tie, the earlier commits."""
    ends: list[int] = []  # for each length, the position of the run's oldest commit
    previous: list[int | None] = []
    longest = None
    for position, commit in enumerate(commits):
        length = bisect_right(ends, -commit.time, key=lambda at: -commits[at].time)
        previous.append(ends[length - 1] if length else None)
        ends[length : length + 1] = [position]
        if length == len(ends) - 1:
            longest = position
    found = set()
    while longest is not None:
        found.add(commits[longest].id)
        longest = previous[longest]
    return found
