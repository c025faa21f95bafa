import shutil
from contextlib import ExitStack

import pytest

from obsidian_bridge import Wiki
from tests import kiln
from tests.agent_fixtures import save
from tests.conftest import isolate
from tests.http_server import running


@pytest.fixture(scope="module")
def server(tmp_path_factory, _new_vault):
    """One for a whole module. Its tests must keep under the limits for a minute between them."""
    folder = tmp_path_factory.mktemp("remote")
    vault = shutil.copytree(_new_vault, folder / "my vault")
    limits = f"agents: {{hiddenFolders: [Journal], ingestFolders: ['{folder / 'inbox'}']}}"
    files = {
        kiln.PATH: kiln.PAGE,
        "Journal/Monday.md": "The kiln bores me.\n",
        "../inbox/note.md": "Glaze.\n",
    }
    save(vault, {**files, ".openclaw-wiki/local/config.yaml": limits})
    with ExitStack() as stack:
        with pytest.MonkeyPatch.context() as patch:
            isolate(patch, folder)
            with Wiki(vault) as wiki:
                wiki.sync()
            started = stack.enter_context(running(vault))
        yield started


@pytest.fixture
def token(server, request):
    """Named as the test."""
    return server.token(name_of(request))


@pytest.fixture
def name(request):
    return name_of(request)


def name_of(request):
    return "".join(filter(str.isalnum, request.node.name))[-40:]
