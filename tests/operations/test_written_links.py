"""Links and sources as agents write them, and the names of new pages."""

import pytest

from obsidian_bridge.ops import AddClaim, CreatePage, EditPage


@pytest.fixture(autouse=True)
def pages(wiki, write):
    write("sources/manual-2.md", "---\nid: source.manual\n---\n# 窑炉 Manual\n\nFire at 1200 degrees.\n")
    wiki.apply(CreatePage("concept", "Glaze Firing"), CreatePage("entity", "Kiln"))


def test_a_title_becomes_a_link(wiki):
    written = "[[Glaze Firing]], [[concept.glaze-firing|so]], `[[Glaze Firing]]`, [[Nothing]], [[kiln]]"
    wiki.apply(EditPage("Kiln", append=f"{written}\n\n| [[glaze firing#Top]] |"))
    assert wiki.get("Kiln").content.endswith(
        "[[concepts/glaze-firing|Glaze Firing]], [[concepts/glaze-firing|so]], `[[Glaze Firing]]`, "
        "[[Nothing]], [[kiln]]\n\n| [[concepts/glaze-firing#Top\\|glaze firing]] |"
    )


@pytest.mark.parametrize("source", ["窑炉 Manual", "source.manual", "[[窑炉 manual]]", "[[source.manual]]"])
def test_a_source_becomes_a_link(wiki, source):
    op = AddClaim("Kiln", "It does [[Glaze Firing]].", source=source, quote="fire at 1200")
    assert not [warning for warning in wiki.apply(op).warnings if "source" in warning]
    assert not wiki.apply(op).changed
    assert wiki.get("Kiln").claims[0].sources == ["[[sources/manual-2]]"]
    assert [link.title for link in wiki.get("Glaze Firing").backlinks] == ["Kiln"]


@pytest.mark.parametrize("dry_run", [False, True])
def test_a_quote_that_the_source_lacks_is_named(wiki, dry_run):
    op = AddClaim("Kiln", "It is hot.", source="source.manual", quote="Fire at 1300")
    assert any('"Fire at 1300"' in warning for warning in wiki.apply(op, dry_run=dry_run).warnings)


def test_a_new_page_takes_no_link_from_a_note(wiki, write):
    write("My long folder/Wheel.md", "Mine.\n")
    write("entities/tools.md", "[[Wheel]]\n")
    done = wiki.apply(CreatePage("entity", "Wheel"))
    assert any("My long folder/Wheel.md" in warning for warning in done.warnings)
    assert [link.path for link in wiki.get("My long folder/Wheel.md").backlinks] == ["entities/tools.md"]


def test_a_new_page_gets_the_links_that_waited_for_it(wiki):
    wiki.apply(EditPage("Kiln", append="For [[Bisque Firing]]."))
    wiki.apply(CreatePage("concept", "Bisque Firing"))
    assert [link.title for link in wiki.get("concept.bisque-firing").backlinks] == ["Kiln"]
