from dataclasses import fields

import pytest

from obsidian_bridge.pages.claims.fields import FIELDS
from obsidian_bridge.pages.merge.page import merge_page
from obsidian_bridge.results.claims import ClaimInfo
from tests.pages.kit import PATH, STYLE, TODAY, git_merge_text, parse


def page(text="The kiln is hot", confidence=0.5, more=""):
    entry = f"  - id: c-heat\n    claim: {text}\n    confidence: {confidence}\n    source: sources/log\n"
    return f"---\nid: entity.kiln\nclaims:\n{entry}{more}---\n".encode()


def merged_claims(ours, theirs):
    merged = merge_page(PATH, page(), ours, theirs, STYLE, git_merge_text, TODAY)
    return [(claim.id, claim.text, claim.confidence) for claim in parse(merged.text).claims]


EVERY_KEY = "    quote: hot\n    updated: 2026-03-01\n    status: stale\n    supersededBy: c-new\n"
LATER_KEYS = "    validFrom: 2024-03\n    validUntil: 2025\n"


@pytest.mark.parametrize(
    ("ours", "theirs", "released"),
    [
        (
            page("It is warm"),
            page("窑很热"),
            [("c-heat", "It is warm", 0.5), ("c-52q4p6w6z0", "窑很热", 0.5)],
        ),
        (
            page(confidence=0.9),
            page(confidence=0.1),
            [("c-heat", "The kiln is hot", 0.1), ("c-ak31ch39ba", "The kiln is hot", 0.9)],
        ),
        (
            page("It is warm", more=EVERY_KEY),
            page("It is cold"),
            [("c-heat", "It is cold", 0.5), ("c-fg7j0ads77", "It is warm", 0.5)],
        ),
        (
            page("It is warm", more=LATER_KEYS),
            page("It is cold"),
            [("c-heat", "It is cold", 0.5), ("c-xq0vz91daa", "It is warm", 0.5)],
        ),
        (
            page(confidence=0.9, more=LATER_KEYS),
            page(confidence=0.1, more="    validFrom: 2020\n"),
            [("c-heat", "The kiln is hot", 0.1), ("c-ak31ch39ba", "The kiln is hot", 0.9)],
        ),
    ],
)
def test_a_merge_derives_the_ids_that_the_first_release_does(ours, theirs, released):
    """Or devices on two versions would each keep a second version of their own."""
    assert merged_claims(ours, theirs) == released


def test_replies_show_every_field():
    assert set(FIELDS) <= {field.name for field in fields(ClaimInfo)}
