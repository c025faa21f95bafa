import json
import subprocess
import sys

import pytest

from tests.tiny_model import build_tiny_model


@pytest.fixture
def model(tmp_path, monkeypatch):
    folder = build_tiny_model(tmp_path / "model")
    monkeypatch.setenv("OBSIDIAN_BRIDGE_MODEL", str(folder))
    return folder


@pytest.fixture
def command(vault):
    """`command("sync")` is the JSON reply of a new process. `through` is a program that starts it."""

    def run(*arguments, through=(), on=vault, **options):
        line = [*through, sys.executable, "-m", "obsidian_bridge", "--vault", on, "--json", *arguments]
        # Longer than a write may wait for the vault's lock.
        done = subprocess.run(list(map(str, line)), capture_output=True, timeout=330, **options)
        assert b"Traceback" not in done.stderr, done.stderr.decode()
        return json.loads(done.stdout)

    return run
