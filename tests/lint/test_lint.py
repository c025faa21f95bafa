import random

import pytest

from obsidian_bridge import Wiki
from tests.kiln import edit

KILN = "entities/Kiln.md"


@pytest.mark.parametrize(
    ("claim", "code"),
    [
        ({"source": None}, "claim-missing-evidence"),
        ({"source": "sources/nowhere"}, "source-not-found"),
        ({"source": "[[nowhere]]"}, "source-not-found"),
        ({"confidence": "40%"}, "claim-low-confidence"),
        ({"confidence": "very"}, "invalid-confidence"),
        ({"status": "contested"}, "claim-contested"),
        ({"updated": "2020-01-01"}, "stale-claim"),
        ({"updated": "2020-01-01", "status": "resolved"}, "stale-claim"),
        ({"updated": "soon"}, "invalid-date"),
        ({"validTo": "2024"}, "invalid-date"),
        ({"expires_at": "2024-05-01"}, "invalid-date"),
    ],
)
def test_a_fault_in_a_claim_is_found_at_its_line(page, found, claim, code):
    page(KILN, {"claim": "It is round."}, {"claim": "Oak is its fuel.", **claim})
    assert found() == [(code, KILN, 4)]


def test_a_missing_source_is_one_finding_also_once_it_is_in_the_claims_block(page, wiki, found):
    page(KILN, {"id": "c1", "claim": "It is round.", "source": "[[nowhere]]"})
    wiki.sync()
    assert found() == [("source-not-found", KILN, 3)]


def test_a_misspelt_end_in_a_bullet_is_named(page, wiki, vault):
    page(KILN, {"id": "c1", "claim": "It is round.", "validated": True})
    wiki.sync()
    edit(vault / KILN, "It is round.", "It is round. [valid_to:: 2024]")
    wiki.sync()
    [message] = [found.message for found in wiki.lint().issues if found.code == "invalid-date"]
    assert "`valid_to` is not read" in message


def test_faults_of_whole_pages(page, write, found):
    page("concepts/a.md", id="same", questions=["Why?"], contradictions=["Two dates."], confidence=0.2)
    page("sources/b.md", pageType="entity", id="same")
    write("notes/what#.md", "")
    write("plan (merge conflict 0123abc).png", "")
    assert found() == [
        ("duplicate-id", "concepts/a.md", 2),
        ("duplicate-id", "sources/b.md", 3),
        ("merge-conflict", "plan (merge conflict 0123abc).png", 1),
        ("page-type-mismatch", "sources/b.md", 2),
        ("unportable-name", "notes/what#.md", 1),
        ("contradiction-present", "concepts/a.md", 4),
        ("missing-source-ids", "concepts/a.md", 1),
        ("open-question", "concepts/a.md", 3),
        ("low-confidence", "concepts/a.md", 5),
    ]


def test_names_that_differ_only_in_case(write, found):
    if write("Kiln.md", "").samefile(write("kiln.md", "")):
        pytest.skip("this file system ignores case")
    assert found() == [("case-collision", "Kiln.md", 1), ("case-collision", "kiln.md", 1)]


def test_bad_pages_are_named_and_only_errors_fail_the_command(write, cli):
    write("date.md", "---\nupdated: 2026-02-30\n---\n")
    assert cli("lint").status == 0
    write("colon.md", "---\ntags: [a]\ntitle: a: b\n---\n")
    write("bytes.md", b"fine\ncaf\xe9\n")
    run = cli("lint")
    assert run.status == 1
    assert all(
        place in run.out for place in ("colon.md:3", "bytes.md:2", "date.md:2", "2 errors, 1 warning.")
    )
    reply = cli("lint", "--json").json
    assert reply["issues"][0].keys() == {"severity", "category", "code", "path", "line", "message"}
    assert reply["contradictions"] == reply["clusters"] == []


def test_a_long_list_is_cut_unless_all_is_asked_for(write, cli):
    write("a.md", "".join(f"[[gone {number}]]\n" for number in range(20)))
    assert "and 12 more" in cli("lint").out
    assert cli("lint", "--all").out.count("leads to no file") == 20


