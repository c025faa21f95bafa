"""Which changes of an agent become proposals."""

from datetime import date
from pathlib import Path

import pytest

import obsidian_bridge
from obsidian_bridge import Wiki, ops
from obsidian_bridge.approval.resemblance import says_the_same
from tests.deleting import delete_cache
from tests.kiln import PATH, claims, edit
from tests.tiny_model import build_tiny_model

OLD = "The kiln fires at 1200 degrees."
END = "<!-- openclaw:wiki:claims:end -->"
CONFIG = ".openclaw-wiki/local/config.yaml"


def is_held(result):
    assert result.changed != bool(result.pending), result
    return bool(result.pending)


def drop_line(file, words):
    lines = file.read_text(encoding="utf-8").split("\n")
    file.write_text("\n".join(x for x in lines if not (x.startswith("- ") and words in x)), encoding="utf-8")


@pytest.mark.parametrize(
    "operations",
    [
        [ops.UpdateClaim("c-heat", OLD)],
        [ops.UpdateClaim("c-heat", confidence=0.1)],
        [ops.UpdateClaim("c-heat", status="stale")],
        [ops.UpdateClaim("c-heat", status="contested")],
        [ops.UpdateClaim("c-heat", source="https://example.com")],
        [ops.UpdateClaim("c-heat", valid_until="2021")],
        [ops.RetractClaim("c-heat")],
        [ops.AddClaim("Kiln", OLD)],
        [ops.AddClaim("Manual", "This kiln is fired at 1,200 degrees")],
        [ops.UpdateClaim("c-door", OLD)],
        [ops.AddClaim("Kiln", "It reaches 1300 degrees.", supersedes=["c-heat"])],
        [ops.UpdateMetadata("Kiln", claims=[ops.ClaimEntry("The door opens to the left.")])],
        [ops.Resolve("c-door", ["c-heat"])],
        [ops.DeletePage("Kiln")],
        [ops.DeletePage("Manual")],
        [ops.EditPage("Kiln", old="of brick", new="of clay")],
        [ops.EditPage("Kiln", section="Kiln", body="Gone.")],
        [ops.MoveClaim("c-heat", "Manual"), ops.UpdateClaim("c-heat", "It is cold.")],
        [ops.CreatePage("entity", "Shed"), ops.RetractClaim("c-heat")],
    ],
)
def test_every_route_to_a_correction_is_held(corrected, agent, wiki, git, operations):
    before = corrected.read_bytes()
    result = agent.apply(*operations, reason="The manual says so")

    assert is_held(result) and "owner" in result.warnings[-1]
    assert corrected.read_bytes() == before and not git("status", "--porcelain")
    assert git("show", "--name-only", "--format=%an").split() == [
        "ada",
        f".openclaw-wiki/pending/{result.pending[0]}.json",
    ]
    assert agent.apply(*operations, reason="Once more").pending == result.pending
    assert wiki.apply(ops.Approve(result.pending[0])).changed


@pytest.mark.parametrize(
    "operations",
    [
        [ops.UpdateClaim("c-door", "The door opens to the right.")],
        [ops.RetractClaim("c-door")],
        [ops.AddClaim("Kiln", "The kiln fires at 1300 degrees.")],
        [ops.AddClaim("Manual", "The kiln is fired at 1260 degrees.")],
        [ops.AddClaim("Kiln", "The kiln fires at 1260 degrees.", source="https://example.com")],
        [ops.UpdateClaim("c-heat", confirm=True, quote="Fire at")],
        [ops.Dispute(["c-heat", "c-door"])],
        [ops.AddClaim("Kiln", "It is blue."), ops.Dispute(["c-heat", "c-door"])],
        [ops.Resolve("c-heat", ["c-door"])],
        [ops.RenamePage("Kiln", "Big kiln")],
        [ops.MoveClaim("c-heat", "Manual")],
        [ops.MergePages("Kiln", "Manual")],
        [ops.MergePages("Manual", "Kiln")],
        [ops.EditPage("Kiln", append="It is hot.")],
        [ops.RenamePage("Manual", "Handbook")],
        [ops.UpdateMetadata("Kiln", tags=["hot"])],
    ],
)
def test_what_takes_nothing_from_the_owner_lands_and_leaves_the_ruling(corrected, agent, operations):
    assert not is_held(agent.apply(*operations))
    assert is_held(agent.apply(ops.UpdateClaim("c-heat", "It is cold.")))


