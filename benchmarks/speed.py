"""Times the product beside QMD and OpenClaw, on the same generated vaults in the same run.

    python -m benchmarks.speed [--pages 1000 10000 100000] [--no-peers] [--no-judge] [--released PYTHON]

Times are wall-clock medians, so use a quiet machine. Since a shared host drifts from minute to minute, the
two sides of a close ratio are timed in turn. OpenClaw runs only up to 1,000 pages: each of its calls reads
every page. So do the released version and the judge, whose models must be in the Hugging Face cache (see
docs/contradictions.md).
"""

from __future__ import annotations

import argparse
import asyncio
import copy
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AsyncExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import psutil
from huggingface_hub.constants import HF_HUB_CACHE
from mcp import Client, StdioServerParameters

from benchmarks.peers import OpenClaw, Qmd
from benchmarks.speed_vault import DATA, Planned, questions, write_vault
from obsidian_bridge.conflicts import nli
from obsidian_bridge.models import hub

Figures = dict[str, float]  # by the name of the work: seconds, or bytes for memory

SEARCH = "`wiki_search` on a running server, hybrid"
APPLY = "`wiki_apply` of a new claim"
IN_TURN = "The same, in turn with the other sizes"
GET = "`wiki_get` by id"
RECALL = "`wiki_recall`"
MEMORY = "Peak memory of the server"
JUDGING = "The same, with the judge at work"
JUDGED = "Its memory once the judge is idle"
KEYWORD = "`search` as a new process, keyword only"
HYBRID = "`search` as a new process, hybrid"
BILINGUAL = "`search` as a new process, model `en-zh`"
INDEX = "First index, with vectors"
SET_UP = "`init` and first `sync`: Git, index, lint, dashboards"
IDLE = "`sync`, nothing changed"
EDIT = "`sync`, one page changed"
MEMORIES = (MEMORY, JUDGING, JUDGED)
ROWS = (SEARCH, APPLY, IN_TURN, GET, RECALL, *MEMORIES, KEYWORD, HYBRID, BILINGUAL, INDEX, SET_UP, IDLE, EDIT)

OURS, RELEASED, QMD = "obsidian-bridge", "Released", "QMD"
SIZES = SMALL, MEDIUM, LARGE = 1_000, 10_000, 100_000
JUDGING_SECONDS = 45


class Bench:
    def __init__(self, folder: Path, pages: int, data: Path) -> None:
        self.folder, self.vault, self.models = folder, folder / "vault", data.parent / "models"
        planned = write_vault(self.vault, pages, data)
        self.pages = random.Random(4).sample(planned, min(pages, 200))
        self.questions = questions(data, 200)
        self.python = [sys.executable]
        (folder / "home").mkdir()

    def twin(self, name: str) -> Bench:
        """With its own copy of the pages, for another program."""
        other = copy.copy(self)
        other.folder = self.folder / name
        other.vault = shutil.copytree(self.vault, other.folder / "vault", ignore=shutil.ignore_patterns(".*"))
        (other.folder / "home").mkdir()
        return other

    def env(self, model: str) -> dict[str, str]:
        named = model if model == "none" else str(self.models / model)
        return {"PATH": os.environ["PATH"], "HOME": str(self.folder / "home"), "OBSIDIAN_BRIDGE_MODEL": named}

    def line(self, *arguments: str) -> list[str]:
        return [*self.python, "-m", "obsidian_bridge", "--vault", str(self.vault), *arguments]

    def run(self, *arguments: str, model: str = "en") -> None:
        subprocess.run(self.line(*arguments, "--json"), env=self.env(model), capture_output=True, check=True)

    def server(self, **env: str) -> StdioServerParameters:
        program, *arguments = self.line("mcp")
        return StdioServerParameters(command=program, args=arguments, env=self.env("en") | env)

    def edit(self, page: Planned) -> None:
        with (self.vault / page.path).open("a", encoding="utf-8") as file:
            file.write(f"\nLooked at again at {time.time()}.\n")


def timed(work: Callable[..., object], *arguments: Any) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def median(work: Callable[[Any], object], inputs: Iterable[Any]) -> float:
    return statistics.median(timed(work, item) for item in inputs)


def memory(processes: list[psutil.Process]) -> float:
    """Resident, of them all together."""
    # Until a new child starts its program, it shows its parent's memory as its own.
    distinct = {(info.rss, info.vms) for info in (process.memory_info() for process in processes)}
    return sum(rss for rss, _ in distinct)


