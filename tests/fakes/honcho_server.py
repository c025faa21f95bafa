"""A stand-in for Honcho's API, version 3, with its documented limits. Its search counts shared words."""

import re
from urllib.parse import parse_qs, urlsplit

from tests.fakes.loopback import KEY, Reply, Server, require

INVALID = {"detail": [{"msg": "Validation failed"}]}
NOT_FOUND = {"detail": "Not found"}


def words(text):
    return set(re.findall(r"[\u4e00-\u9fff]|\w+", text.lower()))


def checked_id(body):
    require(re.fullmatch(r"[A-Za-z0-9_-]{1,512}", body["id"]), 422, INVALID)
    return body["id"]


class Honcho(Server):
    def __init__(self):
        super().__init__()
        self.key = KEY
        self.refused_word = None
        self.empty()

    def empty(self):
        self.workspaces = set()
        self.sessions = {}
        self.deleted = set()
        # Deletion runs in the background, so the messages of deleted sessions are still found.
        self.messages = []

    @property
    def paths(self):
        return sorted(session["metadata"].get("path", "") for session in self.sessions.values())

    @property
    def uploads(self):
        return [request for request in self.requests if request.path.endswith("/messages")]

    def answer(self, request):
        sent = request.headers.get("authorization")
        require(sent == (self.key and f"Bearer {self.key}"), 401, {"detail": f"Invalid JWT {sent}"})
        url, body = urlsplit(request.path), request.body
        require(url.path.startswith("/v3/workspaces"), 404, NOT_FOUND)
        route = url.path.split("/")[3:]
        if not route:
            self.workspaces.add(checked_id(body))
            return Reply(200, {"id": body["id"]})
        require(route[0] in self.workspaces, 404, NOT_FOUND)
        match request.method, *route[1:]:
            case "POST", "peers":
                return Reply(200, {"id": checked_id(body)})
            case "POST", "peers", peer, "search":
                return self.search(peer, body)
            case "POST", "sessions":
                require(checked_id(body) not in self.deleted, 404, NOT_FOUND)
                return Reply(200, self.sessions.setdefault(body["id"], {**body, "is_active": True}))
            case "POST", "sessions", "list":
                return self.list_sessions(body["filters"], parse_qs(url.query))
            case "POST", "sessions", session, "messages":
                return self.add_messages(session, body["messages"])
            case "DELETE", "sessions", session:
                require(self.sessions.pop(session, None), 404, NOT_FOUND)
                self.deleted.add(session)
                return Reply(202, b"")
        return Reply(404, NOT_FOUND)

    def add_messages(self, session, messages):
        require(session in self.sessions, 404, NOT_FOUND)
        require(1 <= len(messages) <= 100, 422, INVALID)
        for message in messages:
            content = message["content"]
            require(len(content) <= 25_000 and "\0" not in content, 422, INVALID)
            require(len(message["metadata"]) <= 100 and self.refused_word not in words(content), 422, INVALID)
        added = [{**message, "session_id": session, "id": "m", "token_count": 1} for message in messages]
        self.messages += added
        return Reply(201, added)

    def list_sessions(self, filters, query):
        page, size = int(query["page"][0]), int(query["size"][0])
        require(page >= 1 and 1 <= size <= 100, 422, INVALID)
        found = [s for s in self.sessions.values() if filters["metadata"].items() <= s["metadata"].items()]
        return Reply(
            200, {"items": found[(page - 1) * size : page * size], "page": page, "total": len(found)}
        )

    def search(self, peer, body):
        require(1 <= body["limit"] <= 100 and "\0" not in body["query"], 422, INVALID)

        def shared(message):
            return len(words(body["query"]) & words(message["content"]))

        found = [message for message in self.messages if message["peer_id"] == peer and shared(message)]
        return Reply(200, sorted(found, key=shared, reverse=True)[: body["limit"]])
