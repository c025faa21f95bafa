"""The dialogue of `review`: show one matter, read one key, and apply the decision."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

import typer
from rich.padding import Padding
from rich.text import Text

from obsidian_bridge import ops
from obsidian_bridge.changes.message import counted
from obsidian_bridge.cli.terminal import claim_summary, console, harmless
from obsidian_bridge.errors import WikiError
from obsidian_bridge.results.claims import ClaimInfo
from obsidian_bridge.results.lint import Cluster, DoubtedClaim, ReviewQueue
from obsidian_bridge.wiki import Wiki

_MOST_SIDES = 9  # one digit each
_SKIP_KEYS = (" ", "\r", "\n")
_CLAIM_CHOICES = {"t": "still true", "f": "no longer true", "e": "edit", "r": "retract"}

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
            for number, cluster in enumerate(queue.disputes, 1):
                self._settle(cluster, f"Dispute {number:,} of {len(queue.disputes):,}")
            claims = [doubted for doubted in queue.claims if _reference(doubted.claim) not in self._decided]
            for number, doubted in enumerate(claims, 1):
                self._check(doubted, f"Claim {number:,} of {len(claims):,}")
        self._out.print(f"\n{counted(self._commits, 'decision')} saved.", style="bold")

    def _settle(self, cluster: Cluster, title: str) -> None:
        """A winner replaces only the claims that contradict it. What is still in dispute is asked next."""
        claims = {_reference(claim): claim for claim in cluster.claims}
        pairs = [(f"{p.a_path}#{p.a}", f"{p.b_path}#{p.b}", p.reason) for p in cluster.contradictions]
        while pairs:
            sides = list(dict.fromkeys(side for pair in pairs for side in pair[:2]))[:_MOST_SIDES]
            shown = [pair for pair in pairs if pair[0] in sides and pair[1] in sides]
            sides = [side for side in sides if any(side in pair for pair in shown)]
            self._show_dispute(title, [claims[side] for side in sides], sides, shown)
            choices = {str(number): "is right" for number in range(1, len(sides) + 1)}
            key = self._ask(choices | {"n": "no conflict"})
            if key is None:
                return
            decision: list[ops.Op]
            if key == "n":
                pairs = [pair for pair in pairs if pair not in shown]
                cleared = [side for side in sides if not any(side in pair for pair in pairs)]
                decision = [
                    ops.UpdateClaim(c, status="active") for c in cleared if claims[c].status == "contested"
                ]
                decision += [ops.Dismiss(pair[:2]) for pair in shown]
                outcome = "Recorded as no conflict."
            else:
                winner = sides[int(key) - 1]
                losers = [b if a == winner else a for a, b, _ in shown if winner in (a, b)]
                pairs = [pair for pair in pairs if pair[0] not in losers and pair[1] not in losers]
                decision = [ops.Resolve(winner, losers)]
                outcome = f"{key} replaces {', '.join(str(sides.index(loser) + 1) for loser in losers)}."
            if not self._apply(decision, [claims[side] for side in sides], outcome):
                return
            if key != "n":
                self._decided |= {winner, *losers}

    def _check(self, doubted: DoubtedClaim, title: str) -> None:
        claim, name = doubted.claim, _reference(doubted.claim)
        self._heading(title, doubted.reason)
        self._show_claim("", claim)
        key = self._ask(_CLAIM_CHOICES)
        # A quote that its source has lost would bring the claim back at once.
        quote = "" if doubted.code == "quote-not-in-source" else None
        status = "active" if claim.status in ("contested", "stale") else None
        if key == "t":
            outcome = "Dated today." if quote is None else "Dated today, without the quote."
            self._apply([ops.UpdateClaim(name, confirm=True, status=status, quote=quote)], [claim], outcome)
        elif key == "f":
            self._apply([ops.UpdateClaim(name, confirm=True, status="stale")], [claim], "Marked stale.")
        elif key == "r":
            self._apply([ops.RetractClaim(name)], [claim], "Retracted.")
        elif key == "e" and (
            text := typer.prompt("New text (empty to skip)", "", show_default=False).strip()
        ):
            reworded = ops.UpdateClaim(name, text, confirm=True, status=status, quote=quote)
            self._apply([reworded], [claim], "Reworded.")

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

    def _show_dispute(
        self, title: str, claims: list[ClaimInfo], sides: list[str], pairs: list[_Pair]
    ) -> None:
        self._heading(title, pairs[0][2] if len(pairs) == 1 else "")
        for number, claim in enumerate(claims, 1):
            self._show_claim(f"{number}", claim)
        for a, b, reason in pairs if len(pairs) > 1 else ():
            self._out.print(harmless(f"  {sides.index(a) + 1} and {sides.index(b) + 1}: {reason}"))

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
