"""What only a vault of many pages reaches."""

import pytest

from obsidian_bridge import Wiki, WikiError
from obsidian_bridge.changes import journal
from obsidian_bridge.git import lineage
from obsidian_bridge.git.repo import Repo

PAGES = 350


def page(number):
    return f"---\nclaims:\n  - claim: Record {number} is kept in the cellar.\n---\n\nNote {number}.\n"


@pytest.fixture
def many(vault, git):
    """Committed pages, whose claims have no date, id or block."""
    files = [vault / "entities" / f"record-{number}.md" for number in range(PAGES)]
    for number, file in enumerate(files):
        file.write_bytes(page(number).encode())
    git("add", "entities")
    git("-c", "user.name=Ann", "-c", "user.email=ann@example.org", "commit", "-m", "Add records")
    return files


def test_the_log_is_read_once_for_all_undated_claims(vault, many, monkeypatch):
    asked, page_versions = [], lineage.page_versions
    monkeypatch.setattr(
        lineage, "page_versions", lambda repo, paths: asked.append(len(paths)) or page_versions(repo, paths)
    )
    with Wiki(vault) as wiki:
        assert wiki.get("record-7").claims[0].updated
    assert asked == [PAGES]


def test_earlier_versions_of_undated_claims_are_read_together(vault, many, git, monkeypatch):
    git("commit", "--amend", "--no-edit", "--date=2021-03-04T12:00")
    for file in many:
        file.write_bytes(file.read_bytes() + b"More.\n")
    many[7].write_bytes(many[7].read_bytes().replace(b"cellar", b"attic"))
    git("commit", "-am", "Add to each", "--date=2022-05-06T12:00")
    reads, read_objects = [], Repo.read_objects
    monkeypatch.setattr(Repo, "read_objects", lambda *given: reads.append(given[1]) or read_objects(*given))
    monkeypatch.setattr(lineage, "_BYTES_READ_AHEAD", 10_000)
    with Wiki(vault) as wiki:
        dates = [wiki.get(f"record-{number}").claims[0].updated for number in range(PAGES)]
    assert dates == ["2022-05-06" if number == 7 else "2021-03-04" for number in range(PAGES)]
    assert 1 < len(list(filter(None, reads))) < 10


def test_a_first_sync_gives_every_page_its_block_in_one_commit(wiki, many, git):
    assert [commit.subject for commit in wiki.sync().commits] == [
        f"Show the claims of {PAGES} pages as a list"
    ]
    for number, file in enumerate(many):
        assert f"\n- Record {number} is kept in the cellar. [" in file.read_text()
    assert not git("status", "--porcelain")


def test_a_failure_among_many_files_leaves_every_one_as_it_was(wiki, many, git, monkeypatch):
    swap = journal.swap

    def failing(file, before, after):
        if file.name == "record-200.md":
            raise OSError(5, "Input/output error")
        swap(file, before, after)

    monkeypatch.setattr(journal, "swap", failing)
    with pytest.raises(WikiError):
        wiki.sync()
    assert [file.read_text() for file in many] == [page(number) for number in range(PAGES)]
    assert not git("status", "--porcelain")
