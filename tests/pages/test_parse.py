from dataclasses import replace

import pytest

from obsidian_bridge.pages.model import Claim, Heading, Note
from obsidian_bridge.pages.parse import parse_page
from obsidian_bridge.text import limits
from tests.pages.kit import END, HEAT, PATH, START, codes, parse, with_claims

CLEAN = """---
id: entity.kiln
title: Kiln
claims:
  - id: c-heat
    claim: The kiln fires at 1200 degrees
    confidence: 0.9
    source: "[[sources/manual]]"
    updated: 2026-01-05
    status: active
---
Body
"""


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("---\n", "--- \t\n"),
        CLEAN.replace("claim", "Claim").replace("id:", "ID:").replace("status: active", "Status: Active"),
        CLEAN.replace("0.9", "90%").replace("2026-01-05", "Jan 5, 2026"),
        CLEAN.replace('"[[sources/manual]]"', "[[sources/manual]]"),
        CLEAN.replace('"[[sources/manual]]"', "\n      -\n      - [[sources/manual]]"),
        CLEAN.replace("claims:\n", "claims:\n  -\n  - ''\n").replace("status: active", "status:"),
        CLEAN.replace("claim: The", "claim: >\n      The").replace("updated", "updated_at"),
        CLEAN.replace("claim:", "text:")
        .replace("source:", "evidence:\n      - path:")
        .replace("active", "supported"),
    ],
)
def test_a_page_as_people_save_it_reads_like_a_clean_one(text):
    page = parse(text)
    assert (page.id, page.title, page.claims, page.problems) == ("entity.kiln", "Kiln", (HEAT,), ())
    assert [link.target for link in page.links] == ["sources/manual"]
    assert page.text == text and text.splitlines()[page.body_line - 1] == "Body"


@pytest.mark.parametrize(
    ("data", "code", "line"),
    [
        (b"---\nid: a\ntitle: a: b\n---\nfindable", "invalid-frontmatter", 3),
        (b"---\nid: a\ntags: [one, two\n---\nfindable", "invalid-frontmatter", 3),
        (b"---\nfindable prose\n---\n", "invalid-frontmatter", 2),
        (b"---\ntitle: a\nfindable", "invalid-frontmatter", 1),
        (b"\n---\ntitle: a\n---\nfindable", "invalid-frontmatter", 1),
        (b"---\rtitle: a\r---\rfindable", "invalid-frontmatter", 1),
        (b"findable\ncaf\xe9", "not-utf8", 2),
        (b"findable\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> main\n", "git-conflict", 2),
    ],
)
def test_a_bad_page_is_named_read_only_and_keeps_its_text(data, code, line):
    page = parse_page(PATH, data)
    assert codes(page) == [(code, line)] and not page.writable
    assert "findable" in "".join(page.text.split("\n")[page.body_line - 1 :])


def test_a_page_past_the_limit_is_not_read():
    assert codes(parse_page(PATH, b"x" * (limits.PAGE_BYTES + 1))) == [("page-too-large", 1)]


def test_a_bad_value_is_a_problem_on_its_line_and_the_claim_stands():
    page = parse(CLEAN.replace("0.9", "high").replace("2026-01-05", "01/02/2026").replace("active", "maybe"))
    assert codes(page) == [("invalid-confidence", 7), ("invalid-date", 9), ("invalid-status", 10)]
    assert page.writable and page.claims == (replace(HEAT, confidence=None, updated=None),)
    assert page.claims[0].date_unreadable


def test_bare_strings_repeats_and_entries_without_text():
    page = parse(
        "---\nclaims:\n- Same\n- Same\n- Ratio: 3\n- {id: 007, claim: 1.10}\n- {id: '007', claim: B}\n---\n"
    )
    assert [claim.text for claim in page.claims] == ["Same", "Same", "1.10", "B"]
    assert [claim.id_written for claim in page.claims] == [False, False, True, False]
    assert len({claim.id for claim in page.claims}) == 4 and page.claims[2].id == "007"
    assert codes(page) == [("invalid-claim", 5), ("duplicate-claim-id", 7)]


def test_an_openclaw_claim_without_a_date_takes_its_newest_evidence():
    evidence = "[{sourceId: source.a, updatedAt: 2026-01-01}, {note: n, updatedAt: 2026-02-02T00:00:00Z}]"
    page = parse(f"---\nclaims:\n- id: x\n  text: T\n  evidence: {evidence}\n---\n")
    assert page.claims == (Claim("x", "T", sources=("source.a",), updated="2026-02-02"),)


def test_titles_tags_headings_notes_and_dates():
    page = parse(
        "---\nTags: a, b\nAlias: Oven\nquestions:\n- Heat: how much?\n---\n"
        "```\n# no #no\n```\n# The `kiln` #\n"
        "Sub\n---\ntext #温度/高 #12 a#b `#no` ^Block-1\n",
        "Daily/2026-03-04 log.md",
    )
    assert (page.title, page.kind, page.updated, page.aliases) == (
        "The `kiln`",
        "note",
        "2026-03-04",
        ("Oven",),
    )
    assert page.headings == (Heading(1, "The `kiln`", 10), Heading(2, "Sub", 11))
    assert (page.tags, page.block_ids) == (("a", "b", "温度/高"), ("block-1",))
    assert page.questions == (Note("Heat: how much?", 5),) and page.value("alias") == "Oven"


def test_markers_in_a_fence_are_not_markers():
    page = parse(with_claims(HEAT, text=f"Example:\n\n```\n{START}- Not a claim\n{END}```\n"))
    assert (page.claims_block, page.problems) == ("agrees", ())


def test_search_skips_claim_lines_but_not_what_was_typed_among_them():
    page = parse(with_claims(HEAT).replace(END, f"My own words\n{END}"))
    lines = enumerate(page.text.splitlines(), 1)
    prose = [
        line
        for n, line in lines
        if n >= page.body_line and not any(a <= n <= b for a, b in page.machine_lines)
    ]
    assert [*filter(None, prose)] == ["# Kiln", "First.", "Second.", "Third.", "My own words"]


@pytest.mark.parametrize(
    ("path", "marker", "generated"),
    [
        ("reports/lint.md", "lint", True),
        ("entities/index.md", "entities:index", True),
        ("reports/kept copy.md", "lint", False),
        ("reports/claims.md", "claims", False),
        ("index.md", "related", False),
        ("syntheses/a.md", "generated", False),
    ],
)
def test_only_a_marker_that_names_the_file_makes_it_generated(path, marker, generated):
    text = f"<!-- openclaw:wiki:{marker}:start -->\n<!-- openclaw:wiki:{marker}:end -->\n"
    assert parse(text, path).generated is generated


def test_a_hash_in_a_wikilink_starts_no_tag():
    assert parse("See [[Log|run #x1]] and [[Log #Top]], then #real\n").tags == ("real",)


def test_a_claim_that_yaml_cuts_at_a_hash_is_named_but_a_comment_is_not():
    claims = ["claim: Fixed in PR #42", "Ask in #ops", "claim: Fine # checked", 'claim: "PR #42" #ok']
    page = parse("---\nclaims:\n" + "".join(f"  - {claim}\n" for claim in claims) + "---\n")
    assert codes(page) == [("invalid-claim", 3), ("invalid-claim", 4)]


def test_claims_stranded_below_text_are_named_also_with_a_damaged_block():
    text = b"Typed.\n---\nclaims:\n  - It is hot\n---\n<!-- openclaw:wiki:claims:start -->\n- It is hot\n"
    assert not parse_page("entities/kiln.md", text).writable
