from dataclasses import replace

import pytest

from obsidian_bridge.pages.claims.edit import set_claims
from obsidian_bridge.pages.claims.reconcile import needs_reconcile, reconcile
from obsidian_bridge.pages.model import Claim, Style
from tests.pages.kit import END, FUEL, HEAT, START, STYLE, TODAY, codes, line_of, parse, with_claims

BASE = with_claims(HEAT, FUEL)
HEAT_LINE, FUEL_LINE = line_of(BASE, "c-heat"), line_of(BASE, "c-fuel")


def synced(text, base=BASE, style=STYLE):
    page = parse(reconcile(parse(text), parse(base) if base else None, TODAY, style))
    assert not needs_reconcile(page, style)
    return page


def with_heat_line(old, new):
    return BASE.replace(HEAT_LINE, HEAT_LINE.replace(old, new))


@pytest.mark.parametrize(
    ("old", "new", "change"),
    [
        ("1200", "1300", {"text": "The kiln fires at 1300 degrees"}),
        ("[confidence:: 0.9]", "[Confidence::60%]", {"confidence": 0.6}),
        ("[confidence:: 0.9]", "", {"confidence": None}),
        ("active", "Stale", {"status": "stale"}),
        (HEAT.text, f"~~{HEAT.text}~~", {"status": "stale"}),
        (HEAT_LINE[2:-1], f"~~{HEAT_LINE[2:-1]}~~", {"status": "stale"}),
        ("1200", "~~1200~~ 1300", {"text": "The kiln fires at ~~1200~~ 1300 degrees"}),
        ("manual]]", "manual]], [[b]]", {"sources": ("[[sources/manual]]", "[[b]]")}),
        (" ^c-heat", " ^c-heat [source:: [[b|B]]]", {"sources": ("[[sources/manual]]", "[[b|B]]")}),
        ("2026-01-05", "2026/3/4", {"updated": "2026-03-04"}),
    ],
)
def test_an_edited_line_changes_and_dates_its_claim(old, new, change):
    assert synced(with_heat_line(old, new)).claims == (replace(HEAT, **{"updated": TODAY, **change}), FUEL)


def test_a_plain_line_is_edited_alike_and_its_source_keeps_its_spelling():
    style = Style(render_mode="plain")
    base = with_claims(HEAT, style=style)
    page = synced(base.replace("(confidence: 0.9)", "(confidence: 0.4)"), base, style)
    assert page.claims == (replace(HEAT, confidence=0.4, updated=TODAY),)


@pytest.mark.parametrize(
    "text",
    [
        "Needs React ^18",
        "The kiln fires at 1300 degrees",
        "a[0] (b) c::d",
        "It ended (status: failed) at noon",
    ],
)
def test_a_bare_bullet_becomes_a_claim_and_a_removed_one_is_retracted(text):
    fuel, new = synced(BASE.replace(HEAT_LINE, f"* {text}\n")).claims
    assert (fuel, new) == (FUEL, Claim(new.id, text, updated=TODAY)) and new.id != HEAT.id


@pytest.mark.parametrize(("old", "new"), [("degrees", "degrees\n- Glaze melts"), (" ^", "\n- Glaze melts ^")])
def test_a_claim_typed_after_enter_in_mid_line_takes_nothing_from_the_one_above(old, new):
    heat, fuel, glaze = synced(with_heat_line(old, new)).claims
    assert (heat, fuel, glaze) == (HEAT, FUEL, Claim(glaze.id, "Glaze melts", updated=TODAY))


def test_a_new_bullet_may_go_on_in_an_indented_line():
    page = synced(BASE.replace(END, f"- Glaze melts\n  only above 900 degrees\n  - a note\n{END}"))
    assert page.claims[2].text == "Glaze melts only above 900 degrees" and "\n  - a note\n" in page.text


@pytest.mark.parametrize("form", ["%% - {} %%", "- %%{}%%", "- %% {} %%"])
def test_a_line_that_is_commented_out_stays_and_its_claim_is_retracted(form):
    line = form.format(HEAT_LINE[2:-1]) + "\n"
    page = synced(BASE.replace(HEAT_LINE, line))
    assert page.claims == (FUEL,) and line in page.text


@pytest.mark.parametrize("above", ["x", "A thought\n", "---\ntags: [from-a-template]\n---\n"])
def test_text_above_the_frontmatter_is_named_and_retracts_nothing(above):
    page = synced(above + BASE)
    assert page.text == above + BASE and not page.writable
    assert [code for code, _ in codes(page)] == ["invalid-frontmatter"]


def test_a_bullet_that_obsidian_gave_a_block_id_keeps_it():
    assert synced(BASE.replace(END, f"- Linked to ^a1b2c3\n{END}")).claims[2].id == "a1b2c3"


def test_a_pasted_bullet_keeps_its_fields():
    base = with_claims(FUEL)
    assert synced(base.replace(END, HEAT_LINE + END), base).claims == (FUEL, HEAT)


def test_a_duplicated_anchor_makes_a_new_claim_of_the_edited_copy():
    heat, fuel, copy = synced(BASE.replace(HEAT_LINE, HEAT_LINE.replace("1200", "900") + HEAT_LINE)).claims
    assert (heat, fuel) == (HEAT, FUEL) and "900" in copy.text and copy.id != HEAT.id


