"""The calls of Honcho's HTTP API, version 3, that a mirror needs. One peer speaks all its messages."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import Any, TypeVar

import msgspec

from obsidian_bridge.network.http import PATIENT, QUICK, JsonClient, ServiceError

T = TypeVar("T")

MOST_ITEMS = 100  # in one batch of messages, one page of a list, or one search


class Message(msgspec.Struct):
    session_id: str
    metadata: dict[str, Any] | None = None


class _Session(msgspec.Struct):
    id: str


class _Sessions(msgspec.Struct):
    items: list[_Session]
    total: int


@dataclass(frozen=True)
class HonchoApi:
    client: JsonClient
    workspace: str
    peer: str
    reasoning: bool
    patient: bool

    def count_sessions(self) -> int:
        try:
            return self._sessions(page=1, size=1).total
        except ServiceError as error:
            if error.status != 404:
                raise
            return 0  # the workspace is yet to be made

    def session_ids(self, page: int) -> set[str]:
        # The name is checked too: whatever is listed here may be deleted.
        listed = self._sessions(page, MOST_ITEMS).items
        return {session.id for session in listed if session.id.startswith(f"{self.peer}-")}

    def prepare(self) -> None:
        self._call("POST", "", {"id": self.workspace})
        self._call("POST", f"/{self.workspace}/peers", {"id": self.peer})

    def new_session_id(self) -> str:
        """Never one that was used before: Honcho refuses the id of a session that it is still deleting."""
        return f"{self.peer}-{os.urandom(8).hex()}"

    def add_session(self, session: str, path: str, pieces: list[tuple[int, str]]) -> None:
        """A retry may double a message, which only repeats a hit."""
        switch = {"enabled": self.reasoning}
        settings = {
            "metadata": {"mirror": self.peer, "path": path},
            "configuration": {"reasoning": switch, "summary": switch},
        }
        self._call("POST", f"/{self.workspace}/sessions", {"id": session, **settings})
        shared = {"peer_id": self.peer, "configuration": {"reasoning": switch}}
        messages = [
            {"content": text, "metadata": {"path": path, "line": line}, **shared} for line, text in pieces
        ]
        for start in range(0, len(messages), MOST_ITEMS):
            batch = {"messages": messages[start : start + MOST_ITEMS]}
            self._call("POST", f"/{self.workspace}/sessions/{session}/messages", batch)

    def delete_session(self, session: str) -> None:
        try:
            self._call("DELETE", f"/{self.workspace}/sessions/{session}")
        except ServiceError as error:
            if error.status != 404:
                raise

    def search(self, query: str) -> list[Message]:
        body = {"query": query, "limit": MOST_ITEMS}
        return self._read(
            self._call("POST", f"/{self.workspace}/peers/{self.peer}/search", body), list[Message]
        )

    def _sessions(self, page: int, size: int) -> _Sessions:
        path = f"/{self.workspace}/sessions/list?page={page}&size={size}"
        return self._read(
            self._call("POST", path, {"filters": {"metadata": {"mirror": self.peer}}}), _Sessions
        )

    def _call(self, method: str, path: str, body: Any = None) -> Any:
        return self.client.request(method, f"v3/workspaces{path}", body, PATIENT if self.patient else QUICK)

    def _read(self, reply: Any, shape: type[T]) -> T:
        try:
            return msgspec.convert(reply, shape)
        except msgspec.ValidationError:
            raise self.client.bad_reply("is not of its API version 3") from None
