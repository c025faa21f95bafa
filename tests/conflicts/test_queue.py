"""No size of vault turns the search off: changes go first, the rest waits, and the replies say so."""

import random
import shutil
import threading

import pytest

from obsidian_bridge import Wiki, ops
from obsidian_bridge.conflicts import docket, neighbours
from tests.conflicts.test_local_judge import until

SMALL, LARGE = "The upload limit is 10 MB.", "The upload limit is 25 MB."
WAITS = "Claims that still wait to be compared"


@pytest.fixture
def crowd(page, write, monkeypatch):
    """62 claims, where a command takes 10. The two that conflict are the oldest."""
    monkeypatch.setattr(docket, "_CHANGED_AT_ONCE", 10)
    monkeypatch.setattr(docket, "_IN_PASSING", 2)
    write(".openclaw-wiki/local/config.yaml", "lint: {judge: rules}\nagents: {hiddenFolders: [private]}")
    write("private/note.md", "Nothing.")
    old = {"updated": "2020-01-01"}
    page("entities/a.md", "Archive", a={"claim": SMALL, **old}, b={"claim": LARGE, **old})
    for n in range(20):
        page(
            f"entities/p{n}.md",
            f"Pump{n}",
            **{f"p{n}x{k}": f"Valve v{k} holds {n + 2} bar." for k in range(3)},
        )


@pytest.fixture
def looked_up(monkeypatch):
    ids, real = [], neighbours.Finder.nearest
    monkeypatch.setattr(
        neighbours.Finder,
        "nearest",
        lambda own, near, *rest: ids.append(near.claim.id) or real(own, near, *rest),
    )
    return ids


def report(vault):
    return (vault / "reports/contradictions.md").read_text(encoding="utf-8")


def test_every_view_says_what_waits_until_lint_has_compared_it(crowd, wiki, vault, cli):
    assert wiki.sync().contradictions == []
    status = wiki.status()
    assert (status.disputes, status.unjudged) == (0, 50)
    assert f"{WAITS}: 50" in status.warnings[0] and f"{WAITS}: 50" in report(vault)
    assert "pairs of claims: 50" in cli("status").out
    assert (len(wiki.lint().contradictions), wiki.status().unjudged, wiki.status().warnings) == (1, 0, [])
    assert [(pair.a, pair.b) for pair in wiki.sync().contradictions] == [("a", "b")]
    assert WAITS not in report(vault) and "25 MB" in report(vault)
    assert wiki.sync().contradictions == []


def test_a_backlog_costs_nothing_until_a_claim_changes(crowd, wiki, write, page, looked_up):
    wiki.sync()
    looked_up.clear()
    write("notes/new.md", "Only prose.")
    wiki.sync(), wiki.sync(), wiki.status(), wiki.digest()
    assert looked_up == []
    page("entities/new.md", "New", new="It is new.")
    wiki.sync()
    assert (looked_up[0], len(looked_up), wiki.status().unjudged) == ("new", 3, 48)


def test_sync_tells_of_a_typed_contradiction_before_the_backlog(crowd, wiki, vault, cli):
    wiki.apply(ops.AddClaim(lookup="Pump3", text="The hose is 4 metres long."))
    wiki.sync()
    file, end = vault / "entities/p3.md", b"<!-- openclaw:wiki:claims:end"
    file.write_bytes(file.read_bytes().replace(end, b"- The hose is 9 metres long.\n" + end))
    told = cli("sync").out
    assert "Contradiction: entities/p3.md#" in told and "9 metres" in told and "9 metres" in report(vault)
    assert wiki.status().unjudged > 40


def test_a_small_change_goes_before_a_later_import(crowd, wiki, page):
    wiki.sync()
    page("entities/kiln.md", "Kiln", c=SMALL, d=LARGE)
    wiki.list()
    page("entities/z.md", "Import", **{f"z{n}": f"Crate c{n} is full." for n in range(30)})
    assert [(pair.a, pair.b) for pair in wiki.sync().contradictions] == [("c", "d")]