def test_a_revert_of_the_owners_commit_is_held(corrected, agent, wiki, git):
    proposal = agent.apply(ops.Revert(git("rev-parse", "HEAD"))).pending[0]
    wiki.apply(ops.Approve(proposal))
    assert claims(wiki)["c-heat"].text == OLD


@pytest.mark.parametrize("synced", [True, False])
def test_a_deleted_claim_does_not_come_back(kiln, wiki, agent, synced):
    drop_line(kiln, "door opens")
    if synced:
        wiki.sync()
    for page in ("Kiln", "Manual"):
        result = agent.apply(ops.AddClaim(page, "Its door swings open to the left"))
        assert is_held(result) and f"removed on {date.today()}" in result.warnings[-1]
    assert not is_held(agent.apply(ops.AddClaim("Kiln", "The door opens to the right.")))


def test_a_deleted_claim_does_not_come_back_by_way_of_stale(kiln, wiki, agent):
    wiki.apply(ops.RetractClaim("c-heat"))
    assert is_held(agent.apply(ops.AddClaim("Kiln", OLD, status="stale", valid_until="2024")))
    stale = agent.apply(ops.AddClaim("Kiln", OLD, status="stale")).claim_id
    assert is_held(agent.apply(ops.UpdateClaim(stale, status="active")))
    assert is_held(agent.apply(ops.Resolve(stale, ["c-door"])))


def test_a_model_tells_a_synonym_from_another_value(kiln, vault, tmp_path, monkeypatch):
    monkeypatch.setenv("OBSIDIAN_BRIDGE_MODEL", str(build_tiny_model(tmp_path / "model")))
    with Wiki(vault) as owner, Wiki(vault, as_agent=True) as agent:
        owner.apply(ops.RetractClaim(agent.apply(ops.AddClaim("Kiln", "Mira forgot the holiday")).claim_id))
        assert is_held(agent.apply(ops.AddClaim("Kiln", "Mira forgot the vacation")))
        for other in ("invoice", "glaze"):  # one that the model knows, and one that it does not
            assert not is_held(agent.apply(ops.AddClaim("Kiln", f"Mira forgot the {other}")))


def test_sync_reads_the_history_so_that_an_agent_need_not(corrected, agent, monkeypatch):
    monkeypatch.delattr("obsidian_bridge.approval.ledger._claim_changes")
    assert is_held(agent.apply(ops.AddClaim("Manual", OLD)))


@pytest.mark.parametrize("how", ["sync", "plain git", "not yet"])
@pytest.mark.parametrize("page", [PATH, "entities/new.md"])
def test_a_typed_claim_is_the_owners(kiln, wiki, agent, write, git, how, page):
    bullet = "- 窑是去年建的 [confidence:: 0.9]\n"
    if page == PATH:
        edit(kiln, END, bullet + END)
    else:
        write(page, f"# New\n\n{END.replace('end', 'start')}\n{bullet}{END}\n")
    if how == "plain git":
        git("add", "-A")
        git("commit", "-m", "vault backup")
    elif how == "sync":
        wiki.sync()
    typed = wiki.get(page).claims[-1]
    assert is_held(agent.apply(ops.RetractClaim(typed.id)))
    wiki.sync()
    assert is_held(agent.apply(ops.UpdateClaim(typed.id, "窑是前年建的")))


def test_a_claim_that_the_owner_only_moved_was_not_retracted(kiln, wiki, agent, write):
    line = next(x for x in kiln.read_text(encoding="utf-8").split("\n") if x.startswith("- The door"))
    drop_line(kiln, "door opens")
    write("entities/door.md", f"# Door\n\n{END.replace('end', 'start')}\n{line}\n{END}\n")
    wiki.sync()
    assert not is_held(agent.apply(ops.AddClaim("Manual", "The door opens to the left.")))


