"""Boards, drawings and canvases: their words are found, and their shape is kept."""

import json

import pytest

from obsidian_bridge import Wiki, WikiError
from obsidian_bridge.ops import AddClaim, DeletePage, EditPage, MergePages, MoveClaim, RenamePage
from obsidian_bridge.pages.parse import parse_page

LANES = "\n## Todo\n\n- [ ] Fire the [[Kiln]]\n\n\n***\n\n## Archive\n\n- [x] Wedge\n\n"
SETTINGS = '%% kanban:settings\n```\n{"kanban-plugin":"board","list-collapse":[false]}\n```\n%%'
BOARD = f"---\n\nkanban-plugin: board\n\n---\n{LANES}{SETTINGS}"
DATA = (
    "# Excalidraw Data\n\n## Text Elements\nChimney 烟囱 ^q8Zk3LpA\n\nTo the [[Kiln]] ^b7Yt2MnB\n\n"
    '%%\n## Drawing\n```json\n{"type": "excalidraw", "strokeColor": "#1e1e1e",\n\n\n"seed": 1}\n```\n%%'
)
DRAWING = f"---\nexcalidraw-plugin: parsed\n---\n==⚠  Switch to EXCALIDRAW VIEW. ⚠==\n\n\n{DATA}"
CARDS = [
    {"id": "a1", "type": "text", "text": 'Glaze "tests"\n釉料 [[Kiln|it]]', "x": 0, "y": 0, "width": 250},
    {"id": "a2", "type": "file", "file": "Kiln.md", "x": 0, "y": 9},
]
CANVAS = json.dumps({"nodes": CARDS, "edges": [{"id": "e", "fromNode": "a1", "label": "precedes"}]})


@pytest.fixture(autouse=True)
def files(write):
    write("Kiln.md", "---\nclaims:\n  - {id: c-1, claim: It is hot}\n---\nA paragraph.\n")
    write("Board.md", BOARD)
    write("Plan.excalidraw.md", DRAWING)
    write("Kiln.canvas", CANVAS)


@pytest.fixture
def read(vault):
    return lambda path: (vault / path).read_text("utf-8")


def test_words_are_found_and_data_is_not(wiki):
    def found(query):
        return [hit.path for hit in wiki.search(query).results]

    assert found("chimney") == found("烟囱") == ["Plan.excalidraw.md"]
    assert found("glaze") == found("釉料") == found("precedes") == ["Kiln.canvas"]
    for word in ("strokeColor", "q8Zk3LpA", "collapse", "switch", "parsed", "fromNode", "width"):
        assert not found(word), word
    assert wiki.search("chimney").results[0].title == "Plan.excalidraw"
    assert 'Glaze "tests"' in wiki.get("Kiln.canvas").content
    assert "Kiln.canvas" in [link.path for link in wiki.get("Kiln").backlinks]


def test_a_drawing_past_the_limit_is_searched_and_left_whole(wiki, write):
    large = DRAWING.replace('"seed": 1', f'"image": "{"iVBORw0K" * 700_000}"')
    file = write("Plan.excalidraw.md", large)
    found = wiki.search("chimney")
    assert [hit.path for hit in found.results] == [file.name] and "unreadable" not in str(found.warnings)
    assert not wiki.search("strokeColor").results
    assert "error" not in [check.level for check in wiki.doctor().checks]
    with pytest.raises(WikiError, match="5 MB"):
        wiki.apply(EditPage("Plan.excalidraw", append="A remark."))
    assert f"{file.name} were not mended" in str(wiki.apply(RenamePage("Kiln.md", "Oven")).warnings)
    assert file.read_bytes() == large.encode()


@pytest.mark.parametrize(("path", "body"), [("Board.md", LANES + SETTINGS), ("Plan.excalidraw.md", DATA)])
def test_claims_stay_in_the_frontmatter(wiki, read, path, body):
    wiki.apply(AddClaim(path, "It is due in May"))
    wiki.apply(MoveClaim("c-1", path))
    wiki.sync()
    assert read(path).endswith(body)
    assert "openclaw" not in read(path)
    assert len(wiki.get(path).claims) == 2


def test_a_block_that_the_first_release_left_goes_with_the_next_claim(wiki, write, read):
    block = (
        "\n\n## Claims\n<!-- openclaw:wiki:claims:start -->\n- Due ^c-2\n<!-- openclaw:wiki:claims:end -->\n"
    )
    write("Board.md", BOARD.replace("board\n", "board\nclaims:\n  - {id: c-2, claim: Due}\n", 1) + block)
    wiki.apply(EditPage("Board", append="- [ ] Glaze"))
    wiki.apply(AddClaim("Board", "It is late"))
    assert read("Board.md").endswith(SETTINGS + "\n")
    assert len(wiki.get("Board").claims) == 2


