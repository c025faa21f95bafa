import shutil
import subprocess

import pytest

from obsidian_bridge import Wiki, WikiError, ops
from obsidian_bridge.dreaming import files
from obsidian_bridge.memory.dream_blocks import strip_dream_blocks
from obsidian_bridge.operations import dream as operation

FACT = "Larkqueue compaction must run nightly or the broker volume fills up."
ASKED = ("Larkqueue compaction", "why does the broker volume fill up?", "how often should compaction run")
OTHER = "Dana Whitfield approves every refund above 500 euros."
ASKED_OTHER = ("who approves refunds", "refund above 500 euros", "what does Dana approve")
NOTE = f"# Notes\n\n- The staging cluster lives in Frankfurt.\n- {FACT}\n- {OTHER}\n- msg_id: 12\n"

DESERVING = {
    FACT: ASKED,
    "The user is allergic to peanuts and carries an EpiPen.": (
        "is the user allergic to anything",
        "peanuts",
        "does the user carry an EpiPen?",
    ),
    "青禾网关的限流阈值是每秒 200 个请求。": ("青禾网关限流", "限流阈值是多少", "网关每秒能处理多少请求？"),
    "林岚负责每周五的数据库备份演练。": ("谁负责备份演练", "数据库备份演练是哪天", "林岚负责什么"),
}
FILLER = [
    "The printer on the second floor jams on card stock.",
    "Omar moved the design review to the small room.",
    "会议室的投影仪换了新灯泡。",
    "The Larkqueue dashboard has a dark theme now.",
    "青禾网关的日志保留三十天。",
]


@pytest.fixture
def recalled(agent):
    agent.note(NOTE)
    agent.ask(*ASKED)
    return agent


