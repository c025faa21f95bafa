"""What holds whichever backend answers. Each real QMD search starts Node, so tests ask several things."""

from datetime import date, timedelta

import pytest

from obsidian_bridge import Wiki
from obsidian_bridge.results.search import SearchFilters


@pytest.fixture(params=["builtin", "qmd", "honcho"])
def backend(request):
    if request.param != "builtin":
        request.getfixturevalue(request.param)
    return request.param


@pytest.fixture
def find(wiki, backend):
    """The hits, which must come from the backend itself."""

    def search(query, **options):
        reply = wiki.search(query, **options)
        assert reply.backend == backend, reply.warnings
        return reply.results

    return search


def paths(hits):
    return [hit.path for hit in hits]


def page_with_claim(text, *, days_old=0, confidence=0.9):
    updated = date.today() - timedelta(days=days_old)
    return f"---\nclaims:\n  - claim: {text}\n    confidence: {confidence}\n    updated: {updated}\n---\n"


def test_the_reply_has_one_shape(backend, cli, write):
    write("entities/kiln.md", page_with_claim("The kiln reaches 1280 degrees") + "# Kiln\n")
    write("notes/log.md", "# Log\n\n## Monday\n\nSwept.\n\n## Tuesday\n\nThe door is stuck at 90 degrees.\n")
    reply = cli("search", "degrees", "--json").json
    assert reply["backend"] == backend
    kiln, log = sorted(reply["results"], key=lambda hit: hit["path"])
    assert (kiln["id"], kiln["title"], kiln["kind"]) == ("entity.kiln", "Kiln", "entity")
    assert kiln["claim"]["text"] == kiln["snippet"] == "The kiln reaches 1280 degrees"
    assert (kiln["claim"]["confidence"], kiln["claim"]["status"]) == (0.9, "active")
    assert (log["heading"], log["endLine"], "claim" in log) == ("Tuesday", 9, False)
    assert [log["snippet"][start:end] for start, end in log["highlights"]] == ["degrees"]
    assert all(0 < hit["score"] <= 1 for hit in (kiln, log))


def test_questions_and_identifiers_are_plain_text(find, write):
    write("build/R&D 100%.md", "Release v3.14.2 is deployed with --force.")
    write("笔记/仓库.md", "仓库使用Redis缓存订单")
    write("other.md", "Glazes need a dry shelf.")
    assert paths(find("How do we deploy v3.14.2 --force?")) == ["build/R&D 100%.md"]
    assert paths(find("仓库使用什么缓存？")) == ["笔记/仓库.md"]
    assert find("?!") == []


def test_answers_follow_the_disk(find, write, vault):
    for name in ("edited", "deleted", "moved"):
        write(f"{name}.md", f"A kiln, {name}.")
    assert len(find("kiln")) == 3
    write("edited.md", "A wheel.")
    (vault / "deleted.md").unlink()
    (vault / "moved.md").rename(vault / "elsewhere.md")
    write("added.md", "Another kiln.")
    assert sorted(paths(find("kiln"))) == ["added.md", "elsewhere.md"]


def test_freshness_and_confidence_order_equal_matches(find, write):
    # Twice each, with the names swapped, so that no order among equals passes by luck.
    for word, better, worse in [("kiln", "a", "b"), ("wheel", "d", "c")]:
        write(f"{better}1.md", page_with_claim(f"The {word} stands outside"))
        write(f"{worse}1.md", page_with_claim(f"The {word} stands outside", days_old=400))
    for word, better, worse in [("glaze", "a", "b"), ("clay", "d", "c")]:
        write(f"{better}2.md", page_with_claim(f"The {word} is grey", confidence=0.95))
        write(f"{worse}2.md", page_with_claim(f"The {word} is grey", confidence=0.3))
    first = [find(word)[0].path for word in ("kiln", "wheel", "glaze", "clay")]
    assert first == ["a1.md", "d1.md", "a2.md", "d2.md"]


def test_filters_and_paging(find, write):
    for path in ("entities/a.md", "entities/b.md", "concepts/c.md"):
        write(path, "About the kiln.")
    assert paths(find("kiln", filters=SearchFilters(kinds=("concept",)))) == ["concepts/c.md"]
    assert len({*paths(find("kiln", max_results=2)), *paths(find("kiln", offset=2))}) == 3


def test_hidden_folders_and_reports_are_left_out(backend, configure, write, vault, wiki):
    write("open.md", page_with_claim("The kiln is old", days_old=400))
    write("Private/diary.md", "The kiln was a gift.")
    configure(agents={"hiddenFolders": ["private"]})
    wiki.lint()  # its report quotes the claim
    with Wiki(vault, as_agent=True) as agent:
        reply = agent.search("kiln")
    assert (reply.backend, paths(reply.results)) == (backend, ["open.md"])


def test_pages_as_people_save_them_are_found(find, write):
    write("windows.md", "\ufeff---\r\ntitle: Windows\r\n---\r\nThe kiln is hot.\r\n")
    write("broken.md", "---\ntitle: a: b\n---\nThe kiln is cold.\n")
    write("empty.md", "")
    write("bytes.md", b"\xff\xfe\x00 caf\xe9")
    assert sorted(paths(find("kiln"))) == ["broken.md", "windows.md"]


def test_searching_changes_nothing_that_git_sees(find, write, wiki, git):
    write("kiln.md", "Hot.")
    wiki.sync()
    assert paths(find("kiln")) == ["kiln.md"]
    assert git("status", "--porcelain") == ""
