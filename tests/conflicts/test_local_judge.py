"""The local judge: its queue, budget and cache with a tiny model, and a few real pairs with the real ones."""

import json
import sqlite3
import subprocess
import threading
import time
from contextlib import closing, suppress

import psutil
import pytest

from obsidian_bridge import Wiki, ops
from obsidian_bridge.conflicts.nli import MODELS, NliJudge
from tests.agent_fixtures import serve  # noqa: F401
from tests.nli_models import build_tiny_judge, real_models

CLAIMS = {"a": "Ann runs the studio.", "b": "Bob is in charge here.", "c": "The glaze is mixed by hand."}


@pytest.fixture
def use(write, tmp_path):
    folder = build_tiny_judge(tmp_path / "judge")

    def configure(**settings):
        lint = {"judge": "nli", "judgeModel": str(folder)} | settings
        write(".openclaw-wiki/local/config.yaml", json.dumps({"lint": lint}))
        return folder

    return configure


@pytest.fixture
def studio(page):
    return page("entities/studio.md", "Studio", **CLAIMS)


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.2)


def test_the_real_models_find_what_takes_reading(page, use, found, monkeypatch):
    real_models(monkeypatch, *MODELS)
    use(judgeModel=None, judgeSeconds=600)
    page(
        "entities/nora.md",
        "Nora",
        a="Nora has given up alcohol entirely, so book places with good soft drinks.",
        b="Drinks a glass of red wine with dinner most evenings.",
        c="Her sister visits from Oslo each summer.",
    )
    page(
        "entities/lin.md",
        "小林",
        d="小林已经离职，账号都停用了。",
        e="小林仍然在职，每天都来公司上班。",
    )
    assert set(found()) == {"a b", "d e"}


def test_with_no_model_lint_says_that_it_has_not_judged(studio, wiki, cli, vault):
    result = wiki.lint()
    assert (result.unjudged, result.contradictions) == (3, [])
    assert "Only the exact rules ran" in result.warnings[0]
    assert "3 pairs of claims unjudged" in cli("--vault", vault, "lint").out
    assert "still unjudged" in (vault / result.report_path).read_text(encoding="utf-8")


def test_with_rules_nothing_waits(studio, use, wiki):
    use(judge="rules")
    assert (wiki.lint().unjudged, wiki.lint().warnings, wiki.status().unjudged) == (0, [], 0)


def test_what_does_not_fit_the_budget_waits_and_thorough_judges_it(studio, use, wiki):
    use(judgeSeconds=0)
    assert wiki.status().unjudged == wiki.lint().unjudged == 3
    result = wiki.lint(thorough=True)
    assert (result.unjudged, len(result.contradictions), result.warnings) == (0, 3, [])
    assert wiki.status().unjudged == 0


def test_long_pairs_go_in_smaller_batches_so_that_the_seconds_are_kept(page, use, wiki, monkeypatch):
    use()
    page("entities/studio.md", "Studio", **{name: f"{name}x is in charge. " * 50 for name in "abcdefgh"})
    batches, real = [], NliJudge.ask
    monkeypatch.setattr(NliJudge, "ask", lambda judge, batch: batches.append(batch) or real(judge, batch))
    wiki.lint()
    assert 3 <= len(batches[0]) <= 4 < len(batches[1])  # 4 where the clock has not ticked yet


def test_a_new_claim_goes_to_the_front_of_the_queue(studio, use, wiki, found):
    use(judgeSeconds=0)
    wiki.lint()
    new = wiki.apply(ops.AddClaim(lookup="Studio", text="The floor is swept daily.")).claim_id
    use(judgeMaxPairs=1)
    (pair,) = found()
    assert new in pair


def test_a_pair_is_read_once_and_not_at_all_if_dismissed(studio, use, wiki, found, monkeypatch):
    use()
    asked, real = [], NliJudge.ask
    monkeypatch.setattr(NliJudge, "ask", lambda judge, batch: asked.extend(batch) or real(judge, batch))
    wiki.apply({"op": "dismiss", "claimIds": ["a", "c"]})
    assert asked == []
    assert set(found()) == {"a b", "b c"}
    studio.rename(studio.with_name("workshop.md"))
    assert (set(found()), len(asked)) == ({"a b", "b c"}, 2)