def own_processes() -> list[psutil.Process]:
    """The server, and its children."""
    return psutil.Process().children(recursive=True)


@contextmanager
def peak_memory(
    figures: Figures, processes: Callable[[], list[psutil.Process]], name: str = MEMORY
) -> Iterator[None]:
    """Sampled five times a second."""
    done = threading.Event()

    def sample() -> None:
        while not done.wait(0.2):
            with suppress(psutil.Error):
                figures[name] = max(figures.get(name, 0), memory(processes()))

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        yield
    finally:
        done.set()
        sampler.join()


def new_claim(page: Planned) -> str:
    return f"{page.title} was last inspected in {1990 + len(page.title)}."


def add_claim(page: Planned) -> dict[str, Any]:
    return {"op": "add_claim", "lookup": page.id, "text": new_claim(page)}


def time_commands(bench: Bench, peer: Bench | None, builds: int) -> dict[str, Figures]:
    """Each of ours is followed by QMD's, if it has a `peer` vault."""
    qmd = peer and Qmd(peer.vault, peer.folder / "qmd")
    times: dict[str, dict[str, list[float]]] = {OURS: {}, QMD: {}}

    def both(work: str, ours: Callable[[], object], theirs: Callable[[Qmd], object]) -> None:
        times[OURS].setdefault(work, []).append(timed(ours))
        if qmd:
            times[QMD].setdefault(work, []).append(timed(theirs, qmd))

    def searches(work: str, model: str) -> None:
        for query in bench.questions[:9]:
            both(work, partial(bench.run, "search", query, model=model), partial(Qmd.search, query=query))

    times[OURS][SET_UP] = [timed(bench.run, "init") + timed(bench.run, "sync")]
    cache, aside = bench.vault / ".openclaw-wiki" / "cache", bench.folder / "cache"
    cache.rename(aside)
    for _ in range(builds):
        shutil.rmtree(cache, ignore_errors=True)
        if qmd:
            qmd.forget()
        both(INDEX, partial(bench.run, "search", bench.questions[0]), Qmd.index)
    bench.run("search", bench.questions[0], model="en-zh")
    searches(BILINGUAL, "en-zh")
    shutil.rmtree(cache)
    aside.rename(cache)
    searches(KEYWORD, "none")
    searches(HYBRID, "en")
    for _ in range(9):
        both(IDLE, partial(bench.run, "sync"), Qmd.update)
    for page in bench.pages[:9]:
        for each in filter(None, (bench, peer)):
            each.edit(page)
        both(EDIT, partial(bench.run, "sync"), Qmd.update)
    return {
        system: {work: statistics.median(runs) for work, runs in works.items()}
        for system, works in times.items()
    }


async def time_calls(client: Client, tool: str, inputs: list[dict[str, Any]]) -> float:
    times = []
    for given in inputs:
        start = time.perf_counter()
        reply = await client.call_tool(tool, given)
        times.append(time.perf_counter() - start)
        if reply.is_error:
            raise RuntimeError(f"{tool} failed: {reply.content}")
    return statistics.median(times)


async def time_server(bench: Bench, *, recall: bool = True) -> Figures:
    """Through the SDK's client over stdio, so the protocol's cost on both sides is counted."""
    asked = [{"query": query} for query in bench.questions]
    writes = list(map(add_claim, bench.pages[:30]))
    figures: Figures = {}
    async with Client(bench.server()) as client:
        with peak_memory(figures, own_processes):
            figures[SEARCH] = await time_calls(client, "wiki_search", asked)
            figures[GET] = await time_calls(client, "wiki_get", [{"lookup": page.id} for page in bench.pages])
            figures[APPLY] = await time_calls(client, "wiki_apply", writes)
        if recall:
            figures[RECALL] = await time_calls(client, "wiki_recall", asked)
    return figures


