"""A changed original, and what the person did to its page meanwhile."""

import shutil
from pathlib import Path

import pytest

PAGE = "sources/kiln.md"
FIRST = "---\ntags: [clay]\nshelf: A1\n---\nIt holds forty tiles. It is old.\n\nFire it slowly.\n"
SECOND = "---\ntags: [stone]\nshelf: A2\n---\nIt holds fifty tiles. It is old.\n\nFire it slowly.\n"
SENTENCE = "Ask Mei about the door."


@pytest.fixture
def original(wiki, save):
    file = save("kiln.md", FIRST)
    wiki.ingest(file)
    return file


@pytest.fixture
def edit(vault):
    def replace(old, new):
        text = (vault / PAGE).read_bytes().decode()
        assert old in text
        (vault / PAGE).write_bytes(text.replace(old, new, 1).encode())

    return replace


@pytest.mark.parametrize("synced", [False, True])
@pytest.mark.parametrize("after", ["human:start -->\n", "human:end -->\n", "# kiln\n", "It is old."])
def test_a_typed_sentence_survives_wherever_it_stands(wiki, vault, original, edit, imported, after, synced):
    edit(after, f"{after} {SENTENCE}\n")
    if synced:
        wiki.sync()
    assert not wiki.ingest(original).changed
    original.write_text(SECOND, encoding="utf-8")
    assert wiki.ingest(original).pages[0].status == "updated"
    page = (vault / PAGE).read_text(encoding="utf-8")
    assert page.count(SENTENCE) == 1 and "forty" not in page
    assert imported(PAGE) == "It holds fifty tiles. It is old.\n\nFire it slowly."


def test_claims_and_properties_survive(wiki, vault, original, edit):
    wiki.apply({"op": "add_claim", "lookup": PAGE, "text": "The kiln is electric", "source": "source.kiln"})
    edit("\ntags:\n", "\nowner: Mei # asked\ntags:\n  - mine\n")
    edit("title: kiln", "title: Our kiln")
    original.write_text(SECOND, encoding="utf-8")
    wiki.ingest(original)
    page = wiki.get(PAGE)
    assert (page.title, [claim.text for claim in page.claims]) == ("Our kiln", ["The kiln is electric"])
    assert "\nowner: Mei # asked\ntags:\n  - mine\n  - stone\nshelf: A2\n" in (vault / PAGE).read_text(
        encoding="utf-8"
    )


def test_the_originals_claims_follow_it_until_someone_changes_them(wiki, save):
    def version(confidence):
        claims = "".join(f"  - claim: {text}\n    confidence: {confidence}\n" for text in ("Old", "Hot"))
        return save("kiln.md", f"---\nclaims:\n{claims}---\nText\n")

    wiki.ingest(version(0.5))
    wiki.apply({"op": "update_claim", "claimId": wiki.get(PAGE).claims[0].id, "confidence": 0.1})
    wiki.ingest(version(0.9))
    assert [(c.text, c.confidence) for c in wiki.get(PAGE).claims] == [("Old", 0.1), ("Hot", 0.9)]
    assert not wiki.ingest(version(0.9)).changed


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("<!-- openclaw:wiki:source:end -->", SENTENCE),
        ("<!-- openclaw:human:end -->", SENTENCE),
        ("title: kiln", "title: [kiln"),
    ],
)
def test_a_damaged_page_is_refused_and_left_alone(wiki, vault, original, edit, refusal, old, new):
    edit(old, new)
    before = (vault / PAGE).read_bytes()
    original.write_text(SECOND, encoding="utf-8")
    assert PAGE in refusal(wiki.ingest, original).message
    assert [file.read_bytes() for file in vault.glob("sources/*.md")] == [before]


def test_a_page_that_cannot_be_read_is_not_taken_for_empty(wiki, vault, original, edit, refusal, monkeypatch):
    edit("It is old.", SENTENCE)
    original.write_text(SECOND, encoding="utf-8")
    read = Path.read_bytes

    def failing(path):
        if path == vault / PAGE:
            raise OSError(5, "Input/output error", str(path))
        return read(path)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "read_bytes", failing)
        refusal(wiki.ingest, original)
    assert SENTENCE in (vault / PAGE).read_text(encoding="utf-8")


def test_a_renamed_original_keeps_its_page_and_a_copy_gets_another(wiki, vault, original, edit):
    edit("It is old.", SENTENCE)
    renamed = original.rename(original.with_name("oven.md"))
    assert wiki.ingest(renamed).pages[0].path == PAGE
    assert SENTENCE in (vault / PAGE).read_text(encoding="utf-8")
    assert wiki.ingest(shutil.copy(renamed, original)).pages[0].path == "sources/kiln-2.md"


def test_a_page_that_was_moved_and_saved_with_crlf_is_still_the_one(wiki, vault, original):
    moved = vault / "Our kiln.md"
    moved.write_bytes((vault / PAGE).read_bytes().replace(b"\n", b"\r\n"))
    (vault / PAGE).unlink()
    original.write_text(SECOND, encoding="utf-8")
    result = wiki.ingest(original)
    assert (result.pages[0].path, result.warnings) == ("Our kiln.md", [])
    assert b"fifty" in moved.read_bytes() and b"\n" not in moved.read_bytes().replace(b"\r\n", b"")


def test_a_page_that_openclaw_made_is_taken_over(wiki, vault, write, save, imported):
    file = save("kiln.md", "Fifty tiles.\n")
    write(
        PAGE,
        f"---\npageType: source\nid: source.kiln\ntitle: kiln\nsourceType: local-file\n"
        f"sourcePath: {file}\n---\n\n# kiln\n\n## Source\n- Type: `local-file`\n- Bytes: 13\n\n"
        "## Content\n```text\nForty tiles.\n\n```\n"
        f"\n## Notes\n<!-- openclaw:human:start -->\n{SENTENCE}\n<!-- openclaw:human:end -->\n",
    )
    assert wiki.ingest(file).pages[0].status == "updated"
    page = (vault / PAGE).read_text(encoding="utf-8")
    assert imported(PAGE) == "Fifty tiles." and SENTENCE in page and "```" not in page and "Forty" not in page
