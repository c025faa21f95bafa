"""The dialogue of `review`: show one matter, read one key, and apply the decision."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date

import typer
from rich.padding import Padding
from rich.text import Text

from obsidian_bridge import ops
from obsidian_bridge.changes.message import counted
from obsidian_bridge.cli.terminal import claim_summary, console, harmless
from obsidian_bridge.errors import WikiError
from obsidian_bridge.operations.review_questions import confirming, ending
from obsidian_bridge.results.claims import ClaimInfo
from obsidian_bridge.results.lint import Cluster, DoubtedClaim, ReviewQueue
from obsidian_bridge.results.review import ProposalInfo
from obsidian_bridge.text.dates import read_partial_date
from obsidian_bridge.wiki import Wiki

_SKIP_KEYS = (" ", "\r", "\n")
_CLAIM_CHOICES = {"t": "still true", "f": "it changed", "e": "edit", "r": "it was wrong: retract"}
_PAIR_CHOICES = {"1": "is right, the other was wrong", "c": "it changed", "n": "no conflict"}

_Pair = tuple[str, str, str]  # both claims as `PAGE#ID`, and the reason


class _QuitError(Exception):
    pass


class Reviewer:
    def __init__(self, wiki: Wiki) -> None:
        self._wiki = wiki
        self._out = console()
        self._decided: set[str] = set()  # a claim that won or lost a dispute is not asked about again
        self._commits = 0

    def walk(self, queue: ReviewQueue) -> None:
        with suppress(_QuitError):
            for number, proposal in enumerate(queue.proposals, 1):
                self._answer(harmless(proposal), f"Proposal {number:,} of {len(queue.proposals):,}")
            if self._commits:  # an approval may have settled a dispute or renewed a claim
                queue = self._wiki.review_queue()
            for number, cluster in enumerate(queue.disputes, 1):
                self._settle(cluster, f"Dispute {number:,} of {len(queue.disputes):,}")
            claims = [doubted for doubted in queue.claims if _reference(doubted.claim) not in self._decided]
            for number, doubted in enumerate(claims, 1):
                self._check(doubted, f"Claim {number:,} of {len(claims):,}")
        self._out.print(f"\n{counted(self._commits, 'decision')} saved.", style="bold")

    def _answer(self, proposal: ProposalInfo, title: str) -> None:
        self._heading(title, ": ".join(filter(None, (f"by {proposal.actor}", proposal.reason))))
        lines = [*map(Text, proposal.changes), *(Text(why, "dim") for why in proposal.held_because)]
        self._out.print(Padding(Text("\n").join(lines), (0, 0, 0, 4), expand=False))
        key = self._ask({"a": "approve", "r": "reject"})
        if key == "a":
            self._apply([ops.Approve(proposal.id)], [], "Approved.")
        elif key == "r":
            self._apply([ops.Reject(proposal.id)], [], "Rejected.")

    def _settle(self, cluster: Cluster, title: str) -> None:
        """One pair at a time, so that a false alarm beside a real conflict costs no true claim."""
        claims = {_reference(claim): claim for claim in cluster.claims}
        pairs = [(f"{p.a_path}#{p.a}", f"{p.b_path}#{p.b}", p.reason) for p in cluster.contradictions]
        waiting, asked = list(pairs), 0
        skipped: list[_Pair] = []
        while waiting:
            pair = waiting.pop(0)
            sides, asked = pair[:2], asked + 1
            self._heading(f"{title}, pair {asked}" if len(pairs) > 1 else title, pair[2])
            for number, side in enumerate(sides, 1):
                self._show_claim(f"{number}", claims[side])
            key = self._ask(_PAIR_CHOICES | {"2": _PAIR_CHOICES["1"]})
            if changed := key == "c":
                key = self._ask({"1": "is true now", "2": "is true now"})
            seen = [claims[side] for side in sides]
            if key == "n":
                disputed = {side for other in (*waiting, *skipped) for side in other[:2]} | self._decided
                cleared = [s for s in sides if s not in disputed and claims[s].status == "contested"]
                decision: list[ops.Op] = [
                    ops.Dismiss(sides),
                    *(ops.UpdateClaim(s, status="active") for s in cleared),
                ]
                if self._apply(decision, seen, "Recorded as no conflict."):
                    continue
            elif key:
                winner, loser = sides if key == "1" else sides[::-1]
                since = self._ask_since(claims[winner].valid_from) if changed else None
                ruling = ops.Resolve(winner, [loser], changed=changed, valid_from=since)
                if self._apply([ruling], seen, f"{key} replaces {3 - int(key)}."):
                    self._decided |= {winner, loser}
                    waiting = [other for other in waiting if loser not in other[:2]]
                    continue
            skipped.append(pair)

    def _check(self, doubted: DoubtedClaim, title: str) -> None:
        claim, name = doubted.claim, _reference(doubted.claim)
        self._heading(title, doubted.reason)
        self._show_claim("", claim)
        key = self._ask(_CLAIM_CHOICES)
        confirmed = confirming(doubted)
        if key == "t":
            outcome = "Dated today." if confirmed.quote is None else "Dated today, without the quote."
            self._apply([confirmed], [claim], outcome)
        elif key == "f":
            self._apply([ending(claim, date.today())], [claim], "Marked stale.")
        elif key == "r":
            self._apply([ops.RetractClaim(name)], [claim], "Retracted.")
        elif key == "e" and (
            text := typer.prompt("New text (empty to skip)", "", show_default=False).strip()
        ):
            self._apply([replace(confirmed, text=text)], [claim], "Reworded.")

    def _apply(self, decision: Sequence[ops.Op], seen: list[ClaimInfo], outcome: str) -> bool:
        """Whether it landed. An agent may have reworded a claim while the person was reading it."""
        try:
            for claim in seen:
                if (claim.id, claim.text) not in {
                    (c.id, c.text) for c in self._wiki.get(claim.page_path).claims
                }:
                    self._out.print(harmless(f"Skipped: {claim.id} has changed since."), style="yellow")
                    return False
            result = self._wiki.apply(*decision, reason="Decided in review")
        except WikiError as error:
            self._out.print(harmless(f"Not saved: {error}"), style="red")
            return False
        self._commits += result.changed
        self._out.print(Text.assemble((outcome, "green"), " ", ((result.commit or "")[:7], "dim")))
        return True

    def _ask(self, choices: dict[str, str]) -> str | None:
        """The key that was chosen; None to skip."""
        by_meaning: dict[str, list[str]] = {}
        for key, meaning in {**choices, "space": "skip", "q": "quit"}.items():
            by_meaning.setdefault(meaning, []).append(key)
        menu = (Text.assemble(("/".join(keys), "bold cyan"), f" {name}") for name, keys in by_meaning.items())
        self._out.print(Text("   ").join(menu))
        while True:
            try:
                key = typer.getchar().lower()
            except (KeyboardInterrupt, EOFError):
                key = "q"
            if key in ("q", ""):
                raise _QuitError
            if key in choices or key in _SKIP_KEYS:
                return key if key in choices else None

    def _ask_since(self, known: str | None) -> str | None:
        while typed := typer.prompt("Since when", known or "today").strip():
            if typed == "today":
                break
            try:
                return read_partial_date(typed)
            except WikiError as error:
                self._out.print(harmless(str(error)), style="red")
        return None

    def _heading(self, title: str, reason: str) -> None:
        self._out.print(Text.assemble("\n", (title, "bold"), harmless(f": {reason}") if reason else ""))

    def _show_claim(self, label: str, claim: ClaimInfo) -> None:
        claim = harmless(claim)
        self._out.print(Text.assemble((f"{label:>3} ", "bold cyan"), claim.text))
        details = [Text(claim.page_path, "cyan"), claim_summary(claim)]
        details += [Text(f'Quote: "{claim.quote}"', "dim")] if claim.quote else []
        self._out.print(Padding(Text("\n").join(details), (0, 0, 0, 4), expand=False))


def _reference(claim: ClaimInfo) -> str:
    return f"{claim.page_path}#{claim.id}"
