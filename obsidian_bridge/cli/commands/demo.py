"""`demo`."""

from __future__ import annotations

import shlex
from collections.abc import Callable
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

from typer import Argument

from obsidian_bridge import ops
from obsidian_bridge.cli.session import open_wiki, print_json, session, show
from obsidian_bridge.results.base import Result
from obsidian_bridge.session.shells import for_user

if TYPE_CHECKING:
    from obsidian_bridge.results.apply import ApplyResult
    from obsidian_bridge.vault.folder import Vault
    from obsidian_bridge.wiki import Wiki

R = TypeVar("R", bound=Result)

_QUERIES = (("how long does the order cache keep entries", 2), ("订单服务每秒能处理多少请求", 1))
_PAGE, _CLAIM = "PostgreSQL", "PgBouncer now pools connections to PostgreSQL"
_SOURCE, _ACTOR, _REASON = "[[sources/checkout-outage-review]]", "agent", "Follow-up OPS-771 is done"
_ONCE, _NOW = "The chart registry is hosted on ChartMuseum", "The chart registry is hosted on Harbor"
_QUESTION = "where is the chart registry hosted"


def demo_command(folder: Annotated[Path | None, Argument(metavar="[DIR]")] = None) -> None:
    """Take a tour on a scratch copy of the sample vault.

    DIR must be new or empty; without it, a temporary folder is made and kept.
    """
    from obsidian_bridge.operations.demo import copy_sample

    vault = copy_sample(folder, date.today())
    tour = _Tour()
    # The user's --config and --agent are for their own vault.
    wiki = open_wiki(vault.root, config=None, agent=None)
    _walk_through(tour, vault, wiki)
    steps, tour.steps = tour.steps, []
    _tell_the_story(
        tour, vault, wiki, open_wiki(vault.root, config=None, agent=None, as_agent=True, actor=_ACTOR)
    )
    if session().json:
        print_json(
            {"vaultPath": str(vault.root), "steps": steps, "story": tour.steps, "warnings": tour.warnings}
        )
    tour.say(f"Open {vault.root} in Obsidian as a vault, or carry on there with:")
    tour.print(for_user("obsidian-bridge", "--vault", str(vault.root), "review"))
    tour.say("Start a vault of your own, and see how to give it to your agent:")
    tour.print("obsidian-bridge init DIR\nobsidian-bridge --vault DIR connect")


def _walk_through(tour: _Tour, vault: Vault, wiki: Wiki) -> None:
    from obsidian_bridge.cli.commands.apply import render_apply
    from obsidian_bridge.cli.commands.lint import show_lint
    from obsidian_bridge.cli.commands.search import render_results
    from obsidian_bridge.cli.plain_sync import render_sync
    from obsidian_bridge.operations import demo

    tour.say(f"A copy of the sample vault, a shop's platform notes, is in {vault.root}.")
    tour.run(["init"], wiki.init, lambda result: tour.print(f"Pages: {result.pages}."))

    tour.say(f"1. You edit a claim in {demo.EDITED_PAGE}, from {' to '.join(demo.EDIT)}. Sync commits it.")
    demo.edit_as_in_obsidian(vault)
    tour.run(["sync"], wiki.sync, partial(show, render=render_sync))

    tour.say("2. Search finds pages and their claims, in English or Chinese. The fresher, surer one leads.")
    for query, count in _QUERIES:
        search = partial(wiki.search, query, max_results=count)
        tour.run(["search", query, "-n", str(count)], search, partial(show, render=render_results))

    tour.say("3. Your agent adds a claim, with its source and its reason.")
    options = ["--source", _SOURCE, "--confidence", "0.8", "--actor", _ACTOR, "--reason", _REASON]
    claim = ops.AddClaim(_PAGE, _CLAIM, source=_SOURCE, confidence=0.8)
    add = partial(wiki.apply, claim, actor=_ACTOR, reason=_REASON)
    tour.run(["apply", "claim", _PAGE, _CLAIM, *options], add, partial(show, render=render_apply))

    tour.say("4. Git says who changed which claim, and why.")
    tour.record("git log -2", {"output": (log := demo.recent_commits(vault, 2))})
    tour.print(log)

    tour.say("5. Lint finds the disagreement, the old claims and the gaps.")
    tour.run(["lint"], wiki.lint, show_lint)


def _tell_the_story(tour: _Tour, vault: Vault, wiki: Wiki, agent: Wiki) -> None:
    from obsidian_bridge.cli.commands.apply import render_apply
    from obsidian_bridge.cli.commands.search import render_results
    from obsidian_bridge.cli.plain_sync import render_sync
    from obsidian_bridge.operations import demo

    def as_agent(op: ops.Op, *arguments: str) -> ApplyResult:
        def display(result: ApplyResult) -> None:
            show(replace(result, related=[]), render_apply)

        return tour.run(["--agent", _ACTOR, "apply", *arguments], partial(agent.apply, op), display)

    tour.say("6. Your agent records a fact. The fact changes, and both now and then are answered.")
    then, now = str(date.today().year - 3), str(date.today().year)
    old = ops.AddClaim("Helm", _ONCE, valid_from=then)
    old_id = as_agent(old, "claim", "Helm", _ONCE, "--valid-from", then).claim_id or ""
    new = ops.AddClaim("Helm", _NOW, valid_from=now, supersedes=[old_id])
    as_agent(new, "claim", "Helm", _NOW, "--valid-from", now, "--supersedes", old_id)
    for at in (None, then):
        search = partial(wiki.search, _QUESTION, max_results=1, at=at)
        options = ["-n", "1", *(["--at", at] if at else [])]
        tour.run(["search", _QUESTION, *options], search, partial(show, render=render_results))

    tour.say("7. The agent tries to change your edit of step 1 back. That only makes a proposal.")
    as_agent(
        ops.UpdateClaim(demo.EDITED_CLAIM, confidence=0.7), "update", demo.EDITED_CLAIM, "--confidence", "0.7"
    )

    tour.say("8. You tick Reject in Review.md, on any device. Git has each step under the right name.")
    tour.run(["review", "--note"], wiki.review_note, lambda queue: tour.print(f"Wrote {queue.note}."))
    demo.tick_as_in_obsidian(vault, "Reject")
    tour.run(["sync"], wiki.sync, partial(show, render=render_sync))
    log = demo.authors_and_subjects(vault, 7)
    tour.record(shlex.join(["git", "log", "-7", f"--format={demo.LOG_FORMAT}"]), {"output": log})
    tour.print(log)


class _Tour:
    """Shows each step as it happens, or with --json keeps them for one reply."""

    def __init__(self) -> None:
        self.steps: list[dict[str, Any]] = []
        self.warnings: list[str] = []

    def print(self, text: str, style: str = "") -> None:
        if not session().json:
            from obsidian_bridge.cli.terminal import console

            console().print(text, style=style, soft_wrap=True)

    def say(self, text: str) -> None:
        self.print(f"\n{text}", "bold")

    def record(self, command: str, result: dict[str, Any]) -> None:
        self.print(f"$ {command}", "cyan")
        self.steps.append({"command": command, "result": result})

    def run(self, arguments: list[str], call: Callable[[], R], display: Callable[[R], None]) -> R:
        result = call()
        self.record(shlex.join(["obsidian-bridge", *arguments]), result.to_json())
        result.warnings = [warning for warning in result.warnings if warning not in self.warnings]
        self.warnings += result.warnings
        if not session().json:
            display(result)
        return result
