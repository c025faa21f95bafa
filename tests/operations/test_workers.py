import sys

import pytest

from obsidian_bridge.index import keywords, parsing, workers
from obsidian_bridge.pages.parse import parse_page
from obsidian_bridge.search.semantic import Semantic
from tests.kiln import PAGE, PATH

FILES = [(f"entities/窑 {n}.md", PAGE.encode() + b"\xff" * n) for n in range(20)]


@pytest.fixture(autouse=True)
def one_new_worker(monkeypatch):
    monkeypatch.setattr(workers, "worker_count", lambda: 1)
    monkeypatch.setattr(workers, "_workers", workers._Workers())


def test_pages_parsed_by_a_worker_are_the_same():
    job = workers.Job(parsing._parse, FILES)
    assert job.future.result(timeout=120) == [parse_page(*file) for file in FILES]


@pytest.mark.parametrize("trouble", ["none", "one core", "no program", "chatter"])
def test_every_batch_comes_back_in_order(monkeypatch, tmp_path, trouble):
    if trouble == "one core":
        monkeypatch.setattr(workers, "worker_count", lambda: 0)
    elif trouble == "no program":
        monkeypatch.setattr(sys, "executable", str(tmp_path / "gone"))
    elif trouble == "chatter":
        (tmp_path / "sitecustomize.py").write_text("print('Welcome to this machine.', flush=True)")
        monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    made = workers.spread(parsing._parse, ([file] for file in FILES))
    assert list(made) == [[parse_page(*file)] for file in FILES]


def test_what_fails_in_a_worker_is_done_here(monkeypatch):
    monkeypatch.setattr(parsing._parse, "__name__", "unknown_to_the_worker")
    job = workers.Job(parsing._parse, FILES[:1])
    assert job.future.exception(timeout=120)
    assert job.result() == [parse_page(*FILES[0])]


def test_a_worker_builds_the_keyword_index_while_this_process_embeds(wiki, write, monkeypatch):
    def embed(semantic):
        waited_for.append(jobs[0].future.result(timeout=120))

    jobs, waited_for, add = [], [], workers._workers.add
    monkeypatch.setattr(workers._workers, "add", lambda job: (jobs.append(job), add(job)))
    monkeypatch.setattr(Semantic, "update_if_local", embed)
    monkeypatch.setattr(keywords, "_PAGES_FOR_A_WORKER", 1)
    monkeypatch.setattr(keywords, "_add", None)  # so that none is indexed here
    write(PATH, PAGE)
    assert [hit.path for hit in wiki.search("brick").results] == [PATH]
    assert waited_for


def test_search_needs_no_worker(wiki, write, monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "gone"))
    monkeypatch.setattr(keywords, "_PAGES_FOR_A_WORKER", 1)
    write(PATH, PAGE)
    assert [hit.path for hit in wiki.search("brick").results] == [PATH]
