"""Writes the archive that `test_format_1.py` opens. Run it with the released version installed.

    python -m tests.released.write_vault ARCHIVE

The archive holds a home folder (a vault with its history, local state and caches, its remote, an agent's
workspace and a tiny model) and `replies.json`, which is what that version answered.
"""

import json
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from obsidian_bridge import Wiki, ops
from tests.tiny_model import build_tiny_model

KILN = """\
---
title: Kiln
shelf: B2  # by the door
claims:
  - id: c-heat
    claim: The kiln fires at 1200 degrees.
    confidence: 85%
    source: "[[sources/manual]]"
    updated: 2020-01-05
  - claim: The door opens to the left.
  - text: 窑炉每周四检修。
    evidence: [{sourceId: source.manual}]
    updatedAt: 2021-03-04
---

It stands in the yard, beside the [[Wheel]].
"""
NOTE = "- The studio's glaze supplier is Harbour Minerals.\n"
QUERIES = ("glaze supplier", "who is the studio's glaze supplier", "Harbour Minerals glaze")


def git(folder, *arguments):
    subprocess.run(["git", *map(str, arguments)], cwd=folder, check=True, capture_output=True)


def retype(file, old, new):
    """The last place is the one in the claims block."""
    file.write_bytes(new.encode().join(file.read_bytes().rsplit(old.encode(), 1)))


def use(home):
    vault, note = home / "vault", home / ".openclaw/workspace/memory/2026-04-01.md"
    note.parent.mkdir(parents=True)
    note.write_text(NOTE, encoding="utf-8")
    person, agent = Wiki(vault), Wiki(vault, actor="kiln-bot", as_agent=True)
    person.init()
    person.ingest_text("Fire at 1200 degrees.", "Manual")
    (vault / "entities/kiln.md").write_text(KILN, encoding="utf-8")
    (vault / ".openclaw-wiki/local/config.yaml").write_text("dreaming: {minScore: 0.1}\n", encoding="utf-8")
    person.sync()

    def claim(text):
        return agent.apply(ops.AddClaim("Wheel", text, source="source.manual"), reason="Measured").claim_id

    agent.apply(ops.CreatePage("entity", "Old wheel"), ops.RenamePage("Old wheel", "Wheel"))
    person.apply(ops.Dismiss([claim("The wheel weighs 40 kg."), claim("The wheel weighs 45 kg.")]))
    person.apply(ops.Resolve(claim("The motor has 250 watts."), [claim("The motor has 300 watts.")]))
    agent.apply(ops.RetractClaim(claim("The pedal squeaks.")))
    agent.apply(
        ops.CreateSynthesis("Firing", "Fire slowly.", source_ids=["source.manual"], questions=["Why?"])
    )

    git(home, "init", "--bare", "-b", "main", "remote.git")
    git(vault, "remote", "add", "origin", "../remote.git")
    git(vault, "push", "-u", "origin", "HEAD:main")
    with Wiki(home / "other") as other:
        other.init(url=str(home / "remote.git"))
        retype(other.path / "entities/kiln.md", "1200 degrees", "1240 degrees")
        other.sync()
    shutil.rmtree(home / "other")
    retype(vault / "entities/kiln.md", "1200 degrees", "1280 degrees")
    assert person.sync().conflicts

    for query in QUERIES:
        agent.search(query, corpus="memory")
    assert person.dream(apply=True).promoted
    person.lint()
    first = person.history("c-heat").events[-1].commit
    calls = [
        *(("get", [name], {}) for name in ("Kiln", "Wheel", "Firing", "Manual")),
        ("get", ["Kiln"], {"as_of": first}),
        ("history", [], {}),
        ("history", ["c-heat"], {}),
        ("history", ["Wheel"], {}),
    ]
    replies = [
        [name, given, options, getattr(person, name)(*given, **options).to_json()]
        for name, given, options in calls
    ]
    assert person.search("oven").semantic
    (home / "replies.json").write_text(json.dumps(replies), encoding="utf-8")
    person.close()
    agent.close()


def anonymous(member):
    return None if member.name.endswith(".sample") else member.replace(uname="", gname="", deep=False)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        (home / ".gitconfig").write_text("[user]\nname = Vault Owner\nemail = owner@example.com\n", "utf-8")
        os.environ |= {"HOME": folder, "OBSIDIAN_BRIDGE_MODEL": str(build_tiny_model(home / "model"))}
        use(home)
        with tarfile.open(sys.argv[1], "w:xz") as archive:
            archive.add(home, ".", filter=anonymous)
