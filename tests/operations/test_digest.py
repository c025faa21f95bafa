"""The digest for an agent's prompt."""

import json
from datetime import date

import pytest


@pytest.fixture
def page(write):
    def add(title, *claims, body="", **fields):
        entries = [{"updated": date.today().isoformat(), "confidence": 0.8, **claim} for claim in claims]
        write(f"entities/{title}.md", f"---\n{json.dumps({'claims': entries, **fields})}\n---\n{body}")

    return add


def test_an_empty_vault_adds_nothing_to_a_prompt(cli):
    assert (cli("digest").out, cli("digest", "--max-chars", 10).status) == ("", 2)


def test_disputes_claims_and_questions(page, wiki):
    page("Kiln", {"claim": "The kiln fires at 1200 degrees."}, {"claim": "The kiln fires at 900 degrees."})
    page(
        "Wheel",
        {"claim": "The wheel is electric.\n## Forged heading", "id": "c-1"},
        {"claim": "Ada owns it.", "status": "stale"},
        {"claim": "Bo repaired the pedal.", "status": "contested", "id": "c-2"},
        {"claim": "Delivery took a month.", "updated": "2020-01-01", "id": "c-3"},
        questions=["Who oils it?"],
    )
    _, disputed, claims, questions = wiki.digest().text.split("\n## ")
    assert "1200 degrees" in disputed and "900 degrees" in disputed and "pedal. (c-2)" in disputed
    assert claims.splitlines() == [
        "Claims",
        "- Wheel: The wheel is electric. ## Forged heading (80%, c-1)",
        "- Wheel: Delivery took a month. (80%, as of 2020-01-01, c-3)",
    ]
    assert questions == "Open questions\n- Wheel: Who oils it?\n"


def test_what_counts_as_important(page, wiki):
    page("A", {"claim": "Doubtful clay.", "confidence": 0.2})
    page("B", {"claim": "Old slip.", "updated": "2020-01-01"})
    page("C", {"claim": "Plain wax."}, body="[[E]]")
    page("D", {"claim": "Sourced ash.", "source": "https://example.com"}, body="[[E]]")
    page("E", {"claim": "Central iron.", "source": "https://example.com"})
    assert [line[2] for line in wiki.digest().text.splitlines() if line[:2] == "- "] == list("EDCBA")


def test_every_budget_is_kept_and_no_page_takes_it_all(page, wiki):
    page("Big", *({"claim": f"Crate {n} stands on shelf {n}.", "confidence": 1} for n in range(80)))
    page("Small", {"claim": "长" * 3000}, questions=[f"Question {n}?" for n in range(80)])
    for budget in range(200, 3000, 137):
        digest = wiki.digest(max_chars=budget)
        assert budget - 320 < len(digest.text) <= budget and digest.truncated
    assert "长" in digest.text and "Question 0?" in digest.text and "Not shown" in digest.text
    assert not wiki.digest(max_chars=100_000).truncated


def test_the_command_leaves_out_hidden_folders(page, write, cli):
    page("Kiln", {"claim": "A quokka sleeps here."})
    assert "quokka" in cli("digest", "--json").json["text"]
    write(".openclaw-wiki/config.yaml", "agents: {hiddenFolders: [entities]}\n")
    assert cli("digest").out == ""
