"""What `doctor` says of things already committed, and of the drive that carries a vault."""

import pytest

from obsidian_bridge import Wiki
from tests.changes.test_gate import KEY


def warnings(wiki, name):
    checks = wiki.doctor().checks
    return " ".join(f"{c.message} {c.hint}" for c in checks if (c.name, c.level) == (name, "warning"))


def test_what_is_already_committed_is_named(wiki, write, git, monkeypatch):
    monkeypatch.setattr("obsidian_bridge.session.shells.users_shell", lambda: "cmd")
    write(".openclaw-wiki/local/config.yaml", "sync: {maxFileMb: 0.1}")
    for path, data in {
        ".env": "A=1",
        "key.md": KEY,
        "a film.mp4": b"\0" * 200_000,
        ".stversions/a.md": "A",
    }.items():
        write(path, data)
    git("add", "--force", ".env", "key.md", "a film.mp4", ".stversions")
    git("commit", "-m", "Add everything")
    git("rm", "a film.mp4")
    git("commit", "-m", "Remove the film")
    said = warnings(wiki, "git")
    assert ".env, key.md" in said and '--path "a film.mp4"' in said and "--cached .stversions`" in said
    assert KEY not in said


@pytest.mark.parametrize(
    ("folder", "drive"),
    [
        ("Library/Mobile Documents/iCloud~md~obsidian/Documents", "iCloud"),
        ("Dropbox (Personal)", "Dropbox"),
        ("Library/CloudStorage/OneDrive-Contoso", "OneDrive"),
    ],
)
def test_a_drive_is_recognised_and_its_advice_works(home, git, folder, drive):
    with Wiki(home / folder / "wiki") as wiki:
        wiki.init()
        assert drive in warnings(wiki, "drives")
    git("init", "--separate-git-dir", home / "wiki.git", cwd=wiki.path)
    with Wiki(wiki.path) as wiki:
        (wiki.path / "note.md").write_text("A note.\n", encoding="utf-8")
        assert wiki.sync().committed and not warnings(wiki, "drives")


def test_syncthing_and_obsidian_sync(wiki, write):
    assert not [check for check in wiki.doctor().checks if check.name == "drives"]
    write(".stfolder/marker", "")
    assert ".stignore" in warnings(wiki, "drives")
    write(".stignore", "(?d).git\n")
    assert not warnings(wiki, "drives")
    write(".obsidian/core-plugins.json", '{"sync": true}')
    assert "Obsidian Sync" in warnings(wiki, "drives")
