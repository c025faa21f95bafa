"""Who changed what, when and why."""

import subprocess

import pytest

from obsidian_bridge import Wiki, WikiError, ops
from tests.deleting import delete_cache
from tests.kiln import PATH, edit


def story(wiki, lookup=None, **options):
    """Oldest first: each event's verb, and the fields that it changed but for the date."""
    return [
        " ".join([event.change, *(f"{f.name}={f.after}" for f in event.fields if f.name != "updated")])
        for event in reversed(wiki.history(lookup, **options).events)
    ]


def nameless(*texts, confidence=0.5):
    return (
        "---\nclaims:\n" + "".join(f"  - claim: {t}\n    confidence: {confidence}\n" for t in texts) + "---\n"
    )


def test_an_event_tells_who_why_and_each_field(wiki, kiln, cli):
    change = ops.UpdateClaim("c-heat", confidence="95%", status="contested")
    done = wiki.apply(change, reason="The cone said so", actor="potter-bot")
    newest, first = cli("history", "c-heat", "--json").json["events"]
    about = {key: newest[key] for key in ("commit", "actor", "op", "reason", "pageId", "claimId")}
    assert list(about.values()) == [
        done.commit,
        "potter-bot",
        "update_claim",
        "The cone said so",
        "entity.kiln",
        "c-heat",
    ]
    assert (newest["before"]["confidence"], newest["after"]["confidence"]) == (0.8, 0.95)
    assert {"name": "status", "before": "active", "after": "contested"} in newest["fields"]
    assert (first["actor"], first["op"], first["reason"]) == ("Pat Potter", "git", "Describe the kiln")
    assert first["before"] is None and first["date"].startswith("2020-01-10T12:00:00")

    shown = cli("history", "Oven").out
    assert "“The cone said so”" in shown and "confidence 80% → 95%" in shown
    assert "+ The door opens to the left.  c-door" in shown


def test_plain_git_tells_the_same_story(wiki, kiln, git):
    changed = wiki.apply(ops.UpdateClaim("c-heat", confidence=0.9), reason="x\nWiki-Claim: c-door").commit
    retracted = wiki.apply(ops.RetractClaim("c-heat")).commit
    assert git("log", "--format=%H", "--grep", "Wiki-Claim: c-heat").split() == [retracted, changed]
    assert git("log", "--format=%H", "--grep", "Wiki-Claim: c-door") == ""
    wiki.apply(ops.Revert(retracted))
    assert git("log", "-3", "--format=%s").split("\n") == [
        f"Revert {retracted[:7]}: Retract claim from Kiln: The kiln fires at 1200 degrees.",
        "Retract claim from Kiln: The kiln fires at 1200 degrees.",
        "Update claim on Kiln, confidence 0.8 → 0.9: The kiln fires at 1200 degrees.",
    ]
    assert git("log", "-1", "--format=%s", "--grep", "Wiki-Claim: c-heat").startswith("Revert")
    assert story(wiki, "c-heat") == ["added", "changed confidence=0.9", "retracted", "added"]


def test_a_page_shows_its_prose_properties_renames_and_deletion(wiki, kiln, vault, commit):
    edit(kiln, "in the yard", "in the shed")
    edit(kiln, "shelf: B2", "shelf: C1")
    assert "not in its history yet" in wiki.history("Kiln").warnings[0]
    commit()
    (newest,) = wiki.history("Kiln", limit=1).events
    assert (newest.lines_added, newest.lines_removed) == (1, 1)
    wiki.apply(ops.RenamePage("Kiln", "Furnace"))
    lived = ["created", "added", "added", "edited shelf=C1", "renamed title=Furnace"]
    assert sorted(story(wiki, "Furnace")) == sorted(lived)
    (vault / "entities/furnace.md").unlink()
    assert sorted(story(wiki, "Furnace")) == sorted(lived)
    commit()
    for name in ("Furnace", "entity.kiln", PATH, "oven", "[[kiln]]"):
        assert story(wiki, name)[3:] == [*lived[3:], "retracted", "retracted", "deleted"]
    assert story(wiki, "c-door") == story(wiki, "Furnace#c-door") == ["added", "retracted"]