@pytest.mark.parametrize("identity", [True, False])
def test_the_owners_name_gains_an_agent_nothing(kiln, vault, home, git, identity):
    if not identity:
        (home / ".gitconfig").write_text("", encoding="utf-8")
    with Wiki(vault) as owner, Wiki(vault, as_agent=True) as agent:
        owner.apply(ops.UpdateClaim("c-heat", confirm=True))
        name = git("log", "-1", "--format=%an")
        assert is_held(agent.apply(ops.RetractClaim("c-heat"), actor=name))
        assert not is_held(agent.apply(ops.UpdateClaim("c-door", "It has no door."), actor=name))
        assert git("log", "-1", "--format=%an") == f"{name} (agent)"
        assert not is_held(agent.apply(ops.RetractClaim("c-door"), actor="other"))


def test_it_holds_on_a_new_clone_and_without_the_cache(remote, wiki, vault, device):
    edit(vault / PATH, "fires at 1200", "fires at 1260")
    wiki.sync()
    laptop = device("laptop")
    laptop.close()
    with Wiki(laptop.path, as_agent=True) as agent:
        assert is_held(agent.apply(ops.AddClaim("Kiln", OLD)))
        delete_cache(agent)
        assert is_held(agent.apply(ops.RetractClaim("c-heat")))


@pytest.mark.parametrize("agents_words", ["fires at 1100", "fires at 1300"])
def test_of_two_versions_that_a_merge_kept_only_the_owners_is_held(
    remote, wiki, vault, other, agent, agents_words
):
    edit(other.path / PATH, "fires at 1200", "fires at 1260")
    other.sync()
    assert not is_held(agent.apply(ops.UpdateClaim("c-heat", f"The kiln {agents_words} degrees.")))
    wiki.sync()
    owners, agents = (
        next(c.id for c in claims(wiki).values() if words in c.text) for words in ("1260", agents_words)
    )
    assert is_held(agent.apply(ops.Resolve(agents, [owners])))
    assert not is_held(agent.apply(ops.RetractClaim(agents)))


def test_the_setting(corrected, agent, write):
    write(CONFIG, "agents: {approval: all}")
    assert is_held(agent.apply(ops.AddClaim("Kiln", "It is blue.")))
    assert is_held(agent.ingest_text("Some words.", "Leaflet"))
    assert not is_held(agent.apply(ops.Dispute(["c-heat", "c-door"])))
    write(CONFIG, "agents: {approval: none}")
    assert not is_held(agent.apply(ops.UpdateClaim("c-heat", "It is cold.")))
    write(CONFIG, "agents: {approval: corrections}\n")
    assert not is_held(agent.apply(ops.UpdateClaim("c-heat", "It is warm.")))  # no longer the owner's words


def test_a_dry_run_says_so_and_proposes_nothing(corrected, agent, git):
    head = git("rev-parse", "HEAD")
    result = agent.apply(ops.RetractClaim("c-heat"), dry_run=True)
    assert (result.changed, result.pending) == (False, []) and "would wait" in result.warnings[-1]
    assert git("rev-parse", "HEAD") == head


def test_prose_that_the_owner_wrote_is_not_overwritten(vault, wiki, agent, git):
    path = agent.apply(ops.CreatePage("concept", "Firing", "Slowly.")).page_path
    edit(vault / path, "Slowly.", "Slowly.\n\nThen cool for a day.")
    wiki.sync()
    typed = git("rev-parse", "HEAD")
    assert not is_held(agent.apply(ops.RenamePage("Firing", "Burning")))
    assert is_held(agent.apply(ops.Revert(typed)))


