"""Runs the real QMD and OpenClaw on a vault, each in a home of its own.

Both are looked for on PATH (`npm install --ignore-scripts @tobilu/qmd openclaw`, with Node 24.16 or later).
OpenClaw also needs Linux's `unshare` and `ip`, since it is given a network with only loopback.
"""

from __future__ import annotations

import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import httpx
import psutil

_PORT = 18789  # in a network of its own, so it is free


class Qmd:
    """In keyword mode. Every call is a new process, and it never writes to the vault."""

    @staticmethod
    def is_installed() -> bool:
        return shutil.which("qmd") is not None

    def __init__(self, vault: Path, home: Path) -> None:
        home.mkdir(parents=True, exist_ok=True)
        self._vault = vault
        self.env = {"PATH": os.environ["PATH"], "HOME": str(home), "NO_COLOR": "1"}

    def command(self, *arguments: str) -> list[str]:
        """To be run with `env`."""
        return ["qmd", "--index", "benchmark", *arguments]

    def index(self) -> None:
        self._run("collection", "add", str(self._vault), "--name", "vault")

    def forget(self) -> None:
        for folder in Path(self.env["HOME"]).iterdir():
            shutil.rmtree(folder)

    def update(self) -> None:
        self._run("update")

    def search(self, query: str, limit: int = 10) -> list[str]:
        """The paths of the best pages."""
        hits = json.loads(self._run("search", "--json", "-n", str(limit), "--", query))
        return [hit["file"].removeprefix("qmd://vault/").partition("?index=")[0] for hit in hits]

    def _run(self, *arguments: str) -> str:
        return subprocess.run(
            self.command(*arguments), env=self.env, capture_output=True, encoding="utf-8", check=True
        ).stdout


class OpenClaw:
    """Its daemon, on a copy of the vault: OpenClaw writes to a vault even when it is asked to read."""

    @staticmethod
    def is_installed() -> bool:
        return all(map(shutil.which, ("openclaw", "unshare", "ip")))

    def __init__(self, vault: Path, home: Path) -> None:
        self.vault = shutil.copytree(vault, home / "vault", ignore=shutil.ignore_patterns(".*"))
        token, state = secrets.token_hex(16), home / "state"
        state.mkdir()
        (state / "openclaw.json").write_text(json.dumps(_settings(self.vault, token)), encoding="utf-8")
        switches = (
            "DO_NOT_TRACK",
            "OPENCLAW_NO_AUTO_UPDATE",
            "OPENCLAW_DISABLE_BONJOUR",
            "OPENCLAW_SKIP_CHANNELS",
        )
        env = {"PATH": os.environ["PATH"], "HOME": str(home), "OPENCLAW_STATE_DIR": str(state)}
        self._log = home / "daemon.log"
        with self._log.open("w") as log:
            self._relay = subprocess.Popen(
                ["unshare", "--map-root-user", "--net", sys.executable, __file__, token],
                env=env | dict.fromkeys(switches, "1"),
                cwd=home,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                encoding="utf-8",
            )

    def call(self, tool: str, **arguments: Any) -> Any:
        """The `details` of a tool's reply. The first call waits for the daemon, so do not time it."""
        assert self._relay.stdin and self._relay.stdout
        print(json.dumps({"tool": tool, "args": arguments}), file=self._relay.stdin, flush=True)
        reply = json.loads(self._relay.stdout.readline() or "{}")
        if not reply.get("ok"):
            raise RuntimeError(f"OpenClaw's {tool} failed: {reply or self._log.read_text()[-2000:]}")
        return reply["result"]["details"]

    def search(self, query: str, limit: int = 10) -> list[str]:
        """The paths of the best pages."""
        return [hit["path"] for hit in self.call("wiki_search", query=query, maxResults=limit)["results"]]

    def processes(self) -> list[psutil.Process]:
        """The daemon and its children, for their time and memory."""
        return psutil.Process(self._relay.pid).children(recursive=True)

    def close(self) -> None:
        self._relay.communicate()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _settings(vault: Path, token: str) -> dict[str, Any]:
    return {
        "gateway": {
            "mode": "local",
            "port": _PORT,
            "bind": "loopback",
            "auth": {"mode": "token", "token": token},
        },
        "update": {"checkOnStart": False},
        "telemetry": {"enabled": False},
        "models": {"catalogRefresh": {"enabled": False}},
        "discovery": {"mdns": {"mode": "off"}},
        "plugins": {"entries": {"memory-wiki": {"enabled": True, "config": {"vault": {"path": str(vault)}}}}},
    }


def _relay(token: str) -> None:
    """Runs inside the daemon's network, and passes it one tool call a line until the input ends."""
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    daemon = psutil.Popen(["openclaw", "gateway", "run"], stdin=subprocess.DEVNULL, stdout=sys.stderr)
    headers = {"Authorization": f"Bearer {token}"}
    try:
        with httpx.Client(base_url=f"http://127.0.0.1:{_PORT}", headers=headers, timeout=3600) as client:
            while daemon.poll() is None and not _is_ready(client):
                time.sleep(0.5)
            for line in sys.stdin:
                print(json.dumps(client.post("/tools/invoke", json=json.loads(line)).json()), flush=True)
    finally:
        # A compile runs in a child that would outlive the daemon.
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                process.kill()


def _is_ready(client: httpx.Client) -> bool:
    with suppress(httpx.TransportError):
        return client.get("/readyz").is_success
    return False


if __name__ == "__main__":
    _relay(sys.argv[1])
