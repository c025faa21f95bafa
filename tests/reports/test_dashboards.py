import json
import re
import shutil
from datetime import datetime, timedelta

import pytest

from obsidian_bridge import Wiki, ops
from obsidian_bridge.pages.parse import parse_page
from obsidian_bridge.reports import health
from obsidian_bridge.session.context import Context

KILN = "entities/Kiln.md"
AWKWARD = "a | [[b]] #tag %% </script><img src=x> `c` $1\n<!-- openclaw:wiki:staleness:end --> ^d"


@pytest.fixture
def kiln(page, wiki, ago):
    page(
        KILN,
        {"id": "old", "claim": "It is round.", "updated": ago(100), "confidence": 0.3, "source": None},
        {"id": "new", "claim": "Oak is its fuel.", "updated": ago(30)},
        {"id": "odd", "claim": "Ana built it.", "updated": "soon"},
        {
            "id": "gone",
            "claim": "Peat was tried.",
            "updated": ago(400),
            "status": "stale",
            "supersededBy": "new",
        },
        tags=["pottery"],
        questions=["Who owns it?"],
    )
    wiki.sync()


def test_sync_writes_reports_that_link_down_to_the_claim(kiln, report, git, wiki):
    for stem in ("staleness", "low-confidence", "provenance-coverage"):
        assert "It is round. | [[entities/Kiln#^old\\|Kiln]]" in report(stem)
    staleness = report("staleness")
    assert "**1** of 3 claims are stale" in staleness and "Peat" not in staleness
    assert 'pie showData\n  "16-30 days" : 1\n  "91-180 days, stale" : 1\n```' in staleness
    assert "| \\#pottery | 1 | 0 | 3 |" in staleness
    assert "Who owns it?" in report("open-questions")
    assert "| Vault Owner | Create entity Kiln |" in report("recent-changes")
    assert git("status", "--porcelain") == "" and not wiki.sync().committed
    assert [hit.path for hit in wiki.search("round").results] == [KILN]


def test_the_summary(kiln, cli):
    reply = cli("dashboard", "--json").json
    assert reply["freshness"] == {"fresh": 0, "aging": 1, "stale": 1, "unknown": 1}
    assert reply["provenance"] == {"vault": 0, "outside": 2, "missing": 0, "none": 1}
    assert reply["areas"] == [{"name": "#pottery", "claims": 3, "toReview": 1, "stale": 1, "disputed": 0}]
    assert "reports/staleness.md" in reply["reports"]
    assert "1 older than 30 days" in cli("dashboard").out


def test_an_empty_vault(cli, tmp_path):
    assert cli("dashboard", "--html", tmp_path / "health.html").status == 0
    assert cli("review", "--json").json == {"disputes": [], "claims": [], "proposals": [], "warnings": []}


def test_nothing_is_read_when_nothing_changed(kiln, wiki, monkeypatch):
    wiki.sync()  # files that were copied within one clock tick of the first sync are read once more
    monkeypatch.setattr(health, "current_facts", lambda _: pytest.fail("the pages were read"))
    assert wiki.sync().warnings == wiki.compile().warnings == []


def test_an_edit_of_prose_renews_only_the_recent_changes(kiln, wiki, vault, report, monkeypatch):
    wiki.sync()
    monkeypatch.setattr(health, "current_facts", lambda _: pytest.fail("the pages were read"))
    file = vault / "entities/Kiln.md"
    for _ in range(2):
        file.write_bytes(file.read_bytes().replace(b"\n## Claims", b"\nMore words.\n\n## Claims"))
        assert wiki.sync().warnings == []
    assert report("recent-changes").count("Edit Kiln") == 2


def test_dashboards_after_each_kind_of_edit_equal_those_from_no_cache(wiki, vault, write):
    def reports():
        wiki.sync()
        return {file.name: file.read_bytes() for file in (vault / "reports").glob("*.md")}

    claim = "{id: a, claim: It is hot., source: scan.pdf, confidence: 0.2, updated: 2020-01-01}"
    file = write("entities/Kiln.md", f"---\nclaims:\n  - {claim}\n---\n\n# Kiln\n\nWords.\n")
    before = reports()
    for old, new in (b"Words", b"#clay"), (b"# Kiln", b"# Oven"), (b"claims:", b"questions: [Why?]\nclaims:"):
        file.write_bytes(file.read_bytes().replace(old, new, 1))
        kept = reports()
        (vault / ".openclaw-wiki/cache/outlines.msgpack").unlink()
        assert reports() == kept != before
        before = kept
    write("scan.pdf", "An attachment.")
    assert reports()["provenance-coverage.md"] != before["provenance-coverage.md"]


def test_reports_follow_the_date_the_settings_and_their_own_loss(
    kiln, wiki, vault, report, settings, monkeypatch
):
    monkeypatch.setattr(Context, "now", lambda _: datetime.now().astimezone() + timedelta(days=1))
    wiki.compile()
    assert "**2** of 3" in report("staleness")
    settings("lint: {stalenessThresholdDays: 200}\nvault: {renderMode: plain}")
    wiki.compile()
    assert "**0** of 3" in report("staleness") and "[Kiln](../entities/Kiln.md)" in report("staleness")
    shutil.rmtree(vault / "reports")
    wiki.compile()
    assert "[[" not in report("staleness")