@pytest.mark.parametrize(
    "text",
    [
        BASE.replace(HEAT_LINE + FUEL_LINE, FUEL_LINE + "\n" + HEAT_LINE),
        BASE.replace(FUEL_LINE, "\t" + FUEL_LINE),
        BASE.replace("- The", "1. The"),
        BASE.replace("- The", "The"),
        BASE.replace("- The", "- [ ] The"),
        BASE.replace("- The", "> - The"),
        BASE.replace("- The", "### The"),
        BASE.replace("degrees [", "degrees\n  ["),
        BASE.replace("\n", "\r\n"),
        BASE.replace('"[[sources/manual]]"', "'[[sources/manual]]'").replace(
            "claims:\n", "seen: true\nclaims:\n"
        ),
    ],
)
def test_reordering_and_reformatting_change_nothing(text):
    assert synced(text).text == text


@pytest.mark.parametrize(
    "text",
    [
        BASE.replace(END, ""),
        BASE.replace(HEAT_LINE, START),
        BASE.partition("## Claims")[0],
        with_heat_line(" ^c-heat", ""),
        with_heat_line("[status:: active]", ""),
        with_heat_line("The kiln fires at 1200 degrees", ""),
        BASE.replace(HEAT_LINE, f"- {HEAT.text}\n"),
        BASE.replace(HEAT_LINE, HEAT_LINE.rstrip()),
        with_heat_line("degrees [", "degrees\n- ["),
        with_heat_line(" ^c-heat", "\n- ^c-heat"),
        BASE[BASE.index("# Kiln") :],
        '---\nid: entity.kiln\nclaims:\n  - "[object Object]"\n---\n' + BASE[BASE.index("# Kiln") :],
        '---\nclaims:\n  - "[object Object],[object Object]"\n---\n' + BASE[BASE.index("# Kiln") :],
        BASE.replace(HEAT_LINE + FUEL_LINE, FUEL_LINE.rstrip() + HEAT_LINE[2:]),
    ],
)
def test_a_slip_retracts_nothing(text):
    assert synced(text).claims == (HEAT, FUEL)


@pytest.mark.parametrize(
    ("old", "new", "kept"),
    [
        ("\n", "\n  - a sub-bullet\n", "  - a sub-bullet\n"),
        (
            "\n",
            "\n\nProse.\n- [ ] a task\n-\n```\n- code\n```\n",
            "\nProse.\n- [ ] a task\n-\n```\n- code\n```\n",
        ),
        ("degrees", "degrees [owner:: me]", "[owner:: me]"),
        ("\n", " ask Ann\n", "ask Ann"),
        ("0.9", "very high", "[confidence:: very high]"),
        ("2026-01-05", "01/02/2026", "[updated:: 01/02/2026]"),
        ("active]", "active", "[status:: active [source"),
    ],
)
def test_whatever_else_is_typed_outlives_every_rewrite(old, new, kept):
    page = synced(with_heat_line(old, new))
    assert page.claims == (HEAT, FUEL)
    for claims in ([replace(HEAT, text="New", status="stale"), FUEL], [FUEL], []):
        rewritten = synced(set_claims(page, claims, STYLE), None)
        assert (
            kept.removesuffix(" [source").lstrip("[") in rewritten.text and list(rewritten.claims) == claims
        )


def test_an_unreadable_value_is_a_problem_on_its_line():
    page = synced(with_heat_line("0.9", "high"))
    assert codes(page) == [("invalid-confidence", BASE.splitlines(True).index(HEAT_LINE) + 1)]


def test_frontmatter_edits_reach_the_block():
    text = BASE.replace("confidence: 0.9", "confidence: 0.2").replace(
        "  - id: c-fuel", "  - Added\n  - id: c-fuel"
    )
    page = synced(text)
    assert page.claims[0] == replace(HEAT, confidence=0.2) and "\n- Added [status" in page.text


def test_a_claim_removed_from_the_frontmatter_loses_its_line_unless_that_was_edited():
    text = with_claims(FUEL).partition(START)[0] + START + BASE.partition(START)[2]
    assert synced(text).text == with_claims(FUEL)
    assert [claim.id for claim in synced(text.replace("1200", "1300")).claims] == ["c-fuel", "c-heat"]


def test_a_frontmatter_edit_beats_a_removed_line():
    assert len(synced(BASE.replace(HEAT_LINE, "").replace("1200", "1300")).claims) == 2


def test_edits_to_different_fields_both_land():
    page = synced(with_heat_line("active", "stale").replace("confidence: 0.9", "confidence: 0.2"))
    assert page.claims[0] == replace(HEAT, status="stale", confidence=0.2, updated=TODAY)


def test_one_field_changed_in_both_places_keeps_both_versions():
    page = synced(with_heat_line("1200", "1300").replace("1200", "1100"))
    assert [(c.text[-12:-8], c.status) for c in page.claims[:2]] == [
        ("1100", "contested"),
        ("1300", "contested"),
    ]
    assert [code for code, _ in codes(page)] == ["merge-conflict"]


def test_with_no_base_nothing_is_retracted_or_overwritten():
    page = synced(with_heat_line("1200", "1300").replace(FUEL_LINE, ""), None)
    assert [claim.text for claim in page.claims] == [HEAT.text, HEAT.text.replace("12", "13"), FUEL.text]
