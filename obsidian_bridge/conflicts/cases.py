"""The pairs that the docket kept: what the rules and the judge have found in them, and which still wait."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection

import msgspec

from obsidian_bridge.conflicts.hearing import question_key, read_verdicts, verdicts_file
from obsidian_bridge.conflicts.neighbour_store import LiveClaim, NeighbourStore
from obsidian_bridge.conflicts.opinion import Judge, Opinion, Question
from obsidian_bridge.session.context import Context
from obsidian_bridge.vault.policy import Policy

# Gives the name under which a pair is dismissed.
PairName = Callable[[LiveClaim, LiveClaim], str]

_BATCH = 5000
_CLAIMS = "JOIN claims a ON a.number = cases.number JOIN claims b ON b.number = cases.other"
_SIDES = "a.path, a.id, a.title, a.text, b.path, b.id, b.title, b.text"


class Cases:
    """A pair has two rows if each claim is among the other's nearest."""

    def __init__(self, ctx: Context, store: NeighbourStore) -> None:
        self._ctx = ctx
        self._store = store

    def found(self, *, judged: bool) -> list[tuple[LiveClaim, LiveClaim, Opinion]]:
        """Hidden pages included. With `judged`, a verdict has the last word."""
        rows = self._store.db.execute(
            f"""SELECT {_SIDES}, coalesce(verdict, exact),
                coalesce(verdicts.score, cases.score), coalesce(verdicts.reason, cases.reason)
            FROM cases INDEXED BY cases_found {_CLAIMS}
            LEFT JOIN verdicts ON ? AND verdicts.question = cases.question
            WHERE exact IS NOT NULL OR heard != 'compatible'""",
            (judged,),
        )
        return [(LiveClaim(*row[:4]), LiveClaim(*row[4:8]), Opinion(*row[8:])) for row in rows if row[8]]

    def count_waiting(self, policy: Policy, settled: Collection[str]) -> int:
        waiting, names = self._waiting(policy, settled)
        claims = _CLAIMS if policy.hides_any else ""
        query = f"SELECT count(DISTINCT name) FROM cases INDEXED BY cases_unheard {claims} {waiting}"
        return int(self._store.value(query, names))

    def questions(self, policy: Policy, settled: Collection[str], most: float) -> list[Question]:
        """What the rules found comes first, then the newest claims, and of their pairs the likeliest."""
        waiting, names = self._waiting(policy, settled)
        rows = self._store.db.execute(
            f"""SELECT {_SIDES} FROM cases INDEXED BY cases_unheard JOIN nearest USING (number, other)
            {_CLAIMS} {waiting}
            ORDER BY exact IS NULL, max(a.generation, b.generation) DESC, max(a.updated, b.updated) DESC,
                rank, nearness DESC
            LIMIT ?""",
            (names, -1 if most == math.inf else most),
        )
        return list(dict.fromkeys(_question(LiveClaim(*row[:4]), LiveClaim(*row[4:])) for row in rows))

    def follow(self, judge: Judge | None, name_of: PairName) -> None:
        """Takes in the verdicts that any process has got since the last time, and looks up the new pairs."""
        store, run = self._store, self._store.db.execute
        identity, file = judge.identity if judge else "", verdicts_file(self._ctx)
        with store.transaction():
            read = store.recall("verdicts read") or 0
            if store.recall("judge") != identity or read > (file.stat().st_size if file.exists() else 0):
                run("UPDATE cases SET question = NULL, heard = NULL")
                run("DELETE FROM verdicts")
                store.remember("judge", identity)
                read = 0
            verdicts, read = read_verdicts(file, read)
            for key, opinion in verdicts.items():
                run("INSERT OR REPLACE INTO verdicts VALUES (?, ?, ?, ?)", (key, *opinion))
                run("UPDATE cases SET heard = ? WHERE question = ?", (opinion.verdict, key))
            store.remember("verdicts read", read)
        asked = (None, "contradiction") if judge and judge.overrules else (None,)
        while self._look_up(identity, asked, name_of):
            pass

    def _look_up(self, identity: str, asked: Collection[str | None], name_of: PairName) -> bool:
        """One batch. A pair whose exact finding is not among `asked` gets an empty question."""
        query = (
            f"SELECT {_SIDES}, exact, a.number, b.number FROM cases {_CLAIMS} WHERE question IS NULL LIMIT ?"
        )
        update = """
            UPDATE cases SET question = :key, name = :name,
                heard = (SELECT verdict FROM verdicts WHERE question = :key)
            WHERE number = :number AND other = :other"""
        with self._store.transaction():
            if self._store.recall("judge") != identity:  # a process with other settings came between
                return False
            rows = self._store.db.execute(query, (_BATCH,)).fetchall()
            for row in rows:
                a, b = LiveClaim(*row[:4]), LiveClaim(*row[4:8])
                key = question_key(identity, _question(a, b)) if row[8] in asked else ""
                values = {"key": key, "name": name_of(a, b), "number": row[9], "other": row[10]}
                self._store.db.execute(update, values)
        return len(rows) == _BATCH

    def _waiting(self, policy: Policy, settled: Collection[str]) -> tuple[str, str]:
        """A `WHERE` clause, and its argument."""
        self._store.db.create_function("hides", 1, policy.hides)
        clause = "WHERE heard IS NULL AND question != '' AND name NOT IN (SELECT value FROM json_each(?))"
        in_sight = " AND NOT hides(a.path) AND NOT hides(b.path)" if policy.hides_any else ""
        return clause + in_sight, msgspec.json.encode(list(settled)).decode()


def _question(a: LiveClaim, b: LiveClaim) -> Question:
    first, second = sorted((claim.title, claim.text) for claim in (a, b))
    return Question(*first, *second)
