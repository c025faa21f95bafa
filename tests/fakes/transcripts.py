"""Lines in the form that Claude Code and Codex write, and what an import made of them."""

import json
import re
from datetime import datetime

AT = datetime.now().astimezone().isoformat()


def claude_line(role, content, **more):
    return {"type": role, "timestamp": AT, "message": {"role": role, "content": content}, **more}


def codex_line(kind, text):
    item = {"type": kind, "content": [{"type": "text" if kind == "UserMessage" else "Text", "text": text}]}
    return {"type": "event_msg", "timestamp": AT, "payload": {"type": "item_completed", "item": item}}


def jsonl(file, *events):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes("".join(json.dumps(event, ensure_ascii=False) + "\n" for event in events).encode())
    return file


def recorded(home):
    files = sorted((home / ".openclaw/workspace/memory/session-corpus").glob("*.md"))
    notes = "".join(file.read_text(encoding="utf-8") for file in files)
    turns = re.findall(r"^## \d\d:\d\d (.*)\n((?:>.*\n)+)", notes, re.MULTILINE)
    return [f"{speaker}: {' '.join(re.sub('(?m)^>', '', quoted).split())}" for speaker, quoted in turns]
