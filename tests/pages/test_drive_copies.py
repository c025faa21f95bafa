"""Each drive's conflict copies are named, and count no claim twice."""

import pytest

from obsidian_bridge import WikiError

NAMES = [
    "kiln.sync-conflict-20260101-101010-ABCDEFG",
    "kiln (Ada's conflicted copy 2026-01-01)",
    "kiln (Conflicted copy Phone 202601011010)",
    "kiln (小明 的冲突副本 2026-01-01)",
    "kiln-DESKTOP-4F7Q2LM",
    "kiln-Ada’s MacBook Pro",
    "kiln 2",
    "kiln (1)",
]


def test_copies_are_named_and_left_alone(wiki, kiln, write):
    claims, text = (
        wiki.status().claims,
        kiln.read_bytes().replace(b"\n- ", b"\n- Zeppelin ", 1) + b"\nQuokka.\n",
    )
    files = [write(f"entities/{name}.md", text) for name in NAMES]
    result = wiki.sync()
    assert result.claims == claims and "conflict copies" in " ".join(result.warnings)
    named = [issue.path for issue in wiki.lint().issues if issue.code == "conflict-copy"]
    assert sorted(named) == sorted(f"entities/{name}.md" for name in NAMES)
    assert {file.read_bytes() for file in files} == {text}
    assert len(wiki.search("quokka").results) == len(NAMES) and wiki.doctor().healthy
    assert wiki.apply({"op": "add_claim", "lookup": "Kiln", "text": "Blue."}).page_path == "entities/kiln.md"
    with pytest.raises(WikiError, match="conflict copy"):
        wiki.apply({"op": "add_claim", "lookup": "entities/kiln 2.md", "text": "Blue."})


def test_history_counts_no_claim_of_a_copy(wiki, kiln, write):
    before = [event.claim_id for event in wiki.history().events if event.claim_id]
    files = [write(f"entities/{name}.md", kiln.read_bytes()) for name in NAMES]
    wiki.sync()
    for file in files:
        file.unlink()
    wiki.sync()
    assert [event.claim_id for event in wiki.history().events if event.claim_id] == before


def test_a_numbered_page_is_a_copy_only_beside_its_original(wiki, kiln, write):
    claims = wiki.status().claims
    write("entities/kiln 2.md", kiln.read_bytes())
    write("entities/kiln 3.md", "---\nclaims:\n  - claim: The third kiln is new.\n---\n")
    assert wiki.status().claims == claims + 1
    kiln.unlink()
    assert wiki.status().claims == claims + 1 and not wiki.status().warnings
