from dataclasses import replace

import pytest

from obsidian_bridge.pages.claims.edit import set_claims
from obsidian_bridge.pages.edit import set_fields
from obsidian_bridge.pages.merge.page import merge_page
from obsidian_bridge.pages.model import Claim, Style
from tests.pages.kit import (
    BARE,
    END,
    FUEL,
    HEAT,
    PATH,
    STYLE,
    TODAY,
    git_merge_text,
    line_of,
    parse,
    with_claims,
)

BASE = with_claims(HEAT, FUEL)


def merge(ours, theirs, base=BASE):
    versions = [text.encode() if isinstance(text, str) else text for text in (base, ours, theirs)]
    merged = merge_page(PATH, *versions, STYLE, git_merge_text, TODAY)
    assert merged == merge_page(PATH, versions[0], versions[2], versions[1], STYLE, git_merge_text, TODAY)
    return merged


def clean(ours, theirs, base=BASE):
    merged = merge(ours, theirs, base)
    page = parse(merged.text)
    assert not merged.conflicts and not page.problems and (page.claims_block == "agrees" or not page.claims)
    return page


def test_each_side_adds_a_claim():
    a, b = Claim("c-a", "A"), Claim("c-b", "B")
    assert clean(with_claims(HEAT, FUEL, a), with_claims(HEAT, FUEL, b)).text == with_claims(HEAT, FUEL, a, b)


def test_a_first_claim_and_prose_at_the_end_do_not_clash():
    longer = BARE.replace("Third.", "Third, edited.\n\nFourth.")
    assert clean(with_claims(HEAT), longer, BARE).text == with_claims(HEAT, text=longer)


def test_different_fields_of_one_claim_both_land_with_the_later_date():
    ours = with_claims(replace(HEAT, confidence=0.3, updated="2026-03-01"), FUEL)
    theirs = with_claims(replace(HEAT, text="Hotter", updated="2026-04-01"))
    assert clean(ours, theirs).claims == (replace(HEAT, confidence=0.3, text="Hotter", updated="2026-04-01"),)


def test_one_field_changed_both_ways_keeps_both_until_someone_settles_it():
    ours, theirs = (with_claims(replace(HEAT, text=text), FUEL) for text in ("At 1100", "At 1300"))
    merged = merge(ours, theirs)
    page = parse(merged.text)
    first, second, fuel = page.claims
    assert (first, fuel) == (replace(HEAT, text="At 1100", status="contested"), FUEL)
    assert second == replace(first, id=second.id, text="At 1300") and len(merged.conflicts) == 1
    # Another device meets the same clash beside other edits, and then meets our result.
    elsewhere = merge(ours.replace("First.", "zzz"), "\ufeff" + theirs)
    assert parse(merge(merged.text, elsewhere.text).text).claims == page.claims
    settled = [replace(first, status="resolved"), replace(second, status="stale"), fuel]
    assert parse(set_claims(page, settled, STYLE)).problems == ()


def test_an_edit_beats_a_deletion():
    edited = with_claims(replace(HEAT, confidence=0.1), FUEL).replace("Second.", "Second, better.")
    page = clean(edited, with_claims(FUEL).replace("Second.\n", ""))
    assert page.claims[0].confidence == 0.1 and "Second, better." in page.text


def test_a_claim_without_an_id_is_followed_through_rewording():
    base = "---\nclaims:\n  - claim: The kiln fires at 1200 degrees\n    confidence: 0.9\n---\n"
    page = parse(base)
    rendered = set_claims(page, [replace(page.claims[0], confidence=0.5)], STYLE)
    (claim,) = clean(rendered, base.replace("1200", "1300"), base).claims
    assert claim == replace(page.claims[0], confidence=0.5, text="The kiln fires at 1300 degrees")


def test_block_edits_that_another_git_client_committed_are_applied():
    ours = BASE.replace("[confidence:: 0.9]", "[confidence:: 0.2]").replace(END, f"  - my note\n{END}")
    page = clean(ours, BASE.replace(line_of(BASE, "c-fuel"), "- Typed\n"))
    assert [claim.text for claim in page.claims] == [HEAT.text, "Typed"] and "  - my note\n" in page.text
    assert page.claims[0] == replace(HEAT, confidence=0.2, updated=TODAY)


def test_keys_merge_and_lists_join():
    base = set_fields(BASE, {"tags": ["a", "b"], "updated": "2026-01-01", "old": 1})
    ours = set_fields(base, {"tags": ["a", "c"], "updated": "2026-03-01", "old": None})
    theirs = set_fields(base, {"tags": ["a", "b", "d"], "updated": "2026-02-01", "new": 2})
    fields = clean(ours, theirs, base).fields
    assert fields | {"tags": sorted(fields["tags"])} == {
        "id": "entity.kiln",
        "tags": ["a", "c", "d"],
        "updated": "2026-03-01",
        "new": 2,
    }


def test_a_clashing_key_keeps_both_values_as_typed_and_both_comments():
    ours, theirs = (
        BASE.replace("claims:\n", f"code: {code} # {code}?\nclaims:\n") for code in ("0123", "0456")
    )
    merged = merge(ours, theirs)
    assert "code: 0123 # 0123?\ncode (merge conflict): 0456\n" in merged.text and "# 0456?" in merged.text
    assert len(merged.conflicts) == 1


def test_clashing_prose_is_kept_and_labelled():
    merged = merge(BASE.replace("Second.", "Ours."), BASE.replace("Second.", "Theirs."))
    assert "Version 1:**\n\nOurs.\n\n**Version 2:**\n\nTheirs.\n\n**End of" in merged.text
    assert "Merge conflict" in merged.text.splitlines()[merged.conflicts[0].line - 1]


def test_two_devices_create_one_page():
    notes = "\n<!-- openclaw:human:start -->\n{}\n<!-- openclaw:human:end -->\n"
    ours, theirs = (
        with_claims(HEAT, text=BARE + notes.format("a")),
        with_claims(FUEL, text=BARE + notes.format("b")),
    )
    page = parse(merge(ours, theirs, None).text)
    assert set(page.claims) == {HEAT, FUEL} and [problem.code for problem in page.problems] == [
        "merge-conflict"
    ]


def test_new_line_ends_on_one_side_are_no_clash():
    theirs = BASE.replace("First.", "One.")
    assert clean("\ufeff" + BASE.replace("\n", "\r\n"), theirs).text == "\ufeff" + theirs.replace(
        "\n", "\r\n"
    )


def test_a_side_with_the_block_turned_off_merges_too():
    ours = with_claims(HEAT, style=Style(claims_block=False))
    assert clean(ours, BASE.replace("First.", "One.")).text == with_claims(HEAT).replace("First.", "One.")


@pytest.mark.parametrize(
    "ours",
    [
        BASE.replace("claims:", "tags: [ours\nclaims:").encode(),
        BASE.encode().replace(b"Third", b"ours caf\xe9"),
        BASE.replace(END, "ours").encode(),
        "ours".encode("utf-16"),
    ],
    ids=["yaml", "latin-1", "marker", "utf-16"],
)
def test_a_side_that_cannot_be_read_loses_nothing(ours):
    data = merge(ours, with_claims(HEAT, FUEL, Claim("c-new", "theirs")).replace("First.", "温度")).data
    assert all(line in data for line in ours.splitlines() if line != b"First.")
    assert b"theirs" in data and "温度".encode() in data and b"<<<<" not in data
