"""A revert undoes one commit and nothing else, or it refuses."""

import random

import pytest

from obsidian_bridge import WikiError, ops
from obsidian_bridge.history.undo_page import undo_page
from obsidian_bridge.pages.claims.edit import set_claims
from obsidian_bridge.pages.model import Claim, Style
from obsidian_bridge.pages.parse import parse_page
from tests.kiln import PAGE, PATH, claims, edit

PICTURE = b"\x89PNG\r\n\x1a\n\0 not much of a picture"


def revert(wiki, change, **options):
    return wiki.apply(ops.Revert(change if isinstance(change, str) else change.commit), **options)


def refusal(wiki, change, git):
    head = git("rev-parse", "HEAD")
    with pytest.raises(WikiError) as raised:
        revert(wiki, change)
    assert raised.value.code == "revert-conflict" and git("rev-parse", "HEAD") == head
    return str(raised.value)


def test_the_last_change_is_undone_to_the_byte(wiki, kiln, cli, git):
    before = kiln.read_bytes()
    change = wiki.apply(ops.UpdateClaim("c-heat", text="It is cold.", confidence=0.1))
    assert "+    claim: The kiln fires" in revert(wiki, change, dry_run=True).diff
    result = cli("apply", "revert", change.commit[:7], "--reason", "Wrong kiln", "--json").json
    assert (result["pagePath"], result["claimId"]) == (PATH, "c-heat")
    assert kiln.read_bytes() == before and git("rev-parse", "HEAD~") == change.commit
    again = revert(wiki, change)
    assert not again.changed and "Nothing is left to undo" in again.warnings[0]
    revert(wiki, result["commit"])
    assert claims(wiki)["c-heat"].text == "It is cold."


def test_later_changes_stay(wiki, kiln):
    change = wiki.apply(
        ops.UpdateClaim("c-heat", confidence=0.1, source=["[[sources/manual]]", "https://a.example"]),
        ops.RetractClaim("c-door"),
        ops.AddClaim("Kiln", "It burns oak."),
        ops.UpdateMetadata("Kiln", tags=["hot"]),
    )
    later = wiki.apply(
        ops.AddClaim("Kiln", "It is round."),
        ops.AddClaim(
            "Kiln", "The kiln fires at 1200 degrees.", source="https://b.example", status="contested"
        ),
        ops.UpdateMetadata("Kiln", tags=["hot", "brick"]),
    )
    edit(kiln, "in the yard", "in the shed")
    edit(kiln, "- It is round.", "- It is oval.")
    revert(wiki, change)
    heat = claims(wiki)["c-heat"]
    assert list(claims(wiki)) == ["c-heat", "c-door", later.claim_id]
    assert (heat.confidence, heat.status, heat.age_days) == (0.8, "contested", 0)
    assert heat.sources == ["[[sources/manual]]", "https://b.example"]
    assert claims(wiki)[later.claim_id].text == "It is oval." and wiki.get("Kiln").frontmatter["tags"] == [
        "brick"
    ]
    assert all(
        words in kiln.read_text(encoding="utf-8")
        for words in ("in the shed", "# by the door", "reviewed: true")
    )
    assert not wiki.sync().committed


def test_it_refuses_where_the_same_field_changed_and_says_who_did(wiki, kiln, git):
    change = wiki.apply(ops.UpdateClaim("c-door", quote="left"), ops.UpdateClaim("c-heat", confidence=0.1))
    later = wiki.apply(ops.UpdateClaim("c-heat", confidence=0.2), actor="bot")
    wiki.apply(ops.UpdateClaim("c-heat", status="stale"))
    said = refusal(wiki, change, git)
    assert all(
        words in said for words in ("`confidence`", "c-heat", "`0.1` to `0.2`", f"bot in {later.commit[:7]}")
    )
    assert claims(wiki)["c-door"].quote == "left"
    revert(wiki, later)
    revert(wiki, change)
    assert (claims(wiki)["c-heat"].confidence, claims(wiki)["c-heat"].status) == (0.8, "stale")