def test_claims_that_are_not_even_filed_count_too(crowd, wiki, monkeypatch):
    monkeypatch.setattr(docket, "SECONDS_TO_FILE", -1)
    monkeypatch.setattr("obsidian_bridge.conflicts.neighbour_store._BATCH", 5)
    assert wiki.status().unjudged == 62
    wiki.sync()
    assert wiki.status().unjudged == 50


def test_an_agent_is_not_told_how_many_hidden_claims_wait(crowd, wiki, vault, page):
    wiki.lint()
    page("private/diary.md", "Diary", **{f"h{n}": f"Safe s{n} is full." for n in range(30)})
    assert wiki.status().unjudged == 18
    with Wiki(vault, as_agent=True) as agent:
        assert agent.status().unjudged == 0


def test_a_stopped_lint_goes_on_where_it_was(crowd, wiki, looked_up, monkeypatch):
    monkeypatch.setattr(docket, "_BATCH", 10)
    real = docket._record

    def record(*arguments):
        real(*arguments)
        if len(looked_up) == 30:
            raise KeyboardInterrupt

    monkeypatch.setattr(docket, "_record", record)
    with pytest.raises(KeyboardInterrupt):
        wiki.lint()
    assert wiki.status().unjudged == 32
    assert (len(wiki.lint().contradictions), len(looked_up)) == (1, 62)


def test_new_rules_put_every_claim_back_and_the_findings_stand_meanwhile(crowd, wiki, monkeypatch):
    wiki.lint()
    monkeypatch.setattr(docket, "rules_checksum", lambda: 1)
    assert (wiki.status().unjudged, wiki.status().disputes) == (50, 1)


def test_watching_works_off_the_backlog_with_no_judge(crowd, vault):
    stop = threading.Event()
    with Wiki(vault, watch=True) as watcher:
        assert watcher.status().unjudged == 50
        thread = threading.Thread(target=watcher.watch, args=(lambda outcome: None, stop))
        thread.start()
        try:
            until(lambda: watcher.status().unjudged == 0)
        finally:
            stop.set()
            thread.join()
        assert watcher.status().disputes == 1


def test_lint_looks_up_a_new_claim_and_those_that_lost_a_neighbour(crowd, wiki, page, looked_up):
    wiki.lint()
    looked_up.clear()
    page("entities/kiln.md", "Kiln", c=SMALL)
    wiki.lint()
    assert looked_up == ["c"]
    page("entities/a.md", "Archive", a=SMALL)
    assert wiki.lint().contradictions == []
    assert sorted(looked_up) == ["a", "c", "c"]


@pytest.mark.parametrize("seed", range(2))
def test_findings_after_seeded_edits_equal_those_from_no_cache(crowd, page, wiki, vault, tmp_path, seed):
    rng, seen = random.Random(seed), set()
    texts = ["Holds {} pots.", "Oven holds {} pots.", "The lid weighs {} kg.", "Fires for {} hours a day."]
    changes = [{}, {}, {}, {"status": "stale"}, {"validUntil": "2020"}, {"validFrom": "2024"}]
    pages = {title: {} for title in ("Kiln", "Wheel", "Press")}

    def findings(opened):
        result = opened.lint()
        return result.contradictions, result.duplicates, result.unjudged

    for step in range(1, 31):
        title = rng.choice(list(pages))
        for _ in range(2):
            claim = {"claim": rng.choice(texts).format(rng.choice((4, 6))), **rng.choice(changes)}
            pages[title][rng.choice([f"{title}{n}" for n in range(5)] + ["shared"])] = claim
        file = page(f"entities/{title}.md", title, rng.choice([[], ["Oven"]]), **pages[title])
        if step % 7 == 0:
            file.unlink()
        rng.choice([wiki.status, wiki.lint, wiki.list])()
        if step % 5 == 0:
            copy = shutil.copytree(vault, tmp_path / str(step), ignore=shutil.ignore_patterns("cache"))
            with Wiki(copy) as anew:
                kept = findings(wiki)
                assert kept == findings(anew)
            seen.update(kept[0] + kept[1])
    assert len(seen) > 8
