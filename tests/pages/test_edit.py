from dataclasses import replace
from datetime import UTC, datetime

import pytest

from obsidian_bridge.errors import UsageError, WikiError
from obsidian_bridge.pages.blocks import GENERATED, HUMAN, read_block, strip_blocks, write_block
from obsidian_bridge.pages.claims.diff import ClaimChange, diff_claims
from obsidian_bridge.pages.claims.edit import set_claims
from obsidian_bridge.pages.edit import new_page, set_fields, touch
from obsidian_bridge.pages.model import Claim, Style
from tests.pages.kit import BARE, END, FUEL, HEAT, STYLE, line_of, parse, with_claims

NO_BLOCK = Style(claims_block=False)
HAND_WRITTEN = """\ufeff---
due: 2027-01-05
code: 0123
country: NO  # Norway
at: 12:30
made: {{time}}
Claims:
-   id: a
    Claim: 'First'
    Confidence: 85%   # checked twice
    reviewed: true
# doubtful
-   id: b
    claim: Second # from memory
-   oops: no text
-   {id: c, claim: Third,   updated: soon}
---
Body
""".replace("\n", "\r\n")


def edited(change):
    page = parse(HAND_WRITTEN)
    return set_claims(page, change(*page.claims), NO_BLOCK)


def test_changing_one_field_changes_only_that_value():
    text = edited(lambda a, b, c: [replace(a, confidence=0.5, text="It's"), b, replace(c, text="3, 4")])
    assert text == HAND_WRITTEN.replace("85%", "0.5").replace("'First'", "'It''s'").replace("Third", '"3, 4"')


def test_a_retraction_leaves_comments_and_unreadable_entries():
    assert edited(lambda a, b, c: [a, c]) == HAND_WRITTEN.replace("-   id: b\r\n    claim: Second ", "")


def test_a_new_claim_follows_the_page_s_indentation_and_line_ends():
    added = "- id: d\r\n  claim: Fourth\r\n  status: active\r\n---\r\nBody"
    assert edited(lambda *old: [*old, Claim("d", "Fourth")]) == HAND_WRITTEN.replace("---\r\nBody", added)


@pytest.mark.parametrize("text", [BARE, "Just a note\n", "\ufeffNote\r\n"])
def test_adding_a_claim_and_retracting_it_restores_the_bytes(text):
    assert set_claims(parse(with_claims(HEAT, text=text)), [], STYLE) == text


def test_ids_are_written_down_and_a_bare_string_becomes_an_entry():
    page = parse("---\nclaims:\n  - Bare # mine\n  - claim: Other\n---\n")
    written = parse(set_claims(page, page.claims, STYLE))
    assert written.claims == page.claims and all(claim.id_written for claim in written.claims)
    assert "# mine" in written.text and diff_claims(page.claims, written.claims) == []


def test_an_openclaw_page_keeps_its_shape_and_its_evidence():
    evidence = "    evidence:\n      - sourceId: source.a\n        lines: 3-4\n"
    text = f"---\nclaims:\n  - id: x\n    text: T\n{evidence}---\n"
    page = parse(text)
    claims = [replace(page.claims[0], sources=("source.a", "source.b"), status="stale"), Claim("y", "U")]
    added = "      - sourceId: source.b\n    status: superseded\n"
    added += '  - id: "y"\n    text: U\n    status: supported\n    evidence: []\n'
    assert set_claims(page, claims, NO_BLOCK) == text.replace(evidence, evidence + added)


def test_ordinary_text_stays_clean_in_the_block():
    text = "Use std::vector & a[0] or `List<T>` in C:\\temp (v^2), 50% of [[Kiln]]"
    assert line_of(with_claims(Claim("c-1", text)), "c-1") == f"- {text} [status:: active] ^c-1\n"


def test_plain_mode_writes_no_obsidian_syntax():
    body = with_claims(HEAT, style=Style(render_mode="plain")).partition("## Claims")[2]
    assert "(source: sources/manual)" in body and not any(mark in body for mark in ("[[", "::", "^"))


