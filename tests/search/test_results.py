"""Filters, paging, and what a hit shows."""

import random

import pytest

from obsidian_bridge import SearchFilters, Wiki, WikiError


def test_filters(either, write, claims, find):
    write("entities/a.md", "---\ntags: [Craft/Clay, hot]\nupdated: 2024-03-10\nstatus: draft\n---\nkiln")
    write("Work/Old Notes/b.md", "---\nupdated: 2023-12-31\n---\nkiln #craft")
    claims(
        "concepts/c",
        {"claim": "kiln", "confidence": 0.9, "age": 3},
        {"claim": "wheel", "status": "contested"},
    )
    claims(
        "concepts/d",
        {"claim": "kiln", "confidence": 0.4, "age": 60, "status": "contested"},
        {"claim": "wheel", "confidence": 1},
    )
    for filters, expected in [
        ({"kinds": ("entity", "Notes")}, "ab"),
        ({"tags": ("#craft",)}, "ab"),
        ({"tags": ("craft/clay", "HOT")}, "a"),
        ({"tags": ("cra",)}, ""),
        ({"folders": ("work/old notes/",)}, "b"),
        ({"folders": ("Work\\Old Notes", "./entities")}, "ab"),
        ({"folders": ("Wor",)}, ""),
        ({"statuses": ("contested",)}, "d"),
        ({"statuses": ("Draft",)}, "a"),
        ({"min_confidence": 0.9}, "c"),
        ({"since": "30d"}, "c"),
        ({"since": "2024-03", "until": "2024-03"}, "a"),
        ({"since": "2024年3月", "until": "March 2024"}, "a"),
        ({"since": "1m"}, "c"),
        ({"since": "last week"}, "c"),
        ({"until": "2023"}, "b"),
        ({"kinds": ("concept",), "until": "4 weeks ago"}, "d"),
    ]:
        assert "".join(sorted(find("kiln", filters=SearchFilters(**filters)))) == expected, filters


@pytest.mark.parametrize(
    "filters",
    [{"kinds": ("poem",)}, {"since": "soon"}, {"since": "2025", "until": "2024"}, {"min_confidence": 850}],
)
def test_a_bad_filter_is_named(wiki, filters):
    with pytest.raises(WikiError) as caught:
        wiki.search("kiln", filters=SearchFilters(**filters))
    assert caught.value.code != "internal-error" and caught.value.hint


def test_a_filter_reaches_past_better_matches(vectors, write, find):
    for number in range(80):
        write(f"n{number}.md", "kiln kiln")
    write("entities/word.md", "Among much else that is said here, a kiln")
    write("entities/meaning.md", "A furnace")
    assert find("kiln", filters=SearchFilters(kinds=("entity",))) == ["word", "meaning"]


def test_paging_skips_and_repeats_nothing(either, claims, wiki):
    chance = random.Random(0)
    for number in range(150):
        words = ["kiln"] * chance.randint(1, 3) + chance.choices(
            ["car", "oven", "clay"], k=chance.randint(0, 6)
        )
        claims(f"n{number}", {"claim": " ".join(words), "age": chance.randint(0, 900)})
    hits, offset = [], 0
    while offset is not None:
        reply = wiki.search("kiln", max_results=17, offset=offset)
        hits, offset = hits + reply.results, reply.next_offset
    assert len({hit.path for hit in hits}) == len(hits) == 150
    assert hits == wiki.search("kiln", max_results=10**9).results
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)


@pytest.mark.parametrize(
    "saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")], ids=["lf", "bom-crlf"]
)
def test_a_hit_shows_its_words_and_lines(write, wiki, saved):
    prose = "🧪 **Slow** [[log|firings]] stop [cracks](https://example.com/a). 窑温**要稳**。"
    write("kiln.md", saved(f"---\ntitle: Kiln\n---\n# Kiln\n\nAn intro.\n\n## Use\n\n{prose}\n"))
    (hit,) = wiki.search("firing crack 窑温").results
    assert hit.snippet == "🧪 Slow firings stop cracks. 窑温要稳。"
    assert [hit.snippet[start:end] for start, end in hit.highlights] == ["firings", "cracks", "窑温"]
    assert (hit.title, hit.heading, hit.start_line, hit.end_line) == ("Kiln", "Use", 8, 10)


@pytest.mark.parametrize("filler", ["word ", "字", "x"])
def test_a_snippet_is_short_and_holds_the_match(write, wiki, filler):
    write("long.md", f"{filler * 3000} thermocouple {filler * 3000}")
    (hit,) = wiki.search("thermocouple").results
    assert len(hit.snippet) <= 302 and "thermocouple" in hit.snippet


def test_a_hit_shows_its_claim(claims, cli):
    source = "https://example.com/manual"
    claims(
        "kiln",
        {
            "id": "c1",
            "claim": "It is [red]electric",
            "confidence": "85%",
            "source": source,
            "quote": "mains",
            "age": 12,
        },
    )
    for query in ("electric", "mains", "c1"):
        claim = cli("search", query, "--json").json["results"][0]["claim"]
        assert (claim["id"], claim["confidence"], claim["sources"], claim["ageDays"]) == (
            "c1",
            0.85,
            [source],
            12,
        )
    shown = cli("search", "electric", "--explain", "--min-confidence", "80%").out
    for part in ("kiln.md:2", "It is [red]electric", "active · 85% · 12 days old", source, "freshness"):
        assert part in shown


def test_the_command_line(pages, cli):
    pages(a="Pass --force to the pottery wheel", b="The pottery shed")
    assert "a.md:1" in cli("search", "--", "--force").out
    assert "--offset 1" in cli("search", "pottery", "-n", "1").out
    assert "showing “pottery”" in cli("search", "potery").out
    assert "Nothing found" in cli("search", "volcano").out
    assert "b.md" in cli("related", "a").out
    assert cli("search", "pottery", "--kind", "poem").status == 2


def test_reports_are_left_out(claims, wiki, find):
    claims("kiln", {"claim": "The kiln is electric", "age": 400, "confidence": 0.2})
    wiki.lint()
    assert any(
        "electric" in report.read_text(encoding="utf-8") for report in (wiki.path / "reports").glob("*.md")
    )
    assert find("electric") == ["kiln"]


def test_hidden_folders_give_nothing_away(either, vault, write):
    write(".openclaw-wiki/local/config.yaml", "agents: {hiddenFolders: [Private]}")
    for number in range(60):
        write(f"Private/n{number}.md", "kiln kiln tourmaline puppy")
    write("open.md", "Among much else that is said here, a kiln")
    with Wiki(vault, as_agent=True) as agent:
        assert [hit.path for hit in agent.search("kiln").results] == ["open.md"]
        assert agent.related("open").results == []
        for query in ("tourmaline", "tourmalnie", "dog"):
            reply = agent.search(query)
            assert (reply.results, reply.corrected) == ([], None)


@pytest.mark.parametrize("name", ["statuses", "folders", "tags"])
def test_a_filter_that_nothing_has_is_named(pages, wiki, name):
    pages(kiln="The kiln is hot.")
    found = wiki.search("kiln", filters=SearchFilters(**{name: ("nope",)}))
    assert found.results == [] and any("`nope`" in warning for warning in found.warnings)