@pytest.mark.parametrize("file", ["config.json", "tokenizer.json", "model.safetensors"])
def test_a_damaged_model_is_named_and_the_pairs_wait(studio, use, wiki, file):
    (use() / file).write_bytes(b"damaged beyond repair")
    result = wiki.lint()
    assert result.unjudged == 3
    assert "does not hold a sound NLI model" in result.warnings[0]


def test_offline_the_first_lint_says_what_it_could_not_fetch(studio, use, wiki):
    use(judgeModel=None)
    result = wiki.lint()
    assert result.unjudged == 3
    assert ["could not be downloaded" in warning for warning in result.warnings] == [True, False]


def test_a_lint_that_does_not_wait_says_what_will_be_fetched(studio, use, wiki):
    use(judgeModel=None)
    assert "downloaded first: 1,831 MB at most" in wiki.lint(wait=False).warnings[0]
    use(judgeModel="some/judge")
    assert "some/judge is downloaded first" in wiki.lint(wait=False).warnings[0]


def test_with_no_seconds_a_lint_that_does_not_wait_starts_nothing(studio, use, wiki):
    use(judgeSeconds=0, judgeWhenIdle=False)
    assert "background" not in wiki.lint(wait=False).warnings[0]
    idle = wiki._idle_judging
    idle.request()
    assert wiki._calls.run(idle._look).job is None


def test_wiki_lint_does_not_wait_and_a_child_that_then_ends_judges_for_it(studio, use, serve):  # noqa: F811
    use(judgeWhenIdle=False)
    agent = serve()
    first = agent("wiki_lint")
    assert (first["unjudged"], first["contradictions"]) == (3, [])
    until(lambda: agent("wiki_status")["unjudged"] == 0)
    assert len(agent("wiki_lint")["contradictions"]) == 3
    until(lambda: not any(map(is_judging, psutil.Process().children(recursive=True))))


def is_judging(process):
    with suppress(psutil.Error):
        return "idle_judging" in " ".join(process.cmdline())


def test_claims_of_other_periods_are_not_put_to_the_judge(page, wiki):
    later = {"claim": CLAIMS["b"], "validFrom": "2025"}
    page("entities/studio.md", "Studio", a={"claim": CLAIMS["a"], "validUntil": "2024"}, b=later)
    assert wiki.lint().unjudged == 0
    page("entities/studio.md", "Studio", a=CLAIMS["a"], b=later)
    assert wiki.lint().unjudged == 1


def test_watching_works_off_the_queue_unasked(studio, use, vault):
    use()
    stop = threading.Event()
    with Wiki(vault, watch=True) as watcher:
        thread = threading.Thread(target=watcher.watch, args=(lambda outcome: None, stop))
        thread.start()
        try:
            until(lambda: watcher.status().unjudged == 0)
        finally:
            stop.set()
            thread.join()
        assert watcher.status().disputes == 1


def test_the_catalogue_follows_the_disk_while_the_child_works(studio, use, vault, write, monkeypatch):
    use()
    started, real = threading.Event(), subprocess.Popen

    def endless(command, **options):
        if "obsidian_bridge.operations.idle_judging" in command:
            started.set()
            command = [command[0], "-c", "import sys; sys.stdin.read()"]
        return real(command, **options)

    monkeypatch.setattr(subprocess, "Popen", endless)
    with Wiki(vault, watch=True) as server:
        server.judge_when_idle()
        until(started.is_set)
        write("Shed.md", "A note.")
        with closing(sqlite3.connect(vault / ".openclaw-wiki/cache/catalogue.sqlite")) as catalogue:
            until(lambda: catalogue.execute("SELECT 1 FROM pages WHERE path = 'Shed.md'").fetchone())
