import json
from datetime import datetime, timedelta

import pytest

from obsidian_bridge.session.context import Context


class Agent:
    """An agent's workspace, and a clock that starts on 1 March 2027."""

    def __init__(self, root, wiki, vault):
        self.root, self.wiki, self.vault = root, wiki, vault
        self.time = datetime(2027, 3, 1, 9).astimezone()

    def now(self):
        self.time += timedelta(seconds=1)
        return self.time

    def sleep(self, days=1):
        self.time += timedelta(days=days)

    def save(self, path, text):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode())
        return file

    def note(self, text):
        return self.save(f"memory/{self.time.date()}.md", text)

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def files(self):
        return {file: file.read_bytes() for file in self.root.rglob("*") if file.is_file()}

    def ask(self, *queries):
        """One a day."""
        for query in queries:
            self.wiki.search(query, corpus="memory", max_results=6)
            self.sleep()

    def ask_openclaw(self, path, lines, *queries):
        log = self.root / "memory/events/abc/memory-host-events.jsonl"
        log.parent.mkdir(parents=True, exist_ok=True)
        hit = {"path": path, "startLine": lines[0], "endLine": lines[1], "score": 0.7}
        with log.open("a") as stream:
            for query in queries:
                event = {"type": "memory.recall.recorded", "timestamp": self.now().isoformat()}
                print(json.dumps({**event, "query": query, "results": [hit]}), file=stream)

    def configure(self, **settings):
        file = self.vault / ".openclaw-wiki/local/config.yaml"
        file.parent.mkdir(exist_ok=True)
        file.write_text(json.dumps({"dreaming": settings}), encoding="utf-8")

    def promoted(self, apply=False):
        return [each.text for each in self.wiki.dream(apply=apply).promoted]


@pytest.fixture
def agent(home, wiki, vault, monkeypatch):
    root = home / ".openclaw/workspace"
    root.mkdir(parents=True)
    made = Agent(root, wiki, vault)
    monkeypatch.setattr(Context, "now", lambda self: made.now())
    return made
