"""Nothing that was released goes away."""

from obsidian_bridge import results
from tests.contract import recorded, surface


def test_every_recorded_entry_is_still_there(home):
    now = surface(home)
    assert [entry for name, entries in recorded().items() for entry in sorted(entries - now[name])] == []


def test_result_types_can_be_imported():
    names = {entry.partition(".")[0] for entry in recorded()["results"]}
    assert {getattr(results, name).__name__ for name in names} == names