def test_disputes_come_and_go(dispute, wiki, report):
    assert "Open disputes: **1**" in report("contradictions") and "25 MB" in report("contradictions")
    wiki.apply(*(ops.Dismiss(list(pair)) for pair in ("ab", "ac", "bc")))
    wiki.sync()
    assert "Open disputes: **0**" in report("contradictions")


def test_the_persons_words_in_reports_are_kept(kiln, wiki, write, report):
    write("reports/staleness.md", report("staleness") + "\nMy remark.\n")
    write("reports/open-questions.md", "My own list.\n")
    wiki.apply(ops.UpdateClaim("old", confirm=True))
    assert "reports/open-questions.md is a note of your own" in wiki.compile().warnings[0]
    assert report("open-questions") == "My own list.\n"
    assert "**0** of 3" in report("staleness") and report("staleness").endswith("My remark.\n")


def test_tracked_reports_change_only_in_a_sync(kiln, wiki, git, report):
    git("add", "--force", "reports/staleness.md", "reports/recent-changes.md")
    git("commit", "-m", "Track two reports")
    wiki.apply(ops.UpdateClaim("old", confirm=True))
    assert "git rm --cached" in wiki.compile().warnings[0]
    assert "**1** of 3" in report("staleness")
    synced = wiki.sync()
    assert ([commit.subject for commit in synced.commits], synced.warnings) == (["Refresh the reports"], [])
    assert "**0** of 3" in report("staleness") and git("status", "--porcelain") == ""
    assert not wiki.sync().committed


def test_they_can_be_switched_off(page, wiki, vault, settings):
    shutil.rmtree(vault / "reports")
    settings("dashboard: {enabled: false}")
    page(KILN, {"claim": "It is round."})
    wiki.sync()
    assert wiki.dashboard().claims == 1 and not (vault / "reports").exists()


def test_people_relationships_and_privacy_appear_with_their_fields(page, wiki, vault, report):
    assert not (vault / "reports/privacy-review.md").exists()
    page(KILN, id="entity.kiln", privacyTier="public", relationships="not a list", personCard=None)
    card = {"Ask_For": ["glazes"], "privacyTier": "ask-first", "emails": ["ana@example.com"]}
    page("entities/Ana.md", personCard=card, relationships=[{"targetId": "entity.kiln", "kind": "built"}, 7])
    wiki.sync()
    assert "| [[entities/Ana\\|Ana]] | built | [[entities/Kiln\\|Kiln]] |" in report("relationship-graph")
    assert "glazes" in report("person-agent-directory") and "ana@" not in report("person-agent-directory")
    assert "its person card | ask-first" in report("privacy-review") and "Kiln" not in report(
        "privacy-review"
    )
    (vault / "entities/Ana.md").unlink()
    wiki.sync()
    assert "Ana" not in report("privacy-review")


def test_text_stays_text(page, wiki, vault, tmp_path):
    claim = {"claim": AWKWARD, "confidence": 0.1, "source": None, "status": "contested"}
    page(KILN, claim, title=AWKWARD.replace("#", ""), questions=[AWKWARD], privacyTier=AWKWARD)
    assert wiki.sync().warnings == wiki.lint().warnings == []
    for file in (vault / "reports").iterdir():
        parsed = parse_page(f"reports/{file.name}", file.read_bytes())
        assert parsed.generated and not (parsed.problems or parsed.tags or parsed.block_ids), file
        assert {link.target for link in parsed.links} <= {"entities/Kiln"} and "<img" not in parsed.text, file
    wiki.dashboard(html=tmp_path / "health.html")
    html = (tmp_path / "health.html").read_text("utf-8")
    assert "<img" not in html and html.count("</script>") == 2 and not re.search(r"https?:|\bsrc=\"", html)
    assert json.loads(re.search(r'application/json">(.*?)</script>', html)[1])["claims"][0][1] == AWKWARD


def test_html_never_replaces_a_note(kiln, cli, vault):
    before = (vault / KILN).read_bytes()
    assert cli("dashboard", "--html", vault / KILN).status == 2
    assert (vault / KILN).read_bytes() == before


def test_long_tables_are_cut(page, wiki, report):
    page(KILN, questions=[f"Question {number}?" for number in range(130)])
    wiki.compile()
    assert report("open-questions").count("| Question ") == 101 and "And 30 more." in report("open-questions")


def test_an_openclaw_vault_keeps_one_report_of_each_name(copy_data, tmp_path):
    root = copy_data("openclaw-vault", tmp_path / "claw")
    with Wiki(root) as wiki:
        assert wiki.init().warnings == wiki.sync().warnings == []
        assert wiki.lint().counts.errors == 0
    assert "| @oncall | Broker operations |" in (root / "reports/person-agent-directory.md").read_text(
        "utf-8"
    )
