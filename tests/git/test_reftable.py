import subprocess

import pytest

from obsidian_bridge import Wiki, ops
from obsidian_bridge.git.repo import DETACHED


def test_only_a_detached_head_is_taken_for_one(tmp_path, git):
    if subprocess.run(["git", "init", "--ref-format=reftable", tmp_path], capture_output=True).returncode:
        pytest.skip("needs Git 2.45")
    with Wiki(tmp_path) as wiki:
        wiki.init()
        assert not wiki.apply(ops.CreatePage("entity", "Kiln")).warnings
        assert wiki.history("Kiln").events
        git("checkout", "--detach", cwd=tmp_path)
        assert DETACHED in wiki.apply(ops.CreatePage("entity", "Glaze")).warnings[0]
