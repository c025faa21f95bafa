"""What a query's words find."""

import random

import pytest

from obsidian_bridge.errors import UsageError

TEXTS = {
    "chinese": "仓库使用Redis缓存订单",
    "traditional": "這個資料庫負責儲存發票",
    "japanese": "東京タワーで写真を撮りました",
    "korean": "서울에서 데이터베이스를 이전했습니다",
    "thai": "ฉันชอบกินข้าวผัดกุ้งทุกวัน",
    "arabic": "ذهب الطلابُ إلى المَكتبة",
    "russian": "Мы обновили серверы в Москве",
    "greek": "Οι ΘΆΛΑΣΣΕΣ της Ελλάδας",
    "hindi": "दिल्ली में बारिश हुई",
    "french": "Le café de Zoë à Łódź, Straße ５Ｇ",
    "german": "Die Rechnungen wurden bezahlt",
    "english": "The runners were migrating slowly",
    "release": "What's new in v3.14.2: pass --force for C++ builds",
    "ticket": "OPS-771 said error: disk full, fixed by 9fceb02d0ae598e95dc970b74767f19372d61af8",
    "decoy": "OPS-772 had 771 alerts in v3.2.14, written in C",
}


def test_every_script_and_identifier_is_found(either, pages, find):
    pages(**TEXTS)
    expected = {
        "chinese": ["缓存", "仓", "redis", "緩存", "订单存在哪里"],
        "traditional": ["发票", "發票"],
        "japanese": ["タワー", "ﾀﾜｰ", "写真"],
        "korean": ["서울", "데이터베이스"],
        "thai": ["ข้าวผัด"],
        "arabic": ["مكتبة", "الطلاب"],
        "russian": ["сервер", "МОСКВА"],
        "greek": ["θαλασσα"],
        "hindi": ["बारिश"],
        "french": ["cafe", "cafe\u0301", "zoe", "lodz", "STRASSE", "5g", "ｃａｆｅ"],
        "german": ["Rechnung"],
        "english": ["runner migration"],
        "release": ["v3.14.2", "3.14.2", "what's new", "what’s new", "--force", "c++"],
        "ticket": ["OPS-771", "ops-771", "error: disk", "9fceb02", TEXTS["ticket"][-40:]],
    }
    wrong = {q: find(q) for name, queries in expected.items() for q in queries if find(q)[:1] != [name]}
    assert wrong == {}


def test_no_query_is_a_syntax_error(either, pages, wiki):
    pages(**TEXTS)
    pieces = [
        *TEXTS.values(),
        *'"“”*:()[]{}\\^~-+?\0\n\ud800\u0301\u00ad🧪ﷺ',
        " AND ",
        "title:",
        "2023-13-45",
        "ß" * 200,
    ]
    chance = random.Random(0)
    for _ in range(150):
        query = "".join(
            piece[: chance.randint(1, 200)] for piece in chance.sample(pieces, chance.randint(1, 5))
        )
        for hit in wiki.search(query + ".").results:
            assert 0 < hit.score <= 1
            assert all(0 <= start < end <= len(hit.snippet) for start, end in hit.highlights)


@pytest.mark.parametrize(
    ("query", "options", "code"),
    [
        (" \n", {}, "empty-query"),
        ("x" * 4001, {}, "query-too-long"),
        ("kiln", {"max_results": 0}, "bad-range"),
        ("kiln", {"offset": -1}, "bad-range"),
        ("kiln", {"mode": "fast"}, "bad-mode"),
        ("kiln", {"corpus": "web"}, "bad-corpus"),
        ("kiln", {"backend": "solr"}, "bad-backend"),
    ],
    ids=lambda value: value if isinstance(value, str) and "-" in value else "",
)
def test_a_bad_call_is_refused(wiki, query, options, code):
    with pytest.raises(UsageError) as caught:
        wiki.search(query, **options)
    assert caught.value.code == code


def test_an_unrelated_query_finds_nothing(either, pages, find):
    assert find("kiln") == []
    pages(kiln="The kiln is fired on the first day of the month", car="The car is in the garage")
    for query in ("zxqv", "what is the tide in Brest on a spring day", "coffee", "火山", "???"):
        assert find(query) == [], query


def test_quoted_words_must_stand_together(either, pages, wiki, find):
    pages(
        together="Our error budget is spent",
        apart="The budget has an error",
        zh="缓存雪崩",
        other="雪崩的缓存",
    )
    assert find('"error budget"') == find("“Error Budgets” spent") == ["together"]
    assert find('"缓存雪崩"') == ["zh"]
    assert find('"budget error"') == []
    reply = wiki.search('the "budget error" spent')
    assert reply.results and any("quotes were ignored" in warning for warning in reply.warnings)


def test_a_typo_is_forgiven_only_when_nothing_has_the_word(either, pages, wiki, find):
    pages(a="Upgrading the pottery wheel", b="The stone floor", c="The store is closed for good")
    for typo in ("potery", "pottrey", "pottary wheel", "opttery"):
        assert find(typo) == ["a"], typo
    assert wiki.search("upgarding").corrected == {"upgarding": "Upgrading"}
    assert find("stone") == ["b"] and wiki.search("stone").corrected is None
    assert find("force") == find("symptoms of kidney stonnes") == []


def test_a_compound_is_found_where_it_lost_its_hyphen(either, pages, find):
    pages(a="The firing is energyintensive", b="The stone floor")
    assert find("energy-intensive") == find("energy intensive") == ["a"]


def test_a_word_that_the_model_knows_is_no_typo(vectors, pages, find):
    pages(store="The store is closed", oven="The oven is hot")
    assert find("stove") == ["oven"]


def test_names_headings_and_properties_are_searched(either, write, wiki, find):
    write("Bisque firing.md", "---\naliases: [First burn]\ntags: [ceramics]\nshelf: B2\n---\nSlow and low.")
    write("log.md", "We did a bisque firing, the first burn of the year, and talked of it all day.")
    write("Blank page.md", "")
    assert find("bisque firing") == find("first burn") == ["Bisque firing", "log"]
    assert wiki.search("first burn").results[0].snippet == "Slow and low."
    assert find("ceramics") == find("B2") == ["Bisque firing"]
    assert find("blank page") == ["Blank page"]


def test_a_fact_deep_in_a_long_page_is_found_once(either, write, wiki):
    filler = [f"Line {number} says little about anything." for number in range(3000)]
    write("long.md", "\n".join([*filler, "## Late", "The kiln needs a thermocouple.", *filler, "A kiln."]))
    (hit,) = wiki.search("kiln thermocouple").results
    assert (hit.heading, hit.start_line) == ("Late", 3001) and "thermocouple" in hit.snippet


def test_an_identifier_that_no_page_has_finds_nothing(either, pages, find):
    pages(**{f"P{number}": "zebra filler word" for number in range(70, 80)})
    assert find("v9.14.7") == find("OPS-999") == []