def test_only_real_links_are_checked(write, found):
    write("a.md", "```\ngrid = [[1, 2]]\n```\n`[[code]]` [[{{title}}]]\n[[Nowhere]]\n")
    write("b.md", "<!-- openclaw:wiki:related:start -->\n- [[Gone]]\n<!-- openclaw:wiki:related:end -->\n")
    assert found() == [("broken-wikilink", "a.md", 5)]


def test_links_resolve_as_in_obsidian(write, found):
    write("deep/Kiln.md", "# Heat\n\nHot. ^b1\n")
    write("_attachments/plan.png", "")
    table = "| a |\n| - |\n| [[Kiln\\|oven]] |\n"
    write("far/a.md", f"[[kiln#Heat]] [[Kiln#^b1]] ![[plan.png]]\n[[Kiln#Cold]]\n[[Kiln#^b2]]\n\n{table}")
    assert found() == [("missing-heading", "far/a.md", 2), ("missing-block", "far/a.md", 3)]
    write("other/Kiln.md", "")
    assert ("ambiguous-link", "far/a.md", 1) in found()


def test_an_alias_or_id_is_no_link_and_the_mend_is_offered(page, write, wiki):
    page("Kiln.md", aliases=["Oven"], id="entity.kiln")
    write("a.md", "[[Oven]]\n[[entity.kiln]]\n")
    alias, by_id = wiki.lint().issues
    assert "Write [[Kiln|Oven]]." in alias.message and "Write [[Kiln|entity.kiln]]." in by_id.message


def test_age_survives_a_clone(page, wiki, vault, git, ago, tmp_path):
    page(
        KILN, {"claim": "It is round.", "updated": ago(31)}, {"claim": "Oak is its fuel.", "updated": ago(30)}
    )
    wiki.sync()
    git("clone", vault, tmp_path / "clone")
    with Wiki(tmp_path / "clone") as clone:
        (issue,) = clone.lint().issues
    assert issue.code == "stale-claim" and '31 days ago: "It is round."' in issue.message


def test_the_threshold_is_a_setting(page, settings, found, ago):
    page(KILN, {"claim": "It is round.", "updated": ago(10)})
    assert found() == []
    settings("lint: {stalenessThresholdDays: 7}")
    assert found() == [("stale-claim", KILN, 3)]


def test_cached_findings_equal_fresh_ones_after_any_edits(page, vault, wiki):
    chance, names = random.Random(1), ["a", "b", "c"]
    for _ in range(40):
        path, other = f"{chance.choice(['sources', 'x'])}/{chance.choice(names)}.md", chance.choice(names)
        if chance.random() < 0.25:
            (vault / path).unlink(missing_ok=True)
        else:
            claim = {
                "claim": f"The upload limit is {chance.choice([1, 2])} MB.",
                "source": chance.choice([f"[[{other}]]", f"id.{other}"]),
                "quote": chance.choice(["red", "blue"]),
                "status": chance.choice(["active", "stale"]),
            }
            body = f"# {chance.choice(['red', 'blue'])}\n[[{other}#red]] [[alias {other}]]"
            page(
                path,
                claim,
                body=body,
                id=f"id.{chance.choice(names)}",
                aliases=[f"alias {chance.choice(names)}"],
            )
        kept = wiki.lint().issues
        if chance.random() < 0.5:
            for file in (vault / ".openclaw-wiki/cache").glob("*.msgpack"):
                file.write_bytes(b"damaged")
            assert wiki.lint().issues == kept


def test_the_english_help_vault_has_only_its_known_broken_links(copy_data, tmp_path):
    with Wiki(copy_data("obsidian-help/en", tmp_path / "help")) as wiki:
        wiki.init()
        issues = wiki.lint().issues
    assert len(issues) == 7
    assert all("[[Example" in issue.message or "obsidian-cli.mp4" in issue.message for issue in issues)


def test_links_in_an_imported_text_are_not_the_wikis_to_mend(wiki, found):
    wiki.ingest_text("Fixed [[#148]](https://example.com/148). See [the policy](SECURITY.md).", "Changes")
    assert found() == []
    wiki.apply({"op": "edit_page", "lookup": "Changes", "append": "See [[Nowhere]]."})
    assert [code for code, _, _ in found()] == ["broken-wikilink"]
