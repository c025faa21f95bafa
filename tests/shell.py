import os
import subprocess

import pytest


def require_shell():
    """Git runs hooks, filters and merge drivers through a shell, which the Git under Wine lacks."""
    if (
        os.name == "nt"
        and subprocess.run(["git", "-c", "alias.s=!exit 0", "s"], capture_output=True).returncode
    ):
        pytest.skip("needs Git's shell")
