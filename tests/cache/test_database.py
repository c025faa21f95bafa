from contextlib import closing

import pytest

from obsidian_bridge.cache.database import Database


class Notes(Database):
    SCHEMA = "CREATE TABLE notes (n INTEGER PRIMARY KEY AUTOINCREMENT); CREATE TABLE IF NOT EXISTS paid (n);"
    VERSION = 1
    KEPT = ("paid",)


@pytest.fixture
def file(tmp_path):
    file = tmp_path / "notes.sqlite"
    with closing(Notes(lambda: file)) as notes:
        notes.db.executescript("INSERT INTO notes VALUES (1); INSERT INTO paid VALUES (2);")
    return file


def test_another_version_empties_all_but_the_kept_tables(file):
    class Newer(Notes):
        VERSION = 2

    with closing(Newer(lambda: file)) as notes:
        assert (notes.column("SELECT n FROM notes"), notes.column("SELECT n FROM paid")) == ([], [2])


def test_a_damaged_file_is_replaced_but_other_errors_leave_it(file):
    with closing(Notes(lambda: file)) as notes:
        with pytest.raises(ZeroDivisionError):
            notes.healing(lambda: 1 / 0)
        assert notes.column("SELECT n FROM notes") == [1]
        notes.close()
        file.write_bytes(b"not a database" * 100)
        assert not notes.is_sound()
        assert notes.healing(lambda: notes.column("SELECT n FROM notes")) == []


def test_a_file_that_was_replaced_under_us_is_opened_again(file):
    with closing(Notes(lambda: file)) as ours, closing(Notes(lambda: file)) as theirs:
        ours.remember("by", "us")
        theirs.discard()
        theirs.remember("by", "them")
        ours.close_if_replaced()
        assert ours.recall("by") == "them"
