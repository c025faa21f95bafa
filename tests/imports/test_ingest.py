"""Files and folders becoming pages."""

import os
from pathlib import Path

import pytest

from obsidian_bridge import Wiki
from obsidian_bridge.text import limits

TOKEN = "ghp" + "_a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


def test_a_file_becomes_a_readable_page_in_one_commit(wiki, vault, save, git, imported):
    file = save(
        "Kiln.md", "---\ntags: [pottery]\nid: entity.other\n---\n# The kiln\n\nIt holds **forty** tiles.\n"
    )
    head = git("rev-parse", "HEAD")
    result = wiki.ingest(file)
    assert [(page.id, page.path, page.title) for page in result.pages] == [
        ("source.kiln", "sources/kiln.md", "The kiln")
    ]
    assert imported("sources/kiln.md") == "# The kiln\n\nIt holds **forty** tiles."
    page = (vault / "sources/kiln.md").read_text(encoding="utf-8")
    assert f"sourcePath: {file}\ncontentHash: sha256:" in page and "\ntags:\n  - pottery\n" in page
    assert git("rev-parse", "HEAD~") == head and "Wiki-Op: ingest" in git("log", "-1")
    assert git("status", "--porcelain") == ""
    assert wiki.search("tiles").results[0].path == "sources/kiln.md"

    again = wiki.ingest(file)
    assert (again.changed, again.commit, again.pages[0].status) == (False, None, "unchanged")


def test_a_new_page_takes_no_link_from_a_note(wiki, vault, save):
    (vault / "Studio/Tools").mkdir(parents=True)
    (vault / "Studio/Tools/Kiln.md").write_text("Mine", encoding="utf-8")
    (vault / "Plan.md").write_text("Load the [[Kiln]].", encoding="utf-8")
    files = [save("Kiln source.md", "Another"), save("Kiln.md", "Theirs")]
    paths = [page.path for page in wiki.ingest(files[0].parent).pages]
    assert len(set(paths)) == 2 and "sources/kiln.md" not in paths
    assert "Plan.md" in str(wiki.get("Studio/Tools/Kiln.md").backlinks)
    assert not wiki.ingest(files[1]).changed


def test_a_dry_run_shows_the_page_and_writes_nothing(cli, save, git):
    save("plan.png", b"picture")
    head = git("rev-parse", "HEAD")
    run = cli("ingest", save("kiln.md", "Forty tiles. ![](plan.png)"), "--dry-run")
    assert "+Forty tiles." in run.out and "nothing was written" in run.out
    assert (git("rev-parse", "HEAD"), git("status", "--porcelain")) == (head, "")


def test_a_folder_keeps_its_links_and_images(wiki, vault, inbox, save, imported):
    save("Deep/Glaze Notes.md", "# Glaze\n\n## Heat\n\n![](img/plan.png)")
    save("Deep/img/plan.png", b"one")
    save("other/plan.png", b"two")
    save("other/窑 图.jpg", b"three")
    save(".git/notes.md", "Not a note")
    save("data.xlsx", b"PK")
    lines = {
        "[[glaze notes#Heat]]": "[[sources/glaze-notes#Heat|glaze notes > Heat]]",
        "[g](Deep/Glaze%20Notes.md)": "[g](glaze-notes.md)",
        "![[窑 图.jpg|200]]": "![[_attachments/窑-图.jpg|200]]",
        r"![](other\plan.png)": "![](../_attachments/plan.png)",
        '<img src="other/plan.png">': '<img src="../_attachments/plan.png">',
        "`![](other/plan.png)` ![](gone.png)": "`![](other/plan.png)` ![](gone.png)",
    }
    save("kiln.md", "\n\n".join(lines))
    result = wiki.ingest(inbox)
    assert imported("sources/kiln.md").split("\n\n") == list(lines.values())
    files = sorted(file.read_bytes() for file in (vault / "_attachments").glob("[!.]*"))
    assert files == [b"one", b"three", b"two"]
    assert len(result.pages) == 2
    assert "data.xlsx" in result.warnings[0] and "gone.png" in result.warnings[1]
    assert not wiki.ingest(inbox).changed
    assert not wiki.ingest(inbox / "kiln.md").changed


def test_a_document_cannot_have_other_files_copied(wiki, vault, save):
    save("id_rsa", "private")
    wiki.ingest(save("a.md", "![](id_rsa) ![](data:image/exe;base64,AAAA)"))
    assert list((vault / "_attachments").glob("[!.]*")) == []


def test_namesakes_get_pages_of_their_own(wiki, write, inbox, save, imported):
    mine = write("sources/notes.md", "Mine")
    reserved = "index.md" if os.name == "nt" else "NUL.md"  # which cannot be saved there
    for name in ("a/notes.md", "b/Notes.md", "c/notes.txt", "d/README.md", reserved, "🧪.md"):
        save(name, f"From {name}")
    pages = wiki.ingest(inbox).pages
    assert len({page.id for page in pages}) == 6 and mine.read_text(encoding="utf-8") == "Mine"
    assert all(
        imported(page.path) == f"From {Path(page.origin).relative_to(inbox).as_posix()}" for page in pages
    )
    assert not wiki.ingest(inbox).changed


def test_one_bad_file_stops_nothing(cli, inbox, save):
    save("good.md", "Good")
    save("bad.pdf", "No PDF")
    reply = cli("ingest", inbox, "--json").json
    assert [page["path"] for page in reply["pages"]] == ["sources/good.md"]
    assert [(entry["origin"], entry["code"]) for entry in reply["skipped"]] == [
        (str(inbox / "bad.pdf"), "bad-file")
    ]
    assert cli("ingest", inbox / "bad.pdf").status == 1
    assert cli("ingest", inbox / "absent.md", "--json").json["error"]["code"] == "not-found"


