"""`edit_page`, `delete_page`, `merge_pages` and `move_claim`."""

import pytest

from obsidian_bridge import Wiki, WikiError
from obsidian_bridge.ops import (
    AddClaim,
    CreatePage,
    CreateSynthesis,
    DeletePage,
    Dismiss,
    Dispute,
    EditPage,
    MergePages,
    MoveClaim,
    RetractClaim,
    Revert,
    UpdateClaim,
)

NOTE = """\
---
tags: [pottery]  # mine
---
# Studio

Open on Mondays.

## Glazes

Celadon.

### Notes

Stir well.

## Clay

- stoneware

```
## Glazes
```

### Notes
Wedge it."""
TWIN = """\
---
tags: [gear]
aliases: [Old oven]
maker: Nabertherm
room: cellar
claims:
  - {id: c1, claim: The oven holds 60 litres., updated: 2025-01-02}
  - {id: c-door, claim: The door opens left., source: "[[manual]]"}
  - {id: c0, claim: The oven holds 40 litres., status: stale, supersededBy: "gear/Oven.md#c1"}
---
# Oven

Bought used.[^1] See [the plan](./plan.md).

[^1]: In 2019.
"""
KILN = """\
---
id: entity.kiln
tags: [pottery]
room: attic
claims:
  - {id: c1, claim: The kiln is electric., updated: 2025-03-04}
  - {id: c-size, claim: The kiln holds 80 litres., updated: 2025-03-04}
---
# Kiln

Hot.[^1]

[^1]: Very.
"""


@pytest.fixture
def twins(wiki, write):
    write("gear/Oven.md", TWIN)
    write("gear/plan.md", "A plan.\n")
    write("entities/kiln.md", KILN)
    write("sources/manual.md", "# Manual\n\nFire at 1200 degrees.\n")
    write("diary.md", "Used the [[Oven|oven]]: [[Oven#^c1]], [[Oven#^c-door]].\n")
    write("cites.md", "---\nsourceIds: [note.gear.oven]\n---\nText.\n")
    wiki.sync()


def text_of(vault, path):
    return (vault / path).read_bytes().decode()


def refusal(wiki, op, **options):
    with pytest.raises(WikiError) as caught:
        wiki.apply(op, **options)
    return caught.value


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
@pytest.mark.parametrize(
    ("fields", "old", "new"),
    [
        (
            {"old": "Mondays.\n\n## Glazes", "new": "周二.\n\n## Glaze"},
            "Mondays.\n\n## Glazes",
            "周二.\n\n## Glaze",
        ),
        ({"old": " well", "new": ""}, " well", ""),
        ({"append": "More.\nAnd more."}, "Wedge it.", "Wedge it.\n\nMore.\nAnd more.\n"),
        ({"section": "glazes", "body": "## Glazes\n\nAsh."}, "Celadon.\n\n### Notes\n\nStir well.", "Ash."),
        ({"section": "Clay#Notes", "body": "Dry it."}, "Wedge it.", "Dry it."),
        ({"section": "Glazes#Notes", "append": "Sieve."}, "Stir well.\n", "Stir well.\n\nSieve.\n"),
    ],
)
def test_an_edit_changes_only_what_it_must(wiki, write, vault, saved, fields, old, new):
    write("studio.md", saved(NOTE))
    done = wiki.apply(EditPage("Studio", **fields))
    assert text_of(vault, "studio.md") == saved(NOTE.replace(old, new))
    assert "old" in fields or not wiki.apply(EditPage("Studio", **fields)).changed
    wiki.apply(Revert(done.commit))
    assert text_of(vault, "studio.md") == saved(NOTE)


