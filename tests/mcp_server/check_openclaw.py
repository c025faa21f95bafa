"""Checks this program against the real OpenClaw. It needs Linux and Node 24.16 or later.

    npm install --ignore-scripts --prefix /tmp/peer openclaw
    PATH=/tmp/peer/node_modules/.bin:$PATH python -m tests.mcp_server.check_openclaw

OpenClaw gets a throwaway home, a copy of the vault, and no network.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from obsidian_bridge.mcp_server.server import TOOLS
from tests.mcp_client import connect

CLAIM = "The kiln fires at 1240 degrees."
# With a process namespace of its own, OpenClaw's background compile ends when the command does.
OFFLINE = ["unshare", "--map-root-user", "--net", "--pid", "--fork", "--kill-child", "--"]


def environment(home):
    return {
        "PATH": os.environ["PATH"],
        "HOME": str(home),
        "OPENCLAW_STATE_DIR": str(home / ".openclaw"),
        "OBSIDIAN_BRIDGE_MODEL": "none",
        **dict.fromkeys(
            ("DO_NOT_TRACK", "OPENCLAW_NO_AUTO_UPDATE", "OPENCLAW_DISABLE_BONJOUR", "OPENCLAW_SKIP_CHANNELS"),
            "1",
        ),
    }


def configure_openclaw(home, vault):
    settings = {
        "update": {"checkOnStart": False},
        "telemetry": {"enabled": False},
        "models": {"catalogRefresh": {"enabled": False}},
        "discovery": {"mdns": {"mode": "off"}},
        "plugins": {"entries": {"memory-wiki": {"enabled": True, "config": {"vault": {"path": str(vault)}}}}},
    }
    (home / ".openclaw").mkdir()
    (home / ".openclaw/openclaw.json").write_text(json.dumps(settings), encoding="utf-8")


def check(home):
    def run(*words):
        done = subprocess.run(
            [*OFFLINE, *map(str, words)], env=environment(home), capture_output=True, encoding="utf-8"
        )
        assert done.returncode == 0, f"{words} failed:\n{done.stdout}{done.stderr}"
        return done.stdout

    vault = home / "vault"
    ours = [sys.executable, "-m", "obsidian_bridge", "--vault", vault]
    run(*ours, "init")
    (vault / ".openclaw-wiki/config.yaml").write_text(
        "formatVersion: 1\nvault: {claimShape: openclaw}\n", encoding="utf-8"
    )
    with connect("--vault", vault, "mcp", env=environment(home)) as agent:
        source = agent("wiki_ingest", title="Manual", text="Firing schedules.")["pages"][0]["id"]
        agent("wiki_apply", op="create_page", kind="entity", title="Kiln")
        written = agent(
            "wiki_apply", op="add_claim", lookup="Kiln", text=CLAIM, source=source, confidence=0.9
        )
    configure_openclaw(home, shutil.copytree(vault, home / "copy"))
    print(run("openclaw", "--version").strip())

    run("sh", "-ec", run(*ours, "connect", "openclaw"))
    probe = json.loads(run("openclaw", "mcp", "probe", "obsidian-bridge", "--json"))
    assert set(probe["tools"]) >= {f"obsidian-bridge__{name}" for name in TOOLS}, probe
    assert not probe["diagnostics"], probe
    print(f"ok: `mcp probe` lists {len(TOOLS)} tools, after the commands that `connect` prints")

    skill = json.loads(run("openclaw", "skills", "info", "obsidian-bridge", "--json"))
    assert skill["eligible"], skill
    print("ok: the skill is eligible")

    hit = json.loads(run("openclaw", "wiki", "search", "1240 degrees", "--mode", "raw-claim", "--json"))[0]
    found = (hit["matchedClaimId"], hit["matchedClaimConfidence"], hit["evidenceSourceIds"])
    assert found == (written["claimId"], 0.9, [source]), hit
    print("ok: `wiki search` finds the claim, with its confidence and its source")


if __name__ == "__main__":
    if not shutil.which("openclaw"):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        check(Path(folder))