@pytest.mark.parametrize(
    ("change", "later", "words"),
    [
        (
            ops.AddClaim("Kiln", "It burns oak."),
            [ops.AddClaim("Kiln", "It burns oak.", confidence=1)],
            "it added",
        ),
        (ops.UpdateClaim("c-door", confidence=1), [ops.RetractClaim("c-door")], "retracted"),
        (ops.RetractClaim("c-door"), [ops.AddClaim("Kiln", "The door opens to the left.")], "come back"),
        (ops.UpdateClaim("c-door", source="a"), [ops.UpdateClaim("c-door", source="b")], "`a` to `b`"),
        (ops.UpdateMetadata("Kiln", status="draft"), [ops.UpdateMetadata("Kiln", status="done")], "`status`"),
        (ops.CreatePage("entity", "Wheel"), [ops.AddClaim("Wheel", "It turns.")], "would delete it"),
        (ops.RenamePage("Kiln", "Furnace"), [ops.RenamePage("Furnace", "Forge")], "renamed again"),
        (
            ops.RenamePage("Kiln", "Furnace"),
            [ops.CreatePage("entity", "Other"), ops.RenamePage("Other", "Kiln")],
            "taken",
        ),
    ],
)
def test_nothing_later_is_lost(wiki, kiln, git, change, later, words):
    done = wiki.apply(change)
    wiki.apply(*later)
    assert words in refusal(wiki, done, git)


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
def test_prose_is_undone_line_by_line(wiki, kiln, commit, git, newline):
    kiln.write_bytes(b"\xef\xbb\xbf" + kiln.read_bytes().replace(b"\n", newline))
    commit()
    start, end = kiln.read_bytes(), newline.decode()
    edit(kiln, "move it.", f"move it.{end}It leaks.")
    leaks = commit()
    edit(kiln, "It leaks.", f"It leaks.{end}It smokes.")
    edit(kiln, "of brick", "of stone")
    stone = commit()
    edit(kiln, "of stone", "of clay")
    commit()
    revert(wiki, leaks)
    assert kiln.read_bytes() == start.replace(b"of brick", b"of clay").replace(
        b"move it.", b"move it." + newline + b"It smokes."
    )
    assert "same lines" in refusal(wiki, stone, git)


def test_an_edit_to_the_block_alone_is_undone(wiki, kiln, commit):
    edit(kiln, "[confidence:: 0.8]", "[confidence:: 0.3]")
    first = commit()
    edit(kiln, "[confidence:: 0.6]", "[confidence:: 0.1]")
    second = commit()
    revert(wiki, first)
    assert [claim.confidence for claim in claims(wiki).values()] == [0.8, 0.1]
    revert(wiki, second)
    assert [claim.confidence for claim in claims(wiki).values()] == [0.8, 0.6]
    assert not wiki.sync().committed


def test_a_deleted_or_broken_page_is_restored(wiki, kiln, commit, write, git):
    before = kiln.read_bytes()
    edit(kiln, "aliases: [Oven]", "aliases: [Oven")
    revert(wiki, commit())
    assert kiln.read_bytes() == before
    kiln.unlink()
    deletion = commit()
    write(PATH, "Something else.\n")
    assert "made anew" in refusal(wiki, deletion, git)
    kiln.unlink()
    assert revert(wiki, deletion).page_id == "entity.kiln" and kiln.read_bytes() == before
    assert [event.change for event in wiki.history("c-door").events] == ["added", "retracted", "added"]


def test_a_change_is_undone_on_a_page_that_has_moved(wiki, kiln, vault, git):
    first, second = (wiki.apply(ops.UpdateClaim(name, confidence=1)) for name in ("c-heat", "c-door"))
    wiki.apply(ops.RenamePage("Kiln", "Furnace"))
    assert revert(wiki, first).page_path == "entities/furnace.md"
    (vault / "entities/furnace.md").rename(vault / "concepts/forge.md")
    assert revert(wiki, second).page_path == "concepts/forge.md"
    assert [claim.confidence for claim in claims(wiki, "forge").values()] == [0.8, 0.6]
    assert git("status", "--porcelain") == ""


def test_undoing_a_rename_mends_old_links_and_new(wiki, kiln, write, vault, commit):
    old = write("old.md", "See [[kiln]].\n")
    commit()
    renamed = wiki.apply(ops.RenamePage("Kiln", "Furnace"))
    wiki.apply(ops.UpdateClaim("c-heat", confidence=1))
    write("old.md", old.read_text(encoding="utf-8") + "And [[furnace|again]].\n")
    new = write("new.md", "Also [[furnace#Claims]].\n")
    assert revert(wiki, renamed).page_path == PATH
    assert (old.read_text(encoding="utf-8"), new.read_text(encoding="utf-8")) == (
        "See [[kiln]].\nAnd [[kiln|again]].\n",
        "Also [[kiln#Claims]].\n",
    )
    assert wiki.get(PATH).title == "Kiln" and claims(wiki)["c-heat"].confidence == 1
    assert not (vault / "entities/furnace.md").exists()


