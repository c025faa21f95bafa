"""What a file-sync program brings is committed as the person's edit, but is not all their word."""

import shutil

import pytest

from obsidian_bridge import Wiki, ops
from tests.kiln import PATH, claims, edit

END = "<!-- openclaw:wiki:claims:end -->"


@pytest.mark.parametrize("synced", [True, False])
def test_an_agents_carried_claim_is_no_ruling(wiki, other, agent, synced):
    birch = agent.apply(ops.AddClaim("Kiln", "It burns birch.")).claim_id
    edit(wiki.path / PATH, "fires at 1200", "fires at 1260")
    wiki.sync()
    shutil.copy2(wiki.path / PATH, other.path / PATH)
    edit(other.path / PATH, END, f"- Its chimney leans.\n{END}")
    if synced:
        other.sync()

    with Wiki(other.path, as_agent=True, actor="ada") as there:
        assert there.apply(ops.UpdateClaim(birch, "It burns oak.")).changed
        [typed] = (claim.id for claim in claims(other).values() if "chimney" in claim.text)
        assert there.apply(ops.RetractClaim(typed)).pending
        assert there.apply(ops.UpdateClaim("c-heat", "The kiln fires at 1200 degrees.")).pending


def test_a_bullet_typed_into_an_old_window_is_a_ruling(wiki, kiln, write, agent):
    window = kiln.read_text(encoding="utf-8")
    agent.apply(ops.AddClaim("Kiln", "It burns birch."))
    write(PATH, window.replace(END, f"- Its chimney leans.\n{END}"))
    wiki.sync()
    [typed] = (claim.id for claim in claims(wiki).values() if "chimney" in claim.text)
    assert agent.apply(ops.RetractClaim(typed)).pending
