import shutil

import pytest


@pytest.fixture(autouse=True)
def no_hosts(monkeypatch, home):
    """Whatever this machine has installed, and wherever it keeps its settings."""
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"):
        monkeypatch.delenv(name, raising=False)
    which = shutil.which
    hosts = ("claude", "codex", "gemini", "openclaw")
    monkeypatch.setattr(shutil, "which", lambda name, **more: None if name in hosts else which(name, **more))
