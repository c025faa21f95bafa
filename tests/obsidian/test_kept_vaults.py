"""Excluded files, templates and symlinks."""

import json

import pytest

from obsidian_bridge import Wiki
from obsidian_bridge.ops import AddClaim, Dispute, RenamePage, UpdateClaim

OLD = (
    "---\nclaims:\n  - {id: c-old, claim: The kiln fires at 900 degrees}\n---\n[[Kiln]] [[Gone]] kiln kiln\n"
)
NEW = "---\nclaims:\n  - {id: c-new, claim: The kiln fires at 1200 degrees}\n---\nOur kiln.\n"
TEMPLATE = "---\nopened: {{date}} at {{time}}\n---\n# kiln\n"


def found(wiki, query="kiln"):
    return {hit.path for hit in wiki.search(query).results}


@pytest.fixture
def exclude(write):
    write("Archive/Old kiln.md", OLD)
    write("Kiln.md", NEW)
    return lambda *filters: write(".obsidian/app.json", json.dumps({"userIgnoreFilters": filters}))


@pytest.mark.parametrize(
    "entry",
    [
        "Archive/",
        " archive",
        "Archive/Old kiln.md",
        r"/^arch\w+\//",
        r"/(?<w>OLD)\s/",
        "/^(?!Kiln)/",
        r"/\d{40}-\d{40}-\d{40}|^archive/",
    ],
)
def test_an_excluded_note_is_no_knowledge(wiki, exclude, entry):
    exclude(entry, "", None)
    assert found(wiki) == {"Kiln.md"}
    assert [claim.id for claim in wiki.recall("At how many degrees does the kiln fire?").claims] == ["c-new"]
    assert [page.path for page in wiki.list().pages] == ["Kiln.md"]
    assert not wiki.related("Kiln").results
    assert {issue.path for issue in wiki.lint().issues} == {"Kiln.md"}
    assert (wiki.status().pages, wiki.status().claims) == (1, 1)
    assert "Archive (1)" in str(wiki.doctor().checks)
    assert "excluded files" in " ".join(wiki.search("Gone").warnings)
    reply = wiki.apply(AddClaim("Kiln", "The kiln fires at 950 degrees"))
    assert "c-old" not in str(reply.related) + str(reply.conflicts)


def test_an_excluded_note_is_still_read_written_and_mended(wiki, exclude, vault, git):
    exclude("Archive/")
    wiki.sync()
    assert wiki.get("Old kiln").claims[0].id == "c-old"
    assert "excluded" in " ".join(wiki.apply(UpdateClaim("c-old", confidence=0.5)).warnings)
    wiki.apply(RenamePage("Kiln", "Oven"))
    assert "[[Oven]]" in git("show", "HEAD:Archive/Old kiln.md")


def test_an_archived_copy_gives_way_and_its_dispute_rests(wiki, exclude, write):
    wiki.apply(Dispute(["c-old", "c-new"]))
    write("Archive/Kiln.md", NEW)
    exclude("Archive/")
    assert wiki.apply(UpdateClaim("c-new", confidence=0.5)).page_path == "Kiln.md"
    assert not wiki.lint().contradictions
    assert "c-old" not in wiki.recall("At how many degrees does the kiln fire?").text + str(
        wiki.review_queue()
    )


def test_a_running_server_follows_the_settings(vault, exclude, write):
    with Wiki(vault, watch=True) as wiki:
        assert len(found(wiki)) == 2
        exclude("Archive/")
        assert found(wiki) == {"Kiln.md"}
        write(".openclaw-wiki/local/config.yaml", "obsidian:\n  useExcludedFiles: false\n")
        assert len(found(wiki)) == 2


@pytest.mark.parametrize("entry", ["/(/", "/(a|aa)+$/", "/((a{999}){999}){999}/", "/(?R)/"])
def test_an_unusable_filter_is_named_and_the_others_hold(wiki, exclude, write, entry):
    write(f"{'a' * 80}.md", "Clay.")
    exclude(entry, "/^archive/")
    assert found(wiki) == {"Kiln.md"}
    report = wiki.doctor()
    assert report.healthy
    assert any(entry in check.message for check in report.checks)


@pytest.mark.parametrize("text", ["{", "[]", '{"userIgnoreFilters": "Archive/"}', "[" * 100_000], ids=len)
def test_unreadable_settings_are_named(wiki, write, text):
    write(".obsidian/app.json", text)
    assert "app.json" in " ".join(wiki.status().warnings)


@pytest.mark.parametrize(
    ("file", "settings"),
    [
        ("templates.json", {"folder": "/meta/Forms/"}),
        ("daily-notes.json", {"folder": "Daily", "template": "Meta/Forms/Day"}),
        ("plugins/templater-obsidian/data.json", {"templates_folder": "Meta/Forms"}),
        ("plugins/templater-obsidian/data.json", {"folder_templates": [{"template": "Meta/Forms/Day.md"}]}),
        ("plugins/periodic-notes/data.json", {"weekly": {"folder": "Daily", "template": "Meta/Forms/Day"}}),
    ],
)
def test_templates_are_not_knowledge(wiki, write, file, settings):
    write(f".obsidian/{file}", "\ufeff" + json.dumps(settings))
    write("Meta/Forms/Day.md", TEMPLATE)
    write("Daily/Monday.md", "The kiln is hot.")
    reply = wiki.search("kiln")
    assert [hit.path for hit in reply.results] == ["Daily/Monday.md"]
    assert "Day.md" not in " ".join(reply.warnings)
    assert wiki.doctor().healthy
    assert not wiki.lint().issues


def test_a_template_is_known_without_settings_and_gets_no_block(wiki, write):
    text = "---\nclaims:\n  - The kiln\n---\n<% tp.file.title %>\n"
    file = write("90 Templates/Thing.md", text)
    write("90 Templates/About.md", "Type `{{date}}` for the kiln.")
    wiki.sync()
    assert found(wiki) == {"90 Templates/About.md"}
    assert file.read_text("utf-8") == text


@pytest.mark.parametrize("folder", ["", "/", ".", "entities", "../.."])
def test_a_template_folder_cannot_take_the_wiki(wiki, write, folder):
    write(".obsidian/templates.json", json.dumps({"folder": folder}))
    write("entities/kiln.md", NEW)
    assert found(wiki) == {"entities/kiln.md"}


def test_a_symlinked_folder_is_named(wiki, vault, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (vault / "concepts/Shared").symlink_to(tmp_path / "elsewhere", target_is_directory=True)
    assert "concepts/Shared" in " ".join(wiki.status().warnings)
    assert "concepts/Shared" in str(wiki.doctor().checks)
