"""A formatter changes a claim's Markdown and not its meaning."""

import shutil
import subprocess

import pytest

from obsidian_bridge import ops
from tests.kiln import PATH, claims, edit

TEXTS = [
    "Python calls __init__ first",
    "It is *very* hot, ***very*** hot",
    "2 * 3 * 4 = 24, as is 2*3*4",
    "5*3 and *.md and foo*",
    "One * star",
    "a_b_c and _private and x_",
    r"It is in C:\Users\me\*.txt",
    "two  spaces\tand a tab",
    "1) First comes the flue",
    "+ plus # hash",
    "a < b > c & d &amp; e | f",
    "Run ``a  *b*`` first",
    "See [it](http://example.com/a_b 'title'), ![img]( a.png ) and <http://example.com>",
    "It costs $5 or $6, and $a_1 * b_2$ is maths",
    "中文English混排，**重要**的事*强调*了，数字123个。" * 4,
    "~one~ and ~~two~~ and ==three==",
    "See [[a_b_|c*d]] and #tag_x_ and array[0]",
    "line one\nline two",
    "A long line " + "that ends + or - 1. or # or > near the margin " * 6 + "at last",
]


@pytest.mark.skipif(not shutil.which("prettier"), reason="Prettier is not installed")
@pytest.mark.parametrize("mode", ["obsidian", "plain"])
@pytest.mark.parametrize("wrap", ["preserve", "always"])
def test_prettier_changes_no_claim(wiki, write, git, mode, wrap):
    wiki.init(render_mode=mode)
    entries = [
        ops.ClaimEntry(text, quote=text, source="https://example.com/__a__/*b*", updated="2020-01-05")
        for text in TEXTS
    ]
    path = wiki.apply(ops.CreatePage("entity", "Kiln", claims=entries)).page_path
    before, file = claims(wiki), wiki.path / path
    subprocess.run([shutil.which("prettier"), "--write", f"--prose-wrap={wrap}", file], check=True)
    formatted = file.read_bytes()
    assert b"**init**" in formatted

    wiki.sync()
    assert claims(wiki) == before
    assert file.read_bytes() == formatted  # or we and the formatter would take turns for ever
    assert "Wiki-Claim" not in git("log", "-1", "--format=%B")

    edit(file, "One", "Another", last=False)
    wiki.apply(ops.UpdateClaim(next(iter(before)), confidence=0.3))
    assert [c.text for c in claims(wiki).values()] == [text.replace("One", "Another") for text in TEXTS]


@pytest.mark.parametrize(
    ("written", "now", "is_edit"),
    [
        ("Call __init__ first", "Call **init** first", False),
        ("2 * 3 is six_", r"2 \* 3 is six\_", False),
        ("R & D [1]", r"R &amp; D \[1\]", False),
        ("窑有3个门", "窑有 3 个门", False),
        ("At https://example.com now", "At <https://example.com> now", False),
        ("Call __init__ first", "Call init first", True),
        ("Call `__init__` first", "Call `**init**` first", True),
        ("It is a*b", "It is a_b", True),
        ("It is 5 degrees", "It is -5 degrees", True),
        ("It is now here", "It is nowhere", True),
        ("See [it](a.md)", "See [it](a/md)", True),
    ],
)
def test_what_is_an_edit(wiki, kiln, written, now, is_edit):
    wiki.apply(ops.UpdateClaim("c-door", text=written))
    edit(kiln, f"- {written}", f"* {now}")
    edit(kiln, "0.6", "0.7")
    wiki.sync()
    door = claims(wiki)["c-door"]
    assert (door.text, door.confidence) == (now if is_edit else written, 0.7)


def test_escaped_fields_are_still_fields(wiki, kiln, write):
    before = claims(wiki)
    head, heading, block = kiln.read_text(encoding="utf-8").partition("## Claims")
    write(PATH, head + heading + block.replace("[", r"\[").replace("]", r"\]"))
    wiki.sync()
    assert claims(wiki) == before
