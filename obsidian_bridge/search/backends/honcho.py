"""Search through Honcho.

Honcho cannot edit a message, so each version of a page is a session, and the old one is deleted.
Each device mirrors under a peer of its own, so devices and vaults can share a workspace.
"""

from __future__ import annotations

import os
import re
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

from obsidian_bridge.errors import WikiError
from obsidian_bridge.network.http import JsonClient, ServiceError
from obsidian_bridge.search.backend import Candidate
from obsidian_bridge.search.backends.honcho_api import MOST_ITEMS, HonchoApi
from obsidian_bridge.search.backends.mirror import (
    FINISH_HINT,
    Copy,
    Mirror,
    digest,
    disk_errors,
    line_in_page,
    open_mirror,
    rank_score,
)
from obsidian_bridge.vault.atomic import read_if_present, write_atomic

if TYPE_CHECKING:
    from obsidian_bridge.session.context import Context

T = TypeVar("T")

_HOSTED_URL = "https://api.honcho.dev"
_UPDATE_SECONDS = 4.0  # how long a search works on the mirror before it falls back
_SAVE_SECONDS = 5.0
_AT_ONCE = 4
_MESSAGE_CHARS = 2_000  # Honcho takes 25,000, but a vector of that much says little


class HonchoBackend:
    def __init__(self, ctx: Context) -> None:
        settings = ctx.settings.honcho
        url = (settings.url or os.environ.get("HONCHO_URL") or _HOSTED_URL).strip().rstrip("/")
        self._workspace = (
            settings.workspace or os.environ.get("HONCHO_WORKSPACE_ID") or "obsidian-bridge"
        ).strip()
        if not re.fullmatch(r"[A-Za-z0-9_-]{1,512}", self._workspace):
            raise WikiError(
                "bad-setting",
                f"Honcho allows no workspace named {self._workspace!r}.",
                "Use only A-Z, a-z, 0-9, `_` and `-` in `honcho.workspace`.",
            )
        if url == _HOSTED_URL and not os.environ.get("HONCHO_API_KEY", "").strip():
            raise WikiError(
                "key-missing",
                "Honcho needs a key.",
                "Set HONCHO_API_KEY, or `honcho.url` for your own server.",
            )
        self._ctx = ctx
        self._client = JsonClient("Honcho", url.removesuffix("/v3"), "HONCHO_API_KEY")
        self._ledger_name = f"honcho-{digest(f'{url} {self._workspace}')}.json"
        self._paths: dict[str, str] = {}

    def update(self, *, patient: bool = False) -> None:
        with disk_errors("Honcho"):
            # Not in the cache: without the ledger, every page would be sent again.
            ledger = self._ctx.vault.local_dir / self._ledger_name
            with open_mirror(self._ctx, "Honcho", ledger, patient=patient) as mirror:
                _Update(self._ctx, self._api(patient), mirror).run()
                self._paths = mirror.paths_by_name()

    def candidates(self, query: str, limit: int) -> list[Candidate]:
        if not self._paths:
            return []
        found: dict[str, Candidate] = {}
        # Any punctuation turns Honcho's word search into a search for the whole string.
        words = query.replace("\0", " ").rstrip("?!. ") or query
        for message in self._api(patient=False).search(words):
            # A session that is not in the ledger is an old version that Honcho has yet to delete.
            path = self._paths.get(message.session_id)
            if path and path not in found and len(found) < limit:
                line = line_in_page((message.metadata or {}).get("line"))
                score = rank_score(len(found))
                found[path] = Candidate(path, score, line, parts={"honcho": score})
        return list(found.values())

    def close(self) -> None:
        self._client.close()

    def _api(self, patient: bool) -> HonchoApi:
        file = self._ctx.vault.local_dir / "honcho-peer"
        peer = (read_if_present(file) or b"").decode(errors="replace").strip()
        if not re.fullmatch(r"wiki-[0-9a-f]{16}", peer):
            peer = f"wiki-{os.urandom(8).hex()}"
            write_atomic(file, peer.encode())
        return HonchoApi(self._client, self._workspace, peer, self._ctx.settings.honcho.reasoning, patient)


