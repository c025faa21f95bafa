import json
import os
import subprocess
from pathlib import Path

import pytest

from obsidian_bridge.obsidian import official_cli
from tests.fakes.programs import install_program


class FakeObsidian:
    """Sets up and observes `fake_obsidian.py`."""

    def __init__(self, folder, root):
        self.folder = folder
        self.state = {"vaults": {root.name: str(root)}, "active": str(folder)}
        script = Path(__file__).with_name("fake_obsidian.py").read_text("utf-8")
        for name in ("obsidian-cli", "open", "xdg-open"):
            install_program(folder / name, script)
        self.set()

    def set(self, **state):
        self.state |= state
        (self.folder / "state.json").write_text(json.dumps(self.state), encoding="utf-8")

    @property
    def calls(self):
        log = self.folder / "calls.jsonl"
        return (
            [json.loads(line) for line in log.read_text(encoding="utf-8").splitlines()]
            if log.exists()
            else []
        )


@pytest.fixture
def fake_obsidian(tmp_path, monkeypatch):
    """Returns a function that installs the fake for a vault's folder, ahead of any real Obsidian."""
    folder = tmp_path / "fake-obsidian"
    folder.mkdir()
    monkeypatch.setenv("FAKE_OBSIDIAN", str(folder))
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr(official_cli, "STARTUP_PAUSE_SECONDS", 0)

    def startfile(uri):  # how Windows opens a link
        if subprocess.run([folder / "open", uri]).returncode:
            raise OSError("No application is associated with it")

    monkeypatch.setattr(os, "startfile", startfile, raising=False)
    return lambda root: FakeObsidian(folder, root)
