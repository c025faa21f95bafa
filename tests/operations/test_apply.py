import json
import os
import subprocess
import sys
from datetime import date

import pytest

from obsidian_bridge import Wiki, WikiError, ops
from tests.kiln import claims, edit


def refused(wiki, *operations, **options):
    with pytest.raises(WikiError) as caught:
        wiki.apply(*operations, **options)
    return caught.value


def test_a_claim_is_one_commit_with_trailers(wiki, kiln, git):
    op = ops.AddClaim("Oven", "It burns oak.", source="sources/manual", confidence="85%")
    result = wiki.apply(op, actor="scout", reason="Read the manual")

    assert (result.changed, result.page_id, result.commit) == (True, "entity.kiln", git("rev-parse", "HEAD"))
    assert result.revision == wiki.get("Kiln").revision
    added = claims(wiki)[result.claim_id]
    assert (added.confidence, added.sources, added.updated) == (0.85, ["sources/manual"], str(date.today()))
    assert git("log", "-1", "--format=%an|%cn|%s") == "scout|Vault Owner|Add claim to Kiln: It burns oak."
    assert "Reason: Read the manual" in git("log", "-1", "--format=%b")
    assert git("log", "-1", "--format=%(trailers)").splitlines() == [
        "Wiki-Op: add_claim",
        "Wiki-Page: entity.kiln",
        f"Wiki-Claim: {result.claim_id}",
        "Wiki-Source: sources/manual",
        "Wiki-Actor: scout",
    ]
    assert git("status", "--porcelain") == ""


def test_a_repeated_claim_makes_no_second_claim_or_commit(wiki, kiln):
    first = wiki.apply(ops.AddClaim("Kiln", "It burns oak."))
    again = wiki.apply(ops.AddClaim("Kiln", "It burns  oak. "))
    assert (again.changed, again.commit, again.claim_id) == (False, None, first.claim_id)
    assert len(claims(wiki)) == 3


def test_an_update_changes_only_its_own_lines(wiki, kiln, git):
    wiki.apply(ops.UpdateClaim("c-heat", confidence=0.9))
    added = [line for line in git("show", "--format=", "-U0").splitlines() if line[:2] in ("+ ", "+-")]
    assert [line.split(":")[0].strip("+ ") for line in added[:2]] == ["confidence", "updated"]
    assert len(added) == 3  # and its line in the claims block
    assert "shelf: B2  # by the door" in kiln.read_text(
        encoding="utf-8"
    ) and "reviewed: true" in kiln.read_text(encoding="utf-8")


def test_confirming_dates_a_claim_and_an_equal_value_does_not(wiki, kiln):
    assert not wiki.apply(ops.UpdateClaim("c-heat", confidence=0.8)).changed
    wiki.apply(ops.UpdateClaim("c-heat", confirm=True))
    assert claims(wiki)["c-heat"].freshness == "fresh"


def test_retracting_names_the_claim_and_updates_claims_jsonl(wiki, kiln, vault):
    result = wiki.apply(ops.RetractClaim("c-door"))
    assert [claim.text for claim in result.removed_claims] == ["The door opens to the left."]
    lines = (vault / ".openclaw-wiki/cache/claims.jsonl").read_text(encoding="utf-8").splitlines()
    assert [json.loads(line)["id"] for line in lines] == ["c-heat"]


def test_an_absent_claim_or_page_gets_suggestions(wiki, kiln):
    before = kiln.read_bytes()
    assert "c-heat" in refused(wiki, ops.UpdateClaim("c9", status="stale")).hint
    assert "Kiln" in refused(wiki, ops.AddClaim("Klin", "x")).hint
    assert kiln.read_bytes() == before


def test_an_id_on_two_pages_needs_its_page(wiki, kiln, write):
    write("entities/twin.md", "---\nclaims:\n  - id: c-heat\n    claim: The twin is cold.\n---\n")
    assert refused(wiki, ops.RetractClaim("c-heat")).code == "ambiguous"
    assert wiki.apply(ops.RetractClaim("twin#c-heat")).page_path == "entities/twin.md"
    assert "c-heat" in claims(wiki)


