"""A device that still runs the first release loses none of what a newer one writes."""

import io
import os
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from obsidian_bridge import Wiki, ops
from tests.kiln import PATH, claims, edit

RELEASE = "89c7a53"
WORK = """
import sys
from obsidian_bridge import Wiki, ops
assert not hasattr(ops, "Approve")
with Wiki(sys.argv[1]) as wiki:
    wiki.sync()
    wiki.apply(ops.UpdateClaim("c-door", confidence=0.5), ops.AddClaim("Kiln", "It is blue."))
    file = wiki.path / "entities/kiln.md"
    file.write_bytes(file.read_bytes().replace("- 门朝右开".encode(), "- 门向右开".encode()))
    wiki.sync()
    wiki.apply(ops.RenamePage("Kiln", "Furnace"))
    wiki.sync()
"""


@pytest.fixture
def released(tmp_path):
    """A folder with its source, from this project's own history."""
    found = subprocess.run(["git", "archive", RELEASE], cwd=Path(__file__).parents[2], capture_output=True)
    if found.returncode:
        pytest.skip("this copy of the project lacks the first release's commit")
    with tarfile.open(fileobj=io.BytesIO(found.stdout)) as archive:
        archive.extractall(tmp_path / "released", filter="data")
    return tmp_path / "released"


def test_periods_proposals_and_ticks_survive_its_writes(released, remote, other, wiki, vault):
    edit(vault / PATH, "fires at 1200", "fires at 1260")
    wiki.sync()
    with Wiki(vault, as_agent=True) as agent:
        new = agent.apply(ops.AddClaim("Kiln", "门朝右开", valid_from="2024-03", supersedes=["c-door"]))
        agent.apply(ops.RetractClaim("c-heat"))
        waiting = agent.apply(ops.UpdateClaim("c-heat", "It is cold.")).pending
    wiki.review_note()
    wiki.sync()
    other.sync()
    note = other.path / "Review.md"
    items = note.read_text("utf-8").split("###")
    ticked = (x if waiting[0] in x else x.replace("[ ] Reject", "[x] Reject") for x in items)
    note.write_text("###".join(ticked), "utf-8")

    command = [sys.executable, "-c", WORK, other.path]
    subprocess.run(command, cwd=released, env=os.environ | {"PYTHONPATH": str(released)}, check=True)
    wiki.sync()

    now = claims(wiki, "Furnace")
    old, successor = now["c-door"], now[new.claim_id]
    assert (old.confidence, old.valid_until, old.superseded_by) == (0.5, "2024-03", successor.id)
    assert (successor.text, successor.valid_from) == ("门向右开", "2024-03")
    assert [proposal.id for proposal in wiki.review_queue().proposals] == waiting
