"""Each limit, in a process with a cap on memory and processor time, and paths that lead out of the vault."""

import json
import os

import pytest

from obsidian_bridge import ops
from obsidian_bridge.errors import WikiError
from tests.kiln import PATH

BOMB = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12)
)


@pytest.fixture
def capped(command):
    if os.name == "nt":  # which has no such caps
        return command
    import resource

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    return lambda *arguments: command(*arguments, preexec_fn=cap)


@pytest.mark.parametrize(
    ("frontmatter", "limit"),
    [(BOMB, "100,000"), ("a: " + "[" * 50_000 + "]" * 50_000, "64"), ("a:\n" + "- " * 50_000 + "x", "64")],
    ids=["aliases", "brackets", "dashes"],
)
def test_yaml_past_a_limit_is_named_and_stops_nothing(kiln, write, capped, frontmatter, limit):
    write("entities/bad.md", f"---\n{frontmatter}\n---\nPorcelain.\n")
    assert [issue for issue in capped("lint")["issues"] if limit in issue["message"]]
    assert capped("search", "porcelain")["results"][0]["path"] == "entities/bad.md"
    assert limit in capped("apply", "claim", "bad", "It is white.")["error"]["message"]


def test_settings_and_batches_have_the_same_limits(kiln, write, capped, tmp_path):
    (tmp_path / "batch.json").write_text("[" * 50_000 + "]" * 50_000, encoding="utf-8")
    assert capped("apply", "batch", tmp_path / "batch.json")["error"]["code"] != "internal-error"
    write(".openclaw-wiki/config.yaml", BOMB)
    assert "100,000" in json.dumps(capped("status"))


def test_a_page_past_the_limit_is_skipped_and_named(kiln, write, capped):
    write("board.excalidraw.md", "x" * 30_000_000)
    assert "board.excalidraw.md" in json.dumps(capped("status"))
    assert capped("search", "brick")["results"][0]["path"] == PATH
    assert "5 MB" in capped("apply", "claim", "board.excalidraw.md", "It is big.")["error"]["message"]
    assert capped("sync")["committed"]


@pytest.mark.parametrize("unit", ["[[", "[a](", "`a", "<!-- ", "> ", "- [x:: ", "#a ", "字", "\n"])
def test_a_hard_page_below_the_limit_costs_no_more_than_its_size(kiln, write, capped, unit):
    write("hard.md", f"Porcelain.\n\n{unit * (200_000 // len(unit))}\n")
    assert capped("search", "porcelain")["results"][0]["path"] == "hard.md"


def test_headings_past_the_limit_are_text(kiln, write, capped):
    file = write("long.md", "# First\n" + "## a\n" * 50_000 + "# Porcelain\n")
    assert capped("search", "porcelain")["results"][0]["path"] == "long.md"
    reply = capped("apply", "edit", "long.md", "--section", "First", "--body", "Short.")
    assert "50,000" in reply["error"]["message"] and b"Porcelain" in file.read_bytes()


def test_an_import_past_the_limit_is_refused_unread(capped, tmp_path):
    with (tmp_path / "huge.txt").open("wb") as sparse:
        sparse.truncate(101_000_000)
    assert "100 MB" in capped("ingest", tmp_path / "huge.txt")["error"]["message"]


def test_claims_and_queries_are_taken_up_to_their_limit(kiln, capped):
    text = " ".join(f"w{number}" for number in range(1000))[:3999] + "x"
    assert capped("apply", "claim", "Kiln", text)["commit"]
    assert capped("search", text)["results"]
    assert "4,000" in capped("apply", "claim", "Kiln", f"{text}x")["error"]["message"]
    assert "4,000" in capped("search", f"{text}x")["error"]["message"]


@pytest.fixture
def outside(tmp_path):
    folder = tmp_path / "outside"
    folder.mkdir()
    (folder / "secret.md").write_text("Porcelain.\n", encoding="utf-8")
    yield folder
    assert {file.name: file.read_text(encoding="utf-8") for file in folder.iterdir()} == {
        "secret.md": "Porcelain.\n"
    }


@pytest.mark.parametrize(
    "folder",
    ["concepts", "reports", "_attachments", ".obsidian", ".openclaw-wiki/cache", ".openclaw-wiki/local"],
)
def test_nothing_goes_through_a_linked_folder(vault, cli, outside, tmp_path, folder):
    (vault / folder).rename(tmp_path / "moved")
    (vault / folder).symlink_to(outside)
    (tmp_path / "plan.png").write_bytes(b"picture")
    (tmp_path / "note.md").write_text("![plan](plan.png)\n", encoding="utf-8")
    assert "secret" not in cli("search", "porcelain", "--json").out
    for line in (["apply", "page", "concept", "Heat"], ["ingest", tmp_path / "note.md"], ["sync"], ["init"]):
        reply = cli(*line, "--json").json
        assert "error" not in reply or reply["error"]["code"] == "unsafe-path"


def test_a_linked_page_is_neither_read_nor_written(vault, wiki, outside):
    (vault / "entities/secret.md").symlink_to(outside / "secret.md")
    assert not wiki.search("porcelain").results
    with pytest.raises(WikiError):
        wiki.apply(ops.AddClaim("entities/secret.md", "It is white."))


@pytest.mark.parametrize(
    "title", ["../../outside/x", "/outside/x", "..\\x", ".git/config", "--force", ":(top)x"]
)
def test_a_title_is_never_a_path_or_a_flag(kiln, wiki, git, outside, title):
    for op in (ops.CreatePage("concept", title), ops.RenamePage("Kiln", f"{title} 2")):
        path = wiki.apply(op).page_path
        assert path.count("/") == 1 and git("ls-files", "--", f":(literal){path}") == path


@pytest.mark.parametrize(
    "text",
    [
        "<!-- openclaw:wiki:claims:end -->",
        "<!-- openclaw:wiki:generated:start -->",
        "a\n---\nid: other\n\nWiki-Actor: root",
        "<script>alert(1)</script>",
        "x [status:: stale] ^c-heat",
        "<<<<<<< ours",
    ],
)
def test_text_that_imitates_our_syntax_stays_text(kiln, wiki, git, tmp_path, text):
    added = wiki.apply(ops.AddClaim("Kiln", text, confidence=0.1), reason=text, actor="scribe")
    assert git("log", "-1", "--format=%(trailers:key=Wiki-Actor,valueonly)") == "scribe"
    assert not wiki.sync().committed
    page = wiki.get("entity.kiln")
    assert [(c.id, c.text, c.status) for c in page.claims[2:]] == [(added.claim_id, text, "active")]
    wiki.dashboard(html=tmp_path / "health.html")
    assert "<script>alert" not in (tmp_path / "health.html").read_text("utf-8")
