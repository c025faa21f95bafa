"""Promises that hold for any input, tried on seeded random ones."""

import re
from dataclasses import replace

import pytest
import yaml

from obsidian_bridge.pages.blocks import GENERATED, HUMAN, read_block, write_block
from obsidian_bridge.pages.claims.bullets import read_line, render_line
from obsidian_bridge.pages.claims.edit import set_claims
from obsidian_bridge.pages.claims.reconcile import needs_reconcile, reconcile
from obsidian_bridge.pages.edit import new_page, set_fields
from obsidian_bridge.pages.frontmatter import find_fence
from obsidian_bridge.pages.merge.page import merge_page
from obsidian_bridge.pages.model import Claim
from tests.pages import kit
from tests.pages.kit import END, PATH, STYLE, STYLES, TODAY, parse, seeded


def test_any_value_written_is_read_back_equal_also_by_a_yaml_1_1_reader():
    for rng in seeded(400):
        fields = {"k" + kit.nasty(rng, 2): kit.nasty_value(rng) for _ in range(3)}
        text = new_page(fields, "Body")
        assert parse(text).fields == fields, rng.name
        assert yaml.safe_load(text[slice(*find_fence(text)[:2])]) == fields, rng.name


def test_an_edit_changes_nothing_but_its_target():
    for rng in seeded(600):
        text, entries = kit.hand_written(rng)
        key = rng.choice([*entries, "fresh"])
        value = rng.choice([None, kit.nasty_value(rng), kit.nasty_value(rng)])
        edited = set_fields(text, {key: value})
        assert parse(edited).fields.get(key) == value, rng.name
        if key in entries:
            above, below = text.split(entries[key])
            if len(entries) > 1 or value is not None:
                assert edited.startswith(above.rstrip()) and edited.endswith(below.lstrip()), rng.name
        assert all(entry in edited for name, entry in entries.items() if name != key), rng.name
        comments = re.findall(r"# (?!not a comment)[\w ]+", text)
        assert all(comment in edited for comment in comments), rng.name
        assert (("\r\n" in text) == ("\r\n" in edited) and text[0] == edited[0]) or len(entries) == 1, (
            rng.name
        )


@pytest.mark.parametrize("style", STYLES)
def test_claims_written_are_read_back_equal_and_the_block_agrees(style):
    for rng in seeded(120):
        page = parse(kit.hand_written(rng)[0])
        fields = page.fields
        for _ in range(3):
            ids = rng.sample(["c-heat", "c-fuel", "claim.a.b", "Ünï code", "7"], rng.randint(1, 4))
            claims = tuple(kit.nasty_claim(rng, claim_id) for claim_id in ids)
            page = parse(set_claims(page, claims, style))
            assert (page.claims, page.fields) == (claims, fields), rng.name
            assert (page.claims_block, page.problems) == ("agrees", ()), rng.name
            assert set_claims(page, claims, style) == page.text, rng.name


@pytest.mark.parametrize("plain", [False, True])
def test_rendering_a_line_and_reading_it_is_the_identity(plain):
    for rng in seeded(1500):
        claim = kit.nasty_claim(rng, "c-heat")
        text = render_line(claim, plain)
        line = read_line(text, {"c-fuel"})
        blank = Claim("c-heat", "", sources=claim.sources if plain else ())
        assert "\n" not in text and (line.anchor, line.remark) == ("c-heat", ""), rng.name
        assert line.shows(claim) and line.applied_to(blank).text == claim.text, rng.name
        assert plain or line.applied_to(blank) == claim, rng.name


def test_no_content_breaks_out_of_its_block():
    for rng in seeded(400):
        text = write_block(kit.with_claims(kit.HEAT), GENERATED, kit.nasty(rng, 12), "Summary")
        text = write_block(text, HUMAN, "mine\n```\ncode\n```", "Notes")
        text = write_block(text, GENERATED, kit.nasty(rng, 12), "Summary")
        assert read_block(text, HUMAN) == "mine\n```\ncode\n```", rng.name
        assert (parse(text).claims_block, parse(text).problems) == ("agrees", ()), rng.name


def test_a_fence_behind_a_bom_is_no_fence_within_a_block():
    text = write_block("Prose.\n", GENERATED, "\ufeff~~~", "Summary")
    text = write_block(text, HUMAN, "```\ncode\n```", "Notes")
    assert read_block(text, GENERATED) == "\ufeff~~~"


def random_edit(rng, text, word):
    """One thing that a person or an agent might do. `word` is new, and must survive a merge."""
    page = parse(text)
    claims = list(page.claims)
    at = rng.randrange(len(claims)) if claims else None
    match rng.randrange(9):
        case 0:
            claims.append(Claim(f"c-{word}", f"New fact {word}"))
        case 1 if claims:
            claims[at] = replace(claims[at], text=f"{claims[at].text} {word}", updated=TODAY)
        case 2 if claims:
            claims[at] = replace(claims[at], sources=(*claims[at].sources, word), confidence=rng.random())
        case 3:
            return set_fields(
                text, {rng.choice(["owner", "shelf"]): f"{page.value('owner')} {page.value('shelf')} {word}"}
            )
        case 4:
            return set_fields(text, {"tags": [*page.tags, word]})
        case 5:
            return text.replace("---\n", f"---\n# {word}\n", 1)
        case 6 if END in text:
            edited = text.replace(END, rng.choice(["- ", "  - ", ""]) + f"Typed {word}\n{END}")
            return reconcile(parse(edited), page, TODAY, STYLE)
        case 7:
            sentence = rng.choice(["First.", "Second.", "Third."])
            return text.replace(sentence, f"{sentence} {word}", 1)
        case _:
            return f"{text}\nA line {word}\n"
    return set_claims(page, claims, STYLE)


def test_a_merge_is_symmetric_and_loses_nothing():
    for rng in seeded(50):
        base = rng.choice([kit.BARE, kit.with_claims(kit.HEAT, kit.FUEL)])
        words = []
        for generation in range(2):
            sides = []
            for side in "ab":
                text = base
                for step in range(rng.randint(1, 4)):
                    words.append(f"w{generation}{side}{step}")
                    text = random_edit(rng, text, words[-1])
                sides.append(text.encode())
            merged = merge_page(PATH, base.encode(), *sides, STYLE, kit.git_merge_text)
            assert merged == merge_page(PATH, base.encode(), *sides[::-1], STYLE, kit.git_merge_text), (
                rng.name
            )
            page, base = parse(merged.text), merged.text
            assert [word for word in words if word not in base] == [], rng.name
            assert {problem.code for problem in page.problems} <= {"merge-conflict"}, rng.name
            assert not needs_reconcile(page, STYLE) and "<<<<" not in base, rng.name
            assert {claim.id for side in sides for claim in parse(side.decode()).claims} <= {
                claim.id for claim in page.claims
            }, rng.name