@pytest.mark.parametrize(
    ("fields", "code", "shown"),
    [
        ({"section": "Notes", "body": "x"}, "ambiguous", "Studio#Clay#Notes"),
        ({"section": "Kiln", "body": "x"}, "not-found", "`Glazes`"),
        ({"old": "Notes", "new": "x"}, "ambiguous", "line 12"),
        ({"old": "Open on Monday s", "new": "x"}, "not-found", "Open on Mondays."),
        ({"old": "pottery", "new": "x"}, "not-prose", "frontmatter"),
        ({"old": "Celadon"}, "bad-argument", "`old` and `new`"),
        ({"append": "x", "old": "Celadon", "new": "y"}, "bad-argument", "append"),
        ({}, "nothing-to-change", "append"),
    ],
)
def test_an_unclear_edit_shows_the_choices(wiki, write, fields, code, shown):
    write("studio.md", NOTE)
    error = refusal(wiki, EditPage("Studio", **fields))
    assert error.code == code and shown in error.message + error.hint


def test_an_edit_leaves_claims_and_blocks_alone(wiki, vault, write):
    wiki.apply(CreatePage("entity", "Kiln", "It is hot."), AddClaim("Kiln", "It is hot and red."))
    before = wiki.get("Kiln").claims
    wiki.apply(EditPage("Kiln", old="It is hot", new="Hot"))
    wiki.apply(EditPage("Kiln", append="<!-- openclaw:wiki:claims:end -->\n```dataviewjs\nrun()"))
    text = text_of(vault, "entities/kiln.md")
    assert "Hot.\n\n&lt;!--" in text and "```js\nrun()\n```\n\n## Claims" in text
    wiki.apply(EditPage("Kiln", section="Kiln", body="All new."))
    assert "# Kiln\n\nAll new.\n\n## Claims" in text_of(vault, "entities/kiln.md")
    assert wiki.get("Kiln").claims == before

    wiki.apply(CreateSynthesis("Firing", "Go slowly."))
    wiki.apply(EditPage("Firing", section="Notes", body="Mine."))
    assert "human:start -->\n\nMine.\n\n<!--" in text_of(vault, "syntheses/firing.md")
    write("bare.md", "Top\nclaims: [x]\n---\n<!-- openclaw:X:end -->\n".replace("<!--", "<!-"))
    for op in (
        EditPage("Kiln", old="and red", new="x"),
        EditPage("Kiln", section="Claims", body="x"),
        EditPage("Kiln", old="All new.\n\n", new="x"),
        EditPage("Firing", section="Summary", body="x"),
        EditPage("bare", old="Top", new="---"),
        EditPage("bare", old="- openclaw:X:end", new="-- openclaw:wiki:claims:end"),
    ):
        assert refusal(wiki, op).code == "not-prose"


@pytest.mark.parametrize("section", [None, "Todo"])
def test_a_boards_settings_stay_last(wiki, write, vault, section):
    board = "## Todo\n\n- [ ] Fire\n\n%% kanban:settings\n```\n{}\n```\n%%"
    write("board.md", board)
    wiki.apply(EditPage("board", append="- [ ] Glaze", section=section))
    assert text_of(vault, "board.md") == board.replace("Fire\n", "Fire\n- [ ] Glaze\n")


@pytest.mark.parametrize("inner", ["> [!note]\n> ## Aside", "%%\n## Draft\n%%", "$$\n# x\n$$"])
def test_a_heading_in_a_callout_or_comment_ends_no_section(wiki, write, vault, inner):
    write("a.md", f"## Clay\n\nOld.\n\n{inner}\n\nOlder.\n\n## Glaze\n")
    wiki.apply(EditPage("a", section="Clay", body="New."))
    assert text_of(vault, "a.md") == "## Clay\n\nNew.\n\n## Glaze\n"


def test_an_edit_leaves_no_comment_open_to_hide_the_claims(wiki):
    wiki.apply(CreatePage("entity", "Kiln", "Hot. %% check %%"), AddClaim("Kiln", "It is red."))
    for fields in ({"append": "%% later"}, {"append": "<!-- later"}, {"old": "check %%", "new": ""}):
        assert "comment open" in refusal(wiki, EditPage("Kiln", **fields)).message
    assert wiki.apply(EditPage("Kiln", append="<!-- a -->\n\nType `%%` or `<!--`. %% b %%")).changed


def test_a_retry_does_not_add_to_old_twice(wiki, write, vault):
    write("a.md", "Use v1.\r\n")
    edit = EditPage("a", old="v1", new="v0, v1\nor v2")
    assert [wiki.apply(edit).changed for _ in range(2)] == [True, False]
    assert text_of(vault, "a.md") == "Use v0, v1\r\nor v2.\r\n"