def test_edits_to_the_block_alone_belong_to_the_commit_that_made_them(wiki, kiln, commit):
    edit(kiln, "[confidence:: 0.8]", "[confidence:: 0.3]")
    edit(
        kiln,
        "<!-- openclaw:wiki:claims:end",
        "- The chimney is nine metres tall\n<!-- openclaw:wiki:claims:end",
    )
    first = commit(date="2020-02-01T12:00:00")
    edit(kiln, "nine metres", "ten metres")
    kiln.write_text(
        "".join(line for line in kiln.read_text(encoding="utf-8").splitlines(True) if "^c-door" not in line),
        encoding="utf-8",
    )
    second = commit(date="2020-03-01T12:00:00")
    for _ in range(2):  # before and after sync carries them into the frontmatter
        chimney = wiki.get("Kiln").claims[-1].id
        assert story(wiki, chimney) == ["added", "changed text=The chimney is ten metres tall"]
        assert story(wiki, "c-heat") == ["added", "changed confidence=0.3"]
        assert [wiki.history(name).events[0].commit for name in ("c-heat", "c-door")] == [first, second]
        wiki.sync()


def test_a_claim_with_no_id_is_followed_through_rewording_and_moves(wiki, write, commit, vault):
    write("shed.md", nameless("The shed is painted red", "Its key hangs by the gate"))
    commit()
    red, key = (claim.id for claim in wiki.get("shed").claims)
    write("shed.md", nameless("The shed is painted dark red"))
    commit()
    (vault / "shed.md").rename(vault / "entities/hut.md")
    commit()
    write("entities/hut.md", nameless("The shed is painted dark red now"))
    reworded = ["added", "changed text=The shed is painted dark red"]
    assert story(wiki, wiki.get("hut").claims[0].id) == reworded
    wiki.sync()
    reworded.append("changed text=The shed is painted dark red now")
    assert story(wiki, wiki.get("hut").claims[0].id) == story(wiki, red) == reworded
    assert story(wiki, key) == ["added", "retracted"]


@pytest.mark.parametrize("way", ["one commit", "cut first", "paste first"])
def test_a_claim_is_followed_from_page_to_page(wiki, kiln, way):
    wiki.apply(ops.CreatePage("entity", "Door"), ops.UpdateClaim("c-door", confidence=0.7))
    cut, paste = (
        ops.RetractClaim("Kiln#c-door"),
        ops.AddClaim("Door", "The door opens to the left.", confidence=0.7),
    )
    for batch in {
        "one commit": [[cut, paste]],
        "cut first": [[cut], [paste]],
        "paste first": [[paste], [cut]],
    }[way]:
        wiki.apply(*batch)
    end = {
        "one commit": ["moved"],
        "cut first": ["retracted", "added"],
        "paste first": ["added", "retracted"],
    }[way]
    assert story(wiki, wiki.get("Door").claims[0].id) == ["added", "changed confidence=0.7", *end]
    if way == "one commit":
        moved, earlier = wiki.history(limit=2).events
        assert (moved.before.page_path, moved.after.page_path) == (PATH, "entities/door.md")
        assert earlier.commit != moved.commit


def test_one_id_on_two_pages_is_two_claims(wiki, write, commit):
    write("a.md", "---\nclaims:\n  - {id: c1, claim: Oak burns slowly}\n---\n")
    write("b.md", "# B\n")
    commit()
    write("a.md", "# A\n")
    write("b.md", "---\nclaims:\n  - {id: c1, claim: Glaze needs a week}\n---\n# B\n")
    commit()
    assert story(wiki, "b#c1") == ["added"] and story(wiki, "a#c1") == ["added", "retracted"]


def test_a_move_in_the_editor_survives_a_write_before_the_next_sync(wiki, kiln, vault, git):
    kiln.rename(vault / "concepts/firing.md")
    assert story(wiki, "c-heat") == ["added"]
    wiki.apply(ops.UpdateClaim("c-heat", confidence=0.9))
    assert git("status", "--porcelain") == ""
    assert story(wiki, "c-heat") == ["added", "changed confidence=0.9"]


def test_a_new_page_at_an_old_path_has_its_own_history(wiki, kiln, write, commit):
    wiki.apply(ops.RenamePage("Kiln", "Furnace"))
    write(PATH, "# A new kiln\n")
    commit()
    assert story(wiki, PATH) == ["created"]


def test_broken_frontmatter_retracts_nothing(wiki, kiln, commit):
    edit(kiln, "aliases: [Oven]", "aliases: [Oven")
    commit()
    kiln.write_text(kiln.read_text(encoding="utf-8").replace("0.8", "0.4"), encoding="utf-8")
    commit()
    edit(kiln, "[Oven", "[Oven]")
    commit()
    assert story(wiki, "c-heat") == ["added", "changed confidence=0.4"]
    assert story(wiki, "c-door") == ["added"]


