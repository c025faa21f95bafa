from contextlib import ExitStack

import pytest

from obsidian_bridge import Wiki
from tests.kiln import PAGE, PATH


@pytest.fixture
def remote(tmp_path, wiki, write, git):
    """A bare remote that holds the vault, with the kiln's page."""
    folder = tmp_path / "remote.git"
    git("init", "--bare", folder)
    write(PATH, PAGE)
    wiki.sync()
    git("remote", "add", "origin", folder)
    git("push", "-u", "origin", "HEAD")
    return folder


@pytest.fixture
def device(tmp_path, remote):
    """`device("laptop")` sets up another clone."""
    with ExitStack() as stack:

        def set_up(name):
            wiki = stack.enter_context(Wiki(tmp_path / name))
            wiki.init(url=str(remote))
            return wiki

        yield set_up


@pytest.fixture
def other(device):
    return device("other")
