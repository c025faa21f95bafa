import os
import subprocess

import pytest


def require_shell():
    """Hooks, filters, merge drivers and `git submodule` need one. The Git under Wine has no shell."""
    if (
        os.name == "nt"
        and subprocess.run(["git", "-c", "alias.s=!exit 0", "s"], capture_output=True).returncode
    ):
        pytest.skip("needs Git's shell")
