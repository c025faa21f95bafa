import pytest

from obsidian_bridge import ops

KILN, LOG = "entities/Kiln.md", "sources/log.md"
TEXT = "The kiln takes **110 MB** of [[Kiln|notes]],\r\nand it\u2019s hot. 窑温是 1200 度。\n"


@pytest.mark.parametrize(
    ("quote", "is_there"),
    [
        ("takes 110 mb of notes, and it's hot", True),
        ("The kiln ... hot", True),
        ("窑温是1200度", True),
        ("10 MB", False),
        ("hot ... The kiln", False),
    ],
)
def test_a_quote_is_matched_by_its_words(page, write, found, quote, is_there):
    write(LOG, TEXT)
    page(KILN, {"claim": "It is hot.", "source": LOG, "quote": quote})
    assert found() == ([] if is_there else [("quote-not-in-source", KILN, 3)])


def test_a_quote_that_leaves_its_source(page, write, found):
    write(LOG, "It is hot.")
    page(KILN, {"claim": "It is hot.", "source": LOG, "quote": "is hot"})
    assert found() == []
    write(LOG, "It is cold.")
    assert found() == [("quote-not-in-source", KILN, 3)]


def test_a_source_that_changes_after_the_claim(page, write, wiki, found, ago):
    write(LOG, "It is hot.\n")
    page(KILN, {"id": "c1", "claim": "It is hot.", "source": "[[log]]", "updated": ago(5)})
    wiki.sync()
    write(LOG, "---\ntags: [read]\n---\nIt  is hot.\n")
    wiki.apply(ops.AddClaim(LOG, "It was written in May.", source=LOG))
    assert found() == []  # arriving, and gaining tags or claims, are not changes

    write(LOG, "It is cold.\n")
    assert [code for code, *_ in found()] == ["source-changed"]
    wiki.sync()
    assert [doubted.code for doubted in wiki.review_queue().claims] == ["source-changed"]
    wiki.apply(ops.UpdateClaim("c1", confirm=True))
    assert found() == []


def test_a_change_before_the_claim_is_no_drift(page, write, wiki, found, ago, monkeypatch):
    for days, text in ((20, "It is cold."), (10, "It is hot.")):
        monkeypatch.setenv("GIT_AUTHOR_DATE", f"{ago(days)}T12:00:00")
        write(LOG, text)
        wiki.sync()
    claims = (("It is hot.", 5), ("Oak is its fuel.", 15))
    page(KILN, *({"claim": text, "source": LOG, "updated": ago(days)} for text, days in claims))
    assert found() == [("source-changed", KILN, 4)]
