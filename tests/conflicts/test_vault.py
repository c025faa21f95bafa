"""Detection over a whole vault, and in the reply to a write."""

from obsidian_bridge import Wiki
from obsidian_bridge.conflicts import screening

SMALL, LARGE = "The upload limit is 10 MB.", "The upload limit is 25 MB."


def add(wiki, lookup, text, **options):
    return wiki.apply({"op": "add_claim", "lookup": lookup, "text": text}, **options).to_json()


def test_claims_on_one_page_share_its_subject_and_those_on_two_do_not(page, found):
    page("entities/kiln.md", "Kiln", a=SMALL, b=LARGE)
    page("entities/wheel.md", "Wheel", c="The upload limit is 99 MB.")
    assert found() == {"a b": "10 MB against 25 MB"}


def test_a_claim_is_about_the_page_that_it_names_by_an_alias_added_later(page, found):
    page("entities/kiln.md", "Kiln", a="Holds 40 pots.")
    page("entities/studio.md", "Studio", b="Big Bertha holds 60 pots.")
    assert found() == {}
    page("entities/kiln.md", "Kiln", aliases=["Big Bertha"], a="Holds 40 pots.")
    assert found() == {"a b": "40 against 60"}


def test_claims_in_sources_and_daily_notes_meet_by_the_subject_that_they_name(page, found):
    page("sources/manual.md", "Manual", a="Redis listens on port 6379.", b="Postgres listens on port 5432.")
    page("daily/2026-03-01.md", "2026-03-01", c="Redis listens on port 6380.")
    assert list(found()) == ["a c"]


def test_a_stale_claim_takes_no_part(page, found):
    page("entities/kiln.md", "Kiln", a=SMALL, b={"claim": LARGE, "status": "stale"})
    assert found() == {}


def test_one_id_with_two_texts_is_a_contradiction(page, found):
    page("entities/kiln.md", "Kiln", a="It is hot.")
    page("entities/wheel.md", "Wheel", a="It turns.")
    assert found() == {"a a": "one id with two texts"}


def test_a_change_of_status_alone_sets_two_claims_of_one_id_against_each_other(page, found):
    page("entities/kiln.md", "Kiln", a="It is hot.")
    page("entities/wheel.md", "Wheel", a="It is hot.")
    assert found() == {}
    page("entities/wheel.md", "Wheel", a={"claim": "It is hot.", "status": "resolved"})
    assert found() == {"a a": "one id, active against resolved"}


def test_a_pair_is_found_on_a_crowded_page(page, found):
    crowd = {f"c{n}": f"Shelf s{n} holds {n + 2} bowls." for n in range(400)}
    page("entities/kiln.md", "Kiln", a=SMALL, **crowd, b=LARGE)
    assert "a b" in found()


def test_only_the_pairs_of_a_changed_claim_are_compared_again(page, found, monkeypatch):
    page("entities/kiln.md", "Kiln", a=SMALL)
    page("entities/wheel.md", "Wheel", c="Spins clockwise.", d="Does not spin clockwise.")
    found()
    read, real = set(), screening.screen
    monkeypatch.setattr(screening, "screen", lambda a, b: read.add(frozenset((a.id, b.id))) or real(a, b))
    page("entities/kiln.md", "Kiln", a=SMALL, b=LARGE)
    assert set(found()) == {"a b", "c d"}
    assert read and all("b" in pair for pair in read)


def test_many_numbered_copies_of_a_few_sentences_raise_nothing_and_hide_nothing(page, wiki, found):
    pool = ["The pump runs at 40 rpm.", "The valve is closed.", "The tank holds 90 litres."]
    crowd = {f"c{n}": f"Record {n}: {pool[n % 3]}" for n in range(600)}
    page("entities/kiln.md", "Kiln", **crowd, x="Record 300: The pump runs at 55 rpm.")
    assert list(found()) == ["c300 x"]
    assert wiki.lint().unjudged < 10


def test_a_damaged_cache_is_rebuilt(page, found, vault):
    page("entities/kiln.md", "Kiln", a=SMALL)
    found()
    for pattern in ("disputes.msgpack", "neighbours-*.sqlite"):
        (file,) = (vault / ".openclaw-wiki/cache").glob(pattern)
        file.write_bytes(b"\x93\xc1" * 1000)
    page("entities/kiln.md", "Kiln", a=SMALL, b=LARGE)
    assert list(found()) == ["a b"]


def test_a_write_lands_and_names_what_it_contradicts_and_repeats(page, wiki):
    page("entities/kiln.md", "Kiln", a="Logs are kept for 30 days.", b="Logs are kept for two weeks.")
    reply = add(wiki, "Kiln", "Logs are retained for 14 days.")
    assert reply["commit"]
    assert [(c["kind"], c["a"], c["b"]) for c in reply["conflicts"]] == [
        ("contradiction", reply["claimId"], "a"),
        ("duplicate", reply["claimId"], "b"),
    ]


def test_a_write_is_held_against_other_pages_as_they_are_now(page, wiki):
    page("entities/kiln.md", "Kiln", aliases=["窑炉"], a="Holds 40 pots.")
    page("entities/studio.md", "Studio")
    assert [c["b"] for c in add(wiki, "Studio", "The kiln holds 60 pots.")["conflicts"]] == ["a"]
    page("entities/kiln.md", "Kiln", aliases=["窑炉"], b="重 140 公斤。")
    assert [c["b"] for c in add(wiki, "Studio", "窑炉重两百公斤。")["conflicts"]] == ["b"]
    assert [c["reason"] for c in add(wiki, "Kiln", "Holds 50 pots.")["conflicts"]] == ["50 against 60"]


def test_an_agent_learns_nothing_of_hidden_claims(page, write, vault, found):
    write(".openclaw-wiki/local/config.yaml", "agents: {hiddenFolders: [private]}")
    page("entities/kiln.md", "Kiln", a="Holds 40 pots.")
    page("private/diary.md", "Diary", b="Kiln holds 60 pots.")
    assert list(found()) == ["a b"]
    with Wiki(vault, as_agent=True) as agent:
        assert found(agent) == {}
        assert [c["b"] for c in add(agent, "Kiln", "Holds 50 pots.")["conflicts"]] == ["a"]