def test_turning_the_block_off_takes_it_away():
    assert set_claims(parse(with_claims(HEAT)), [HEAT], NO_BLOCK) == with_claims(HEAT, style=NO_BLOCK)


def test_a_damaged_block_is_left_alone_while_the_frontmatter_changes():
    damaged = with_claims(HEAT).replace(END, "")
    page = parse(set_claims(parse(damaged), [HEAT, FUEL], STYLE))
    assert page.claims == (HEAT, FUEL) and page.text.endswith(damaged.partition("# Kiln")[2])


@pytest.mark.parametrize("text", ["---\ntags: [one, two\n---\n", "---\nclaims: 3\n---\n"])
def test_a_page_that_cannot_take_claims_is_refused(text):
    with pytest.raises(WikiError, match=r"entities/kiln\.md"):
        set_claims(parse(text), [HEAT], STYLE)


@pytest.mark.parametrize(
    "change", [{"text": " "}, {"text": "x" * 4001}, {"text": "\ud800"}, {"confidence": 2}]
)
def test_an_invalid_claim_is_refused(change):
    with pytest.raises(UsageError):
        with_claims(replace(HEAT, **change))


def test_an_edit_that_would_change_an_alias_too_is_refused():
    text = "---\na: &x [1]\nb: *x\n---\n"
    assert set_fields(text, {"b": 2}) == text.replace("*x", "2")
    with pytest.raises(WikiError, match="anchor"):
        set_fields(text, {"a": [2]})


def test_set_fields_keeps_key_case_and_list_style():
    text = set_fields(
        "---\nTitle: \"A\"\ntags: ['a']\nold: 1\n---\n", {"title": "B", "tags": ["a", "b"], "old": None}
    )
    assert text == "---\nTitle: \"B\"\ntags: ['a', b]\n---\n"


def test_a_body_is_never_taken_for_frontmatter():
    assert parse(new_page({}, "---\nid: stolen\n---\n")).fields == {}


def test_touch_stamps_the_key_that_the_page_has():
    now = datetime(2026, 6, 1, 12, tzinfo=UTC)
    assert touch("---\nUpdatedAt: x\n---\n", now, STYLE) == "---\nUpdatedAt: 2026-06-01T12:00:00.000Z\n---\n"
    assert touch("Note", now, STYLE) == "---\nupdated: 2026-06-01\n---\nNote"


def test_blocks_are_appended_replaced_and_stripped():
    text = write_block(write_block("Top\r\n", HUMAN, "a\nb", "Notes"), GENERATED, "old", "Summary")
    text = write_block(text, GENERATED, "new", "Summary")
    assert (read_block(text, HUMAN), read_block(text, GENERATED)) == ("a\nb", "new")
    assert text.count("\n") == text.count("\r\n") == strip_blocks(text, [HUMAN], keep_lines=True).count("\n")
    assert strip_blocks(text, [HUMAN, GENERATED]) == "Top\r\n\r\n## Notes\r\n\r\n## Summary\r\n"


@pytest.mark.parametrize("sides", [["start"], ["end"], ["end", "start"], ["start", "end", "start", "end"]])
def test_a_damaged_block_is_never_read_as_empty_or_overwritten(sides):
    text = "".join(f"<!-- {HUMAN}:{side} -->\nmine\n" for side in sides)
    for attempt in (lambda: read_block(text, HUMAN), lambda: write_block(text, HUMAN, "", "Notes")):
        with pytest.raises(WikiError) as caught:
            attempt()
        assert caught.value.code == "damaged-block"


def test_claims_are_paired_by_id_then_text_then_similarity():
    unwritten = replace(FUEL, id="c-derived", id_written=False)
    reworded, rewritten = replace(FUEL, text="窑炉使用液化天然气"), replace(HEAT, text="Wholly other")
    changes = diff_claims([HEAT, unwritten], [reworded, rewritten])
    assert changes == [ClaimChange(unwritten, reworded), ClaimChange(HEAT, rewritten)]
    lookalike = replace(HEAT, id="c-other", text="The kiln fires at 1300 degrees")
    assert diff_claims([HEAT], [lookalike]) == [ClaimChange(None, lookalike), ClaimChange(HEAT, None)]