def test_saving_with_a_bom_and_crlf_changes_nothing(wiki, kiln, commit):
    before = story(wiki)
    kiln.write_bytes(b"\xef\xbb\xbf" + kiln.read_bytes().replace(b"\n", b"\r\n"))
    commit()
    assert story(wiki) == before and story(wiki, "c-heat") == ["added"]


def test_both_sides_of_a_merge_are_told_once(wiki, kiln, git, tmp_path):
    git("clone", "-q", "--bare", ".", tmp_path / "remote.git")
    git("remote", "add", "origin", tmp_path / "remote.git")
    git("push", "-qu", "origin", "HEAD")
    with Wiki(tmp_path / "laptop") as laptop:
        laptop.init(url=str(tmp_path / "remote.git"))
        laptop.apply(ops.UpdateClaim("c-heat", confidence=0.9), ops.UpdateClaim("c-door", confidence=0.1))
        laptop.apply(ops.RenamePage("Kiln", "Furnace"))
        laptop.sync()
    wiki.apply(ops.UpdateClaim("c-heat", quote="1200"), ops.UpdateClaim("c-door", confidence=0.2))
    wiki.sync()
    assert sorted(story(wiki, "c-heat")) == ["added", "changed confidence=0.9", "changed quote=1200"]
    for claim in wiki.get("Furnace").claims[1:]:  # both versions of the clash
        events = wiki.history(claim.id).events
        assert (events[0].op, events[0].after.status) == ("merge", "contested")
        assert {event.after.confidence for event in events} == {0.1, 0.2, 0.6}
    with pytest.raises(WikiError, match="is a merge"):
        wiki.apply(ops.Revert("HEAD"))


def test_a_merge_that_drops_a_change_is_an_event(wiki, kiln, git):
    git("checkout", "-qb", "side")
    wiki.apply(ops.UpdateClaim("c-heat", confidence=0.9))
    git("checkout", "-q", "-")
    assert story(wiki, "c-heat") == ["added"]
    with pytest.raises(WikiError, match="not part of this branch"):
        wiki.get("Kiln", as_of="side")
    git("merge", "-q", "--no-ff", "-s", "ours", "side", "-m", "Keep mine")
    assert story(wiki, "c-heat") == ["added", "changed confidence=0.9", "changed confidence=0.8"]


def test_trailers_cannot_hide_a_change(wiki, kiln, git):
    wiki.apply(ops.CreatePage("entity", "Wheel"))
    kiln.write_text(kiln.read_text(encoding="utf-8").replace("0.8", "0.1"), encoding="utf-8")
    git("commit", "-qa", "--amend", "--no-edit")
    wiki.apply(ops.UpdateClaim("c-door", confidence=0.7))
    assert story(wiki, "c-heat") == ["added", "changed confidence=0.1"]


def test_filters_and_paging(wiki, kiln, cli):
    commits = [
        wiki.apply(ops.UpdateClaim("c-heat", confidence=confidence), actor=actor).commit
        for confidence, actor in ((0.1, "bot"), (0.2, "robot"), (0.3, "bot"))
    ]
    assert story(wiki, actor="BOT") == ["changed confidence=0.1", "changed confidence=0.3"]
    assert story(wiki, "c-heat", actor="pat") == story(wiki, "c-heat", actor="pat@example.com") == ["added"]
    assert "robot" in wiki.history(actor="nobody").warnings[0]
    assert story(wiki, since=commits[1][:7]) == ["changed confidence=0.3"]
    assert [len(story(wiki, "c-heat", since=when)) for when in ("2020-01-10", "Feb 2020", "2999")] == [
        4,
        3,
        0,
    ]
    pages = [wiki.history("c-heat", limit=2, offset=offset) for offset in (0, 2)]
    assert [page.next_offset for page in pages] == [2, None]
    assert [event.commit for page in pages for event in page.events][:3] == commits[::-1]
    assert "--offset 1" in cli("history", "-n", "1").out


def test_a_commit_that_changed_no_page_is_listed(wiki, kiln, write, commit):
    wiki.apply(ops.Dismiss(["c-heat", "c-door"]), reason="Unrelated")
    write(".obsidian/app.json", "{}")
    commit()
    event = wiki.history().events[0]
    assert (event.change, event.op, event.reason) == ("files", "dismiss", "Unrelated")


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["Kilm"], 1, "Did you mean `Kiln`"),
        (["Kiln#c9"], 1, "c-door"),
        (["c-0123456789"], 1, "ever was"),
        (["--since", "soon"], 2, "neither a date nor a commit"),
        (["--since", "01/02/2026"], 2, "2 January or 1 February"),
        (["--since", "abcdef1"], 1, "no commit"),
        (["--since", "--all"], 2, "neither"),
    ],
)
def test_a_wrong_name_or_date_gets_a_clear_error(cli, kiln, arguments, status, words):
    run = cli("history", *arguments)
    assert run.status == status and words in run.err


