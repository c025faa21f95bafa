"""Follows a claim's history on through the claims that it replaced."""

from __future__ import annotations

import heapq
from collections.abc import Iterator
from contextlib import suppress

from obsidian_bridge.errors import NotFoundError
from obsidian_bridge.history.locate import locate
from obsidian_bridge.history.reader import HistoryReader
from obsidian_bridge.history.timelines import Change, Place, claim_changes


def chain_changes(reader: HistoryReader, place: Place) -> Iterator[Change]:
    """Newest first. Within a commit, a claim comes before those that it replaced."""
    timelines = (claim_changes(reader, each) for each in _chain(reader, place))
    return heapq.merge(*timelines, key=lambda change: reader.log.position[change.file_change.commit])


def _chain(reader: HistoryReader, place: Place) -> list[Place]:
    places, seen = [place], {(place.path, place.claim_id)}
    for successor in places:  # which grows as forerunners are found
        for path, claim_id in reader.ctx.catalogue.forerunners(successor.path, successor.claim_id or ""):
            if (path, claim_id) not in seen:
                seen.add((path, claim_id))
                with suppress(NotFoundError):  # not yet committed
                    places.append(locate(reader, f"{path}#{claim_id}"))
    return places
