"""Stands in for Anthropic's, OpenAI's and Google's models, so that a real host can finish a turn offline."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

REPLY = "The glaze shelf is by the north window."


def _anthropic():
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {
        "id": "m1",
        "type": "message",
        "role": "assistant",
        "model": "m",
        "content": [],
        "usage": usage,
    }
    return [
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": REPLY}},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]


def _openai():
    usage = {"input_tokens": 9000, "output_tokens": 1, "total_tokens": 9001}
    content = [{"type": "output_text", "text": REPLY}]
    item = {"type": "message", "id": "m1", "role": "assistant", "content": content}
    return [
        {"type": "response.created", "response": {"id": "r1"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": "r1", "usage": usage}},
    ]


def _google(text=REPLY):
    answer = {"content": {"role": "model", "parts": [{"text": text}]}, "finishReason": "STOP"}
    return [{"candidates": [answer], "usageMetadata": {"promptTokenCount": 90_000}}]


_STREAMS = {"/messages": _anthropic, "/responses": _openai, ":streamGenerateContent": _google}


@contextmanager
def language_models():
    """Gives its address, and the list of what the models were sent."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
            path = self.path.partition("?")[0]
            stream = next((make() for end, make in _STREAMS.items() if path.endswith(end)), None)
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream" if stream else "application/json")
            self.end_headers()
            if not stream:  # as when Gemini CLI asks for a summary
                self.wfile.write(json.dumps(_google("<state_snapshot>So far</state_snapshot>")[0]).encode())
                return
            requests.append(body)
            for event in stream:
                name = f"event: {event['type']}\n" if "type" in event else ""
                self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", requests
        server.shutdown()
