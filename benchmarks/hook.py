"""Compares the CPU time of `hook` with that of `search`, each as a new process, in one run.

    python -m benchmarks.hook [--pages 10000] [--vault DIR]

`--vault` keeps the generated vault for the next run. It needs Linux or macOS.
"""

from __future__ import annotations

import argparse
import asyncio
import json
import logging
import os
import resource
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import psutil
from mcp import Client, StdioServerParameters

from benchmarks.speed_vault import DATA, questions, write_vault

_PROMPTS = 15


def _event(name: str, prompt: str) -> dict[str, str]:
    return {"hook_event_name": name, "session_id": os.urandom(8).hex(), "prompt": prompt}


def _process_time(
    words: list[str], env: dict[str, str], event: dict[str, str] | None = None
) -> tuple[float, bool]:
    """Also whether it printed anything."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(words, env=env, input=json.dumps(event).encode(), capture_output=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, bool(done.stdout)


async def _server_time(words: list[str], env: dict[str, str], prompts: list[str]) -> tuple[float, int]:
    """The mean, as a process's clock ticks too slowly for one call."""
    async with Client(StdioServerParameters(command=words[0], args=[*words[1:], "mcp"], env=env)) as client:
        [server] = psutil.Process().children()
        await client.call_tool("wiki_hook", _event("UserPromptSubmit", "warm"))
        while server.cpu_percent(3) > 2:  # until it has warmed up
            pass
        before = sum(server.cpu_times()[:2])
        replies = [await client.call_tool("wiki_hook", _event("UserPromptSubmit", text)) for text in prompts]
        spent = sum(server.cpu_times()[:2]) - before
    return spent / len(prompts), sum(bool(reply.content[0].text) for reply in replies)


def measure(vault: Path, home: Path, pages: int) -> None:
    words = [sys.executable, "-m", "obsidian_bridge", "--vault", str(vault)]
    env = {
        "PATH": os.environ["PATH"],
        "HOME": str(home),
        "OBSIDIAN_BRIDGE_MODEL": str(DATA.parent / "models/en"),
        "OBSIDIAN_BRIDGE_HOOK_SECONDS": "600",  # one that gave up would look cheap
    }
    if not vault.exists():
        write_vault(vault, pages, DATA)
        _process_time([*words, "init"], env)
    _process_time([*words, "sync"], env)
    prompts = questions(DATA, _PROMPTS)
    runs = defaultdict(list)
    for prompt in prompts:
        runs["`search`"].append(_process_time([*words, "search", prompt], env))
        runs["`search --json`"].append(_process_time([*words, "search", prompt, "--json"], env))
        for label, name in (("`hook`, a prompt", "UserPromptSubmit"), ("`hook`, the digest", "SessionStart")):
            runs[label].append(_process_time([*words, "hook"], env, _event(name, prompt)))
    rows = {
        label: (statistics.median(t for t, _ in each), sum(said for _, said in each))
        for label, each in runs.items()
    }
    rows["A prompt, on the running server"] = asyncio.run(_server_time(words, env, prompts))
    print("| | CPU time | Of `search` | Answered |\n|---|---|---|---|")
    for label, (seconds, answered) in rows.items():
        ratio = seconds / rows["`search`"][0]
        print(f"| {label} | {seconds * 1000:.0f} ms | {ratio:.2f} | {answered} of {len(prompts)} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=10_000)
    parser.add_argument("--vault", type=Path)
    chosen = parser.parse_args()
    logging.disable()  # the client warns of each call to a tool that is not listed
    with tempfile.TemporaryDirectory() as folder:
        measure(chosen.vault or Path(folder, "vault"), Path(folder), chosen.pages)
