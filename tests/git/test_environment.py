import os
import subprocess
import sys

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


def test_our_libraries_add_nothing_to_it():
    script = (
        "import os; before = dict(os.environ)\n"
        "from obsidian_bridge.conflicts.nearness import on_one_thread\n"
        "with on_one_thread(): assert dict(os.environ) == before"
    )
    clean = {name: value for name, value in os.environ.items() if not name.startswith("KMP_")}
    assert subprocess.run([sys.executable, "-c", script], env=clean).returncode == 0
