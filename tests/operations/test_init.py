import pytest

from obsidian_bridge import Wiki, ops


def notes(folder):
    return {file: file.read_bytes() for file in folder.rglob("*.md")}


def test_a_new_vault_is_committed_clean_and_healthy(wiki, vault, git):
    assert {"sources", "entities", "concepts", "syntheses", "reports", "_attachments", "_views"} <= {
        folder.name for folder in vault.iterdir()
    }
    assert git("status", "--porcelain") == ""
    assert not [path for path in git("ls-files").splitlines() if "plugins/" in path or "reports/" in path]
    assert wiki.doctor().healthy and wiki.lint().issues == []


def test_repeating_it_changes_nothing(wiki, git):
    head = git("rev-parse", "HEAD")
    assert not wiki.init().created
    assert git("rev-parse", "HEAD") == head


def test_existing_notes_and_ignore_rules_are_kept(tmp_path, git):
    folder = tmp_path / "notes"
    folder.mkdir()
    (folder / "Ünï.md").write_bytes(b"\xef\xbb\xbf---\r\nA: NO\r\n---\r\nText")
    (folder / ".gitignore").write_bytes(b"secret.md")
    (folder / "secret.md").write_text("Mine.", encoding="utf-8")
    before = notes(folder)
    with Wiki(folder) as wiki:
        wiki.init()
        assert not wiki.sync().committed
    assert before.items() <= notes(folder).items()
    assert (folder / ".gitignore").read_bytes().startswith(b"secret.md\n")
    assert "secret.md" not in git("ls-files", cwd=folder)


def test_plain_mode_writes_no_obsidian_syntax(tmp_path):
    with Wiki(tmp_path / "plain") as wiki:
        wiki.init(render_mode="plain")
        wiki.apply(ops.CreatePage("entity", "Wheel"), ops.AddClaim("Wheel", "It turns."))
        wiki.sync()
        assert wiki.status().render_mode == "plain"
    assert not [file for file, data in notes(tmp_path / "plain").items() if b"[[" in data or b" ^c-" in data]


def test_bridge_mode_is_this_devices_choice(wiki, vault):
    wiki.init(mode="bridge")
    assert wiki.status().vault_mode == "bridge"
    assert "bridge\n" not in (vault / ".openclaw-wiki/config.yaml").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("language", "question", "title"),
    [("en", "how do I embed a PDF in a note", "Embed files"), ("zh", "怎样恢复误删的笔记快照", "文件恢复")],
)
def test_a_real_obsidian_vault(copy_data, tmp_path, language, question, title):
    folder = copy_data(f"obsidian-help/{language}", tmp_path / "help")
    before = notes(folder)
    with Wiki(folder) as wiki:
        wiki.init()
        wiki.sync()
        assert title in [hit.title for hit in wiki.search(question).results[:3]]
    assert before.items() <= notes(folder).items()


def test_a_real_openclaw_vault(copy_data, tmp_path, git):
    folder = copy_data("openclaw-vault", tmp_path / "claw")
    with Wiki(folder) as wiki:
        wiki.init()
        wiki.sync()
        assert wiki.status().claims == 9
        (ours,) = wiki.get("Fernpack").claims
        wiki.apply(
            ops.UpdateClaim(ours.id, confidence=0.5), ops.UpdateClaim("claim.pebble.lru", text="It uses LFU.")
        )
        assert wiki.search("LFU").results[0].claim.id == "claim.pebble.lru"
        assert not wiki.sync().committed
    assert "text: It uses LFU." in (folder / "entities/pebblecache.md").read_text(encoding="utf-8")
    assert "confidence: 0.5" in (folder / "entities/seed-shape.md").read_text(encoding="utf-8")
    assert git("status", "--porcelain", cwd=folder) == ""
