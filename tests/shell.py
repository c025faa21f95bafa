import os
import subprocess

import pytest


def require_shell():
    """For hooks, filters, merge drivers and `git submodule`. The Git under Wine has none."""
    if (
        os.name == "nt"
        and subprocess.run(["git", "-c", "alias.s=!exit 0", "s"], capture_output=True).returncode
    ):
        pytest.skip("needs Git's shell")