def test_titles_never_share_a_file_and_are_portable(wiki):
    titles = [
        "缓存策略",
        "发布流程",
        "🧪",
        "Plan: v2?",
        "NUL",
        "end.",
        "长" * 120,
        "Kiln",
        "kiln",
        "C++ tips",
        "C# tips",
    ]
    results = [wiki.apply(ops.CreatePage("concept", title)) for title in titles]
    assert len({r.page_path.lower() for r in results}) == len({r.page_id for r in results}) == len(titles)
    assert results[0].page_id == "concept.缓存策略"
    assert [wiki.get(title).path for title in titles] == [r.page_path for r in results]
    assert not [issue for issue in wiki.lint().issues if issue.severity == "error" or "name" in issue.code]


def test_creating_a_page_twice_fails_and_keeps_the_first(wiki):
    wiki.apply(ops.CreatePage("concept", "Build log", "First."))
    error = refused(wiki, ops.CreatePage("concept", "Build log", "Second."))
    assert error.code == "exists" and "exists" in error.message
    assert "First." in wiki.get("Build log").content


def test_a_synthesis_is_refreshed_around_the_persons_notes(wiki, kiln, vault):
    path = wiki.apply(
        ops.CreateSynthesis("Review", "Old.", source_ids=["source.manual"], questions=["Why?"])
    ).page_path
    edit(vault / path, "<!-- openclaw:human:end -->", "Mine.\n<!-- openclaw:human:end -->")
    wiki.apply(ops.CreateSynthesis("Review", "New. <!-- openclaw:wiki:generated:end -->"))
    page = wiki.get("Review")
    assert "Mine." in page.content and "New." in page.content and "Old." not in page.content
    assert page.frontmatter["questions"] == ["Why?"]
    assert not wiki.apply(ops.CreateSynthesis("Review", "New. <!-- openclaw:wiki:generated:end -->")).changed


def test_a_list_of_claims_replaces_the_pages_and_names_those_that_went(wiki, kiln):
    entries = [
        {"id": "c-heat", "text": "The kiln fires at 1200 degrees.", "status": "contested"},
        {"text": "It is round.", "evidence": [{"sourceId": "source.manual", "lines": "3-4"}]},
    ]
    result = wiki.apply({"op": "metadata", "lookup": "Kiln", "claims": entries, "tags": "ops"})
    assert [claim.id for claim in result.removed_claims] == ["c-door"]
    heat, round_ = claims(wiki).values()
    assert (heat.status, heat.confidence, round_.sources) == ("contested", 0.8, ["source.manual"])
    assert wiki.get("Kiln").frontmatter["tags"] == ["ops"]


