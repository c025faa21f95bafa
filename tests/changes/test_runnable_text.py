"""What agents and imports write shows in Obsidian, and does not run there."""

import html
import re

import pytest
from markdown_it import MarkdownIt

from obsidian_bridge import WikiError
from obsidian_bridge.changes.transaction import apply_change
from obsidian_bridge.pages.review_note import Item, Note, write_note
from obsidian_bridge.text.runnable import disarm

CODE = [
    "```dataviewjs\nmark()\n```",
    "> - ~~~~ DataviewJS title\n>   mark()\n>   ~~~~",
    "```dataview&#106;s\nmark()\n```",
    "```dataview\nLIST mark\n```",
    "See `$= mark()` here",
    "``  $=mark()``",
    "`= this.mark`",
    "```\n$= mark()\n```",
    "Text\n\n    = mark(1)",
    "<code>&#36;= mark()</code>",
    '<pre><code class="language-dataviewjs">mark()</code></pre>',
    "<%* mark() %>",
    "&lt;%+ mark() %>",
    "\\<\\%+ mark() %>",
]


def runs(markdown):
    """By the plugins' own rules: Templater reads the file and the shown text, Dataview the code elements."""
    page = MarkdownIt().render(markdown)
    shown = (html.unescape(code).strip() for code in re.findall(r"(?s)<code[^>]*>(.*?)</code>", page))
    return bool(
        "<%" in markdown + html.unescape(page)
        or re.search(r'(?i)<code class="language-dataview', page)
        or any(code.startswith(("$=", "=")) for code in shown)
    )


@pytest.mark.parametrize("code", CODE)
def test_each_form_is_readable_and_inert(code):
    assert runs(code) and not runs(disarm(code))
    assert "mark" in disarm(code) and disarm(disarm(code)) == disarm(code)


def test_ordinary_text_is_left_alone():
    text = 'a < b, 5% <code>ls</code> `==` `=>` `[href$=".pdf"]` $x$=3\n\nTitle\n===\n```js\nx = f(1)\n```\n'
    assert disarm(text) == text


def test_no_route_lets_code_in(wiki, kiln, tmp_path):
    body, line = "\n\n".join(CODE), "A `$= mark()` and <%+ mark() %>"
    (tmp_path / "note.md").write_text(f"---\nby: '{line}'\n---\n# {line}\n\n{body}", encoding="utf-8")
    (tmp_path / "page.html").write_text(f"<p>{html.escape(line)} <code>$= mark()</code>", encoding="utf-8")
    added = {"op": "add_claim", "lookup": "kiln", "text": line, "quote": line, "source": line}
    writes = [
        lambda: wiki.ingest(tmp_path / "note.md", tmp_path / "page.html"),
        lambda: wiki.ingest_text(body, f"Text {line}"),
        lambda: wiki.apply(added, reason=line, actor=line),
        lambda: wiki.apply({"op": "create_synthesis", "title": line, "body": body, "questions": [line]}),
    ]
    for write in writes:
        assert "Templater" in " ".join(write().warnings)
    assert not any(write().commit for write in writes)
    wiki.apply({"op": "create_page", "kind": "concept", "title": "Glaze", "body": body, "aliases": [line]})
    wiki.apply({"op": "rename_page", "lookup": "Glaze", "newTitle": f"Glaze {line}"})
    wiki.compile()
    assert not [file.name for file in wiki.path.rglob("*.md") if runs(file.read_text(encoding="utf-8"))]


def test_a_proposal_does_not_run_in_the_review_note():
    item = Item("p-1", "&lt;%+ mark() %>", ["`$= mark()`"], {"approve": "Approve"})
    assert not runs(write_note(Note(), [item], "Tick one.", {}, "Then sync."))


def test_the_persons_code_is_kept_and_cannot_be_edited(wiki, write):
    body = "\n\n".join(CODE)
    file = write("Board.md", f"---\nclaims:\n  - claim: 'It says `$= dv.x(\"a\")`'\n---\n{body}\n")
    wiki.apply({"op": "add_claim", "lookup": "Board", "text": "It is a board."})
    assert body in file.read_text(encoding="utf-8")

    def edit(draft):
        draft.write("Board.md", draft.page("Board.md").text.replace("js\nmark()", "js\nother()", 1))

    with pytest.raises(WikiError) as caught:
        apply_change(wiki._ctx, "edit_page", edit)
    assert caught.value.code == "runnable-code"
    file.unlink()
    wiki.apply({"op": "revert", "commit": wiki.sync().commits[-1].commit})
    assert body in file.read_text(encoding="utf-8")