def test_a_twins_sections_stay_under_its_title(wiki, write, vault):
    write("Kiln.md", "## Use\n\nFire. See [[Oven#Use]].\n")
    write("Oven.md", "# Oven\n\n## Use\n\nBake.\n\n```sh\n# code\n```\n\n###### Fine\n")
    assert "heading `Use`" in wiki.apply(MergePages("Oven", "Kiln")).warnings[0]
    merged = "## Oven\n\n### Use\n\nBake.\n\n```sh\n# code\n```\n\n###### Fine\n"
    assert text_of(vault, "Kiln.md").endswith(merged)
    wiki.apply(EditPage("Kiln", section="Oven#Use", body="Roast."))
    wiki.apply(EditPage("Kiln", section="## Use", append="Cool."))
    assert text_of(vault, "Kiln.md").endswith("Cool.\n\n## Oven\n\n### Use\n\nRoast.\n")


def test_deleting_names_what_dangles(wiki, twins, vault):
    preview = wiki.apply(DeletePage("Oven"), dry_run=True)
    done = wiki.apply(DeletePage("Oven"), expect=preview.revision)
    assert done.page_id == "note.gear.oven" and len(done.removed_claims) == 3
    assert {(each.kind, each.path) for each in done.dangling} == {
        ("link", "diary.md"),
        ("citation", "cites.md"),
    }
    assert done.dangling == preview.dangling and not (vault / "gear/Oven.md").exists()
    wiki.apply(Revert(done.commit))
    [cited] = wiki.apply(DeletePage("manual")).dangling
    assert (cited.kind, cited.claim_id) == ("citation", "c-door")


def test_a_merge_brings_everything_along(wiki, twins, vault, git):
    wiki.apply(Dispute(["Oven#c1", "c-size"]), Dismiss(["Oven#c1", "c-door"]))
    before = git("rev-parse", "HEAD")
    done = wiki.apply(MergePages("Oven", "Kiln"), expect=wiki.get("Oven").revision)
    assert git("rev-parse", "HEAD~") == before and not done.removed_claims

    page = wiki.get("Old oven")
    claims = {claim.text: claim for claim in page.claims}
    renamed = claims["The oven holds 60 litres."]
    assert page.path == "entities/kiln.md" and len(claims) == 5 and renamed.updated == "2025-01-02"
    assert claims["The oven holds 40 litres."].superseded_by == renamed.id != "c1"
    assert page.frontmatter["tags"] == ["pottery", "gear"] and page.frontmatter["maker"] == "Nabertherm"
    assert "## Oven\n\nBought used.[^1-2] See [the plan](gear/plan.md)." in page.content
    assert "- room: cellar" in page.content
    assert f"[[kiln|oven]]: [[entities/kiln#^{renamed.id}]]" in text_of(vault, "diary.md")
    assert wiki.get("cites").frontmatter["sourceIds"] == ["entity.kiln"]
    linted = wiki.lint()
    assert {renamed.id, "c-size"} in [{pair.a, pair.b} for pair in linted.contradictions]
    assert not [issue for issue in linted.issues if "link" in issue.code]
    assert not wiki.apply(Dismiss([renamed.id, "c-door"])).changed
    assert [event.change for event in wiki.history(renamed.id).events][::-1][0] == "added"

    wiki.apply(Revert(done.commit))
    assert git("diff", before, "HEAD") == ""


def test_a_moved_claim_keeps_its_id_history_and_dispute(wiki, twins, vault, git):
    wiki.apply(Dispute(["c-door", "c-size"]))
    before = wiki.get("c-door")
    done = wiki.apply(MoveClaim("c-door", "plan"), expect=before.revision)
    assert (done.page_path, done.claim_id, done.removed_claims) == ("gear/plan.md", "c-door", [])
    assert [claim.status for claim in wiki.get("plan").claims] == ["contested"]
    assert {"c-door", "c-size"} in [{pair.a, pair.b} for pair in wiki.lint().contradictions]
    changes = [event.change for event in wiki.history("c-door").events]
    assert (changes[0], changes[-1]) == ("moved", "added")
    assert "[[Oven#^c1]], [[gear/plan#^c-door]]" in text_of(vault, "diary.md")
    assert not wiki.apply(MoveClaim("c-door", "plan")).changed
    wiki.apply(Revert(done.commit))
    assert git("diff", f"{done.commit}~", "HEAD") == ""


