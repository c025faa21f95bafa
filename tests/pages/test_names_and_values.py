import re

import pytest

from obsidian_bridge.errors import UsageError
from obsidian_bridge.pages import names
from obsidian_bridge.pages.values import read_confidence, read_status
from obsidian_bridge.pages.yaml.read import YamlError, load_yaml
from obsidian_bridge.text.dates import read_date


def test_titles_of_any_script_get_their_own_portable_file_names():
    titles = [
        "缓存策略",
        "发布流程",
        "🧪",
        "⚗️",
        "Plan: v2?",
        "NUL",
        "end.",
        "长" * 120,
        "长" * 121,
        "index",
        "Cafe\u0301",
    ]
    stems = [names.file_stem(title) for title in titles]
    assert stems[:2] == titles[:2] and stems[4] == "plan-v2" and stems[-1] == "caf\xe9"
    assert len(set(stems)) == len(titles) and "index" not in stems
    assert not any(names.portability_problem(f"concepts/{stem}.md") for stem in stems)


@pytest.mark.parametrize("path", ["a: b.md", "nul.md", "end./a.md", "C#.md", "e\u0301.md", "长" * 90 + ".md"])
def test_unportable_paths_are_named(path):
    assert names.portability_problem(path)


def test_the_path_gives_the_kind_and_the_id():
    paths = ["entities/db/Redis 缓存.md", "Daily/Log.md", "sources.md"]
    assert [*map(names.derived_page_id, paths)] == ["entity.db.redis-缓存", "note.daily.log", "note.sources"]


def test_claim_ids_are_repeatable_and_anchors_are_valid_block_ids():
    first = names.new_claim_id("entity.a", "text")
    assert first == names.new_claim_id("entity.a", "text") != names.new_claim_id("entity.a", "text", {first})
    anchors = [names.claim_anchor(claim_id) for claim_id in (first, "claim.a", "Claim.a", "声明一", "声明二")]
    assert anchors[:2] == [first, "claim-a"] and len(set(anchors)) == 5
    assert all(re.fullmatch(r"[a-z0-9-]+", anchor) for anchor in anchors)


@pytest.mark.parametrize("value", [0.85, "0.85", ".85", "85%", " 85 % ", "0,85", "８５％"])
def test_confidence_spellings(value):
    assert read_confidence(value) == 0.85


@pytest.mark.parametrize("value", [85, -0.1, "high", True, "nan", [0.5], "", "101%"])
def test_what_is_no_confidence(value):
    with pytest.raises(UsageError, match="0 to 1"):
        read_confidence(value)


def test_openclaw_statuses():
    words = ["Supported", "refuted", "superseded", " RESOLVED "]
    assert [*map(read_status, words)] == ["active", "contested", "stale", "resolved"]


@pytest.mark.parametrize(
    "value",
    [
        *[
            "2026-03-15",
            "2026/3/15",
            "2026.03.15",
            "2026年3月15日",
            "20260315",
            "[[2026-03-15]]",
            "15.03.2026",
        ],
        *["3/15/2026", "March 15, 2026", "15 Mar 2026", "2026-03-15T23:30:00.000Z", "2026-03-15 10:30 PM"],
    ],
)
def test_date_spellings(value):
    assert read_date(value) == "2026-03-15"


@pytest.mark.parametrize(
    "value", ["soon", "2026-02-30", "2026-03", "2026", "15/03/26", "2026-03-15 or so", 46096]
)
def test_what_is_no_date(value):
    with pytest.raises(UsageError, match="not a day"):
        read_date(value)


def test_an_ambiguous_date_names_both_readings():
    with pytest.raises(UsageError, match="2026-01-02 or 2026-02-01"):
        read_date("01/02/2026")


def test_yaml_is_read_by_the_1_2_rules():
    loaded = load_yaml(
        "\ufeff[NO, on, 12:30, 2026-02-30, 0123, 0x1f, 1e3, ~, True, '1', !!str 2, .inf, {1: a}]"
    )
    assert loaded == [
        "NO",
        "on",
        "12:30",
        "2026-02-30",
        123,
        31,
        1000.0,
        None,
        True,
        "1",
        "2",
        ".inf",
        {"1": "a"},
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[" * 100_000, "64 levels"),
        ("a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(70)), "64 levels"),
        (
            "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)),
            "100,000 nodes",
        ),
        ("a: &a [*a]", "no anchor"),
        ("a: 1\na: 2", "twice"),
        ("a: \x07", "control character"),
        ("a: 1\nb:\xa02\nc: 3", "no-break space"),
        ("a：1\nb: 2", "fullwidth colon"),
        ("a:\n\t- b", "a tab"),
    ],
    ids=range(9),
)
def test_yaml_that_is_refused(text, cause):
    with pytest.raises(YamlError, match=cause):
        load_yaml(text)
