import pytest

from obsidian_bridge import ops
from obsidian_bridge.pages.blocks import GENERATED, HUMAN, read_block
from tests.kiln import edit


def summarise(wiki, body):
    return wiki.apply(ops.CreateSynthesis("Firing", body, source_ids=["source.manual"]), actor="agent")


def blocks(file):
    return [read_block(file.read_text(encoding="utf-8"), name) for name in (GENERATED, HUMAN)]


@pytest.mark.parametrize("synced", [False, True])
def test_a_typed_sentence_moves_to_the_notes_once(wiki, kiln, synced):
    summarise(wiki, "Fire it fast.")
    file = wiki.path / summarise(wiki, "Fire it slowly. Cool it overnight.").page_path
    edit(file, "slowly.", "slowly. 我试过了。")
    if synced:
        wiki.sync()
        wiki.apply(ops.UpdateMetadata("Firing", tags=["clay"]))
    assert "now in its Notes" in " ".join(summarise(wiki, "Fire it twice.").warnings)
    assert summarise(wiki, "Fire it once.").warnings == []
    summary, notes = blocks(file)
    assert (summary, notes.split("\n\n")[1:]) == ("Fire it once.", ["我试过了。"])


def test_formatting_a_mended_link_and_a_batch_are_not_typing(wiki, kiln):
    file = wiki.path / summarise(wiki, "Fire the [[kiln]] *slowly*.\n* Cool it overnight.").page_path
    edit(file, "*slowly*.\n* Cool", "_slowly_.\n\n- Cool")
    wiki.sync()
    wiki.apply(ops.RenamePage("Kiln", "Furnace"))
    wiki.apply(*(ops.CreateSynthesis("Firing", body) for body in ("Fire it twice.", "Fire it once.")))
    assert blocks(file) == ["Fire it once.", ""]