def test_the_cache_may_be_deleted_or_damaged(wiki, kiln, vault):
    wiki.apply(ops.UpdateClaim("c-heat", confidence=0.9))
    cold, cache = wiki.history(), vault / ".openclaw-wiki/cache"
    assert wiki.history() == cold
    (file,) = cache.glob("history-*")
    file.write_bytes(b"rubbish" * 1000)
    assert wiki.history() == cold
    delete_cache(wiki)
    assert wiki.history() == cold


def test_a_shallow_clone_says_so_until_it_is_deepened(wiki, kiln, vault, git, tmp_path):
    wiki.apply(ops.UpdateClaim("c-heat", confidence=0.9))
    git("clone", "-q", "--depth=1", "--no-local", vault, tmp_path / "clone")
    with Wiki(tmp_path / "clone") as clone:
        assert story(clone, "c-heat") == ["added"] and "shallow" in clone.history().warnings[0]
        with pytest.raises(WikiError, match="cannot be undone"):
            clone.apply(ops.Revert("HEAD"))
        git("fetch", "-q", "--unshallow", cwd=clone.path)
        assert story(clone, "c-heat") == ["added", "changed confidence=0.9"]


def test_inside_a_larger_repository(tmp_path, git):
    outer = tmp_path / "project"
    (outer / "my wiki").mkdir(parents=True)
    (outer / "my wiki/棚.md").write_text(nameless("The shed is dry"), encoding="utf-8")
    subprocess.run("git init -q . && git add -A && git commit -qm start", shell=True, cwd=outer, check=True)
    with Wiki(outer / "my wiki") as wiki:
        wiki.init()
        claim = wiki.get("棚").claims[0].id
        changed = wiki.apply(ops.UpdateClaim(claim, confidence=0.9)).commit
        (outer / "README.md").write_text(nameless("Not of the vault"), encoding="utf-8")
        subprocess.run("git add README.md && git commit -qm outside", shell=True, cwd=outer, check=True)
        renamed = wiki.apply(ops.RenamePage("棚", "Shed")).commit
        assert "outside" not in str(wiki.history())
        assert wiki.get("Shed", as_of=f"{changed}~").claims[0].confidence == 0.5
        assert [change.page_path for change in wiki.belief_changes(f"{changed}~").changes] == ["Shed.md"]
        wiki.apply(ops.Revert(changed))
        wiki.apply(ops.Revert(renamed))
        assert story(wiki, claim) == ["added", "changed confidence=0.9", "changed confidence=0.5"]
        assert wiki.get(claim).path == "棚.md"


def test_a_name_with_a_hash_sign_and_a_change_through_a_yaml_alias(wiki, write, commit):
    page = "---\ntitle: C# notes\nsure: &s {}\nclaims:\n  - {{id: c1, claim: Fast, confidence: *s}}\n---\n"
    for confidence in (0.5, 0.9):
        file = write("sharp.md", page.format(confidence))
        commit()
    assert story(wiki, "c1") == ["added", "changed confidence=0.9"]
    file.unlink()
    commit()
    assert story(wiki, "C# notes")[-1] == "deleted"
    with pytest.raises(WikiError, match="ever was"):
        wiki.history("a#" * 5000)


def test_an_edit_beside_undated_claims_is_not_logged_as_confirming_them(wiki, write, git):
    page = write("entities/kiln.md", "---\nclaims:\n  - The kiln is electric\n---\nIt stands outside.\n")
    wiki.sync()
    page.write_text(page.read_text(encoding="utf-8").replace("outside", "inside"), encoding="utf-8")
    wiki.sync()
    assert git("log", "-1", "--format=%s") == "Edit kiln"
    page.rename(page.with_name("oven.md"))
    wiki.sync()
    assert git("log", "-1", "--format=%s") == "Move entities/kiln.md to entities/oven.md"
    assert "Wiki-Claim" not in git("log", "-2")


def test_the_rename_of_a_cited_source_is_logged_as_a_move(wiki, git):
    wiki.apply(ops.CreatePage("source", "Trial"), ops.CreatePage("entity", "Kiln"))
    wiki.apply(ops.AddClaim("Kiln", "The kiln is electric", source="sources/trial"))
    wiki.apply(ops.RenamePage("Trial", "First trial"))
    assert (
        git("log", "-1", "--format=%s") == "Move sources/trial.md to sources/first-trial.md, and edit 1 page"
    )