def test_edits_go_where_the_plugin_keeps_them(wiki, read):
    wiki.apply(EditPage("Board", append="- [ ] Glaze"))
    assert "[[Kiln]]\n- [ ] Glaze\n" in read("Board.md")
    wiki.apply(EditPage("Board", section="Todo", body="- [ ] Rest"))
    assert read("Board.md") == BOARD.replace("Fire the [[Kiln]]", "Rest")
    wiki.apply(EditPage("Plan.excalidraw", append="A remark."))
    assert read("Plan.excalidraw.md").endswith(f"A remark.\n\n\n{DATA}")


@pytest.mark.parametrize(
    "op",
    [
        EditPage("Board", append="A paragraph that the plugin would drop."),
        EditPage("Board", old="[false]", new="[fal"),
        EditPage("Board", old="%% kanban:settings", new=""),
        EditPage("Plan.excalidraw", old="#1e1e1e", new='"'),
        EditPage("Plan.excalidraw", section="Text Elements", body="Gone"),
        MergePages("Kiln", "Board"),
        MergePages("Plan.excalidraw", "Kiln"),
        MergePages("Kiln", "Kiln.canvas"),
        AddClaim("Kiln.canvas", "It is JSON"),
        RenamePage("Kiln.canvas", "Map"),
        DeletePage("Kiln.canvas"),
    ],
)
def test_what_would_break_a_file_is_refused(wiki, read, op):
    with pytest.raises(WikiError) as refusal:
        wiki.apply(op)
    assert refusal.value.code == "not-prose"
    assert [read(path) for path in ("Board.md", "Plan.excalidraw.md", "Kiln.canvas")] == [
        BOARD,
        DRAWING,
        CANVAS,
    ]


def test_a_rename_mends_links_in_all_of_them(wiki, read):
    wiki.apply(RenamePage("Kiln", "Oven"))
    assert read("Board.md") == BOARD.replace("Kiln", "Oven")
    assert json.loads(read("Kiln.canvas")) == json.loads(CANVAS.replace("Kiln", "Oven"))
    wiki.apply(RenamePage("Plan.excalidraw", "Flue"))
    assert read("Flue.excalidraw.md").endswith(DATA.replace("Kiln", "Oven"))


def test_the_words_of_a_tldraw_drawing_are_found(wiki, write):
    data = '{\n\t"typeName": "shape",\n\t"text": "Damper",\n\t"font": "draw"\n}'
    write("Sketch.md", f"---\ntldraw-file: true\n---\n```json !!!_START_OF_TLDRAW_DATA\n{data}\n```")
    assert [len(wiki.search(word).results) for word in ("damper", "typeName", "font")] == [1, 0, 0]


def test_a_broken_canvas_is_named(wiki, write):
    write("Kiln.canvas", CANVAS[:-9])
    write("Empty.canvas", "")
    assert [page.path for page in wiki.status().skipped] == ["Kiln.canvas"]


def test_two_versions_of_a_drawing_are_not_mixed(wiki, vault, git, tmp_path, read, write):
    wiki.sync()
    git("clone", "--bare", vault, tmp_path / "remote.git")
    git("remote", "add", "origin", tmp_path / "remote.git")
    git("push", "-u", "origin", "HEAD")
    git("clone", tmp_path / "remote.git", tmp_path / "other")
    versions = {DRAWING.replace("1e1e1e", "ffffff"), DRAWING.replace('"seed": 1', '"seed": 2')}
    with Wiki(tmp_path / "other") as other:
        (other.path / "Plan.excalidraw.md").write_bytes(min(versions).encode())
        other.sync()
    write("Plan.excalidraw.md", max(versions))
    assert wiki.sync().conflicts
    assert {read(file.name) for file in vault.glob("Plan*")} == versions


@pytest.mark.parametrize(
    ("text", "tags", "links"),
    [
        ("Let $n = #items + [a](b)$ be #real", ("real",), []),
        ("Then $$x #y\n[[1,2]]$$ #real", ("real",), []),
        ("> $$\n> a #b\n\n> $$\n#real", ("real",), []),
        ("From $5 #deal [[Shop]] to $10", ("deal",), ["Shop"]),
        ("Price: $$ #cheap\n\n[[Inn]] is $$", ("cheap",), ["Inn"]),
        (r"\$a #kept b$ and [[$x$ law]]", ("kept",), ["$x$ law"]),
    ],
)
def test_math_holds_no_tags_or_links(text, tags, links):
    page = parse_page("a.md", text.encode())
    assert (page.tags, [link.target for link in page.links]) == (tags, links)