def test_an_import_is_undone_with_its_attachments(wiki, vault, home, write, git):
    (home / "notes").mkdir()
    for name in ("plan", "photo"):
        (home / f"notes/{name}.png").write_bytes(PICTURE + name.encode())
        (home / f"notes/{name}.md").write_text(f"# The {name}\n\n![]({name}.png)\n", encoding="utf-8")
    imported = wiki.ingest(home / "notes")
    undone = revert(wiki, imported)
    assert git("diff", f"{imported.commit}~") == "" and not list((vault / "_attachments").glob("*.png"))
    restored = revert(wiki, undone)
    assert git("diff", imported.commit) == ""
    write("mine.md", f"![[plan.png]] from [[{imported.pages[0].path}]]\n")
    warnings = " ".join(revert(wiki, restored).warnings)
    assert [file.name for file in (vault / "_attachments").glob("*.png")] == ["plan.png"]
    assert "plan.png stays" in warnings and "mine.md still links" in warnings


def test_a_resolution_and_a_dismissal_are_undone(wiki, kiln, git):
    start = git("rev-parse", "HEAD")
    changes = [wiki.apply(ops.Dismiss(["c-heat", "c-door"])), wiki.apply(ops.Resolve("c-heat", ["c-door"]))]
    wiki.apply(*(ops.Revert(change.commit) for change in changes))
    assert git("diff", start) == ""


def test_a_restored_file_passes_through_the_users_filters(wiki, write, git, commit):
    for step in ("clean", "smudge"):
        git("config", f"filter.turn.{step}", "tr a-zA-Z n-za-mN-ZA-M")
    write(".gitattributes", "*.txt filter=turn\n")
    file = write("_attachments/log.txt", "fired\n")
    commit()
    file.unlink()
    revert(wiki, commit())
    assert file.read_text(encoding="utf-8") == "fired\n" and git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("name", "words"),
    [("HEAD", "where the vault begins"), ("abcdef1", "no commit"), ("--all", "no commit"), ("", "no commit")],
)
def test_what_cannot_be_undone(wiki, name, words):
    with pytest.raises(WikiError, match=words):
        revert(wiki, name)


@pytest.mark.parametrize("shape", ["brief", "openclaw"])
def test_undoing_gives_the_page_that_the_other_edits_alone_would_have(wiki, shape):
    style, chance = Style(claim_shape=shape), random.Random(4)
    bare = parse_page(PATH, PAGE.replace("claims:", "other:").encode())

    def page_after(edits):
        table = {f"c-{n}": {"text": f"Fact {n}", "confidence": 0.5} for n in range(4)}
        page = bare
        for name, field, value in [("c-0", "quote", None), *edits]:
            if field == "retract":
                del table[name]
            else:
                table.setdefault(name, {})[field] = value
            text = set_claims(page, [Claim(key, **fields) for key, fields in table.items()], style)
            page = parse_page(PATH, (text.replace("brick", value) if value == "stone" else text).encode())
        return page

    values = {"text": "stone", "confidence": 0.9, "status": "stale", "sources": ("a", "b"), "quote": "q"}
    independent = [
        (name, *pair)
        for name in ("c-0", "c-1")
        for pair in values.items()
        if (name, pair[0]) != ("c-1", "text")
    ]
    independent += [
        ("c-2", "retract", None),
        ("c-3", "retract", None),
        ("c-8", "text", "New"),
        ("c-9", "text", "Newer"),
    ]
    for _ in range(15):
        edits = chance.sample(independent, 5)
        pages = page_after(edits[:1]), page_after(edits[:3]), page_after(edits)
        undone = parse_page(PATH, undo_page(wiki._ctx.repo, *pages, style).encode())
        expected = page_after(edits[:1] + edits[3:])
        assert undone.claims == expected.claims and undone.claims_block == "agrees"
        assert ("of stone" in undone.text) == ("of stone" in expected.text)


def test_a_page_is_deleted_only_if_nothing_was_written_on_it(wiki, write, commit, git):
    file = write(PATH, PAGE)
    made = commit()
    wiki.sync()  # which adds the claims block
    edit(file, "title: Kiln", "title: Kiln  # ask Pat")
    comment = commit()
    assert comment[:7] in refusal(wiki, made, git)
    revert(wiki, comment)
    assert len(revert(wiki, made).removed_claims) == 2 and not file.exists()


def test_undoing_a_sync_that_only_recorded_an_edit_points_to_the_edit(wiki, kiln, git, commit):
    kiln.write_text(
        kiln.read_text(encoding="utf-8").replace("- The kiln fires", "- The oven fires"), encoding="utf-8"
    )
    edit = commit()
    wiki.sync()
    result = revert(wiki, git("rev-parse", "HEAD"))
    assert not result.changed and "`history` names the commit" in result.warnings[0]
    revert(wiki, edit)
    assert claims(wiki)["c-heat"].text == "The kiln fires at 1200 degrees."
