"""A JSON server on 127.0.0.1 that records what it is sent and can be told to misbehave."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

KEY = "sk-test-7f3a9c1e5b"


@dataclass
class Request:
    method: str
    path: str
    headers: dict
    body: Any


@dataclass
class Reply(Exception):
    status: int = 200
    body: Any = None  # bytes go out as they are
    headers: dict = field(default_factory=dict)


SILENCE = Reply(0)
HANG_UP = Reply(-1)
TRICKLE = Reply(-2)


def require(condition, status, body):
    if not condition:
        raise Reply(status, body)


class Server:
    def __init__(self):
        self.requests = []
        self.script = []  # for the next requests, in turn; None lets one through
        self.outage = None  # for every request after those
        self.stopped = threading.Event()
        self._lock = threading.Lock()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=(0.005,), daemon=True).start()

    def answer(self, request):
        return Reply(200, {"ok": True})

    def receive(self, request):
        with self._lock:
            self.requests.append(request)
            try:
                return (self.script.pop(0) if self.script else self.outage) or self.answer(request)
            except Reply as refusal:
                return refusal

    @property
    def heard(self):
        """Everything that was sent, as one text."""
        return json.dumps([(request.path, request.body) for request in self.requests], ensure_ascii=False)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stopped.set()
        self._http.shutdown()
        self._http.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server.owner
        data = self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        reply = server.receive(Request(self.command, self.path, headers, json.loads(data) if data else None))
        if reply is SILENCE:
            server.stopped.wait()
        elif reply is TRICKLE:
            self._trickle(server.stopped)
        elif reply is not HANG_UP:
            body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
            self.send_response(reply.status)
            for name, value in {"Content-Length": len(body), **reply.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    do_DELETE = do_POST

    def _trickle(self, stopped):
        self.send_response(200)
        self.end_headers()
        try:
            while not stopped.wait(0.01):
                self.wfile.write(b" ")
        except OSError:
            return

    def log_message(self, *_):
        pass