class _Update:
    """One run that brings Honcho level with the catalogue, or as near as its time allows."""

    def __init__(self, ctx: Context, api: HonchoApi, mirror: Mirror) -> None:
        self._ctx = ctx
        self._api = api
        self._mirror = mirror
        self._began = self._saved = time.monotonic()
        self._refusals: list[str] = []

    def run(self) -> None:
        self._mend_ledger()
        plan = self._mirror.plan()
        for paths in self._rounds(plan.outdated, "Removing old pages from Honcho"):
            _together(self._remove, paths)
        if plan.missing:
            self._api.prepare()
        for paths in self._rounds(plan.missing, "Sending pages to Honcho"):
            _together(self._send, list(self._mirror.texts(paths)))
        if not self._refusals:
            self._mirror.ledger.stamp = plan.stamp
        elif self._mirror.ledger.copies:
            self._ctx.warn(
                f"Pages that Honcho refused and cannot find: {len(self._refusals)}. {self._refusals[0]}"
            )
        else:
            raise WikiError(
                "backend-failed", f"Honcho refused every page. {self._refusals[0]}", "Check its version."
            )

    def _mend_ledger(self) -> None:
        """The two disagree after a killed upload, a lost ledger or an emptied server."""
        total = self._api.count_sessions()
        if total == len(self._mirror.ledger.copies):
            return
        held: set[str] = set()
        for start in range(0, total, MOST_ITEMS):
            self._check_time("Honcho's list of pages is still being checked.")
            held |= self._api.session_ids(page=start // MOST_ITEMS + 1)
        for sessions in self._rounds(
            sorted(self._mirror.check_against(held)), "Removing old pages from Honcho"
        ):
            _together(self._api.delete_session, sessions)

    def _rounds(self, items: list[str], label: str) -> Iterator[list[str]]:
        for start in range(0, len(items), _AT_ONCE):
            yield items[start : start + _AT_ONCE]
            done = min(start + _AT_ONCE, len(items))
            self._ctx.progress(label, done, len(items))
            if time.monotonic() - self._saved > _SAVE_SECONDS:
                self._mirror.save()
                self._saved = time.monotonic()
            if done < len(items):
                self._check_time(f"Honcho is {len(items) - done} pages behind the vault.")

    def _check_time(self, message: str) -> None:
        if not self._api.patient and time.monotonic() - self._began > _UPDATE_SECONDS:
            raise WikiError("backend-behind", message, FINISH_HINT)

    def _remove(self, path: str) -> None:
        self._api.delete_session(self._mirror.ledger.copies[path].name)
        del self._mirror.ledger.copies[path]

    def _send(self, page: tuple[str, str]) -> None:
        path, text = page
        session = self._api.new_session_id()
        try:
            self._api.add_session(session, path, _pieces(text))
        except ServiceError as error:
            if error.status not in (400, 413, 422):
                raise
            self._refusals.append(f"{path}: {error.message}")
            with suppress(ServiceError):  # if it stays, the next update finds it
                self._api.delete_session(session)
        else:
            self._mirror.ledger.copies[path] = Copy(digest(text), session)


def _together(work: Callable[[T], None], items: list[T]) -> None:
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        list(pool.map(work, items))


def _pieces(text: str) -> list[tuple[int, str]]:
    """Messages that end at a line end, or else at a space, each with its first line."""
    pieces = []
    start, line = 0, 1
    while start < len(text):
        end = start + _MESSAGE_CHARS
        if end < len(text):
            half = end - _MESSAGE_CHARS // 2
            end = text.rfind("\n", half, end) + 1 or text.rfind(" ", half, end) + 1 or end
        piece = text[start:end]
        if piece.strip():
            pieces.append((line, re.sub(r"\n{3,}", "\n\n", piece).strip()))
        start, line = end, line + piece.count("\n")
    return pieces
