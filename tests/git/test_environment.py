import os

from obsidian_bridge import Wiki, ops


def test_a_hooks_variables_neither_mislead_git_nor_leave_the_hosts_environment(vault, tmp_path, monkeypatch):
    for name in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"):
        monkeypatch.setenv(name, str(tmp_path / "other" / name))
    before = dict(os.environ)
    with Wiki(vault) as wiki:
        commit = wiki.apply(ops.CreatePage("entity", "Kiln")).commit
        wiki.sync()
        assert wiki.history("Kiln").events[0].commit == commit
    assert dict(os.environ) == before
    assert not (tmp_path / "other").exists()
