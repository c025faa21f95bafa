"""Command lines, servers, a reader and an editor that ignores our lock, all on one vault.

LONG_RUN=1 has sixteen writers.
"""

import asyncio
import json
import os
import random
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from mcp import Client, StdioServerParameters

from obsidian_bridge import Wiki
from obsidian_bridge.pages.names import revision_of

EACH_KIND, WRITES = (8, 12) if os.environ.get("LONG_RUN") else (2, 3)
PAGES = ["entities/kiln.md", "entities/wheel.md"]
REFUSALS = []


def planned(writer):
    """Its own claims, and one that every writer adds."""
    chance = random.Random(writer)
    own = [(chance.choice(PAGES), f"Writer {writer} made note {number}.") for number in range(WRITES)]
    return [*own, (PAGES[0], "Everyone says this.")]


def gave_way(reply):
    """On a slow machine the editor can outpace a write, which is then refused and may be repeated."""
    if refused := reply.get("error", {}).get("code") == "file-changed":
        REFUSALS.append(reply)
    return refused


def through_commands(command, writer):
    replies = []
    for page, text in planned(writer):
        while gave_way(reply := command("apply", "claim", page, text)):
            pass
        replies.append((page, text, reply))
    return replies


async def through_a_server(vault, writer):
    arguments = ["-m", "obsidian_bridge", "--vault", str(vault), "mcp"]
    replies = []
    async with Client(
        StdioServerParameters(command=sys.executable, args=arguments, env=os.environ)
    ) as client:
        for page, text in planned(writer):
            call = {"op": "add_claim", "lookup": page, "text": text}
            while gave_way(reply := json.loads((await client.call_tool("wiki_apply", call)).content[0].text)):
                pass
            replies.append((page, text, reply))
    return replies


def type_until(done, vault):
    typed = []
    while not done.wait(1 + 3 * len(REFUSALS)):  # or on a slow machine no write would ever land
        typed.append(f"Sentence {len(typed)} is mine.")
        with (vault / PAGES[0]).open("a", newline="") as editor:
            editor.write(f"\n{typed[-1]}\n")
    return typed


def read_until(done, vault):
    with Wiki(vault, watch=True) as wiki:
        seen = set()
        while not done.wait(0.1):
            now = {claim.text for page in PAGES for claim in wiki.get(page).claims}
            assert seen <= now
            seen = now
            assert wiki.search("brick").results


def test_no_update_is_lost_or_doubled(model, kiln, vault, wiki, write, command, git):
    write(PAGES[1], "# Wheel\n")
    done = threading.Event()
    with ThreadPoolExecutor(2 * EACH_KIND + 2) as pool:
        editor, reader = pool.submit(type_until, done, vault), pool.submit(read_until, done, vault)
        writers = [pool.submit(through_commands, command, f"c{n}") for n in range(EACH_KIND)]
        writers += [pool.submit(asyncio.run, through_a_server(vault, f"s{n}")) for n in range(EACH_KIND)]
        try:
            replies = [reply for writer in writers for reply in writer.result()]
        finally:
            done.set()
    reader.result()
    wiki.sync()

    held = [(page, claim.text, claim.id) for page in PAGES for claim in wiki.get(page).claims]
    assert max(Counter(text for _, text, _ in held).values()) == 1
    for page, text, reply in replies:
        assert (page, text, reply.get("claimId")) in held, reply
        if reply["changed"]:
            committed = git("show", f"{reply['commit']}:{page}") + "\n"
            assert text in committed and revision_of(committed.encode()) == reply["revision"]
    assert sum(reply["changed"] for _, _, reply in replies) == 2 * EACH_KIND * WRITES + 1
    page = git("show", f"HEAD:{PAGES[0]}")
    assert [page.count(sentence) for sentence in editor.result()] == [1] * len(editor.result())
    assert git("status", "--porcelain") == ""
    git("fsck", "--strict")