async def time_writes_in_turn(benches: list[Bench]) -> list[float]:
    """One write to each server, then the next. Idle work is off: they would take each other's cores."""
    async with AsyncExitStack() as stack:
        clients = []
        for bench in benches:
            if bench.python == [sys.executable]:  # the released version has none
                settings = bench.vault / ".openclaw-wiki/local/config.yaml"
                settings.write_text("lint: {judgeWhenIdle: false}\n", encoding="utf-8")
                stack.callback(settings.unlink)
            clients.append(await stack.enter_async_context(Client(bench.server())))
            await time_calls(clients[-1], "wiki_search", [{"query": bench.questions[0]}])
        rounds = [
            [
                await time_calls(client, "wiki_apply", [add_claim(page)])
                for client, page in zip(clients, pages, strict=True)
            ]
            for pages in zip(*(bench.pages[30:90] for bench in benches), strict=False)
        ]
    return list(map(statistics.median, zip(*rounds, strict=True)))


async def measure_judge(bench: Bench) -> Figures:
    """Its queue would take most of an hour, so after a while the owner removes the claims that wait."""

    def is_judging() -> bool:
        with suppress(psutil.Error):
            return any("idle_judging" in " ".join(process.cmdline()) for process in own_processes())
        return True  # a process came or went: look again

    async def until(condition: Callable[[], bool]) -> None:
        async with asyncio.timeout(300):
            while not condition():
                await asyncio.sleep(0.5)

    figures: Figures = {}
    async with Client(bench.server(HF_HUB_CACHE=HF_HUB_CACHE)) as client:
        try:
            with peak_memory(figures, own_processes, JUDGING):
                await time_calls(client, "wiki_search", [{"query": query} for query in bench.questions])
                await time_calls(client, "wiki_lint", [{}])
                await until(is_judging)
                await asyncio.sleep(JUDGING_SECONDS)
                remove_claims(bench)
                await until(lambda: not is_judging())
            await asyncio.sleep(5)
            await until(lambda: len(own_processes()) == 1)
            figures[JUDGED] = memory(own_processes())
        except TimeoutError:  # the other figures are still worth reporting
            print("The judge did not start, or did not stop, within five minutes.")
            return {}
    return figures


def remove_claims(bench: Bench) -> None:
    claims = re.compile(r"^claims:\n(?: .*\n)*|^## Claims\n(?s:.*):claims:end -->\n", re.MULTILINE)
    for file in bench.vault.glob("[!.r]*/*.md"):  # not in `reports`
        file.write_text(claims.sub("", file.read_text("utf-8")), encoding="utf-8")
    owner = ["-c", "user.name=Owner", "-c", "user.email=owner@example.com"]
    subprocess.run(["git", *owner, "commit", "-qam", "Remove the claims"], cwd=bench.vault, check=True)


def time_released(bench: Bench) -> Figures:
    bench.run("init")
    bench.run("sync")
    return asyncio.run(time_server(bench, recall=False))


def time_openclaw(bench: Bench) -> Figures:
    figures: Figures = {}
    with OpenClaw(bench.vault, bench.folder / "openclaw") as peer, peak_memory(figures, peer.processes):

        def write(page: Planned) -> None:
            peer.call("wiki_apply", op="update_metadata", lookup=page.id, claims=[{"text": new_claim(page)}])

        write(bench.pages[-1])  # waits for the daemon, and for its first compile
        figures[SEARCH] = median(peer.search, bench.questions[:5])
        figures[GET] = median(lambda page: peer.call("wiki_get", lookup=page.id), bench.pages[:5])
        figures[APPLY] = median(write, bench.pages[:3])
    return figures


def shown(work: str, value: float) -> str:
    if work in MEMORIES:
        return f"{value / 1e6:,.0f} MB"
    return f"{value * 1000:.3g} ms" if value < 0.25 else f"{value:.2f} s" if value < 10 else f"{value:.0f} s"


def report(pages: int, figures: dict[str, Figures]) -> None:
    ours = figures[OURS]
    print(f"\n| {pages:,} pages | {OURS} | Peer | Peer's over ours |\n|---|---|---|---|")
    for work in filter(ours.__contains__, ROWS):
        beside = [
            f"{name} {shown(work, theirs[work])} | {theirs[work] / ours[work]:,.2f}"
            for name, theirs in figures.items()
            if name not in (OURS, RELEASED) and work in theirs
        ]
        print(f"| {work} | {shown(work, ours[work])} | {beside[0] if beside else '|'} |", flush=True)
    if released := figures.get(RELEASED):
        print(
            "\nThe released version:",
            "; ".join(f"{work}: {shown(work, released[work])}" for work in released),
        )