@pytest.mark.parametrize("synced", [True, False])
def test_in_an_agents_page_only_the_owners_line_is_held_wherever_it_goes(kiln, vault, wiki, agent, synced):
    path = agent.apply(ops.CreatePage("concept", "Firing", "Slowly.\n\nThen cool.")).page_path
    edit(vault / path, "Then cool.", "Then cool [[entities/kiln]] for a day.")
    if synced:
        wiki.sync()
    assert is_held(agent.apply(ops.EditPage("Firing", old="a day", new="an hour")))
    for operation in (
        ops.EditPage("Firing", old="Slowly", new="Gently"),
        ops.RenamePage("Kiln", "Furnace"),
        ops.CreatePage("concept", "Pottery", "Clay."),
        ops.MergePages("Firing", "Pottery"),
        ops.EditPage("Pottery", old="Gently", new="With care"),
    ):
        assert not is_held(agent.apply(operation))
    assert is_held(agent.apply(ops.EditPage("Pottery", old="[[entities/furnace", new="[[sources/manual")))
    assert "for a day" in agent.apply(ops.DeletePage("Pottery")).warnings[-1]


def test_an_agent_may_delete_a_page_of_its_own_and_an_imported_one(wiki, agent):
    agent.apply(ops.CreatePage("concept", "Firing", "Slowly.", claims=[ops.ClaimEntry("It takes a day.")]))
    wiki.ingest_text("Words of a stranger.", "Leaflet")
    assert not is_held(agent.apply(ops.DeletePage("Firing"), ops.DeletePage("Leaflet")))


def test_an_import_does_not_bring_a_claim_back(kiln, wiki, agent):
    wiki.apply(ops.RetractClaim("c-door"))
    result = agent.ingest_text(
        "---\nclaims:\n  - claim: The door opens to the left\n---\nA leaflet.\n", "Leaflet"
    )
    assert is_held(result) and not wiki.search("leaflet").results
    wiki.apply(ops.Approve(result.pending[0]))
    assert [claim.text for claim in claims(wiki, "Leaflet").values()] == ["The door opens to the left"]


def test_nothing_is_told_of_a_hidden_page(kiln, wiki, agent, write):
    wiki.apply(ops.RetractClaim("c-door"))
    write(CONFIG, "agents: {hiddenFolders: [entities]}")
    assert not is_held(agent.apply(ops.AddClaim("Manual", "The door opens to the left.")))


def test_no_route_goes_round_the_check():
    """These write only what the program derives, or what the owner has answered."""
    source = Path(obsidian_bridge.__file__).parent
    callers = {
        file.name for file in source.rglob("*.py") if "apply_change(" in file.read_text(encoding="utf-8")
    }
    assert callers <= {"transaction.py", "writes.py", "settling.py", "review_note.py"}


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Mira is allergic to peanuts.", "Mira has a peanut allergy", True),
        ("Mira works at Acme.", "Mira is currently working for Acme", True),
        ("The team uses Redis for caching.", "For caching, the team relies on Redis.", True),
        ("Backups are kept for 7 days.", "Backups are retained for seven days.", True),
        ("The kiln fires at 1200 degrees.", "The kiln is fired at 1200 °C.", True),
        ("张伟住在北京", "张伟目前居住在北京。", True),
        ("订单服务使用 Redis 做缓存", "訂單服務的緩存用的是Redis", True),
        ("Mira lives in Berlin.", "The user lives in Berlin.", True),
        ("王芳对花生过敏", "她对花生过敏", True),
        ("王芳对花生过敏", "王芳对海鲜过敏", False),
        ("张伟在北京工作", "张伟在上海工作", False),
        ("She sings.", "The user swims.", False),
        ("It takes 100 requests a second.", "It takes 100 requests a minute.", False),
        ("Mira lives in Berlin.", "Mira lives in Paris.", False),
        ("Mira prefers green tea.", "Jonas prefers green tea.", False),
        ("Mira prefers to drink tea.", "Mira prefers to drink coffee.", False),
        ("Mira is allergic to peanuts.", "Mira isn't allergic to peanuts.", False),
        ("The limit is 100 requests a second.", "The limit is 200 requests a second.", False),
        ("张伟住在北京", "张伟住在上海", False),
    ],
)
def test_slightly_other_words(one, other, same):
    assert says_the_same(one, other) == says_the_same(other, one) == same
