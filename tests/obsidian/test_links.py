"""`get`, `lint` and `apply rename` agree with Obsidian, and with each other, on where a link leads."""

import pytest

from obsidian_bridge import Wiki, ops


def link_issues(wiki):
    return [issue for issue in wiki.lint().issues if issue.category == "links"]


def test_code_holds_no_links(wiki, write):
    write("note.md", "```python\ngrid = [[1, 2]]\n```\n\n[[Nowhere]]\n")
    assert [(issue.code, issue.line) for issue in wiki.lint().issues] == [("broken-wikilink", 5)]


def test_every_form_resolves_and_follows_a_rename(wiki, write):
    write("deep/Kiln.md", "## Heat\n\nVery hot. ^b1\n")
    write("_attachments/plan.png", b"picture")
    text = "[[kiln#Heat]] [[Kiln#^b1]] ![[plan.png]]\n\n| a |\n|---|\n| [[Kiln\\|oven]] |\n"
    note = write("other/note.md", text)
    assert link_issues(wiki) == [] and len(wiki.get("Kiln").backlinks) == 1
    wiki.apply(ops.RenamePage("Kiln", "Stove"))
    assert note.read_text(encoding="utf-8") == text.replace("[[kiln", "[[Stove").replace("[[Kiln", "[[Stove")
    assert link_issues(wiki) == [] and len(wiki.get("Stove").backlinks) == 1


def test_an_alias_or_id_is_no_link(wiki, write):
    write("Kiln.md", "---\nid: entity.kiln\naliases: [Oven]\n---\n")
    note = write("note.md", "[[Oven]]\n[[entity.kiln]]\n")
    by_alias, by_id = link_issues(wiki)
    assert "[[Kiln|Oven]]" in by_alias.message and "[[Kiln|entity.kiln]]" in by_id.message
    wiki.apply(ops.RenamePage("Kiln", "Stove"))
    assert note.read_text(encoding="utf-8") == "[[Oven]]\n[[entity.kiln]]\n"


@pytest.mark.parametrize(("language", "page"), [("en", "Internal links"), ("zh", "内部链接")])
def test_a_rename_breaks_no_link_in_obsidians_own_help(copy_data, tmp_path, language, page):
    with Wiki(copy_data(f"obsidian-help/{language}", tmp_path / "help")) as wiki:
        wiki.init()
        before = len(link_issues(wiki)), len(wiki.get(page).backlinks)
        moved = wiki.apply(ops.RenamePage(page, "Joins (新)")).page_path
        assert (len(link_issues(wiki)), len(wiki.get(moved).backlinks)) == before
        assert before[1] > 5
