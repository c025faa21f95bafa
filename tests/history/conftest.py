import pytest

from obsidian_bridge import Wiki
from tests.kiln import PAGE, PATH


@pytest.fixture
def kiln(write, commit, wiki):
    """The kiln's page, committed with its claims block."""
    file = write(PATH, PAGE)
    commit("Describe the kiln", "2020-01-10T12:00:00")
    wiki.sync()
    return file


@pytest.fixture
def commit(git):
    """`commit("vault backup")` commits everything as another Git client would."""

    def plain_commit(message="vault backup", date=None, author="Pat Potter <pat@example.com>"):
        git("add", "-A")
        git("commit", "-qm", message, f"--author={author}", *([f"--date={date}"] if date else []))
        return git("rev-parse", "HEAD")

    return plain_commit


@pytest.fixture
def agent(vault, write):
    """The vault as an agent sees it, from whom `private/` is hidden."""
    write(".openclaw-wiki/local/config.yaml", "agents:\n  hiddenFolders: [private]\n")
    with Wiki(vault, as_agent=True) as opened:
        yield opened