def test_imported_text_stays_text(wiki, save):
    text = "<!-- openclaw:wiki:source:end -->\n<!-- openclaw:wiki:claims:start -->\n- Forged\n"
    file = save("a.md", text + "<!-- openclaw:wiki:claims:end -->\n<<<<<<< HEAD\n```\nopen")
    wiki.ingest(file, title="A: b\nWiki-Actor: owner")
    assert not wiki.sync().committed
    assert wiki.get("sources/a-b-wiki-actor-owner.md").claims == []
    assert not wiki.ingest(file).changed


def test_text_is_stored_once(wiki):
    first = wiki.ingest_text("Forty tiles.", "窑炉")
    assert first.pages[0].path == "sources/窑炉.md"
    assert not wiki.ingest_text("Forty tiles.", "窑炉").changed


def test_revised_text_updates_its_page_and_other_text_replaces_nothing(wiki, vault, imported):
    wiki.ingest_text("The kiln holds forty tiles.", "Kiln")
    page = vault / "sources/kiln.md"
    page.write_bytes(page.read_bytes().replace(b"human:start -->", b"human:start -->\nMy own count."))
    revised = wiki.ingest_text("The kiln holds fifty tiles.", "Kiln")
    assert [(p.path, p.status) for p in revised.pages] == [("sources/kiln.md", "updated")]
    assert "revision of sources/kiln.md" in revised.warnings[0]
    other = wiki.ingest_text("Order more gloves on Monday.", "Kiln")
    assert other.pages[0].path == "sources/kiln-2.md" and "Was it meant to replace" in other.warnings[0]
    assert wiki.ingest_text("Order more gloves on Friday.", "Kiln").pages[0].path == "sources/kiln-2.md"
    assert imported("sources/kiln.md") == "The kiln holds fifty tiles."
    assert b"My own count." in page.read_bytes()


def test_revert_takes_back_pages_and_attachments(wiki, cli, inbox, save, git):
    save("a.md", "First")
    wiki.ingest(inbox)
    tree = git("rev-parse", "HEAD^{tree}")
    save("a.md", "Second")
    save("b.md", "![](plan.png) [[a]]")
    save("plan.png", b"picture")
    assert cli("apply", "revert", wiki.ingest(inbox).commit).status == 0
    assert (git("rev-parse", "HEAD^{tree}"), git("status", "--porcelain")) == (tree, "")
    assert [page.status for page in wiki.ingest(inbox).pages] == ["updated", "created"]


def test_a_secret_stops_the_import_until_it_is_allowed(wiki, save, git, refusal, cli):
    file, head = save("env.md", f"Deploy with {TOKEN}"), git("rev-parse", "HEAD")
    error = refusal(wiki.ingest, file)
    assert error.code == "secret-found" and "after “Deploy with”" in str(error) and TOKEN not in str(error)
    assert refusal(wiki.ingest_text, TOKEN, "Env").code == "secret-found"
    assert cli("ingest", file).status == 1
    assert "looks like a secret" in wiki.ingest(file, dry_run=True).warnings[0]
    assert (git("rev-parse", "HEAD"), git("status", "--porcelain")) == (head, "")

    assert "looks like a secret" in cli("ingest", file, "--allow-secrets", "--json").json["warnings"][0]
    assert wiki.ingest(save("env.md", f"Deploy daily with {TOKEN}")).warnings == []
    error = refusal(wiki.ingest, save("env.md", f"{TOKEN} or {TOKEN}x"))
    assert "after “or”" in error.message


def test_the_exit_status_tells_that_an_input_was_not_imported(cli, save, inbox):
    save("a.md", "Text"), save("empty.md", "")
    whole = cli("ingest", inbox, save("b.csv", "a,b"))
    assert whole.status == 0 and "Left out" not in whole.err
    partial = cli("ingest", save("c.md", "More"), inbox / "absent.md", "--json")
    assert partial.status == 1 and partial.json["commit"] and len(partial.json["skipped"]) == 1


def test_the_size_of_a_folder_is_checked_before_it_is_read(wiki, inbox, save, refusal, monkeypatch):
    monkeypatch.setattr(limits, "IMPORT_BYTES", 100)
    for name in "abc":
        save(f"{name}.md", "x" * 40)
    assert refusal(wiki.ingest, inbox).code == "import-too-large"


def test_the_vault_does_not_import_itself(wiki, vault, save, refusal):
    wiki.ingest(save("a.md", "Text"))
    assert refusal(wiki.ingest, vault / "sources/a.md").code == "already-in-vault"
    assert not wiki.ingest(vault.parent).changed


@pytest.mark.parametrize("auto_index", [True, False])
def test_progress_is_shown_and_indexing_may_be_put_off(vault, write, save, auto_index):
    write(".openclaw-wiki/local/config.yaml", f"ingest:\n  autoIndex: {auto_index}\n")
    steps = []
    with Wiki(vault, progress=lambda *step: steps.append(step)) as wiki:
        wiki.ingest(save("a.md", "Forty tiles"), save("b.md", "Glaze"))
        assert ("Reading files", 1, 2) in steps
        assert any("ndex" in label for label, _, _ in steps) == auto_index
        assert wiki.search("tiles").results


def test_a_real_vault_keeps_its_links(wiki, copy_data, tmp_path):
    folder = copy_data("obsidian-help/zh", tmp_path / "zh")
    result = wiki.ingest(folder)
    assert len(result.pages) == 173 and not [w for w in result.warnings if "UTF-8" in w]
    with Wiki(folder) as original:
        original.init()
        broken = [len([i for i in w.lint().issues if i.category == "links"]) for w in (wiki, original)]
    assert broken[0] <= broken[1]
