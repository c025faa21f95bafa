"""Files that answer to more than one name."""

import os
from contextlib import contextmanager
from types import SimpleNamespace
from unicodedata import normalize

import pytest

from obsidian_bridge import ops
from obsidian_bridge.index.index import Index
from tests.windows.renaming import rename


def listed(wiki):
    return sorted(page.path for page in wiki.list().pages)


def notes(git, **where):
    return git("ls-files", ":(icase)shed", **where).split("\n")


def test_a_rename_in_case_alone_reaches_the_other_device(wiki, vault, write, other, git):
    write("shed/tools.md", "A trowel.\n")
    write("shed/wood.md", "Oak.\n")
    wiki.sync()
    other.sync()
    rename(vault / "shed/tools.md", "Tools.md")
    rename(vault / "shed", "Shed")
    write("Shed/wood.md", "Oak and ash.\n")
    assert wiki.sync().committed
    assert not other.sync().warnings
    for each in (wiki, other):
        assert listed(each) == ["Shed/Tools.md", "Shed/wood.md", "entities/kiln.md"]
        assert notes(git, cwd=each.path) == ["Shed/Tools.md", "Shed/wood.md"]
        assert git("status", "--porcelain", cwd=each.path) == ""
    assert "ash" in other.get("wood").content


def test_writes_follow_a_rename_in_case_and_make_one(wiki, vault, write, git):
    write("shed/old tools.md", "A trowel.\n")
    wiki.sync()
    rename(vault / "shed/old tools.md", "Old tools.md")
    wiki.apply(ops.AddClaim("old tools", "The trowel is rusty."))
    assert listed(wiki) == notes(git) == ["shed/Old tools.md"]
    wiki.apply(ops.RenamePage("old tools", "Old Tools"))
    assert listed(wiki) == notes(git) == ["shed/Old Tools.md"]
    assert git("status", "--porcelain") == ""


def test_our_folders_may_be_the_persons_in_another_case(wiki, vault, write, git):
    for folder in ("concepts", "reports"):
        rename(vault / folder, folder.title())
    write("Concepts/heat.md", "It rises.\n")
    wiki.sync()
    path = wiki.apply(ops.CreatePage("concept", "Draught")).page_path
    assert listed(wiki) == sorted([path, "Concepts/heat.md"]) and path in git("ls-files")
    assert not wiki.compile().warnings
    assert git("status", "--porcelain") == ""


@pytest.fixture
def decomposing(monkeypatch):
    """Folders list their names as macOS's HFS+ does, while the composed names open the files."""
    scandir, listdir = os.scandir, os.listdir

    @contextmanager
    def scan(folder):
        with scandir(folder) as entries:
            yield [SimpleNamespace(name=normalize("NFD", e.name), stat=e.stat) for e in entries]

    names = {"scandir": scan, "listdir": lambda folder: [normalize("NFD", name) for name in listdir(folder)]}
    for module in ("walk", "spelling"):
        monkeypatch.setattr(f"obsidian_bridge.vault.{module}.os", SimpleNamespace(**vars(os) | names))


def test_a_name_that_is_listed_decomposed_is_one_page(decomposing, wiki, write, git):
    write("Café/한글 é.md", "A menu.\n")
    wiki.sync()
    wiki.apply(ops.AddClaim("한글 é", "The soup is hot."))
    assert listed(wiki) == ["Café/한글 é.md"]
    assert wiki.history("한글 é").events[0].after.text == "The soup is hot."
    assert git("status", "--porcelain") == ""


def test_two_files_whose_names_fold_alike_stay_two(tmp_path):
    (tmp_path / "notes").mkdir()
    for name in ("é.md", normalize("NFD", "é.md"), "a.md", "A.md"):
        (tmp_path / "notes" / name).touch()
    index = Index(tmp_path / "notes", lambda: tmp_path)
    index.refresh()
    assert len(index.catalogue.rows()) == len(list((tmp_path / "notes").iterdir()))
    index.close()