@pytest.mark.parametrize("nightly", [True, False], ids=["nightly", "once"])
@pytest.mark.parametrize("model", ["none", "en-zh"])
def test_thirty_days(agent, request, monkeypatch, model, nightly):
    if model != "none":
        monkeypatch.setenv("OBSIDIAN_BRIDGE_MODEL", str(request.getfixturevalue("shared") / "models" / model))
    agent.save("MEMORY.md", "# Memory\n\n- The team deploys on Tuesdays.\n")
    facts, promoted = list(DESERVING), []
    with Wiki(agent.vault) as agent.wiki:
        for day in range(30):
            lines = [FILLER[day % 5], f"msg_id: {day}", "Thanks, sounds good!", f"Walked {day + 2} laps."]
            lines += [facts[day % 4]] if day < 8 else [OTHER] if day == 9 else []
            agent.note(f"# {agent.time.date()}\n\n" + "".join(f"- {line}\n" for line in lines))
            queries = ["msg_id", f"msg_id {day}", "thanks sounds good", "who approves refunds"]
            queries += [DESERVING[facts[day % 4]][day // 4 % 3]] * (4 <= day < 16)
            for query in queries[day % 4 :: 4] + queries[4:]:
                agent.wiki.search(query, corpus="memory")
            if day == 29 or (nightly and day % 3 == 0):
                promoted += agent.promoted(apply=True)
            agent.sleep()
        before = agent.files()
        assert agent.wiki.dream(apply=True).run is None
    assert sorted(promoted) == sorted(facts)
    assert [agent.read("MEMORY.md").count(fact) for fact in facts] == [1] * 4
    assert agent.files() == before


def test_a_preview_writes_nothing_and_apply_writes_openclaws_form(recalled):
    before = recalled.files()
    assert recalled.promoted() == [FACT]
    assert recalled.files() == before
    recalled.wiki.dream(apply=True)
    heading, gap, marker, bullet = recalled.read("MEMORY.md").splitlines()
    assert (heading, gap) == ("## Promoted From Short-Term Memory (2027-03-04)", "")
    assert marker == "<!-- openclaw-memory-promotion:memory:memory/2027-03-01.md:4:4 -->"
    assert bullet.startswith(f"- {FACT} [score=0.") and "recalls=3" in bullet
    assert "source=memory/2027-03-01.md:4-4] <!-- trigger: compaction, " in bullet
    assert f"Promoted: {FACT}" in recalled.read("DREAMS.md")
    assert not strip_dream_blocks(recalled.read("DREAMS.md")).strip()


@pytest.mark.parametrize("searcher", ["ours", "openclaw"])
def test_a_note_edited_after_the_recall_still_credits_its_fact(agent, searcher):
    file = agent.note(NOTE)
    if searcher == "ours":
        agent.ask(*ASKED)
    else:
        agent.ask_openclaw("memory/2027-03-01.md", (4, 4), *ASKED)
    reworded = FACT.replace("nightly", "every night")
    file.write_text("- Lunch is catered on Mondays.\n" * 9 + NOTE.replace(FACT, reworded), encoding="utf-8")
    [found] = agent.wiki.dream().promoted
    assert (found.text, found.sources) == (reworded, ["memory/2027-03-01.md:13-13"])


def test_the_recalls_of_a_deleted_fact_do_not_pass_to_its_neighbours(recalled):
    recalled.save("memory/2027-03-01.md", NOTE.replace(FACT, "Larkqueue is written in Go."))
    assert recalled.promoted() == []


def test_a_row_of_a_table_is_credited_alone(agent):
    rows = [f"| {name} | {port} | platform team |" for name, port in (("kiln", 7001), ("forge", 7002))]
    agent.note("\n".join(["| Service | Port | Owner |", "|-|-|-|", *rows]))
    agent.ask("forge port", "owner of the forge service", "which service has port 7002")
    assert agent.promoted() == ["Service: forge; Port: 7002; Owner: platform team"]


def test_a_model_credits_a_fact_asked_for_in_other_words(agent, shared, monkeypatch):
    agent.note("- Mara owns a golden retriever puppy.\n- Invoices go out on the first of the month.\n")
    agent.ask_openclaw("memory/2027-03-01.md", (1, 2), "pet dog", "dog breed", "which dog does she have")
    assert agent.promoted() == []
    monkeypatch.setenv("OBSIDIAN_BRIDGE_MODEL", str(shared / "models/en-zh"))
    with Wiki(agent.vault) as agent.wiki:
        assert agent.promoted() == ["Mara owns a golden retriever puppy."]


def test_one_query_in_many_spellings_is_one_query(agent):
    agent.note(NOTE)
    agent.ask("Larkqueue compaction", "COMPACTION larkqueue", "what is the Larkqueue compaction?")
    explained = agent.wiki.dream_explain("larkqueue")
    assert [gate.name for gate in explained.gates if not gate.passed] == ["minUniqueQueries"]
    agent.configure(minUniqueQueries=1)
    assert agent.promoted() == [FACT]


def test_explain_takes_an_id_a_place_or_words(recalled):
    explain = recalled.wiki.dream_explain
    assert explain(recalled.wiki.dream().promoted[0].id).queries == list(ASKED)
    assert explain("2027-03-01.md:6").candidate.status == "excluded"
    assert (explain("Frankfurt").candidate.status, explain("Frankfurt").candidate.recalls) == ("waiting", 0)
    with pytest.raises(WikiError, match="No fact"):
        explain("marmalade")


def test_a_fact_that_contradicts_a_claim_is_held_until_the_claim_goes(agent):
    agent.wiki.apply(ops.CreatePage("entity", "Larkqueue"))
    claim = agent.wiki.apply(ops.AddClaim("Larkqueue", "Larkqueue listens on port 7420.")).claim_id
    agent.note("## Broker\n- Larkqueue listens on port 9000.\n")
    agent.ask("Larkqueue port", "what listens on 9000", "where does Larkqueue listen")
    result = agent.wiki.dream(apply=True)
    assert not result.promoted and claim in result.held[0].reason and claim in agent.read("DREAMS.md")
    assert not (agent.root / "MEMORY.md").exists()
    assert agent.wiki.dream(apply=True).run is None

    (agent.vault / ".openclaw-wiki/config.yaml").write_text(
        "agents: {hiddenFolders: [entities]}", encoding="utf-8"
    )
    assert "7420" not in agent.wiki.dream().held[0].reason
    agent.wiki.apply(ops.RetractClaim(claim))
    assert agent.promoted() == ["Broker: Larkqueue listens on port 9000."]


def test_a_later_note_overrules_an_earlier_one(agent):
    agent.note("- The billing API listens on port 8080.\n")
    agent.ask("billing API port", "where does billing listen", "which port does the API listen on")
    agent.note("- The billing API listens on port 9090.\n")
    result = agent.wiki.dream()
    assert not result.promoted and "9090" in result.held[0].reason


def test_what_the_person_wrote_is_neither_repeated_nor_contradicted(recalled):
    recalled.ask(*ASKED_OTHER)
    recalled.save("MEMORY.md", f"## Ops\n* {FACT.lower()}\n* {OTHER.replace('approves', 'rejects')}\n")
    result = recalled.wiki.dream()
    assert (result.promoted, result.known) == ([], 1)
    assert "line 3 of MEMORY.md" in result.held[0].reason


def test_a_credential_is_never_promoted_or_shown(agent):
    agent.note("- The staging database password is hunter2-Xy91.\n")
    agent.ask("staging database", "database password", "staging password")
    assert agent.promoted() == []
    assert "hunter2" not in str(agent.wiki.dream_explain("staging database").to_json())


@pytest.mark.parametrize(
    "own", ["", "# Mine\n- Tea, not coffee.", "\ufeff# 记忆\r\n\r\n- 文档用中文。\r\n\r\n"]
)
def test_undo_restores_the_bytes_and_the_fact_must_earn_its_place_again(recalled, own):
    file = recalled.save("MEMORY.md", own)
    recalled.ask(*ASKED_OTHER)
    recalled.wiki.dream(apply=True)
    written = recalled.read("MEMORY.md")
    assert written.startswith(own) and written.count("\r\n") in (0, written.count("\n"))
    assert sorted(recalled.wiki.dream_undo().removed) == [OTHER, FACT]
    assert (recalled.read("MEMORY.md") if file.exists() else "") == own
    assert recalled.promoted() == []
    recalled.ask(*ASKED)
    assert recalled.promoted() == [FACT]
    with pytest.raises(WikiError, match="no run"):
        recalled.wiki.dream_undo()


def test_undo_keeps_later_runs_and_the_persons_edits(recalled):
    first = recalled.wiki.dream(apply=True).run
    recalled.ask(*ASKED_OTHER)
    recalled.wiki.dream(apply=True)
    recalled.save("MEMORY.md", recalled.read("MEMORY.md").replace("500 euros", "500 euros (ask first)"))
    assert recalled.wiki.dream_undo(first).removed == [FACT]
    assert "edited" in recalled.wiki.dream_undo().warnings[0]
    assert FACT not in recalled.read("MEMORY.md") and "ask first" in recalled.read("MEMORY.md")


def test_an_entry_that_the_person_deleted_stays_deleted(recalled):
    recalled.wiki.dream(apply=True)
    recalled.save("MEMORY.md", "# Mine\n")
    assert recalled.promoted() == []


def test_only_our_own_entries_make_room(recalled):
    own = "# Mine\n\n" + "- A line of my own.\n" * 10
    recalled.save("MEMORY.md", own)
    recalled.configure(maxMemoryChars=len(own) + 100)
    assert "no room" in recalled.wiki.dream(apply=True).held[0].reason
    assert recalled.read("MEMORY.md") == own

    recalled.configure(maxMemoryChars=len(own) + 400)
    assert recalled.promoted(apply=True) == [FACT]
    first = recalled.read("MEMORY.md")
    recalled.sleep(20)
    recalled.ask(*ASKED_OTHER)
    assert recalled.wiki.dream(apply=True).dropped == [FACT]
    memory = recalled.read("MEMORY.md")
    assert memory.startswith(own) and OTHER in memory and len(memory) <= len(own) + 400
    assert recalled.wiki.dream(apply=True).run is None
    recalled.wiki.dream_undo()
    assert recalled.read("MEMORY.md") == first


def test_what_another_program_writes_meanwhile_is_kept(recalled, monkeypatch):
    swap = files.swap

    def after_another_write(file, before, after):
        monkeypatch.setattr(files, "swap", swap)
        file.write_text("- Written by OpenClaw just now.\n", encoding="utf-8")
        swap(file, before, after)

    monkeypatch.setattr(files, "swap", after_another_write)
    assert recalled.wiki.dream(apply=True).run == "2027-03-04.1"
    assert recalled.read("MEMORY.md").startswith("- Written by OpenClaw")
    assert recalled.read("MEMORY.md").count(FACT) == 1


@pytest.mark.parametrize("dies_at", ["MEMORY.md", "DREAMS.md"])
def test_an_interrupted_run_is_completed_by_the_next(recalled, monkeypatch, dies_at):
    swap = files.swap

    def dying(file, before, after):
        if file.name == dies_at:
            raise KeyboardInterrupt
        swap(file, before, after)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(files, "swap", dying)
        recalled.wiki.dream(apply=True)
    recalled.wiki.dream(apply=True)
    assert recalled.read("MEMORY.md").count(FACT) == recalled.read("DREAMS.md").count(FACT) == 1
    assert recalled.wiki.dream_undo().removed == [FACT]


@pytest.mark.parametrize(
    ("name", "content", "code"),
    [
        ("MEMORY.md", "- 文档用中文".encode("gbk"), "not-utf8"),
        ("DREAMS.md", b"<!-- openclaw:dreaming:runs:start -->\n", "damaged-block"),
    ],
)
def test_a_file_that_cannot_be_edited_safely_stops_the_run(recalled, name, content, code):
    (recalled.root / name).write_bytes(content)
    before = recalled.files()
    with pytest.raises(WikiError, match=name) as raised:
        recalled.wiki.dream(apply=True)
    assert raised.value.code == code and recalled.files() == before


def test_facts_become_sourced_claims_in_one_commit_that_undo_reverts(recalled, git):
    recalled.wiki.apply(ops.CreatePage("entity", "Larkqueue"))
    recalled.ask(*ASKED_OTHER)
    recalled.configure(writeClaims=True)
    start = git("rev-parse", "HEAD")
    result = recalled.wiki.dream(apply=True)
    assert git("rev-list", f"{start}..") == result.commit
    [claim] = recalled.wiki.get("Larkqueue").claims
    source = recalled.wiki.get(claim.sources[0])
    assert claim.text == FACT and "memory/2027-03-01.md:4-4" in source.content
    assert [claim.text for claim in source.claims] == [OTHER]
    assert recalled.wiki.dream_undo().commit
    assert recalled.wiki.get("Larkqueue").claims == [] and not (recalled.vault / source.path).exists()


def test_the_source_page_leaves_a_note_its_name(recalled, write):
    name = f"promoted-memory-{recalled.time.date()}-1"
    write(f"Notes/deep/{name}.md", "Mine.\n")
    recalled.configure(writeClaims=True)
    recalled.wiki.dream(apply=True)
    assert [file.stem for file in recalled.vault.glob("sources/promoted*")] == [f"{name}-source"]


def test_a_fact_that_the_owner_retracted_is_only_proposed(recalled):
    recalled.wiki.apply(ops.CreatePage("entity", "Larkqueue"))
    recalled.wiki.apply(ops.RetractClaim(recalled.wiki.apply(ops.AddClaim("Larkqueue", FACT)).claim_id))
    recalled.configure(writeClaims=True)
    assert recalled.wiki.dream(apply=True).commit is None and not recalled.wiki.get("Larkqueue").claims
    [proposal] = recalled.wiki.review_queue().proposals
    recalled.wiki.apply(ops.Approve(proposal.id))
    assert (proposal.actor, recalled.wiki.get("Larkqueue").claims[0].text) == ("dream", FACT)


def test_a_vault_inside_the_bridged_folder_is_not_dreamt_of(agent):
    block = "<!-- openclaw:dreaming:light:start -->\n- Larkqueue compaction was a theme of the broker.\n"
    agent.note(f"- {FACT}\n- msg_id: 12\n\n## Light Sleep\n{block}<!-- openclaw:dreaming:light:end -->\n")
    agent.vault = agent.root / "memory/wiki"
    with Wiki(agent.vault) as agent.wiki:
        agent.wiki.init()
        (agent.vault / ".openclaw-wiki/local/config.yaml").write_text(
            "vaultMode: bridge\ndreaming: {writeClaims: true}", encoding="utf-8"
        )
        outcomes, states = [], []
        for _ in range(3):
            agent.ask(*ASKED, "msg_id 12")
            outcomes.append(agent.promoted(apply=True))
            agent.wiki.bridge_import()
            log = subprocess.check_output(["git", "log", "--format=%H"], cwd=agent.vault)
            states.append((agent.read("MEMORY.md"), agent.read("DREAMS.md"), log))
    assert outcomes == [[FACT], [], []]
    assert states[0] == states[1] == states[2]


def test_the_daily_run_happens_once_a_day(recalled):
    def tick():
        recalled.wiki._calls.read(
            lambda ctx: operation.dream_if_due(ctx) or operation.DreamResult(applied=True)
        )

    tick()
    recalled.ask_openclaw("memory/2027-03-01.md", (1, 6), *ASKED_OTHER)
    tick()
    assert FACT in recalled.read("MEMORY.md") and OTHER not in recalled.read("MEMORY.md")
    recalled.sleep()
    tick()
    assert OTHER in recalled.read("MEMORY.md")


def test_a_vaults_own_settings_cannot_turn_dreaming_on(recalled, write):
    write(".openclaw-wiki/config.yaml", "dreaming: {enabled: true, writeClaims: true}")
    result = recalled.wiki.dream(apply=True)
    assert result.commit is None and sum("only this device" in each for each in result.warnings) == 2


def test_openclaws_own_workspace(agent, copy_data):
    copy_data("openclaw-workspace", agent.root)
    agent.time = agent.time.replace(2026, 12, 26)
    before, diary = agent.files(), agent.read("DREAMS.md")
    result = agent.wiki.dream(apply=True)
    assert (result.recalls, result.known, agent.files()) == (3, 1, before)

    (agent.root / "MEMORY.md").unlink()
    [found] = agent.wiki.dream(apply=True).promoted
    assert (found.text, found.recalls, len(found.sources)) == (FACT, 3, 3)
    assert agent.read("DREAMS.md").startswith(diary)


def test_the_commands(recalled, cli):
    assert "This was a preview" in cli("dream").out
    assert "minUniqueQueries" in cli("dream", "explain", "broker", "volume").out
    assert cli("dream", "--apply", "undo").status == 2
    assert cli("dream", "--apply", "--json").json["promoted"][0]["text"] == FACT
    assert f"Removed: {FACT}" in cli("dream", "undo").out
    shutil.rmtree(recalled.root)
    idle = cli("dream", "--apply", "--json")
    assert (idle.status, idle.json["promoted"]) == (0, []) and "nothing to do" in idle.json["warnings"][0]
    assert not recalled.root.exists()
    assert cli("dream", "undo", "--json").json["error"]["code"] == "workspace-missing"


def test_a_note_with_old_mac_line_ends(agent):
    agent.note(NOTE.replace("\n", "\r"))
    agent.ask(*ASKED)
    assert agent.promoted() == [FACT]


def test_an_event_log_that_cannot_be_read_is_named(agent):
    agent.note(NOTE)
    agent.ask_openclaw("memory/2027-03-01.md", (4, 4), *ASKED)
    path = "memory/events/abc/memory-host-events.jsonl"
    log = agent.read(path)
    agent.save(path, log + '{"type": "memory.rec')
    assert agent.wiki.dream().warnings == []

    agent.save(path, f'oops\n{{"type": "memory.recall.recorded"}}\n{log}')
    result = agent.wiki.dream()
    assert result.promoted and "1 of 5 lines" in result.warnings[0] and "timestamp" in result.warnings[1]

    for other_form in (f"[{','.join(log.splitlines())}]".encode(), log.encode("utf-16")):
        (agent.root / path).write_bytes(other_form)
        assert "holds no event" in agent.wiki.dream().warnings[0]


def test_the_searches_of_another_agent_on_the_vault_do_not_count(recalled, tmp_path, monkeypatch):
    monkeypatch.setenv("OBSIDIAN_BRIDGE_WORKSPACE", str(shutil.copytree(recalled.root, tmp_path / "other")))
    with Wiki(recalled.vault) as other:
        assert other.dream().recalls == 0


def test_a_fact_and_its_telling_with_a_further_sentence_are_promoted_once(agent):
    full = f"{FACT} It takes two hours."
    agent.note(f"- {full}\n")
    agent.sleep()
    agent.note(f"- {FACT}\n")
    agent.ask(*ASKED)
    assert agent.promoted(apply=True) == [full]
    agent.save("memory/2027-03-01.md", "")
    assert agent.promoted() == []
