"""The page that many tests start from."""

PATH = "entities/kiln.md"

PAGE = """\
---
id: entity.kiln
title: Kiln
aliases: [Oven]
shelf: B2  # by the door
claims:
  - id: c-heat
    claim: The kiln fires at 1200 degrees.
    confidence: 0.8
    source: "[[sources/manual]]"
    updated: 2020-01-05
    status: active
    reviewed: true
  - id: c-door
    claim: The door opens to the left.
    confidence: 0.6
    updated: 2020-01-06
    status: active
---

# Kiln

It stands in the yard.

It was built of brick.

Nobody may move it.
"""


def edit(file, old, new, last=True):
    """Replace the last occurrence, which for a claim is the one in the claims block."""
    text = file.read_bytes().decode()
    before, found, after = text.rpartition(old) if last else text.partition(old)
    assert found, f"{old!r} is not in:\n{text}"
    file.write_bytes((before + new + after).encode())


def claims(wiki, lookup="Kiln"):
    return {claim.id: claim for claim in wiki.get(lookup).claims}