def report_aims(measured: dict[int, dict[str, Figures]]) -> None:
    """Leaves out what this run did not measure. Bold misses the aim."""

    def of(work: str, pages: int, system: str = OURS) -> float | None:
        return measured.get(pages, {}).get(system, {}).get(work)

    def row(name: str, value: float | None, base: float | None, *, least: float = 0, most: float = 0) -> None:
        if value and base:
            ratio = value / base
            is_met = ratio >= least if least else ratio <= most
            figure = f"{ratio:,.{0 if ratio >= 100 else 2}f}"
            aim = f"at least {least:g}" if least else f"at most {most:g}"
            print(f"| {name} | {figure if is_met else f'**{figure}**'} | {aim} |")

    print("\n| Work | Measured | Aim |\n|---|---|---|")
    write = of(IN_TURN, SMALL)
    row(
        "`wiki_apply` at 1,000 pages, over the released version's",
        write,
        of(IN_TURN, SMALL, RELEASED),
        most=1,
    )
    row("`wiki_apply`, 10,000 pages over 1,000", of(IN_TURN, MEDIUM), write, most=1.5)
    row("`wiki_apply`, 100,000 over 1,000", of(IN_TURN, LARGE), write, most=5)
    row(
        "`wiki_search` at 1,000, OpenClaw's over ours",
        of(SEARCH, SMALL, "OpenClaw"),
        of(SEARCH, SMALL),
        least=400,
    )
    for pages in measured:
        row(
            f"First index at {pages:,}, QMD's over ours",
            of(INDEX, pages, QMD),
            of(INDEX, pages),
            least=1.25,
        )
    row("`sync` of one page at 10,000, QMD's over ours", of(EDIT, MEDIUM, QMD), of(EDIT, MEDIUM), least=3)
    row("`init` and first `sync`, 100,000 over 10,000", of(SET_UP, LARGE), of(SET_UP, MEDIUM), most=11)
    row("The server's MB at 100,000, with the judge not loaded", of(MEMORY, LARGE), 1e6, most=700)
    row("The server's MB at 1,000, with the judge at work", of(JUDGING, SMALL), 1e6, most=900)
    row("The same once it is idle, over the peak without it", of(JUDGED, SMALL), of(MEMORY, SMALL), most=1.25)


def measure(folder: Path, options: argparse.Namespace) -> dict[int, dict[str, Figures]]:
    measured: dict[int, dict[str, Figures]] = {}
    benches: dict[tuple[int, str], Bench] = {}
    for pages in options.pages:
        print(f"Timing {pages:,} pages.", file=sys.stderr)
        benches[pages, OURS] = bench = Bench(folder / str(pages), pages, options.data)
        figures = measured[pages] = {}
        peer = bench.twin("peer") if Qmd.is_installed() and not options.no_peers else None
        if OpenClaw.is_installed() and pages <= SMALL and not options.no_peers:
            figures["OpenClaw"] = time_openclaw(bench)
        if options.released and pages <= SMALL:
            benches[pages, RELEASED] = released = bench.twin("released")
            released.python = [str(options.released.absolute()), "-P"]  # or it imports the working folder
            figures[RELEASED] = time_released(released)
        figures |= time_commands(bench, peer, builds=5 if pages <= SMALL else 3 if pages <= MEDIUM else 1)
        figures[OURS] |= asyncio.run(time_server(bench))
    writes = asyncio.run(time_writes_in_turn(list(benches.values())))
    for (pages, system), seconds in zip(benches, writes, strict=True):
        measured[pages][system][IN_TURN] = seconds
    for pages in measured:
        if pages > SMALL or options.no_judge:
            continue
        if absent := [name for name in (nli.SMALL, nli.LARGE) if not hub.model_folder(name)]:
            print(f"The judge is left out. Run `obsidian-bridge model download` for {' and '.join(absent)}.")
        else:
            measured[pages][OURS] |= asyncio.run(measure_judge(benches[pages, OURS]))
    return measured


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--pages", type=int, nargs="+", default=SIZES)
    parser.add_argument("--data", type=Path, default=DATA, help="with `models` beside it")
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--no-judge", action="store_true")
    parser.add_argument("--released", type=Path, metavar="PYTHON", help="one that has that version installed")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        measured = measure(Path(folder), options)
    for pages, figures in measured.items():
        report(pages, figures)
    report_aims(measured)


if __name__ == "__main__":
    main()
