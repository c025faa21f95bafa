"""Every test runs in a home of its own, on a real vault with real Git."""

import json
import os
import shutil
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pytest

from obsidian_bridge import Wiki
from obsidian_bridge.cli.main import run
from tests.kiln import PAGE, PATH

SHARED = Path(__file__).resolve().parents[2] / "shared"


def isolate(patch, home):
    for name in list(os.environ):
        if name.startswith(("OBSIDIAN_BRIDGE_", "GIT_", "XDG_", "OPENCLAW_", "HONCHO_")) or name.endswith(
            "_API_KEY"
        ):
            patch.delenv(name)
    (home / ".gitconfig").write_text(
        "[user]\n\tname = Vault Owner\n\temail = owner@example.com\n", encoding="utf-8"
    )
    for name in ("HOME", "USERPROFILE"):
        patch.setenv(name, str(home))
    for name, folder in {"APPDATA": "Roaming", "LOCAL_APPDATA": "Local"}.items():
        patch.setenv(name.replace("_", ""), str(home / "AppData" / folder))
        patch.setenv(f"WIN_PD_OVERRIDE_{name}", str(home / "AppData" / folder))  # platformdirs asks Windows
    patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    patch.setenv("HF_HUB_OFFLINE", "1")
    patch.setenv("OBSIDIAN_BRIDGE_MODEL", "none")
    patch.setenv("OBSIDIAN_BRIDGE_DEBUG", "1")
    patch.setenv("COLUMNS", "120")
    patch.chdir(home)


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("home")
    isolate(monkeypatch, folder)
    return folder


@pytest.fixture(autouse=os.name == "nt")
def _skip_without_symlinks(monkeypatch):
    """Windows grants symlinks to few users, and Wine makes none without saying so."""

    def symlink_to(link, target, target_is_directory=False):
        with suppress(OSError):
            os.symlink(target, link, target_is_directory)  # noqa: PTH211
        if not link.is_symlink() and not link.name.endswith("current"):  # pytest's own, which it can spare
            pytest.skip("needs symlinks")

    monkeypatch.setattr(Path, "symlink_to", symlink_to)


@pytest.fixture(scope="session")
def _new_vault(tmp_path_factory):
    folder = tmp_path_factory.mktemp("template")
    with pytest.MonkeyPatch.context() as patch:
        isolate(patch, folder)
        with Wiki(folder / "vault") as wiki:
            wiki.init()
    return folder / "vault"


@pytest.fixture
def vault(tmp_path, _new_vault):
    """The folder of a vault fresh from `init`."""
    return shutil.copytree(_new_vault, tmp_path / "vault")


@pytest.fixture
def wiki(vault):
    with Wiki(vault) as opened:
        yield opened


@pytest.fixture
def write(vault):
    """`write("entities/kiln.md", text)` saves a file as an editor would."""

    def save(path, content):
        file = vault / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    return save


@pytest.fixture
def git(vault):
    """`git("log", "--oneline")` in the vault, or in `cwd`."""

    def run_git(*arguments, cwd=vault):
        done = subprocess.run(["git", *map(str, arguments)], cwd=cwd, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr or done.stdout
        return done.stdout.rstrip("\n")

    return run_git


@pytest.fixture
def kiln(wiki, write):
    """The kiln's file, synced, so that it has its claims block."""
    write("sources/manual.md", "# Manual\n\nFire at 1200 degrees.\n")
    file = write(PATH, PAGE)
    wiki.sync()
    return file


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(vault, capsys):
    """`cli("get", "kiln", "--json")` runs the command line on the vault, in this process."""

    def invoke(*arguments):
        capsys.readouterr()
        status = run(["--vault", str(vault), *map(str, arguments)])
        return Run(status, *capsys.readouterr())

    return invoke


@pytest.fixture(scope="session")
def shared():
    """The folder beside the checkout that holds `data/` and `models/`."""
    if not (SHARED / "data").is_dir():
        pytest.skip("the evaluation data in ../shared is not here")
    return SHARED


@pytest.fixture
def copy_data(shared):
    """`copy_data("openclaw-vault", folder)` gives files that may be changed. The originals are read-only."""

    def copy(name, to):
        shutil.copytree(shared / "data" / name, to, dirs_exist_ok=True)
        for path in (to, *to.rglob("*")):
            path.chmod(path.stat().st_mode | 0o200)
        return to

    return copy
