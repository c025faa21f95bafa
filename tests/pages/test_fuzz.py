"""Mangled pages: nothing crashes, nothing loops, and no words vanish. LONG_RUN=1 tries far more."""

from dataclasses import replace

from obsidian_bridge.errors import WikiError
from obsidian_bridge.pages.claims.edit import set_claims
from obsidian_bridge.pages.claims.reconcile import needs_reconcile, reconcile
from obsidian_bridge.pages.edit import set_fields
from obsidian_bridge.pages.frontmatter import find_fence
from obsidian_bridge.pages.merge.page import merge_page
from obsidian_bridge.pages.parse import parse_page
from obsidian_bridge.pages.relink import retarget
from tests.pages import kit
from tests.pages.kit import END, FUEL, HEAT, PATH, START, STYLE, STYLES, TODAY, mangled, parse, seeded


def test_any_bytes_parse():
    for rng in seeded(300):
        data = bytearray(kit.with_claims(HEAT, FUEL, text=kit.hand_written(rng)[0]).encode())
        for _ in range(rng.randint(1, 5)):
            data[rng.randrange(len(data))] = rng.randrange(256)
        page = parse_page(PATH, bytes(data))
        assert all(1 <= problem.line <= data.count(b"\n") + 2 for problem in page.problems), rng.name


def test_a_splice_into_mangled_frontmatter_is_exact():
    tried = refused = 0
    for rng in seeded(1500):
        page = parse(mangled(rng, kit.hand_written(rng)[0]))
        if not page.writable or not page.fields:
            continue
        tried += 1
        key, value = rng.choice([*page.fields, "fresh"]), kit.nasty_value(rng)
        if isinstance(old := page.fields.get(key), list):
            value = rng.sample([*old, value], rng.randint(0, len(old) + 1))
        elif isinstance(old, dict):
            value = old | {rng.choice([*old, "k"]): value}
        try:
            text = set_fields(page.text, {key: value})
        except WikiError as error:
            assert error.code == "unsafe-edit", rng.name
            refused += 1
            continue
        assert parse(text).fields == page.fields | {key: value}, rng.name
        assert text[find_fence(text).body :] == page.text[find_fence(page.text).body :], rng.name
    assert refused <= tried / 200


def test_reconciling_a_mangled_page_is_idempotent():
    for rng in seeded(400):
        style = rng.choice(STYLES)
        base = parse(kit.with_claims(HEAT, FUEL, kit.nasty_claim(rng, "c-odd"), style=style))
        page = parse(mangled(rng, base.text))
        once = parse(reconcile(page, rng.choice([base, base, None]), TODAY, style))
        assert not needs_reconcile(once, style), rng.name
        assert once.writable == page.writable and once.fields == page.fields, rng.name
        if once.writable and once.claims:
            claims = (replace(once.claims[0], confidence=0.5), *once.claims[2:])
            updated = parse(set_claims(once, claims, style))
            assert updated.claims == claims and not needs_reconcile(updated, style), rng.name


def test_a_word_typed_anywhere_in_the_block_is_kept():
    for rng in seeded(400):
        style = rng.choice(STYLES)
        base = parse(kit.with_claims(HEAT, FUEL, style=style))
        above, inside = base.text.removesuffix(END).split(START)
        inside = mangled(rng, inside)
        at = rng.randint(0, len(inside))
        page = parse(f"{above}{START}{inside[:at]} 独特 {inside[at:]}\n{END}")
        once = parse(reconcile(page, base, TODAY, style))
        assert "独特" in once.text and not needs_reconcile(once, style), rng.name
        rewritten = set_claims(once, [replace(claim, status="stale") for claim in once.claims], style)
        assert "独特" in rewritten and not needs_reconcile(parse(rewritten), style), rng.name


def test_retargeting_changes_each_link_that_parsing_finds_and_nothing_else():
    pieces = [
        "[[old]]",
        "![[old#a|b]]",
        "[[ old \\|b]]",
        "[t](old)",
        "[t](<old> 'x')",
        "`",
        "\n```\n",
        "[[other]]",
    ]
    for rng in seeded(800):
        page = parse("Text " + "".join(rng.choice([*pieces, kit.nasty(rng, 2)]) for _ in range(8)))
        text = retarget(page, lambda target: "new" if target == "old" else None)
        expected = [replace(link, target="new") if link.target == "old" else link for link in page.links]
        assert list(parse(text).links) == expected, rng.name
        assert text.replace("new", "old") == page.text, rng.name


def test_merging_mangled_pages_is_symmetric_and_keeps_what_each_side_typed():
    for rng in seeded(80):
        base = kit.with_claims(HEAT, FUEL)
        sides = [f"{mangled(rng, base)}\n{word}\n".encode() for word in ("ours-typed", "theirs-typed")]
        merged = merge_page(PATH, base.encode(), *sides, STYLE, kit.git_merge_text)
        assert merged == merge_page(PATH, base.encode(), *sides[::-1], STYLE, kit.git_merge_text), rng.name
        assert "ours-typed" in merged.text and "theirs-typed" in merged.text, rng.name
        if all(parse(side.decode()).writable for side in sides):
            assert parse(merged.text).writable, rng.name
