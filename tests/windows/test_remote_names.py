import os

import pytest

from obsidian_bridge import WikiError
from obsidian_bridge.git.repo import Repo
from obsidian_bridge.vault.folder import Vault


@pytest.mark.skipif(os.name != "nt", reason="only Windows refuses the name")
def test_a_name_from_another_system_stops_the_pull_whole_and_is_named(wiki, vault, remote, git):
    before = git("rev-parse", "HEAD")
    blob = git("rev-parse", "HEAD:entities/kiln.md")
    listing = f"{git('ls-tree', 'HEAD')}\n100644 blob {blob}\tWhy?.md\n"
    tree = Repo(Vault(vault)).run("mktree", stdin=listing.encode()).decode().strip()
    git("push", "origin", git("commit-tree", tree, "-p", "HEAD", "-m", "Ask") + ":main")
    with pytest.raises(WikiError, match=r"Why\?\.md.*does not allow that name"):
        wiki.sync()
    assert (git("rev-parse", "HEAD"), git("status", "--porcelain")) == (before, "")
