"""Keys are fed in where the terminal is read, but for one test on a real pseudo-terminal."""

import os
import subprocess
import sys
import time
from contextlib import suppress

import pytest
import typer

from obsidian_bridge import Wiki, ops
from obsidian_bridge.cli.reviewer import Reviewer

KILN = "entities/Kiln.md"


@pytest.fixture
def press(wiki, monkeypatch):
    def walk(keys, queue=None):
        waiting = list(keys)
        monkeypatch.setattr(typer, "getchar", lambda: waiting.pop(0))
        Reviewer(wiki).walk(queue or wiki.review_queue())
        assert not waiting

    return walk


@pytest.fixture
def old_claims(page, wiki, ago):
    texts = ["It is round.", "Oak is its fuel.", "Ana built it.", "A roof covers it.", "Snow stops work."]
    page(KILN, *({"id": f"c{n}", "claim": text, "updated": ago(99 - n)} for n, text in enumerate(texts)))
    wiki.sync()


def test_a_dispute_is_settled_pair_by_pair(dispute, wiki, press, found):
    press("7x21")  # the third pair goes with the first loser
    assert sorted(wiki.get(name).claims[0].status for name in "abc") == ["resolved", "stale", "stale"]
    assert found() == []


def test_false_alarms_beside_a_real_conflict_cost_no_true_claim(old_claims, wiki, press):
    wiki.apply(*(ops.Dispute(["c0", f"c{n}"]) for n in range(1, 5)))
    pairs = wiki.review_queue().disputes[0].contradictions
    press(["1" if pair.b == "c2" else " " if pair.b == "c4" else "n" for pair in pairs] + ["q"])
    statuses = [claim.status for claim in sorted(wiki.get(KILN).claims, key=lambda claim: claim.id)]
    assert statuses == ["contested", "active", "stale", "active", "contested"]
    assert [(pair.a, pair.b) for pair in wiki.lint().contradictions] == [("c0", "c4")]


def test_it_changed_asks_until_it_can_read_the_date(old_claims, wiki, press, monkeypatch):
    wiki.apply(ops.Dispute(["c0", "c1"]))
    typed = ["a while", "2025年6月"]
    monkeypatch.setattr(typer, "prompt", lambda *_, **__: typed.pop(0))
    press("c2q")
    claims = {claim.id: claim for claim in wiki.get(KILN).claims}
    assert (claims["c0"].valid_until, claims["c0"].superseded_by) == (claims["c1"].valid_from, "c1")
    assert claims["c1"].valid_from == "2025-06"


def test_no_conflict_also_ends_a_merge_conflict(page, press, found):
    first = {"id": "a", "claim": "It is round.", "status": "contested"}
    page(KILN, first, first | {"id": "b", "claim": "Oak is its fuel.", "conflictsWith": "a"})
    assert ("merge-conflict", KILN, 4) in found()
    press("n")
    assert found() == []


def test_each_key_on_stale_claims(old_claims, wiki, press, monkeypatch):
    monkeypatch.setattr(typer, "prompt", lambda *_, **__: "窑顶是铁的")
    press("Tfre ")
    assert [(c.text, c.status, c.freshness) for c in wiki.get(KILN).claims] == [
        ("It is round.", "active", "fresh"),
        ("窑顶是铁的", "active", "fresh"),
        ("Snow stops work.", "active", "stale"),
        ("Oak is its fuel.", "stale", "fresh"),
    ]


def test_a_claim_that_changed_meanwhile_is_left_alone(old_claims, wiki, press, capsys):
    queue = wiki.review_queue()
    wiki.apply(ops.UpdateClaim("c0", text="It is square."))
    press("rq", queue)
    assert len(wiki.get(KILN).claims) == 5 and "c0 has changed since" in capsys.readouterr().out


def test_without_a_terminal_it_lists_or_refuses(old_claims, cli):
    assert cli("review").status == 2
    assert [item["claim"]["id"] for item in cli("review", "--json").json["claims"]] == [
        f"c{n}" for n in range(5)
    ]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_on_a_real_terminal(dispute, vault, found):
    import termios

    ours, theirs = os.openpty()
    command = [sys.executable, "-m", "obsidian_bridge", "--vault", vault, "review"]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs) as process:
        os.set_blocking(ours, False)
        shown, deadline = b"", time.monotonic() + 60
        while process.poll() is None and time.monotonic() < deadline:
            time.sleep(0.02)
            with suppress(BlockingIOError):
                shown += os.read(ours, 65536)
            if not termios.tcgetattr(theirs)[3] & termios.ICANON:  # it is waiting for a key
                os.write(ours, b"1")
        process.kill()
    os.close(ours)
    os.close(theirs)
    assert process.returncode == 0 and b"The upload limit is 25 MB." in shown
    assert found() == []


def test_proposals_come_first(old_claims, wiki, vault, press):
    wiki.apply(ops.UpdateClaim("c0", confirm=True), ops.UpdateClaim("c1", confirm=True))
    with Wiki(vault, as_agent=True) as agent:
        assert all(agent.apply(ops.RetractClaim(name)).pending for name in ("c0", "c1"))
    press("arq")
    assert len(wiki.get(KILN).claims) == 4 and not wiki.review_queue().proposals
