import pytest

from obsidian_bridge import Wiki
from tests.changes.conftest import device, other, remote  # noqa: F401
from tests.kiln import edit


@pytest.fixture
def agent(vault):
    with Wiki(vault, as_agent=True, actor="ada") as opened:
        yield opened


@pytest.fixture
def corrected(kiln, wiki):
    """The kiln's file, in whose claims block the owner has changed 1200 degrees to 1260."""
    edit(kiln, "fires at 1200", "fires at 1260")
    wiki.sync()
    return kiln