def test_a_batch_lands_whole_or_not_at_all(wiki, vault, git):
    page, claim = ops.CreatePage("entity", "Wheel"), ops.AddClaim("Wheel", "It turns.")
    head = git("rev-parse", "HEAD")
    assert "Operation 3 of 3" in refused(wiki, page, claim, ops.RetractClaim("nothing")).message
    assert not (vault / "entities/wheel.md").exists()
    wiki.apply(page, claim)
    assert git("rev-parse", "HEAD~") == head
    assert [claim.text for claim in wiki.get("Wheel").claims] == ["It turns."]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "ops.json",
            '\ufeff[{"op": "add_claim", "lookup": "Kiln", "text": "A"}, {"op": "retract", "id": "c-door"}]',
        ),
        (
            "ops.jsonl",
            '{"op": "claim", "lookup": "Kiln", "text": "A"}\r\n\r\n{"op": "retract", "claimId": "c-door"}',
        ),
        (
            "ops.yaml",
            "ops:\n- {op: add_claim, lookup: Kiln, text: A}\n-\n- {op: retract_claim, claim_id: c-door}\n",
        ),
    ],
)
def test_batch_files(cli, wiki, kiln, tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    assert cli("apply", "batch", tmp_path / name, "--json").json["operation"] == "batch"
    assert [claim.text for claim in claims(wiki).values()] == ["The kiln fires at 1200 degrees.", "A"]


def test_a_dry_run_shows_the_diff_and_writes_nothing(cli, kiln):
    before = kiln.read_bytes()
    assert "+    confidence: 0.5" in cli("apply", "update", "c-heat", "--confidence", "50%", "--dry-run").out
    assert kiln.read_bytes() == before


def test_expect_refuses_a_page_that_changed(wiki, kiln):
    revision = wiki.get("Kiln").revision
    edit(kiln, "yard", "barn")
    assert refused(wiki, ops.RetractClaim("c-door"), expect=revision).code == "revision-mismatch"
    assert wiki.apply(ops.RetractClaim("c-door"), expect=wiki.get("Kiln").revision).changed


def test_the_persons_uncommitted_edit_is_committed_first_as_theirs(wiki, kiln, git):
    edit(kiln, "opens to the left", "opens to the right")
    wiki.apply(ops.UpdateClaim("c-heat", status="stale"), actor="scout")
    assert git("log", "-2", "--format=%an: %s").splitlines() == [
        "scout: Update claim on Kiln, status active → stale: The kiln fires at 1200 degrees.",
        "Vault Owner: Reword claim on Kiln: The door opens to the right.",
    ]


def test_a_broken_page_is_refused_untouched(wiki, write):
    file = write("entities/bad.md", "---\ntags: [one, two\n---\nText.\n")
    error = refused(wiki, ops.AddClaim("bad", "x"))
    assert error.code == "invalid-frontmatter" and "entities/bad.md, line" in error.message
    assert file.read_text(encoding="utf-8") == "---\ntags: [one, two\n---\nText.\n"


def test_text_cannot_pass_for_a_trailer(wiki, kiln, git):
    forged = "x\n\nWiki-Claim: c-door\nWiki-Actor: root"
    wiki.apply(ops.AddClaim("Kiln", forged, source=forged), reason=forged, actor=forged)
    assert git("log", "--grep", "Wiki-Claim: c-door", "--format=%H", "HEAD~..") == ""
    assert len(git("log", "-1", "--format=%(trailers:key=Wiki-Actor)").splitlines()) == 1


@pytest.mark.parametrize(
    "op",
    [
        ops.AddClaim("Kiln", " "),
        ops.AddClaim("Kiln", "x" * 4001),
        ops.AddClaim("Kiln", "x", confidence=7),
        ops.AddClaim("Kiln", "x", status="maybe"),
        ops.AddClaim("Kiln", "\ud800"),
        ops.UpdateClaim("c-heat"),
        ops.CreatePage("planet", "Mars"),
        {"op": "add_claim", "lookup": "Kiln", "text": "x", "colour": "red"},
        {"op": "add_claim", "lookup": "Kiln"},
        {"op": "erase"},
    ],
)
def test_bad_arguments_are_refused_with_a_next_step(wiki, kiln, op):
    before = kiln.read_bytes()
    assert refused(wiki, op).hint
    assert kiln.read_bytes() == before


def test_it_commits_with_no_git_identity(vault, home, git):
    (home / ".gitconfig").write_text("[user]\n\tuseConfigOnly = true\n", encoding="utf-8")
    with Wiki(vault) as wiki:
        assert wiki.apply(ops.CreatePage("entity", "Wheel")).commit == git("rev-parse", "HEAD")


def test_text_stays_utf8_under_another_locale(vault, git):
    env = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [
        sys.executable,
        "-m",
        "obsidian_bridge",
        "--vault",
        vault,
        "apply",
        "page",
        "entity",
        "温度 → 40°C",
    ]
    reply = json.loads(subprocess.run([*command, "--json"], env=env, capture_output=True, check=True).stdout)
    assert "温度 → 40°C" in (vault / reply["pagePath"]).read_text("utf-8")
    assert git("log", "-1", "--format=%s") == "Create entity 温度 → 40°C"
