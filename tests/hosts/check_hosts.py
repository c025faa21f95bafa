"""Checks `connect`, the hooks and the plugin against the real hosts. It needs Linux and Node 24.

    npm install --prefix /tmp/hosts @anthropic-ai/claude-code @openai/codex @google/gemini-cli
    PATH=/tmp/hosts/node_modules/.bin:$PATH python -m tests.hosts.check_hosts [CHECK...]

Each host gets a throwaway home and no network. A local server stands in for its model.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from obsidian_bridge.hosts.conversations import last_summary
from tests.fakes.language_models import REPLY, language_models
from tests.fakes.transcripts import recorded

ROOT = Path(__file__).resolve().parents[2]
OFFLINE = ["unshare", "--map-root-user", "--net", "--pid", "--fork", "--kill-child", "--mount-proc", "--"]
ASKED = "Which port does the Larkqueue broker listen on?"
IN_DIGEST = "The kiln fires at 1240 degrees."
RECALLED = "The Larkqueue broker listens on port 7420."
QUIET = (
    "DISABLE_TELEMETRY",
    "DISABLE_AUTOUPDATER",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
    "DO_NOT_TRACK",
)


class Bench:
    def __init__(self, home, url, requests):
        self.home, self.url, self.requests = home, url, requests
        self.vault = home / "R&D's 笔记"
        self.env = {
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
            "HOME": str(home),
            "OBSIDIAN_BRIDGE_MODEL": "none",
            "OBSIDIAN_BRIDGE_HOOK_SECONDS": "9",
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            **dict.fromkeys(("ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL"), url),
            **dict.fromkeys(("ANTHROPIC_API_KEY", "GEMINI_API_KEY"), "none"),
            **dict.fromkeys(QUIET, "1"),
        }
        (home / "project").mkdir()
        self.ours("init")
        self.save(self.vault / "kiln.md", f"---\nclaims: [{{claim: {IN_DIGEST}}}]\n---\n")
        self.save(self.vault / "larkqueue.md", RECALLED)
        self.ours("sync")

    def save(self, path, text):
        (self.home / path).parent.mkdir(parents=True, exist_ok=True)
        (self.home / path).write_text(text, encoding="utf-8")

    def run(self, *words):
        done = subprocess.run(
            words,
            env=self.env,
            cwd=self.home / "project",
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
        )
        assert done.returncode == 0, f"{words} failed:\n{done.stdout}{done.stderr}"
        return done.stdout

    def ours(self, *words):
        return json.loads(self.run("obsidian-bridge", "--vault", self.vault, *words, "--json"))

    def turn(self, *words):
        """What the model was sent must hold the digest and the recalled note once each, and the skill."""
        self.run(*words)
        sent = self.requests[-1]
        counts = [sent.count(text) for text in (IN_DIGEST, RECALLED)]
        assert counts == [1, 1], (words, counts, self.ours("doctor")["checks"][-1])
        assert "Recall from and update the wiki" in sent or "obsidian-bridge/SKILL.md" in sent

    def connect(self, host):
        print(self.run(host.removesuffix("-code"), "--version").strip())
        assert len(self.ours("connect", host, "--write", "--capture")["changes"]) == 3
        assert self.ours("connect", host, "--write", "--capture")["changes"] == []

    def finish(self, host, sessions=None):
        assert recorded(self.home)[:2] == [f"User: {ASKED}", f"Assistant: {REPLY}"], recorded(self.home)
        assert "7420" not in str(recorded(self.home))
        if sessions:  # read from the start, they hold nothing that was not captured
            next(self.vault.glob(".openclaw-wiki/local/transcript-cursors*")).unlink()
            result = self.ours("transcripts", "import", self.home / sessions)
            assert (result["turns"], result["warnings"]) == (0, []), result
        checks = [check for check in self.ours("doctor")["checks"] if check["name"] in ("hosts", "hook")]
        assert [check["level"] for check in checks] == ["ok"], checks
        assert len(self.ours("connect", host, "--remove")["changes"]) == 3
        assert self.ours("connect", host, "--remove")["changes"] == []


def claude(bench):
    bench.connect("claude-code")
    bench.turn("claude", "-p", ASKED)
    bench.turn("claude", "--continue", "-p", ASKED)
    bench.run("claude", "--continue", "-p", "/compact")
    bench.turn("claude", "--continue", "-p", ASKED)
    bench.finish("claude-code", ".claude/projects")


def plugin(bench):
    clone = bench.home / "clone"
    for name in (".claude-plugin", "templates"):
        shutil.copytree(ROOT / name, clone / name)
    for target in (clone, clone / ".claude-plugin/plugin.json"):
        bench.run("claude", "plugin", "validate", "--strict", target)
    bench.run("claude", "plugin", "marketplace", "add", clone)
    bench.run("claude", "plugin", "install", "obsidian-bridge@obsidian-bridge")
    bench.env["OBSIDIAN_BRIDGE_VAULT"] = str(bench.vault)
    bench.turn("claude", "-p", ASKED)


def codex(bench):
    settings = (
        'check_for_update_on_startup = false\nmodel = "fake"\nmodel_provider = "fake"\n\n[analytics]\n'
        f'enabled = false\n\n[model_providers.fake]\nname = "fake"\nbase_url = "{bench.url}/v1"\n'
    )
    bench.save(".codex/config.toml", settings)
    bench.connect("codex")
    options = ("--skip-git-repo-check", "--dangerously-bypass-hook-trust")  # nobody is there to trust them
    bench.turn("codex", "exec", *options, ASKED)
    bench.turn("codex", "exec", *options, "resume", "--last", ASKED)
    compacting = ("-c", "model_auto_compact_token_limit=8000")
    bench.turn("codex", "exec", *options, *compacting, "resume", "--last", ASKED)
    assert "summary" in bench.requests[-2].lower() and len(bench.requests) == 4
    bench.finish("codex", ".codex/sessions")
    assert (bench.home / ".codex/config.toml").read_text(encoding="utf-8") == settings


def gemini(bench):
    settings = {
        "privacy": {"usageStatisticsEnabled": False},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "security": {"auth": {"selectedType": "gemini-api-key"}},
    }
    bench.save(".gemini/settings.json", f"// mine\n{json.dumps(settings)}")
    bench.connect("gemini")
    gemini = ("gemini", "--model", "gemini-2.5-flash")
    bench.turn(*gemini, "-p", ASKED)
    assert "wiki_recall" in bench.requests[-1]
    bench.turn(*gemini, "--resume", "latest", "-p", ASKED)
    bench.finish("gemini")
    left = (bench.home / ".gemini/settings.json").read_text(encoding="utf-8")
    assert json.loads(left.removeprefix("// mine")) == settings and left.startswith("// mine"), left

    bench.run(*gemini, "-p", "A long story. " * 2000)
    bench.save("project/.gemini/settings.json", '{"model": {"compressionThreshold": 0.0001}}')
    bench.run(*gemini, "--resume", "latest", "-p", "Go on")
    assert any(map(last_summary, bench.home.glob(".gemini/tmp/*/chats/*.jsonl")))


CHECKS = {check.__name__: check for check in (claude, plugin, codex, gemini)}

if __name__ == "__main__":
    if os.getpid() != 1:
        again = ["sh", "-c", 'ip link set lo up && exec "$@"', "sh", sys.executable, "-m", __spec__.name]
        os.execvp("unshare", [*OFFLINE, *again, *sys.argv[1:]])
    for name in sys.argv[1:] or CHECKS:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, language_models() as models:
            CHECKS[name](Bench(Path(folder), *models))
        print(f"ok: {name}", flush=True)
