"""One device's clock is a year off."""

from datetime import datetime, timedelta

import pytest

from obsidian_bridge import Wiki, ops


def days_ago(days):
    return datetime.now().astimezone() - timedelta(days=days)


@pytest.mark.parametrize("error_days", [365, -365, 3000])
@pytest.mark.parametrize("wrong", [2, 3])
def test_as_of_follows_ancestry(wiki, monkeypatch, wrong, error_days):
    for number, age in enumerate((40, 30, 20, 10)):
        monkeypatch.setenv("GIT_AUTHOR_DATE", days_ago(age + error_days * (number == wrong)).isoformat())
        wiki.apply(ops.AddClaim("Kiln", f"Fact {number}.") if number else ops.CreatePage("entity", "Kiln"))

    pages = [wiki.get("Kiln", as_of=days_ago(age).date().isoformat()) for age in (35, 25, 15, 0)]
    known_by_then = 1 if (wrong, error_days) == (2, 3000) else 2
    assert [len(page.claims) for page in pages] == [0, 1, known_by_then, 3]
    assert "clock" in " ".join(pages[0].warnings)
    assert [event.after.text for event in wiki.history("Kiln").events[:3]] == [
        "Fact 3.",
        "Fact 2.",
        "Fact 1.",
    ]


def test_right_clocks_give_no_warning(wiki, monkeypatch):
    monkeypatch.setenv("GIT_AUTHOR_DATE", days_ago(400).isoformat())
    wiki.apply(ops.CreatePage("entity", "Kiln"))
    assert wiki.get("Kiln", as_of="yesterday").warnings == []


def test_an_open_vault_orders_commits_as_a_new_process_does(wiki, vault, git, write, commit):
    def agree():
        with Wiki(vault) as new:
            assert wiki.history().to_json() == new.history().to_json()

    def note(name, date=None):
        write(f"{name}.md", name)
        commit(name, date)

    agree()
    note("a")
    note("b")
    agree()
    git("reset", "--hard", "HEAD~")
    agree()
    git("checkout", "-qb", "side", "HEAD~")
    note("c")
    agree()
    git("merge", "-q", "--no-edit", "-")
    agree()
    note("d", days_ago(700).isoformat())
    agree()