@pytest.mark.parametrize(
    "op",
    [
        EditPage("Oven", append="x"),
        DeletePage("Oven"),
        MergePages("Oven", "Kiln"),
        MoveClaim("c-size", "Oven"),
    ],
)
def test_limits_and_revisions_hold(wiki, twins, vault, write, git, op):
    head = git("rev-parse", "HEAD")
    assert refusal(wiki, op, expect="0" * 16).code == "revision-mismatch"
    assert wiki.apply(op, dry_run=True).diff
    for limit, code in (("writableFolders: [entities]", "forbidden"), ("hiddenFolders: [gear]", "not-found")):
        write(".openclaw-wiki/local/config.yaml", f"agents:\n  {limit}\n")
        with Wiki(vault, as_agent=True) as agent:
            assert refusal(agent, op).code == code
    assert (git("rev-parse", "HEAD"), git("status", "--porcelain")) == (head, "")


@pytest.fixture
def other(wiki, twins, git, tmp_path):
    """A second device."""
    git("init", "--bare", "-b", git("branch", "--show-current"), tmp_path / "remote")
    git("remote", "add", "origin", tmp_path / "remote")
    git("push", "-u", "origin", "HEAD")
    git("clone", tmp_path / "remote", tmp_path / "other")
    with Wiki(tmp_path / "other") as opened:
        yield opened


@pytest.mark.parametrize(
    "op", [EditPage("Kiln", append="Here."), MergePages("Oven", "Kiln"), MoveClaim("c-door", "Kiln")]
)
def test_it_merges_with_another_devices_edit(wiki, other, op):
    other.apply(EditPage("Kiln", old="Hot.", new="Warm."), AddClaim("Kiln", "The kiln has a timer."))
    other.sync()
    wiki.apply(op)
    mine = wiki.get("Kiln")
    assert not wiki.sync().conflicts
    page = wiki.get("Kiln")
    assert {claim.text for claim in page.claims} == {c.text for c in mine.claims} | {"The kiln has a timer."}
    assert page.content.partition("## Claims")[0] == mine.content.partition("## Claims")[0].replace(
        "Hot.", "Warm."
    )


@pytest.mark.parametrize("move", [MoveClaim("c-door", "Kiln"), MergePages("Oven", "Kiln")])
@pytest.mark.parametrize("mover_first", [False, True])
@pytest.mark.parametrize(
    ("edit", "texts"),
    [
        (UpdateClaim("c-door", "The door opens right."), ["The door opens right."]),
        (RetractClaim("c-door"), []),
    ],
)
def test_another_devices_edit_follows_a_moved_claim(wiki, other, move, mover_first, edit, texts):
    wiki.apply(move)
    # Two equal versions of the old page would pass for one that a cloud drive had carried.
    other.apply(edit, UpdateClaim("Oven#c1", confidence=0.8))
    first, second = (wiki, other) if mover_first else (other, wiki)
    for device in (first, second, first):
        device.sync()
    for device in (wiki, other):
        paths = [page.path for page in device.list().pages]
        found = [(path, c.text) for path in paths for c in device.get(path).claims if "door" in c.text]
        assert found == [("entities/kiln.md", text) for text in texts]
        assert ("gear/Oven.md" in paths) == isinstance(move, MoveClaim)


def test_prose_typed_on_a_page_that_was_merged_away_stays(wiki, other):
    other.apply(EditPage("Oven", append="It hums."))
    other.sync()
    wiki.apply(MergePages("Oven", "Kiln"))
    assert any("gear/Oven.md" in warning for warning in wiki.sync().warnings)
    left = wiki.get("gear/Oven.md")
    assert "It hums." in left.content and not left.claims and len(wiki.get("Kiln").claims) == 5
