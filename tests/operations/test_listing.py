import pytest

from obsidian_bridge import Wiki, WikiError


@pytest.fixture(autouse=True)
def pages(write):
    for name in ("cited", "linked", "unread"):
        write(f"sources/{name}.md", f"# {name}\n\n#clay/red\n")
    write("sources/worked.md", "---\nclaims:\n  - claim: Clay shrinks.\n---\n")
    claim = "claims:\n  - {claim: It is hot., source: source.cited, updated: 2026-02-03}"
    write("private/kiln.md", f"---\nupdated: 2026-01-01\n{claim}\n---\nSee [[linked]] and [[kiln]].\n")


def names(listed):
    return [page.path.rpartition("/")[2][:-3] for page in listed.pages]


def test_a_page_is_listed_with_its_latest_date(wiki):
    assert wiki.list(folders=["Private/"]).to_json()["pages"] == [
        {
            "id": "note.private.kiln",
            "path": "private/kiln.md",
            "title": "kiln",
            "kind": "note",
            "updated": "2026-02-03",
            "claimCount": 1,
        }
    ]


def test_filters_are_those_of_search(wiki):
    assert names(wiki.list(kinds=["Sources"], tags=["#clay"])) == ["cited", "linked", "unread"]
    assert wiki.list(kinds=["report"]).pages == []


def test_a_link_is_no_citation(wiki):
    assert names(wiki.list(uncited=True)) == ["linked", "unread"]


def test_orphans_have_no_link_from_another_page(wiki):
    assert names(wiki.list(orphans=True, folders=["sources", "private"])) == ["kiln", "unread", "worked"]


def test_the_cursor_skips_nothing_while_the_queue_shrinks(wiki):
    first = wiki.list(uncited=True, limit=1)
    wiki.apply({"op": "add_claim", "lookup": "kiln", "text": "It is tall.", "source": "[[linked]]"})
    second = wiki.list(uncited=True, limit=1, cursor=first.next_cursor)
    assert (names(first), names(second), second.next_cursor) == (["linked"], ["unread"], None)


def test_a_hidden_page_is_neither_listed_nor_given_away(vault, write):
    write(".openclaw-wiki/local/config.yaml", "agents:\n  hiddenFolders: [private]\n")
    with Wiki(vault, as_agent=True) as agent:
        assert "kiln" not in names(agent.list())
        assert "cited" in names(agent.list(uncited=True))


@pytest.mark.parametrize("options", [{"limit": 0}, {"cursor": "2"}, {"kinds": ["pot"]}])
def test_bad_input_is_refused(wiki, options):
    with pytest.raises(WikiError):
        wiki.list(**options)


def test_the_command_says_how_to_go_on(cli):
    assert "--cursor sources/linked.md" in cli("list", "--uncited", "--limit", 1).out
    assert len(cli("list", "--kinds", "source", "--cursor", "sources/linked.md", "--json").json["pages"]) == 2
