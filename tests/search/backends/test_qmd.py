"""QMD: the real program in keyword mode, and a recording script for what needs its models."""

import json

import pytest

from obsidian_bridge.search.backends import qmd as backend
from obsidian_bridge.search.backends.qmd_program import _MODELS
from tests.fakes.programs import install_program


@pytest.fixture(autouse=True)
def kiln(write):
    write("kiln.md", "The kiln is hot.")


def found(wiki, query="kiln", *, by="qmd"):
    reply = wiki.search(query)
    assert reply.backend == by, reply.warnings
    return [hit.path for hit in reply.results]


def test_outside_folders_are_searched_and_kept_current(qmd, wiki, configure, write, tmp_path):
    manual = tmp_path / "手册" / "My manual.md"
    manual.parent.mkdir()
    manual.write_text("# Manual\n\nLoad the kiln evenly.\n", encoding="utf-8")
    write("private/diary.md", "A secret kiln.")
    # The folder holds the vault too, which must not come back as outside files.
    configure(qmd={"folders": [str(tmp_path)]}, agents={"hiddenFolders": ["private"]})
    inside, outside = sorted(wiki.search("kiln").results, key=lambda hit: hit.corpus, reverse=True)
    assert (inside.path, outside.corpus) == ("kiln.md", "external")
    assert (outside.path, outside.title) == (str(manual), "Manual")
    assert "Load the kiln evenly." in outside.snippet
    manual.unlink()
    assert found(wiki) == ["kiln.md"]


def test_a_hidden_page_and_the_users_own_index_are_untouched(qmd, wiki, vault, configure, write, home):
    write("private/diary.md", "A celadon kiln.")
    configure(agents={"hiddenFolders": ["private"]})
    assert found(wiki) == ["kiln.md"]
    files = [file for file in (vault / ".openclaw-wiki/cache/qmd").rglob("*") if file.is_file()]
    assert files and not any(b"celadon" in file.read_bytes() for file in files)
    assert not [*home.rglob("*.sqlite"), *home.rglob("*.yml")]


def test_a_damaged_index_is_rebuilt(qmd, wiki, vault):
    wiki.compile()
    (vault / ".openclaw-wiki/cache/qmd/index.sqlite").write_bytes(b"not a database" * 1000)
    assert found(wiki, by="builtin") == found(wiki) == ["kiln.md"]


def test_a_miss_says_that_every_word_must_match(qmd, wiki):
    reply = wiki.search("kiln temperature")
    assert not reply.results and any("every word" in warning for warning in reply.warnings)


@pytest.fixture
def script(tmp_path, configure):
    """`script(code)` puts Python code in QMD's place, and returns a function that lists the calls to it."""

    def install(code="print('[]')"):
        log = tmp_path / "calls"
        record = f"print(json.dumps(sys.argv[1:]), file=open({str(log)!r}, 'a'), flush=True)"
        index = "open(os.environ['INDEX_PATH'], 'w').write('index')"
        program = install_program(tmp_path / "qmd", f"import json, os, sys, time\n{record}\n{index}\n{code}")
        configure(search={"backend": "qmd"}, qmd={"command": str(program)})
        return lambda: [json.loads(line) for line in log.read_text(encoding="utf-8").splitlines()]

    return install


def test_reranking_starts_once_the_models_are_there(script, wiki, home):
    calls = script()
    found(wiki, "is the kiln hot?")
    found(wiki)
    models = home / ".cache/qmd/models"
    models.mkdir(parents=True)
    for name in _MODELS.values():
        (models / f"hf_owner_{name}").touch()
    found(wiki, "is the kiln hot?")
    assert [call[2] for call in calls()] == ["update", "search", "search", "update", "embed", "query"]
    assert (calls()[1][-1], calls()[-1][-1]) == ("kiln hot", "is the kiln hot")
    assert all(call[:2] == ["--index", "obsidian-bridge"] for call in calls())


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("sys.exit('at line 3\\nTypeError: Node is too old\\n  at main')", "TypeError: Node is too old"),
        ("print('No results')", "did not print a list"),
        ("time.sleep(60)", "did not finish"),
    ],
)
def test_a_failing_program_means_builtin_and_a_warning(script, wiki, monkeypatch, code, cause):
    script(code)
    if "sleep" in code:
        monkeypatch.setattr(backend, "_SECONDS", 0.2)
    reply = wiki.search("kiln")
    assert (reply.backend, reply.results[0].path) == ("builtin", "kiln.md")
    assert any(cause in warning for warning in reply.warnings)


def test_a_missing_program_is_named_with_its_mend(cli, configure, tmp_path):
    configure(qmd={"command": str(tmp_path / "absent")})
    run = cli("search", "kiln", "--backend", "qmd")
    assert run.status == 0 and "kiln.md" in run.out
    assert "npm install -g @tobilu/qmd" in " ".join(run.err.split())
