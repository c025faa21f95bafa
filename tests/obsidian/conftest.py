import json
import os
import sys
from pathlib import Path

import pytest

from obsidian_bridge.obsidian import official_cli


class FakeObsidian:
    """Sets up and observes `fake_obsidian.py`."""

    def __init__(self, folder, root):
        self.folder = folder
        self.state = {"vaults": {root.name: str(root)}, "active": str(folder)}
        script = Path(__file__).with_name("fake_obsidian.py").read_text("utf-8")
        for name in ("obsidian-cli", "open", "xdg-open"):
            (folder / name).write_text(f"#!{sys.executable} -S\n{script}", "utf-8")
            (folder / name).chmod(0o755)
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
    if sys.platform == "win32":
        pytest.skip("the fake CLI is a script with a #! line")
    folder = tmp_path / "fake-obsidian"
    folder.mkdir()
    monkeypatch.setenv("FAKE_OBSIDIAN", str(folder))
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr(official_cli, "STARTUP_PAUSE_SECONDS", 0)
    return lambda root: FakeObsidian(folder, root)
