import json
import shutil
from datetime import date
from pathlib import Path

import pytest

from obsidian_bridge.operations.demo import copy_sample
from obsidian_bridge.pages.parse import parse_page
from obsidian_bridge.vault.assets import asset_dir
from obsidian_bridge.vault.settings_files import user_config_file
from tests.fakes.loopback import Server


def test_the_tour_shows_what_it_says(cli, tmp_path):
    run = cli("demo", tmp_path / "tour", "--json")
    _, sync, english, chinese, apply, log, lint = (step["result"] for step in run.json["steps"])
    assert run.status == 0 and sync["committed"] and apply["changed"]
    assert [hit["claim"]["text"][-10:] for hit in english["results"]] == ["10 minutes", "30 minutes"]
    assert "1200" in chinese["results"][0]["claim"]["text"]
    assert "confidence 0.7 → 0.9" in log["output"] and "Author: agent" in log["output"]
    assert len(lint["contradictions"]) == 1
    assert "stale-claim" in {issue["code"] for issue in lint["issues"]}
    assert not [issue for issue in lint["issues"] if issue["severity"] == "error"]

    _, _, now, then, back, review, _, log = (step["result"] for step in run.json["story"])
    assert [each["results"][0]["claim"]["text"].split()[-1] for each in (now, then)] == [
        "Harbor",
        "ChartMuseum",
    ]
    assert back["pending"] == [proposal["id"] for proposal in review["proposals"]]
    assert "agent: Propose" in log["output"] and "Vault Owner: Reject" in log["output"]


def test_it_touches_neither_the_repository_around_it_nor_the_users_services(cli, vault, git, tmp_path):
    git("init", "--bare", tmp_path / "remote")
    user_config_file().parent.mkdir(parents=True)
    head = git("rev-parse", "HEAD")
    with Server() as service:
        settings = {
            "sync": {"remote": str(tmp_path / "remote")},
            "embeddings": {"provider": "openai", "url": service.url},
            "lint": {"judge": "chat", "judgeUrl": service.url, "judgeModel": "any"},
        }
        user_config_file().write_text(json.dumps(settings), encoding="utf-8")
        run = cli("demo", vault / "tour")
    assert run.status == 0 and "$ git log -2" in run.out and not service.requests
    assert git("rev-parse", "HEAD") == head and git("diff", "--cached") == ""
    assert git("for-each-ref", cwd=tmp_path / "remote") == ""


@pytest.mark.parametrize("taken", [".", ".gitignore"])
def test_a_folder_in_use_is_refused(cli, vault, taken):
    assert cli("demo", vault / taken, "--json").json["error"]["code"] == "not-empty"


def test_years_later_the_claims_are_as_old_as_ever(tmp_path):
    today = date(2036, 2, 29)
    path = "entities/postgresql.md"
    page = parse_page(path, copy_sample(tmp_path / "later", today).read(path))
    assert page.claims_block == "agrees"
    assert [(today - date.fromisoformat(claim.updated)).days for claim in page.claims] == [4, 291, 17]


def test_the_sample_needs_no_mending(wiki, vault):
    sample = asset_dir("sample-vault")
    shutil.copytree(sample, vault, dirs_exist_ok=True)
    wiki.sync()
    for file in sample.rglob("*.md"):
        assert Path(vault, file.relative_to(sample)).read_bytes() == file.read_bytes()
    assert not [issue for issue in wiki.lint().issues if issue.category in ("links", "structure")]
