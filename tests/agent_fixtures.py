import shutil
from contextlib import ExitStack, contextmanager

import pytest

from tests.conftest import isolate
from tests.mcp_client import connect

DREAM_BLOCK = """
## Light Sleep
<!-- openclaw:dreaming:light:start -->
- An echo.
<!-- openclaw:dreaming:light:end -->
"""


def save(root, files):
    for path, content in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(content.encode() if isinstance(content, str) else content)


@pytest.fixture
def serve(vault):
    """`serve("--read-only")` starts a server on the vault."""
    with ExitStack() as stack:
        yield lambda *flags, **options: stack.enter_context(
            connect("--vault", vault, "mcp", *flags, **options)
        )


@pytest.fixture(scope="module")
def served(tmp_path_factory, _new_vault):
    """One server for a whole module, as starting it takes a second. `prepare(vault, patch)` runs first."""

    @contextmanager
    def start(prepare):
        folder = tmp_path_factory.mktemp("served")
        vault = shutil.copytree(_new_vault, folder / "vault")
        with ExitStack() as stack:
            with pytest.MonkeyPatch.context() as patch:
                isolate(patch, folder)
                patch.setenv("OBSIDIAN_BRIDGE_WORKSPACE", str(folder / "workspace"))
                prepare(vault, patch)
                agent = stack.enter_context(connect("--vault", vault, "mcp"))
            agent.vault = vault
            yield agent

    return start


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    folder = tmp_path / "workspace"
    files = {
        "MEMORY.md": "# Memory\n\n- The team deploys on Tuesdays.\n",
        "USER.md": "The user keeps bees.\n",
        "DREAMS.md": "# Dream Diary\n\nI dreamt of marmalade.\n",
        "memory/2026-04-01.md": "# 2026-04-01\n\n- The glaze order ships in May.\n- 窑炉每周四检修。\n",
    }
    save(folder, files)
    monkeypatch.setenv("OBSIDIAN_BRIDGE_WORKSPACE", str(folder))
    return folder
